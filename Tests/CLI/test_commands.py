"""Each command, field and event, through the socket and the FIFO."""
import base64
import json
import os
import signal
import stat
import time

from kiosk import FONTS, Case, Connection, count_pixels, png, until

RED = (255, 0, 0, 255)


class Commands(Case):
    def screenshot(self):
        time.sleep(0.4)
        return base64.b64decode(self.ask(cmd="screenshot")["png"])

    def test_a_banner_is_shown_listed_closed_and_remembered(self):
        self.start()
        events = self.watch()
        fields = dict(title="Hello", body="World", style="warning", urgency="low", position="bottom-left", progress=40, app="oven", touch="locked")
        self.assertEqual(self.ask(**fields, timeout="1.5s", actions=[{"key": "yes", "label": "Go"}]), {"ok": True, "id": "1000000000"})
        (banner,) = self.banners()
        self.assertEqual({key: banner[key] for key in fields}, fields)
        self.assertEqual((banner["state"], banner["count"], banner["sticky"]), ("visible", 1, False))
        frame, button = banner["frame"], banner["actions"][0]["frame"]
        self.assertEqual((frame["x"], frame["y"] + frame["height"]), (10, 470))
        self.assertGreaterEqual(button["height"], 44 * 0.8)
        events.event("closed", id="1000000000", reason="expired")
        self.assertEqual([event.get("event") for event in events.all], [None, "ready", "shown", "closed"])
        (past,) = self.ask(cmd="history")["history"]
        self.assertEqual((past["title"], past["reason"]), ("Hello", "expired"))
        self.assertAlmostEqual(past["time"], time.time(), delta=60)

    def test_fields_are_read_leniently_and_refused_clearly(self):
        self.start()
        reply = self.ask(b'{"ID":7,"Message":"Body","PROGRESS":"40","icon":null,"urgency":"LOW","titel":"x","style":"sucess"}')
        self.assertEqual(reply["id"], "7")
        self.assertIn('"titel" (did you mean "title"?)', reply["warnings"][0])
        self.assertIn('did you mean "success"', reply["warnings"][1])
        self.assertIn("only the first 3", self.ask(title="x", actions=list("abcd"))["warnings"][0])
        self.assertIn("cannot be pressed", self.ask(title="y", style="badge", actions=["a"])["warnings"][0])
        for field, value, allowed in [
            ("urgency", "high", "low, normal or critical"), ("timeout", "soon", "1.5s"), ("timeout", 1e300, "1.5s"), ("progress", 101, "0 to 100"),
            ("position", "up", "top-left"), ("background", "#12", "#rrggbb"), ("foreground", "bleu", "blue"), ("touch", "no", "through"),
            ("height", "-1", "8192"), ("transient", "maybe", "true"), ("cmd", "shew", "dismiss"), ("actions", 3, "list"),
        ]:
            with self.subTest(field):
                alone, beside = self.attempt(**{field: value}), self.attempt(title="x", **{field: value})
                self.assertEqual((alone["code"], beside["ok"]), ("invalid", field != "cmd"))
                for part in (field, str(value), allowed):
                    self.assertIn(part, alone["error"])
                    self.assertIn(part, beside.get("error") or beside["warnings"][0])
        self.assertIn("nothing to show", self.attempt(timeout=1)["error"])
        for script_only in (dict(cmd="wait", time=1), dict(cmd="snapshot", file="x.png"), dict(cmd="touch", phase="up")):
            self.assertIn("replay", self.attempt(**script_only)["error"])

    def test_colours_height_and_font_reach_the_screen(self):
        self.start()
        self.ask(title="HHH", background="red", foreground="#00f", height="50%", font="DejaVu Sans", icon="none", timeout=0)
        picture = self.screenshot()
        self.assertEqual(self.banners()[0]["frame"]["height"], 240)
        self.assertGreater(count_pixels(picture, RED), 80000)
        self.assertGreater(count_pixels(picture, (0, 0, 255, 255)), 50)

    def test_replacing_repeating_and_dismissing(self):
        self.start()
        events = self.watch()
        for step in range(100):
            self.ask(id="oven", title=f"Step {step}", timeout=0)
        self.assertEqual({self.ask(title="Again", timeout=0, transient=True)["id"] for _ in range(3)}, {"1000000000"})
        self.ask(id="lock", title="Locked", touch="locked", timeout=0)
        self.ask(id="badge", icon="offline", style="badge")
        self.assertEqual([(each["title"], each["count"]) for each in self.banners()], [("Step 99", 1), ("Again", 3), ("Locked", 1), ("", 1)])
        self.ask(cmd="dismiss", all=True)
        self.assertEqual([each["id"] for each in self.banners()], ["lock", "badge"])
        self.ask(cmd="dismiss", id="lock")
        self.ask(cmd="dismiss", id="lock")
        events.event("closed", id="lock", reason="dismissed")
        self.assertEqual([len(events.having(event=name, id="oven")) for name in ("shown", "closed")], [1, 1])
        self.assertEqual([each["id"] for each in self.ask(cmd="history")["history"]], ["lock", "oven"])

    def test_pause_holds_all_but_critical_banners_until_they_are_stale(self):
        self.start("max-wait = 2s\n")
        events = self.watch()
        self.ask(cmd="pause")
        self.assertIn("paused", self.ask(id="timed", title="Timed")["warnings"][0])
        self.ask(id="sticky", title="Sticky", timeout="never")
        self.ask(id="alarm", title="Alarm", urgency="critical")
        self.assertEqual([each["state"] for each in self.banners()], ["visible", "waiting", "waiting"])
        events.event("closed", id="timed", reason="dropped")
        self.assertTrue(self.status()["paused"])
        self.ask(cmd="resume")
        events.event("shown", id="sticky")

    def test_status_and_the_nodes(self):
        self.start()
        status = self.status()
        expected = dict(display="on", reason="", backend="offscreen", size=dict(width=800, height=480), touch="off", paused=False, center="disabled")
        self.assertEqual({key: status[key] for key in expected}, expected)
        self.assertEqual((status["bar"]["depth"], status["counters"]["commands"]), (0, 1))
        self.assertEqual([stat.filemode((self.directory / name).stat().st_mode) for name in ("fifo", "socket")], ["prw--w----", "srw-rw----"])

    def test_the_centre_and_the_bar(self):
        self.start()
        self.assertIn("enabled = yes", self.run_cli("center", "open", status=1).stderr)
        self.assertIn("no page", self.run_cli("bar", "pop", status=1).stderr)
        self.config.write_text(FONTS + "[center]\nenabled = yes\n")
        self.run_cli("reload")
        events = self.watch()
        for operation, state in [("open", "open"), ("close", "closed"), ("toggle", "open"), ("toggle", "closed")]:
            events.all.clear()
            self.run_cli("center", operation)
            events.event("center", state=state)
        for operation in ("lock", "unlock"):
            self.run_cli("center", operation)
            self.assertEqual(self.status()["center_locked"], operation == "lock")
        self.ask(cmd="dismiss", id=self.ask(title="Old")["id"])
        self.run_cli("center", "clear")
        self.assertEqual(self.ask(cmd="history")["history"], [])
        self.run_cli("bar", "push", "Home")
        self.run_cli("bar", "push", "Menu", "-A", "help=Help", "--hides-background")
        self.assertEqual(self.status()["bar"]["actions"][0]["key"], "help")
        self.assertTrue(json.loads((self.directory / "state/state.json").read_text())["bar"][1]["hides_background"])
        for words in (["set", "Drinks"], ["pop"], ["clear"]):
            self.run_cli("bar", *words)
        events.event("bar", do="clear")
        self.assertEqual(
            [(each["do"], each["depth"], each["title"]) for each in events.having(event="bar")],
            [("push", 1, "Home"), ("push", 2, "Menu"), ("set", 2, "Drinks"), ("pop", 1, "Home"), ("clear", 0, "")],
        )
        self.assertEqual([self.attempt(cmd="bar", do="push")["ok"] for _ in range(33)], [True] * 32 + [False])

    def test_reload_restyles_and_refuses_a_bad_config(self):
        self.display = None
        base = FONTS + "[touch]\nmode = off\n[display]\nbackend = offscreen:%s\n"
        self.start(fonts=base % "800x480")
        events = self.watch()
        self.ask(title="Hello", timeout=0)
        self.config.write_text(base % "640x480" + "[style info]\nbackground = red\n")
        self.daemon.send_signal(signal.SIGHUP)
        events.event("display", display="on", size=dict(width=640, height=480))
        self.assertGreater(count_pixels(self.screenshot(), RED), 10000)
        self.config.write_text("[style info]\nbakground = blue\n")
        self.assertIn('config.ini:2: unknown key "bakground"', self.run_cli("reload", status=1).stderr)
        self.daemon.send_signal(signal.SIGHUP)
        self.assertIn("the old one stays", events.event("error")["message"])
        self.assertGreater(count_pixels(self.screenshot(), RED), 10000)

    def test_rules_apply_in_order(self):
        self.start(
            "[rule a]\nmatch-title = *smoke*\nurgency = critical\n[rule b]\nmatch-urgency = critical\nmatch-body = hall?\nposition = bottom\n"
            "[rule c]\nmatch-app = chatty\nskip = yes\n"
        )
        self.ask(title="Smoke!", body="Hall2")
        self.assertTrue(self.ask(title="Noise", app="chatty")["skipped"])
        self.assertEqual([(each["urgency"], each["position"]) for each in self.banners()], [("critical", "bottom")])
        self.run_cli("send", "-w", "-a", "chatty", "Does not wait")

    def test_a_message_opens_only_regular_files_beneath_icon_dirs(self):
        icons, outside = self.folder / "icons", self.folder / "secret.png"
        (icons / "theme/48x48/apps").mkdir(parents=True)
        for path in (outside, icons / "café menu.png", icons / "theme/48x48/apps/printer.png"):
            path.write_bytes(png(64, 64))
        (icons / "link.png").symlink_to(outside)
        (icons / "empty.png").touch()
        (icons / "cut.png").write_bytes(png(64, 64)[:50])
        os.mkfifo(icons / "pipe.png")
        self.start("icon-dirs = icons\n")
        data = "data:image/png;base64," + base64.b64encode(png(8, 8)).decode()
        for icon in (str(icons / "café menu.png"), "café menu.png", "printer", data):
            self.assertNotIn("warnings", self.ask(id="a", title="x", icon=icon, timeout=0))
            self.assertGreater(count_pixels(self.screenshot(), RED), 500, icon)
        for name in ("../secret.png", "link.png", "empty.png", "cut.png", "pipe.png", "theme", "missing.png"):
            self.assertIn("icon", self.ask(id="a", title=name, icon=f"{icons}/{name}", timeout=0)["warnings"][0])
            self.assertEqual(self.titles(), [name])
        self.assertIn("icon-dirs", self.ask(id="a", title="x", icon=str(outside), timeout=0)["warnings"][0])
        self.assertEqual(count_pixels(self.screenshot(), RED), 0)
        self.assertEqual(self.run_cli("send", "--id", "a", "-i", "secret.png", "Read by its sender").stderr, "")
        self.assertGreater(count_pixels(self.screenshot(), RED), 500)

    def test_a_sender_may_follow_its_own_banner(self):
        self.start()
        with Connection(self.directory) as connection:
            self.ask(title="Someone else's", timeout=100)
            id = connection.ask(title="Mine", timeout=300, wait=True)["id"]
            self.assertEqual([connection.read(), connection.read()], [{"event": "shown", "id": id}, {"event": "closed", "id": id, "reason": "expired"}])
        until(lambda: self.status()["counters"]["clients"] == 1, "the client to be forgotten")
