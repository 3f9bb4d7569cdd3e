"""Where alarms are kept, and what becomes of them when that place changes or is damaged."""

import base64
import json
import shutil
import signal
import subprocess
import time
from itertools import pairwise

from kiosk import BINARY, Case, count_pixels, png, until

RED_PICTURE = "data:image/png;base64," + base64.b64encode(png(64, 64)).decode()
LOST = "Saved alarms may be missing"


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def stored_in(name):
    return f"[storage]\ndir = {name}\n"


class Installed(Case):
    """With a state directory, as the unit gives."""

    def setUp(self):
        super().setUp()
        self.home = self.folder / "home"
        self.home.mkdir()

    @property
    def env(self):
        return {**super().env, "STATE_DIRECTORY": str(self.home)}

    def raise_alarm(self, title="Smoke", **fields):
        self.assertNotIn("warnings", self.ask(id=title.lower(), title=title, urgency="critical", **fields))

    def cut_power(self):
        self.daemon.stop(signal.SIGKILL)
        shutil.rmtree(self.directory)

    def reboot(self, config=""):
        self.cut_power()
        self.start(config)

    def reload(self, config):
        self.config.write_text(config)
        self.ask(cmd="reload")


class Defaults(Installed):
    def test_an_alarm_and_its_picture_outlive_a_reboot_and_history_does_not(self):
        self.start()
        self.ask(cmd="dismiss", id=self.ask(title="Private")["id"])
        self.raise_alarm(image=RED_PICTURE)
        self.raise_alarm("Answered")
        self.ask(cmd="dismiss", id="answered")
        self.ask(cmd="pause")
        self.assertEqual(files(self.home), ["state/picture-1", "state/state.json"])
        self.assertNotIn("Private", (self.home / "state/state.json").read_text())
        self.reboot()
        self.assertEqual((self.titles(), self.status()["paused"]), (["Smoke"], False))
        until(lambda: count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), (255, 0, 0, 255)) > 1000)

    def test_timed_banners_write_nothing(self):
        for _ in range(2):
            self.start()
            self.ask(cmd="dismiss", id=self.ask(title="News", delivery="a-1")["id"], delivery="a-2")
            for command in ("pause", "resume", "reload"):
                self.ask(cmd=command)
            self.daemon.stop()
        self.assertEqual(list(self.home.iterdir()), [])

    def test_a_repeat_a_progress_and_a_frame_write_nothing(self):
        self.start()
        self.ask(title="Door", timeout=0)
        self.raise_alarm(progress=1, image=RED_PICTURE)
        before = (files(self.home), (self.home / "state/state.json").read_text())
        self.ask(title="Door", timeout=0)
        self.raise_alarm(progress=2, image="data:image/png;base64," + base64.b64encode(png(32, 32)).decode())
        self.assertEqual((files(self.home), (self.home / "state/state.json").read_text()), before)

    def test_none_writes_nothing_anywhere_and_doctor_says_so(self):
        self.start()
        self.raise_alarm()
        self.reload(stored_in("none"))
        self.raise_alarm("Fire")
        self.assertEqual((files(self.home), files(self.directory), len(self.titles())), ([], ["lock"], 2))
        report = subprocess.run(
            [BINARY, "doctor", "--dir", self.directory], capture_output=True, text=True, check=False
        )
        self.assertIn("will not outlive a reboot", report.stdout)

    def test_a_watcher_is_told_of_the_events_that_a_reboot_lost(self):
        self.start()
        watcher = self.spawn(BINARY, "watch", "--detail")
        seq = json.loads(watcher.out.containing('"ready"'))["seq"]
        watcher.stop()
        self.ask(title="Missed")
        self.reboot()
        for number in range(5):
            self.ask(title=f"After {number}")
        watcher = self.spawn(BINARY, "watch", "--since", seq)
        watcher.out.containing('"ready"')
        first = json.loads(watcher.out.all[0])
        self.assertEqual((first["event"], first["seq"] > seq), ("gap", True))

    def test_the_log_misses_nothing_of_a_flood_and_tells_of_a_gap(self):
        config = stored_in("disk") + "log = yes\n"
        self.start(config)
        self.write_fifo(b"".join(b'{"id":"a","timeout":0,"title":"%d"}\n' % number for number in range(40_000)))
        until(lambda: self.titles() == ["39999"], "the flood")
        self.ask(cmd="dismiss", id="a")
        self.daemon.stop()
        (self.folder / "disk/state/recent.jsonl").unlink()
        (self.folder / "disk/state/state.json").unlink()
        self.start(config)
        self.ask(title="Later")
        logs = sorted((self.folder / "disk").glob("events*"), reverse=True)
        events = [json.loads(line) for path in logs for line in path.read_text().splitlines()]
        jumps = [after["event"] for before, after in pairwise(events) if after["seq"] != before["seq"] + 1]
        self.assertEqual(jumps, ["gap"])
        self.assertGreater(len(events), 30_000)


class Moving(Installed):
    def test_only_our_own_files_are_removed(self):
        theirs = {"notes.txt": "mine", "picture-1": "a photo", "deep/state.json": "{}"}
        for others in (theirs, {**theirs, "state.json": '{"door":"open"}', "history.json": '{"version":2,"a":1}'}):
            shared = self.folder / f"shared{len(others)}"
            for name, text in others.items():
                (shared / "state" / name).parent.mkdir(parents=True, exist_ok=True)
                (shared / "state" / name).write_text(text)
            self.start(stored_in(shared))
            self.raise_alarm(image=RED_PICTURE)
            self.reboot(stored_in(shared))
            self.reload(stored_in("own"))
            self.assertEqual({name: (shared / "state" / name).read_text() for name in files(shared / "state")}, others)
            self.assertEqual((len(files(shared)), self.titles()), (len(others), ["Smoke"]))
            self.daemon.stop()

    def test_another_spelling_of_the_directory_changes_nothing(self):
        (self.folder / "link").symlink_to("disk")
        self.start(stored_in("disk"))
        self.raise_alarm()
        for spelling in ("./disk", "link", "disk/../disk/"):
            self.reload(stored_in(spelling))
            self.reboot(stored_in(spelling))
            self.assertEqual(self.titles(), ["Smoke"], spelling)

    def test_alarms_are_found_when_the_directory_changes_while_we_are_stopped(self):
        (self.folder / "file").write_text("no directory")
        self.start()
        self.raise_alarm()
        for place in ("disk", "dsik", "file/mistyped", "disk", "auto"):
            self.reboot(stored_in(place))
            self.ask(cmd="resume")
            self.assertEqual(self.titles(), ["Smoke"], place)
        self.ask(cmd="dismiss", id="smoke")
        self.reboot(stored_in("dsik"))
        self.assertEqual(self.titles(), [])

    def test_a_directory_that_comes_late_is_missed_and_then_taken_up(self):
        disk, away = self.folder / "disk", self.folder / "away"
        self.start(stored_in("disk"))
        self.raise_alarm()
        self.cut_power()
        disk.rename(away)
        self.start(stored_in("disk"))
        self.assertEqual(self.titles(), [LOST])
        self.raise_alarm("Fire")
        disk.rename(self.folder / "beneath")
        away.rename(disk)
        self.ask(cmd="dismiss", id=self.ask(title="News")["id"])
        self.assertCountEqual(self.titles(), ["Smoke", "Fire"])
        self.assertEqual(files(self.folder / "beneath"), [])
        self.reboot(stored_in("disk"))
        self.assertCountEqual(self.titles(), ["Smoke", "Fire"])

    def test_the_alarm_about_a_missing_directory_ends_at_the_boot_that_finds_it(self):
        disk, away = self.folder / "disk", self.folder / "away"
        self.start(stored_in("disk"))
        self.raise_alarm()
        self.cut_power()
        disk.rename(away)
        disk.write_text("nothing can be made here")
        self.start(stored_in("disk"))
        self.ask(cmd="resume")
        self.assertEqual(self.titles(), [LOST])
        self.cut_power()
        disk.unlink()
        away.rename(disk)
        self.start(stored_in("disk"))
        self.assertEqual(self.titles(), ["Smoke"])

    def test_going_back_to_auto_leaves_only_the_kept_banners_on_the_disk(self):
        self.start(stored_in(self.home))
        self.ask(cmd="dismiss", id=self.ask(title="Private")["id"])
        self.ask(cmd="pause")
        self.daemon.stop()
        self.start()
        self.ask(cmd="resume")
        self.reboot()
        self.assertEqual((self.status()["paused"], files(self.home)), (False, ["state/state.json"]))

    def test_the_runtime_directory_is_not_missed_after_a_reboot(self):
        self.start(stored_in(self.directory))
        self.raise_alarm()
        self.reboot(stored_in(self.directory))
        self.assertEqual((self.titles(), files(self.home)), ([], []))

    def test_a_line_that_could_not_be_saved_is_not_sent_twice(self):
        (self.folder / "file").write_text("no directory")
        self.start(stored_in("file/disk"))
        sender = self.spawn(BINARY, "send", "--stdin", "-p", "-t", "never", stdin=subprocess.PIPE, bufsize=0)
        sender.stdin.write(b"Answered\n")
        self.ask(cmd="dismiss", id=until(lambda: sender.out.all)[0])
        sender.stdin.write(b"Again\n" * 140)
        for count in (141, 142, 143):
            until(lambda count=count: len(sender.out.all) == count, "the lines")
            time.sleep(1.1)
            sender.stdin.write(b"Again\n")
        self.assertEqual(self.titles(), ["Again"])

    def test_a_second_daemon_leaves_the_first_ones_state_alone(self):
        self.start(stored_in("disk"))
        self.raise_alarm()
        saved = (self.folder / "disk/state/state.json").read_text()
        second = self.spawn(BINARY, "daemon", "--dir", "second", "--config", self.config, "--display", self.display)
        second.out.containing("ready")
        self.assertIn("another daemon", self.run_cli("send", "--dir", "second", "-t", "0", "Other").stderr)
        self.assertNotIn("Smoke", self.run_cli("list", "--dir", "second").stdout)
        second.stop()
        self.assertEqual((self.folder / "disk/state/state.json").read_text(), saved)


class Damage(Installed):
    def damage(self, change):
        """Returns the damaged text of a state with three alarms."""
        self.start()
        for title in ("Smoke", "Fire", "Flood"):
            self.raise_alarm(title, position="bottom")
        self.cut_power()
        state = self.home / "state/state.json"
        text = change(state.read_text())
        state.write_text(text)
        self.start()
        return text

    def test_a_bad_field_costs_only_itself(self):
        text = self.damage(lambda text: text.replace('"bottom"', '"sideways"', 1).replace('"count":1', '"count":[]'))
        found = {banner["title"]: banner for banner in self.banners()}
        self.assertEqual(
            [found[title]["position"] for title in ("Smoke", "Fire", "Flood")], ["top", "bottom", "bottom"]
        )
        self.assertIn("sideways", found[LOST]["body"])
        self.ask(cmd="dismiss", id=found[LOST]["id"])
        self.reboot()
        self.assertEqual((len(self.titles()), (self.home / "state/state.json.unread").read_text()), (3, text))

    def test_bytes_that_are_not_json_cost_only_their_banner(self):
        self.damage(lambda text: text.replace('"title":"Fire"', "\0" * 14)[:-30])
        self.assertCountEqual(self.titles(), ["Smoke", "Flood", LOST])

    def test_a_damaged_copy_doubles_nothing_of_a_whole_one(self):
        self.start()
        self.ask(title="Smoke", urgency="critical")
        self.daemon.stop()
        state = self.home / "state/state.json"
        state.write_text(state.read_text()[:-5])
        self.start()
        self.assertEqual(self.titles().count("Smoke"), 1)

    def test_whatever_we_write_we_read(self):
        self.start()
        self.ask(cmd="pause")
        text = {"title": '"' * 4096, "body": '"' * 4096, "qr": "\x01" * 4096}
        kinds = [{"timeout": 0}] * 256 + [{"urgency": "critical"}] * 200
        lines = [json.dumps({"id": str(number), **text, **kind}) + "\n" for number, kind in enumerate(kinds)]
        self.write_fifo("".join(lines).encode())
        until(lambda: self.status()["alarms"] == len(kinds), "the alarms", patience=120)
        self.daemon.stop()
        self.assertGreater((self.directory / "state/state.json").stat().st_size, 16 << 20)
        self.start()
        self.assertEqual(self.status()["alarms"], len(kinds))
