"""The app and the daemon are killed and started at random, while taps go on."""
import os
import random
import signal
import sys
import threading
import time

from kiosk import until
from machine import Finger, Machine

RESTARTS = 100 if os.environ.get("KIOSK_SOAK") else 12
# Coordinates repeat, which is what shows a stale position.
SPOTS = [(x, y) for x in (100, 512, 900) for y in (402, 501, 600)]


class Restarts(Machine):
    def test_the_app_is_never_harmed(self):
        chance, finger = random.Random(7), Finger(self)
        taps, steady, stopping = [], [None], threading.Event()

        def keep_tapping():
            where = random.Random(8)
            while not stopping.is_set():
                spot, before, app, count = where.choice(SPOTS), steady[0], self.app, len(self.touches())
                finger.tap(*spot, slot=where.randrange(3))
                expected, deadline = ["down %d %d" % spot, "up"], time.monotonic() + (3 if before else 0.7)
                while len(self.touches()) < count + 2 and time.monotonic() < deadline and before in (None, steady[0]):
                    time.sleep(0.01)
                got = self.touches()[count:]
                verdict = "right" if got == expected else "misplaced" if any(line.startswith("down") and line != expected[0] for line in got) else "lost"
                if app is self.app:
                    taps.append((before is not None and steady[0] == before, verdict, expected, got))

        def no_stuck_finger():
            def balanced():
                words = [line.split()[0] for line in self.touches()]
                return words.count("down") == words.count("up") + words.count("cancel")

            until(balanced, "every finger to lift")

        def has_touch_recovered():
            """A new daemon must park the device that the last one held, and for that it needs a gap between taps."""
            device = self.status()["touch_devices"][0]
            is_forwarded = device.get("grabbed") and device.get("clone")
            return is_forwarded or not self.is_parking_owed()

        self.start_app()
        self.start()
        tapper = threading.Thread(target=keep_tapping)
        tapper.start()
        self.addCleanup(tapper.join)
        self.addCleanup(stopping.set)
        for round in range(RESTARTS):
            steady[0] = round + 1
            if chance.random() < 0.7:
                self.show()
            else:
                self.ask(cmd="dismiss", id="a")
            time.sleep(chance.uniform(0.6, 1.6))
            if chance.random() < 0.3:
                self.ask(title=f"Passing {round}", timeout=100, position="top-left", style="badge")
                time.sleep(chance.uniform(0, 0.3))
            no_stuck_finger()
            steady[0] = None
            how = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
            if chance.random() < 0.5:
                self.daemon.stop(how)
                self.start()
            else:
                self.stop_app() if how == signal.SIGTERM else self.app.stop(how)
                self.start_app()
            until(lambda: all(banner["id"] == "a" for banner in self.banners()), "the passing banner to go")
            until(has_touch_recovered, "the device to be parked or forwarded")
        stopping.set()
        tapper.join()
        no_stuck_finger()
        self.stop_app()
        for is_steady, label in ((True, "while both were up"), (False, "during a restart")):
            verdicts = [tap[1] for tap in taps if tap[0] == is_steady]
            print(f"\n{RESTARTS} restarts, {label}: {len(verdicts)} taps, {verdicts.count('lost')} lost, {verdicts.count('misplaced')} misplaced", file=sys.stderr)
        self.assertGreater(sum(tap[0] for tap in taps), RESTARTS)
        self.assertEqual([tap for tap in taps if tap[0] and tap[1] != "right"], [])
