"""The daemon beside dunst, each on a 1920x1080 screen in memory."""
import json
import mmap
import os
import random
import subprocess
import time
from pathlib import Path
from statistics import median

import dbus

from kiosk import BINARY, Case, Connection, children, resident_kib, until, wakeups

BODY = "Collect it at counter 3."
# The look of our default banner at 1080p, as near as dunst comes.
DUNSTRC = """[global]
width = 864
origin = top-center
offset = 0x22
notification_limit = 3
corner_radius = 36
padding = 25
horizontal_padding = 29
font = Inter 23
format = "<b>%s</b>\\n%b"
"""


def cpu_ms(pids):
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids) * 1000


def resident_mib(pids):
    """What these processes have in memory between them. A page that two of them share counts once."""
    pages = set()
    for pid in pids:
        with open(f"/proc/{pid}/pagemap", "rb", buffering=0) as table:
            for span, _, offset, device, inode, *_ in map(str.split, Path(f"/proc/{pid}/maps").read_text().splitlines()):
                start, end = (int(address, 16) // mmap.PAGESIZE for address in span.split("-"))
                if inode != "0":
                    entries = memoryview(os.pread(table.fileno(), 8 * (end - start), 8 * start)).cast("Q")
                    # Bit 63 is set for a page that is present, and 61 for one that is still the file's.
                    first = int(offset, 16) // mmap.PAGESIZE
                    pages.update((device, inode, first + index) for index, entry in enumerate(entries) if entry >> 61 & 5 == 5)
    private = [line for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines() if line.startswith("Pss_Anon")]
    return len(pages) * mmap.PAGESIZE / 2**20 + sum(int(line.split()[1]) for line in private) / 1024


def timed(body):
    start = time.perf_counter()
    body()
    return time.perf_counter() - start


class Daemons(Case):
    # Through the config and not the flag, so that the lease helper runs as it does on a real screen.
    display = None

    def begin(self):
        self.start("[display]\nbackend = offscreen:1920x1080\n", fonts="")
        session = self.spawn("dbus-run-session", "--", "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; read -r _', stdin=subprocess.PIPE)
        self.addCleanup(session.finish)
        self.addCleanup(session.stdin.close)
        server = self.spawn("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1080x24")
        self.addCleanup(server.stop)
        self.desktop = {"DBUS_SESSION_BUS_ADDRESS": session.out.containing("unix:"), "DISPLAY": ":" + until(lambda: server.out.all)[0]}
        (self.folder / "dunstrc").write_text(DUNSTRC)
        dunst, name = self.spawn("dunst", "-config", "dunstrc", env=self.desktop), "org.freedesktop.Notifications"
        bus = dbus.bus.BusConnection(self.desktop["DBUS_SESSION_BUS_ADDRESS"])
        until(lambda: bus.name_has_owner(name), "dunst")
        peer, connection = dbus.Interface(bus.get_object(name, "/org/freedesktop/Notifications"), name), Connection(self.directory)
        self.peer, self.connection = peer, connection
        self.pids = {"ours": [self.daemon.pid, *children(self.daemon.pid)], "dunst": [dunst.pid, server.pid]}
        self.show = {
            "ours": lambda title, timeout: connection.ask(title=title, body=BODY, timeout=timeout),
            "dunst": lambda title, timeout: peer.Notify("bench", 0, "", title, BODY, [], {}, timeout, timeout=600),
        }

    def life(self):
        """Each banner comes to an idle daemon, and the tidying up after it counts too."""
        costs = {name: [] for name in self.show}
        for number in range(10):
            before = {name: cpu_ms(pids) for name, pids in self.pids.items()}
            for show in self.show.values():
                show(f"Order {number} is ready", 1000)
                time.sleep(0.5)
            time.sleep(4)
            for name, pids in self.pids.items():
                costs[name].append(cpu_ms(pids) - before[name])
        return {"life." + name: median(values[1:]) for name, values in costs.items()}

    def memory(self):
        def sizes(label):
            sums = {f"{label}.{name}.sum": sum(map(resident_kib, pids)) / 1024 for name, pids in self.pids.items()}
            return {**sums, **{f"{label}.{name}": resident_mib(pids) for name, pids in self.pids.items()}}

        for number in range(3):
            for show in self.show.values():
                show(f"Order {number} is ready", 2000)
        time.sleep(1)
        busy = sizes("busy")
        time.sleep(6)
        before = sum(map(wakeups, self.pids["ours"]))
        time.sleep(10)
        return {**busy, **sizes("idle"), "wakeups": sum(map(wakeups, self.pids["ours"])) - before}

    def send(self):
        commands = {"ours": [BINARY, "send"], "dunst": ["/usr/bin/notify-send"]}
        env, times = {**os.environ, **self.env, **self.desktop}, {name: [] for name in commands}
        for number in range(51):
            for name, command in commands.items():
                times[name].append(timed(lambda: subprocess.run([*command, "-t", "50", "-r", "9999", f"Order {number}"], env=env, check=True)))
                time.sleep(0.06)
        return {"send." + name: median(values) * 1000 for name, values in times.items()}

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

    def burst(self):
        """One connection, until the last reply: waiting for each in turn, and sending all at once."""

        def in_turn(name):
            for _ in range(5000):
                self.show[name](f"Burst {random.random()}", 5000)

        def at_once(name):
            titles = [f"Burst {random.random()}" for _ in range(5000)]
            if name == "ours":
                lines = "".join(json.dumps({"title": title, "body": BODY, "timeout": 5000}) + "\n" for title in titles)
                self.connection.socket.sendall(lines.encode())
                assert all(self.connection.read()["ok"] for _ in titles)
            else:
                for title in titles[:-1]:
                    self.peer.Notify("bench", 0, "", title, BODY, [], {}, 5000, ignore_reply=True)
                self.show[name](titles[-1], 5000)

        results = {}
        for way in (in_turn, at_once):
            # dunst takes too long to do it more than once, and starts each with an empty queue.
            self.peer.NotificationCloseAll(dbus_interface="org.dunstproject.cmd0", timeout=600)
            results[way.__name__ + ".ours"] = median(timed(lambda: way("ours")) for _ in range(5))
            results[way.__name__ + ".dunst"] = timed(lambda: way("dunst"))
        return results


def measure(parts=("life", "memory", "send", "latency", "burst")):
    case = Daemons()
    case.setUp()
    try:
        case.begin()
        return {key: value for part in parts for key, value in getattr(case, part)().items()}
    finally:
        case.doCleanups()
