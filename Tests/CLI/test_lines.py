"""Framing, bad lines, limits and unruly clients."""
import base64
import json
import socket
import threading
import time

from kiosk import Case, Connection, png, resident_kib, until, wakeups


class Lines(Case):
    def test_the_fifo_takes_titles_and_json_as_people_write_them(self):
        self.start("timeout = never\n")
        events = self.watch()
        pretty = json.dumps({"title": "Pretty", "actions": [{"key": "a", "label": "A"}]}, indent=2).encode()
        self.write_fifo(b"\xef\xbb\xbfDoor open\r\n\n  \n" + pretty + b'\n{"title":\ncaf\xe9 \xff\n{"title":"caf\xe9"}\na < b && %s %n $(id)\n')
        self.assertIn("JSON", events.event("error")["message"])
        self.daemon.log.containing("JSON")
        self.write_fifo(b"No newline")
        until(lambda: "No newline" in self.titles(), "the unfinished line")
        self.write_fifo(b'{\n  "title": "Its writer died",\nNext\n')
        until(lambda: "Next" in self.titles(), "the next line")
        self.assertEqual(self.titles(), ["Door open", "Pretty", "caf\ufffd \ufffd", "caf\ufffd", "a < b && %s %n $(id)", "No newline", "Next"])

    def test_controls_never_reach_a_terminal(self):
        self.start()
        nasty = "\x1b[31mred\x1b]0;x\x07\x00\x9b\u202e"
        self.ask(id=nasty, title=nasty, timeout=0)
        self.write_fifo(json.dumps({"title": "x", "urgency": nasty}).encode() + b"\n")
        shown = self.run_cli("list").stdout + self.daemon.log.containing("urgency")
        self.ask(cmd="dismiss", id=nasty)
        shown += self.run_cli("history").stdout
        self.assertIn("red", shown)
        self.assertEqual(set(shown) & set("\x1b\x07\x00\x9b\u202e"), set())

    def test_limits_refuse_a_command_and_spare_the_next(self):
        self.start()
        with Connection(self.directory) as connection:
            before = resident_kib(self.daemon.pid, "VmHWM")
            for line, cause in [
                (b"x" * (64 << 20), "2 MiB"), (b"{\n" + b'  "a": 1,\n' * 300_000 + b"}", "2 MiB"),
                (b'{"a":' + b"[" * 100 + b"]" * 100 + b"}", "16"), (b'{"a":[' + b"{}," * 600_000 + b"1]}", "1000"),
            ]:
                self.assertIn(cause, connection.ask(line)["error"].replace(",", ""))
                self.assertTrue(connection.ask(cmd="status")["ok"])
            self.assertLess(resident_kib(self.daemon.pid, "VmHWM") - before, 16 << 10)
        self.ask(title="é" * 5000)
        self.assertEqual(self.titles(), ["é" * 2046 + "…"])

    def test_a_full_queue_drops_the_least_urgent_and_never_an_alarm(self):
        self.start()
        events = self.watch()
        self.ask(cmd="pause")
        with Connection(self.directory) as connection:
            for number in range(257):
                connection.ask(id=f"n{number}", title="x", urgency="low" if number == 9 else "normal")
            events.event("closed", id="n9", reason="dropped")
            replies = [connection.ask(id=f"c{number}", title="x", urgency="critical") for number in range(270)]
        taken = {reply["id"] for reply in replies if reply["ok"]}
        self.assertIn("256 critical", replies[-1]["error"])
        self.assertEqual({banner["id"] for banner in self.banners()}, taken)
        self.assertEqual(len(self.ask(cmd="history")["history"]), 200)

    def test_images_are_kept_within_their_limit(self):
        self.start("[style info]\nicon-size = 400\n")
        icon = "data:image/png;base64," + base64.b64encode(png(512, 512)).decode()
        replies = [self.ask(title=str(number), icon=icon, timeout=0) for number in range(18)]
        self.assertEqual(["warnings" in reply for reply in replies], [False] * 16 + [True] * 2)
        self.assertEqual(len(self.banners()), 18)

    def test_a_slow_image_holds_up_commands_about_its_banner_but_no_alarm(self):
        (self.folder / "big.png").write_bytes(png(7000, 7000))
        self.start("icon-dirs = .\n")
        events = self.watch()
        self.write_fifo(b'{"id":"slow","title":"x","timeout":0,"icon":"big.png"}\n')
        self.ask(id="alarm", title="Fire", urgency="critical", icon="data:image/png;base64," + base64.b64encode(png(2, 2)).decode())
        self.ask(cmd="dismiss", id="slow")
        events.event("closed", id="slow")
        self.assertEqual([event["id"] for event in events.having(event="shown")], ["alarm", "slow"])

    def test_a_client_that_stops_reading_costs_only_itself(self):
        self.start()
        with Connection(self.directory) as stuck, Connection(self.directory) as greedy:
            stuck.ask(cmd="watch")
            with Connection(self.directory) as dead:
                dead.socket.sendall(b'{"cmd":"watch"}\n{"id":"last words","title":"x","urgency":"critical"}\n')
            greedy.socket.sendall(b'{"cmd":"list"}\n' * 2000)
            self.write_fifo(b"".join(b"Line %d\n" % number for number in range(40_000)))
            self.daemon.log.containing("was disconnected")
            self.assertEqual(self.banners()[-1]["state"], "waiting")
            self.banner("last words")
            self.assertTrue(all(greedy.read()["ok"] for _ in range(2000)))

    def test_a_client_that_has_finished_writing_still_gets_its_replies(self):
        self.start()
        with Connection(self.directory) as connection:
            connection.socket.sendall(b"One\nTwo")
            connection.socket.shutdown(socket.SHUT_WR)
            self.assertEqual([json.loads(line)["id"] for line in connection.reader], ["1000000000", "1000000001"])

    def test_frames_are_drawn_during_a_flood_and_the_log_is_limited(self):
        self.start("[style info]\nanimation-time = 10s\n")
        self.ask(title="Sliding")
        flooding = True

        def flood():
            while flooding:
                self.write_fifo(b"{bad\n" * 20_000)

        writer = threading.Thread(target=flood)
        writer.start()
        try:
            first = until(lambda: self.status()["counters"]["errors"] and self.status()["counters"], "the flood")
            until(lambda: self.status()["counters"]["frames"] > first["frames"] + 30, "frames")
        finally:
            flooding = False
            writer.join()
        self.assertGreater(self.status()["counters"]["errors"], 10_000)
        self.assertLess(len(self.daemon.log.all), 100)

    def test_an_idle_daemon_never_wakes(self):
        self.start()
        events = self.watch()
        self.write_fifo(b'{"title":"Brief","timeout":1}\n')
        events.event("closed")

        def is_quiet():
            before = wakeups(self.daemon.pid)
            time.sleep(3)
            return wakeups(self.daemon.pid) == before

        until(is_quiet, "three seconds with no wake-up")
