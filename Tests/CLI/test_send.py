"""`send`, also under the name notify-send, and the subcommands that print."""
import json
import signal
import subprocess

from kiosk import BINARY, Case, count_pixels, png, until


class Send(Case):
    def saved(self):
        """The fields of the newest sticky banner, as the daemon has them."""
        return json.loads((self.directory / "state/state.json").read_text())["banners"][-1]["show"]

    def test_every_flag_sets_its_field(self):
        self.start()
        self.run_cli("send", "-e", "--id", "code", "1234")
        self.assertTrue(self.banner("code")["transient"])
        flags = "-p -s success -ulow -t never -i bell --progress=40 --position bottom --bg navy --fg #fff --font Serif --height 90px --touch through -a oven --id x"
        self.assertEqual(self.run_cli("send", *flags.split(), "--", "-5 °C", r"a\nb").stdout, "x\n")
        self.assertEqual(self.saved(), dict(
            id="x", title="-5 °C", body=r"a\nb", style="success", urgency="low", timeout="never", icon="bell", progress=40, position="bottom",
            background="#000080ff", foreground="#ffffffff", touch="through", font="Serif", height="90px", app="oven",
        ))

    def test_notify_send_takes_libnotifys_command_line(self):
        self.start()
        link = self.folder / "notify-send"
        link.symlink_to(BINARY)
        flags = "--urgency=critical --expire-time 0 --app-icon=bell -c device --hint=int:value:140 -h string:unknown:x -r 0 --print-id"
        self.assertEqual(self.run_cli(*flags.split(), "status", r"a\nb\\\101", binary=link).stdout, "1000000000\n")
        self.assertEqual(self.saved(), dict(title="status", body="a\nb\\A", urgency="critical", timeout="never", icon="bell", progress=100, app="notify-send"))
        done = self.run_cli("--replace-id=1000000000", "--app-name=x", "--icon=none", "--id-fd=2", "--activation-token-fd=1", "New", binary=link)
        self.assertEqual((done.stderr, self.titles()), ("1000000000\n", ["New"]))
        for level in (10, 20):
            self.run_cli("-h", "string:x-canonical-private-synchronous:volume", "-h", f"int:value:{level}", "Volume", binary=link)
        self.assertEqual([each["progress"] for each in self.banners() if each.get("tag") == "volume"], [20])
        self.run_cli("--transient", "-r", "8", "1234", binary=link)
        self.assertTrue(self.banner("8")["transient"])
        self.spawn(link, "-A", "One", "--action=Two", "-r", "9", "Pick")
        self.assertEqual([action["key"] for action in self.banner("9")["actions"]], ["0", "1"])
        self.assertIn("--hint", self.run_cli("-?", binary=link).stdout)
        self.assertIn("notify-send 0.8", self.run_cli("-v", binary=link).stdout)
        self.assertIn("TYPE:NAME:VALUE", self.run_cli("-h", "value", "x", binary=link, status=2).stderr)

    def test_a_waiter_ends_with_its_banner(self):
        self.start("max-wait = 1s\n")
        self.assertEqual(self.run_cli("send", "-w", "-t", "100", "Brief").stdout, "")
        for end, status in [
            (lambda waiter: self.ask(id="q", title="Replaced", timeout=0), 0), (lambda waiter: self.run_cli("dismiss", "q"), 0),
            (lambda waiter: waiter.send_signal(signal.SIGINT), -2), (lambda waiter: waiter.terminate(), -15),
        ]:
            waiter = self.spawn(BINARY, "send", "-p", "-A", "yes=Restart", "-t", "0", "--id", "q", "Question")
            waiter.out.containing("q")
            end(waiter)
            self.assertEqual((waiter.finish(), waiter.out.all), (status, ["q"]))
            self.assertNotIn("Question", self.titles())
        self.run_cli("pause")
        self.assertIn("dropped", self.run_cli("send", "-w", "Held", status=1).stderr)
        self.run_cli("resume")
        waiter, watcher = self.spawn(BINARY, "send", "-pw", "-t", "0", "Orphan"), self.spawn(BINARY, "watch")
        until(lambda: waiter.out.all and watcher.out.all, "both clients")
        self.daemon.stop()
        self.assertEqual((waiter.finish(), watcher.finish(), json.loads(watcher.out.all[0])["event"]), (1, 1, "ready"))

    def test_stdin_lines_are_titles_and_outlast_a_restart(self):
        self.start()
        sender = self.spawn(BINARY, "send", "--stdin", "-t", "0", stdin=subprocess.PIPE)
        sender.stdin.write(b'{"cmd":"pause"}\r\n\n')
        sender.stdin.flush()
        until(self.titles, "the first line")
        self.daemon.stop()
        sender.stdin.write(b"caf\xe9")
        sender.stdin.close()
        sender.log.containing("waiting for it")
        self.start()
        self.assertEqual((sender.finish(), self.titles()), (0, ['{"cmd":"pause"}', "caf\ufffd"]))

    def test_a_large_image_is_shrunk_and_a_missing_one_is_a_warning(self):
        self.start()
        (self.folder / "big.png").write_bytes(png(4000, 3000))
        self.run_cli("send", "-i", "./big.png", "-t", "0", "Camera")

        def red():
            self.run_cli("screenshot", "-o", "shot.png")
            return count_pixels((self.folder / "shot.png").read_bytes(), (255, 0, 0, 255)) > 1000

        until(red, "the image")
        self.assertIn("No such file", self.run_cli("send", "-i", "./gone.png", "Still shown").stderr)
        self.assertEqual(self.titles(), ["Camera", "Still shown"])

    def test_reports_are_tables_or_json(self):
        self.start()
        for _ in range(2):
            self.run_cli("--dir", self.directory, "send", "-t", "0", "Door open", "Bay 2")
        self.assertEqual(self.run_cli("list").stdout, "ID          STATE    URGENCY  STYLE  TEXT\n1000000000  visible  normal   info   Door open: Bay 2 ×2\n")
        self.assertEqual(json.loads(self.run_cli("list", "--json").stdout), self.banners())
        self.assertIn("on: offscreen, 800x480", self.run_cli("status").stdout)
        self.assertEqual(json.loads(self.run_cli("status", "--json").stdout)["visible"], 1)
        self.run_cli("dismiss", "--all")
        self.assertRegex(self.run_cli("history").stdout, r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d  1000000000  dismissed  Door open")
        self.assertEqual(json.loads(self.run_cli("history", "--json").stdout)[0]["count"], 2)

    def test_send_says_why_nothing_can_be_displayed(self):
        self.display = "auto"
        self.start("[display]\ndevice = /dev/dri/card99\n[touch]\ndevice = No such device\n")
        self.assertRegex(self.run_cli("send", "Hello").stderr, "nothing can be displayed.*card99")
        self.assertEqual((self.status()["display"], self.banners()[0]["state"]), ("none", "waiting"))
        self.daemon.log.containing("touch: ")
        self.assertIn("no display", self.run_cli("screenshot", "-o", "x.png", status=1).stderr)
        checks = json.loads(self.run_cli("doctor", "--json", "--config", self.config, status=1).stdout)["checks"]
        # A desktop that runs beside the tests adds a check of its own.
        checks = [check for check in checks if check["check"] != "session"]
        self.assertEqual([(check["check"], check["ok"]) for check in checks], [("config", True), ("display", False), ("touch", False), ("fonts", True), ("daemon", True)])
