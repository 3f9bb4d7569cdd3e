"""The daemon on a 1920x1080 screen in memory."""
import mmap
import os
import random
import time
from pathlib import Path
from statistics import median

from kiosk import Case


class Daemons(Case):
    # Through the config and not the flag, so that the lease helper runs as it does on a real screen.
    display = None

    def begin(self):
        self.start("[display]\nbackend = offscreen:1920x1080\n", fonts="")

    def latency(self):
        files = [path for path in Path(f"/proc/{self.daemon.pid}/fd").iterdir() if "kiosk-notify-screen" in os.readlink(path)]
        with open(files[0], "rb") as file, open(self.directory / "fifo", "wb", buffering=0) as fifo:
            screen, times, spot = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ), [], 960 * 4 + 3
            for number in range(200):
                time.sleep(0.4 + random.random() / 60)
                assert not screen[spot]
                start = time.perf_counter()
                fifo.write(b"Order %d is ready\n" % number)
                while not screen[spot]:
                    time.sleep(0.0001)
                times.append(time.perf_counter() - start)
                self.ask(cmd="dismiss", all=True)
        return {"latency.median": median(times) * 1000, "latency.p99": sorted(times)[197] * 1000}


def measure():
    case = Daemons()
    case.setUp()
    try:
        case.begin()
        return case.latency()
    finally:
        case.doCleanups()
