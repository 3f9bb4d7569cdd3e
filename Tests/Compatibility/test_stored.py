"""What release 1.1 stored opens whole: its state, its journal, its event log and its bridge's spool."""

import base64
import json
import os
import shutil
import signal
from pathlib import Path

from bridge import Bridged
from kiosk import BINARY, count_pixels, png, until

SAMPLE = Path(__file__).parent / "ea45edb"
CONFIG = "[storage]\ndir = disk\nlog = yes\n[style evacuation]\nbase = takeover\n"
PICTURE = "data:image/png;base64," + base64.b64encode(png(16, 16)).decode()
SENT = [
    {"id": "smoke", "title": "Smoke", "body": "Hall 2", "urgency": "critical", "icon": PICTURE, "actions": ["ok=OK"]},
    {"id": "door", "title": "Door open", "timeout": "never", "app": "plc", "tag": "door", "expires": 4_102_444_800},
    {"id": "net", "title": "Offline", "style": "badge", "delivery": "once-1"},
    {"id": "news", "title": "News", "style": "ticker", "timeout": "never"},
    {"id": "out", "title": "Evacuate", "style": "evacuation"},
]
SPOOLED = [
    {"id": "flood", "title": "Flood", "urgency": "critical"},
    {"id": "gone", "title": "Withdrawn", "timeout": 0},
    {"cmd": "dismiss", "id": "gone"},
]


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class Stored(Bridged):
    def setUp(self):
        super().setUp()
        if os.environ.get("KIOSK_RECORD") == SAMPLE.name:
            self.record()
        for name in ("disk", "spool"):
            shutil.copytree(SAMPLE / name, self.folder / name, dirs_exist_ok=True)

    def record(self):
        self.start(CONFIG)
        self.ask(cmd="dismiss", id=self.ask(title="Old news")["id"])
        for fields in SENT:
            self.ask(**fields)
        self.ask(cmd="bar", do="push", title="Home")
        self.daemon.stop()
        self.start_bridge(self.http)
        for fields in SPOOLED:
            self.assertTrue(self.notify(**fields)["spooled"])
        self.bridge.stop(signal.SIGKILL)
        for name in ("disk", "spool"):
            shutil.copytree(self.folder / name, SAMPLE / name, dirs_exist_ok=True)

    def test_the_state(self):
        self.start(CONFIG)
        found = {banner["id"]: banner for banner in self.banners()}
        self.assertEqual({id: found[id]["title"] for id in found}, {each["id"]: each["title"] for each in SENT})
        self.assertEqual([found["door"][key] for key in ("app", "tag", "expires")], ["plc", "door", 4_102_444_800])
        self.assertEqual((found["out"]["frame"]["height"], found["smoke"]["actions"][0]["key"]), (480, "ok"))
        self.assertEqual((self.status()["alarms"], self.status()["bar"]["title"]), (3, "Home"))
        self.assertEqual([entry["title"] for entry in self.ask(cmd="history")["history"]], ["Old news"])
        self.assertEqual(self.ask(title="Again", delivery="once-1")["id"], "net")
        self.ask(cmd="dismiss", id="out")
        until(lambda: count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), (255, 0, 0, 255)) > 500)
        self.assertEqual(len(self.daemon.log.all), 1, self.daemon.log.all)

    def test_the_journal_and_the_log(self):
        journal, log = read_lines(SAMPLE / "disk/state/recent.jsonl"), read_lines(SAMPLE / "disk/events.jsonl")
        self.start(CONFIG)
        watcher = self.spawn(BINARY, "watch", "--since", journal[0]["seq"])
        watcher.out.containing('"ready"')
        replayed = [json.loads(line) for line in watcher.out.all[: len(journal) - 1]]
        self.assertEqual(
            [(each["seq"], each["event"], each.get("title")) for each in replayed],
            [(each["seq"], each["event"], each.get("title")) for each in journal[1:]],
        )
        self.ask(title="Later")
        now = read_lines(self.folder / "disk/events.jsonl")
        self.assertEqual(now[: len(log)], log)
        self.assertEqual([event["seq"] for event in now], list(range(1, len(now) + 1)))

    def test_the_spool(self):
        self.start()
        self.start_bridge(self.http)
        until(lambda: [entry["title"] for entry in self.ask(cmd="history")["history"]] == ["Withdrawn"], "the spool")
        self.assertEqual(self.titles(), ["Flood"])
