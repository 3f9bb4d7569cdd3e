"""A flood and repeated kills. KIOSK_SOAK=1 runs them at full length."""
import collections
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time

from kiosk import BINARY, Case, Connection, resident_kib, until

IS_SOAK = bool(os.environ.get("KIOSK_SOAK"))


class Endurance(Case):
    def test_a_flood_from_eight_writers(self):
        total = 1_000_000 if IS_SOAK else 80_000
        self.start()
        with open(self.folder / "events", "wb") as file:
            watcher = subprocess.Popen([BINARY, "watch", "--dir", self.directory], stdout=file, stderr=subprocess.DEVNULL)
        self.addCleanup(watcher.wait)
        self.addCleanup(watcher.kill)
        until((self.folder / "events").read_bytes, "the watcher")
        self.ask(id="alarm", title="Alarm", urgency="critical")

        def flood(first, last):
            def write(writer):
                lines = [b'{"id":"%d","title":"Banner %d"}\n' % (number, number) for number in range(first + writer, last, 8)]
                with open(self.directory / "fifo", "wb", buffering=0) as fifo:
                    for start in range(0, len(lines), 90):
                        fifo.write(b"".join(lines[start:start + 90]))

            writers = [threading.Thread(target=write, args=[writer]) for writer in range(8)]
            for step in (threading.Thread.start, threading.Thread.join):
                list(map(step, writers))
            until(lambda: (now := self.status())["counters"]["closed"] + now["visible"] + now["waiting"] == last + 1, "the last line")
            self.assertEqual(self.banner("alarm")["state"], "visible")
            for banner in self.banners():
                if banner["id"] != "alarm":
                    self.ask(cmd="dismiss", id=banner["id"])
            time.sleep(3.5)
            return resident_kib(self.daemon.pid), len(os.listdir(f"/proc/{self.daemon.pid}/fd"))

        early, late = flood(0, total // 10), flood(total // 10, total)
        print(f"\nAfter {total // 10}: {early[0]} KiB, {early[1]} descriptors. After {total}: {late[0]} KiB, {late[1]}.", file=sys.stderr)
        self.assertIsNone(watcher.poll())
        with open(self.folder / "events") as file:
            closed = collections.Counter(event["id"] for event in map(json.loads, file) if event["event"] == "closed")
        self.assertTrue(closed == {str(number): 1 for number in range(total)})
        self.assertEqual(late[1], early[1])
        self.assertLess(late[0], early[0] + 512)

    def test_kills_at_random_moments(self):
        chance, kept, gone, ids, doubtful, changes = random.Random(3), set(), set(), [], None, 0
        kills = 200 if IS_SOAK else 25
        for _ in range(kills + 1):
            daemon = self.start()
            found = {banner["title"] for banner in self.banners()}
            self.assertEqual(found - {doubtful}, kept - {doubtful})
            self.assertEqual(found & gone, set())
            kept = found
            killer = threading.Timer(chance.uniform(0, 0.1), daemon.send_signal, [signal.SIGKILL])
            with Connection(self.directory) as connection:
                killer.start()
                try:
                    while True:
                        doubtful = None
                        ids.append(connection.ask(title=f"Timed {len(ids)} {changes}", timeout=1, transient=True)["id"])
                        connection.ask(cmd="dismiss", id=ids[-1])
                        changes += 1
                        if len(kept) > chance.randrange(40):
                            doubtful = chance.choice(sorted(kept))
                            connection.ask(cmd="dismiss", id=doubtful)
                            kept.remove(doubtful)
                            gone.add(doubtful)
                        else:
                            doubtful = f"Sticky {changes}"
                            connection.ask(id=doubtful, title=doubtful, timeout=0)
                            kept.add(doubtful)
                except (ConnectionError, ValueError):
                    daemon.finish()
        print(f"\n{kills} kills during {changes} changes to sticky banners", file=sys.stderr)
        self.assertGreater(len(gone), kills)
        self.assertEqual(len(ids), len(set(ids)))
