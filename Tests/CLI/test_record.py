"""Detailed events, the log, and state that is kept on a disk."""

import json
import random
import signal
import subprocess
import time

from kiosk import BINARY, Case, Connection, until


class Record(Case):
    def follow(self, *flags):
        watcher = self.spawn(BINARY, "watch", *flags)
        watcher.out.containing('"event":"ready"')
        return watcher

    def since(self, seq):
        """What a watcher is told before `ready`."""
        watcher = self.follow("--since", seq)
        watcher.stop()
        events = [json.loads(line) for line in watcher.out.all]
        return events[: [event["event"] for event in events].index("ready")]

    def test_detail_adds_events_and_fields_and_plain_events_stay(self):
        self.start()
        plain, detailed = self.watch(), self.follow("--detail")
        self.ask(id="a", title="Door", body="Bay 2", app="plc", urgency="critical")
        self.ask(id="a", title="Door", body="Bay 3", app="plc", urgency="critical")
        self.ask(cmd="dismiss", id="a")
        detailed.out.containing('"event":"closed"')
        plain.event("closed")
        self.assertEqual(
            plain.all[2:], [{"event": "shown", "id": "a"}, {"event": "closed", "id": "a", "reason": "dismissed"}]
        )
        events = [json.loads(line) for line in detailed.out.all]
        self.assertEqual([event["event"] for event in events], ["ready", "received", "shown", "replaced", "closed"])
        self.assertEqual([event["seq"] - events[0]["seq"] for event in events], [0, 1, 2, 3, 4])
        self.assertAlmostEqual(events[1]["time"], time.time(), delta=60)
        self.assertEqual(
            [events[4][key] for key in ("title", "body", "urgency", "app")], ["Door", "Bay 3", "critical", "plc"]
        )

    def test_a_watcher_that_comes_back_misses_nothing_and_sees_nothing_twice(self):
        for config in ("", "[storage]\ndir = disk\n"):
            self.start(config)
            seen, sent = self.since(0), []
            for round_number in range(12):
                for number in range(random.randrange(8)):
                    sent.append(f"{len(config)} {round_number} {number}")
                    self.ask(title=sent[-1], timeout=random.choice(["never", "1s"]))
                if round_number % 2:
                    self.daemon.stop(random.choice([signal.SIGKILL, signal.SIGTERM]))
                    self.start(config)
                seen += self.since(seen[-1]["seq"])
            self.assertEqual([event["seq"] for event in seen], list(range(seen[0]["seq"], seen[-1]["seq"] + 1)))
            received = [event["title"] for event in seen if event["event"] == "received"]
            self.assertEqual(received[len(received) - len(sent) :], sent)
            self.ask(cmd="dismiss", all=True)
            self.daemon.stop()

    def test_what_is_gone_is_a_gap(self):
        self.start()
        for number in range(300):
            self.ask(id="a", title=f"{number} " + "long " * 800, body="long " * 800)
        for seq in (1, 10**12):
            events = self.since(seq)
            self.assertEqual((events[0]["event"], len(events)), ("gap", 257))
        self.assertEqual(len(self.since(events[0]["seq"])), 256)

    def test_the_log_is_two_files_and_a_torn_line_costs_only_itself(self):
        config = "[storage]\ndir = disk/deep\nlog = yes\n"
        log = self.folder / "disk/deep/events.jsonl"
        self.start(config)
        self.ask(title="First")
        self.daemon.stop(signal.SIGKILL)
        for path in (log, log.parent / "state/recent.jsonl"):
            with path.open("a") as file:
                file.write('{"event":"clo')
        self.start(config)
        self.ask(title="Second")
        lines = log.read_text().splitlines()
        lines.remove('{"event":"clo')
        events = [json.loads(line) for line in lines]
        self.assertEqual([event["title"] for event in events if event["event"] == "received"], ["First", "Second"])
        self.assertEqual([event["seq"] for event in events], sorted({event["seq"] for event in events}))
        with Connection(self.directory) as connection:
            for number in range(1500):
                connection.ask(id="a", title=f"{number} " + "x" * 4000, body="y" * 4000)
        sizes = [path.stat().st_size for path in log.parent.glob("events*")]
        self.assertEqual(len(sizes), 2)
        self.assertTrue(4_000_000 < max(sizes) <= 4 << 20, sizes)

    def test_alarms_follow_the_config_to_the_disk_and_outlive_the_runtime_directory(self):
        self.start()
        self.ask(id="old", title="Before", urgency="critical")
        self.ask(id="gone", title="Answered", urgency="critical")
        self.daemon.stop()
        self.start("[storage]\ndir = disk\n")
        self.ask(cmd="dismiss", id="gone")
        self.daemon.stop(signal.SIGKILL)
        self.start("[storage]\ndir = disk\n")
        self.assertEqual(self.titles(), ["Before"])
        self.config.write_text("[storage]\ndir = other\n")
        self.ask(cmd="reload")
        self.daemon.stop(signal.SIGKILL)
        subprocess.run(["rm", "-r", self.directory], check=True)
        self.start("[storage]\ndir = other\n")
        self.assertEqual(self.titles(), ["Before"])
        self.assertEqual(list((self.folder / "disk/state").iterdir()), [])

    def test_a_disk_that_takes_nothing_is_a_warning_and_the_alarm_shows(self):
        (self.folder / "disk").write_text("not a directory")
        self.start("[storage]\ndir = disk\n")
        self.assertIn("cannot be saved", self.ask(id="a", title="Smoke", urgency="critical")["warnings"][0])
        self.assertEqual(self.banner("a")["state"], "visible")
        (self.folder / "disk").unlink()
        until(lambda: "state_reason" not in self.status(), "the save to be tried again")
        self.assertIn("Smoke", (self.folder / "disk/state/state.json").read_text())

    def test_a_flood_is_saved_in_few_batches(self):
        self.start("[storage]\ndir = disk\n")
        self.ask(title="First", timeout=0)
        counter = self.spawn("inotifywait", "-m", "-e", "moved_to", self.folder / "disk/state")
        counter.log.containing("established")
        started = time.monotonic()
        for number in range(2000):
            self.write_fifo(b'{"id":"level","timeout":0,"title":"Level %d"}\n' % number)
            time.sleep(0.001)
        until(lambda: "Level 1999" in (self.folder / "disk/state/state.json").read_text(), "the last change")
        saves = [line for line in counter.out.all if line.endswith("state.json")]
        self.assertTrue(0 < len(saves) <= 18 + time.monotonic() - started, len(saves))
