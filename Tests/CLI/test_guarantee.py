"""Every alarm is read, and nothing starves beside one. Scripts are played, and Tesseract reads their pictures."""

import base64
import signal
import subprocess
import time
from pathlib import Path

from kiosk import Case, png
from reading import Reader, snapshot, wait

PLACES = ["Boiler", "Chiller", "Conveyor", "Freezer", "Furnace", "Hopper", "Mixer", "Oven"]
FAULTS = [("stopped", "Call the shift lead"), ("too hot", "Close the main valve")]
LIST = {"cmd": "list"}


def alarms(count):
    pairs = [(place, fault) for fault in FAULTS for place in PLACES][:count]
    return [
        {"id": f"a{number}", "title": f"{place} {state}", "body": f"{action} near the {place}", "timeout": "never"}
        for number, (place, (state, action)) in enumerate(pairs)
    ]


def tap(x, y):
    return [{"cmd": "touch", "phase": phase, "x": x, "y": y} for phase in ("down", "up")]


def lists(lines):
    return [{banner["id"]: banner for banner in line["banners"]} for line in lines if "banners" in line]


def events(lines, name):
    return [line["id"] for line in lines if line.get("event") == name]


class Guarantee(Reader):
    def watch_for(self, size, commands, seconds, config=""):
        """All the text that is on the screen, looking every five seconds."""
        steps = [step for number in range(seconds // 5) for step in (snapshot(number), wait("5s"))]
        self.replay(size, *commands, wait("1s"), *steps, config=config)
        return " ".join(self.read(number, enlarged=True) for number in range(seconds // 5))

    def read_foot(self):
        """The small print beneath a takeover, in the first picture of `watch_for`."""
        crop = ["convert", "0.png", "-gravity", "south", "-crop", "400x44+0+0", "+repage", "foot.png"]
        subprocess.run(crop, cwd=self.folder, check=True)
        return self.read("foot", enlarged=True)

    def expect_all_read(self, size, sent, seconds):
        seen = self.watch_for(size, sent, seconds)
        self.assertEqual(
            [text for each in sent for text in (each["title"], each["body"]) if text not in seen], [], seen
        )

    def test_every_title_and_body_of_sixteen_alarms_is_read_with_no_touch(self):
        for size in ("800x480", "1920x360"):
            with self.subTest(size):
                self.expect_all_read(size, alarms(16), seconds=15)

    def test_five_alarms_are_read_and_a_tap_opens_a_row(self):
        self.expect_all_read("800x600", alarms(5), seconds=5)
        before, after = lists(self.replay("800x600", *alarms(5), wait("2s"), LIST, *tap(400, 30), LIST))
        self.assertTrue(before["a0"]["row"])
        self.assertEqual((after["a0"]["state"], "row" in after["a0"]), ("visible", False))

    def test_eight_lines_of_instructions_all_show(self):
        lines = [f"Check the {place}" for place in PLACES]
        seen = self.watch_for("800x480", [{"title": "Drill", "body": "\n".join(lines), "urgency": "critical"}], 5)
        self.assertEqual([line for line in lines if line not in seen], [], seen)

    def test_a_sticky_banner_does_not_wait_for_timed_ones(self):
        news = [{"title": f"News {number}", "timeout": "1h"} for number in range(3)]
        self.assertIn("a0", events(self.replay("800x480", *news, *alarms(1)), "shown"))

    def test_what_is_too_tall_to_go_beside_an_alarm_has_its_turn(self):
        tall = "data:image/png;base64," + base64.b64encode(png(300, 900)).decode()
        alarm = {"id": "fire", "title": "Fire", "urgency": "critical", "actions": ["OK"]}
        for size in ("800x480", "1920x1080", "320x240"):
            for first, second in [
                (alarm, {"title": "Scan", "qr": "https://example.org"}),
                (alarm, {"title": "Door", "image": tall}),
                (alarm, {"title": "Door", "image": tall, "timeout": "never"}),
                ({**alarm, "image": tall}, {"title": "Offline", "style": "badge", "position": "top"}),
            ]:
                with self.subTest(size=size, second=second["title"]):
                    found = lists(self.replay(size, first, {"id": "b", **second}, wait("1s"), LIST))[0]
                    self.assertEqual([found[id]["state"] for id in ("fire", "b")], ["visible"] * 2)
                    self.assertNotIn("row", found["b"])

    def test_a_timed_row_is_read_before_it_ends(self):
        timed = {"title": "Drill", "body": "Leave now\nUse the stairs", "urgency": "critical", "timeout": "2s"}
        seen = self.watch_for("800x480", [*alarms(16), timed], 10)
        self.assertTrue("Leave now" in seen and "Use the stairs" in seen, seen)

    def test_rows_on_a_narrow_screen_keep_their_titles(self):
        sent = [{**each, "actions": ["Acknowledge", "Escalate", "Silence"]} for each in alarms(6)]
        seen = self.watch_for("240x400", sent, 5)
        self.assertEqual([each["title"] for each in sent if each["title"] not in seen], [], seen)

    def test_a_paged_notice_that_is_updated_goes_on_and_round_again(self):
        steps = []
        for number in range(8):
            body = "\n".join([*PLACES[:7], f"Update {number}"])
            notice = {"id": "n", "title": "Notice", "body": body, "overflow": "page", "timeout": "never"}
            steps += [notice, wait("2s"), snapshot(number)]
        self.replay("800x480", *steps)
        on_first_page = ["Boiler" in self.read(number) for number in range(8)]
        self.assertEqual(on_first_page, [True, True, False, False, False, True, True, False])

    def test_a_touch_that_was_meant_for_the_app_answers_no_alarm(self):
        alarm = {"id": "a", "title": "Fire", "urgency": "critical"}
        lines = self.replay("800x600", alarm, wait(60), *tap(400, 4), wait("1s"), LIST, *tap(400, 40))
        self.assertEqual((list(lists(lines)[0]), events(lines, "closed")), (["a"], ["a"]))

    def test_the_more_urgent_takeover_shows_and_says_that_another_waits(self):
        first = {"title": "Evacuate", "style": "takeover"}
        for lesser in ({"urgency": "normal"}, {"output": "HDMI-A-9"}):
            with self.subTest(lesser):
                seen = self.watch_for("800x480", [first, {"title": "Closed", "style": "takeover", **lesser}], 5)
                self.assertIn("Evacuate", seen)
                self.assertIn("waiting: 1", self.read_foot())

    def test_a_full_queue_takes_a_takeover_and_refuses_others_with_a_code(self):
        flood = [{"title": f"Alarm {number}", "urgency": "critical"} for number in range(300)]
        lines = self.replay("800x480", *flood, {"id": "t", "title": "Evacuate", "style": "takeover"})
        self.assertEqual({line.get("code") for line in lines if line.get("ok") is False}, {"queue-full"})
        self.assertIn("t", events(lines, "shown"))

    def test_a_sticky_banner_comes_back_during_a_pause(self):
        cover = [{"id": "t", "title": "Test", "style": "takeover"}, wait("1s"), {"cmd": "dismiss", "id": "t"}]
        found = lists(self.replay("800x480", *alarms(1), {"cmd": "pause"}, *cover, LIST))[0]
        self.assertEqual(found["a0"]["state"], "visible")

    def test_a_general_timeout_shortens_no_takeover(self):
        takeover = {"id": "t", "title": "Evacuate", "style": "takeover"}
        lines = self.replay("800x480", takeover, wait("1m"), LIST, config="[style card]\ntimeout = 8s\n")
        self.assertEqual(list(lists(lines)[0]), ["t"])

    def test_a_takeover_stays_one_when_its_style_is_renamed(self):
        self.start("[style evacuation]\nbase = takeover\n")
        self.ask(id="t", title="Evacuate", style="evacuation")
        self.daemon.stop(signal.SIGKILL)
        self.start("[style evacuate]\nbase = takeover\n")
        banner = self.banner("t")
        self.assertEqual((banner["frame"]["width"], banner["frame"]["height"], banner["touch"]), (800, 480, "locked"))

    def test_quiet_hours_spare_alarms(self):
        sent = [{"id": "news", "title": "News"}, {"id": "smoke", "title": "Smoke", "urgency": "critical"}]
        lines = self.replay("800x480", *sent, config="[rule quiet]\nmatch-time = 00:00-24:00\nskip = yes\n")
        self.assertEqual(events(lines, "shown"), ["smoke"])

    def test_a_field_that_cannot_be_read_costs_only_itself(self):
        self.start()
        reply = self.ask(id="a", title="Leak", urgency="critical", **{"icon-color": "None"})
        self.assertIn("icon-color", reply["warnings"][0])
        self.assertIn("urgency", self.run_cli("send", "--id", "b", "-u", "high", "-t", "1s", "Flood").stderr)
        self.assertIn("timeout", self.ask(id="c", title="Fire", timeout="soon")["warnings"][0])
        self.assertEqual([(each["id"], each["sticky"]) for each in self.banners()], [(id, True) for id in "abc"])

    def test_only_a_tag_and_its_app_dismiss_by_tag(self):
        self.start()
        self.ask(title="Pump stopped", tag="pump", app="plant", urgency="critical")
        self.run_cli("dismiss", "pump")
        self.assertIn("another app", self.run_cli("dismiss", "--tag", "pump").stderr)
        self.run_cli("dismiss", "--tag", "pump", "--app-name", "other")
        self.assertEqual(self.titles(), ["Pump stopped"])
        self.run_cli("dismiss", "--tag", "pump", "--app-name", "plant")
        self.assertEqual(self.titles(), [])

    def test_an_alarm_is_counted_in_one_way_everywhere(self):
        ticker = {"title": "News", "style": "ticker", "timeout": "never"}
        oven = {"title": "Oven", "countdown": "5m"}
        status = {"cmd": "status"}
        lines = self.replay("800x480", ticker, status, oven, status)
        self.assertEqual([line["alarms"] for line in lines if "alarms" in line], [0, 1])
        self.watch_for("800x480", [ticker, oven, {"title": "Go", "style": "takeover"}], 5)
        self.assertIn("waiting: 1", self.read_foot())


class WrongClock(Case):
    def spawn(self, *command, **options):
        """The wall clock, and no other, is off by what the file `offset` says."""
        faked = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketime.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self.folder / "offset"),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
        # In its first process the library changes the environment, which hides the arguments from Swift's runtime.
        return super().spawn("env", *command, env=faked, **options)

    def test_a_jump_and_a_restart_drop_no_alarm(self):
        (self.folder / "offset").write_text("+0\n")
        self.start()
        self.ask(id="a", title="Smoke", urgency="critical", expires=time.time() + 3600)
        (self.folder / "offset").write_text("+2d\n")
        self.assertEqual(self.titles(), ["Smoke"])
        self.daemon.stop()
        self.start()
        self.assertEqual(self.titles(), ["Smoke"])
        self.daemon.stop()
