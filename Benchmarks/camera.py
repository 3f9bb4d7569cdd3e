"""Five 720p frames a second for a minute: what memory does, and how soon an alarm gets past them."""

import base64
import random
import subprocess
import time

from kiosk import Case, Connection, resident_kib


def measure():
    noise = ["convert", "-size", "1280x720", "plasma:", "-quality", "85", "jpeg:-"]
    frames = ["data:image/jpeg;base64," + base64.b64encode(subprocess.check_output(noise)).decode() for _ in range(3)]
    case = Case()
    case.display = "offscreen:1920x1080"
    case.setUp()
    try:
        case.start(fonts="")
        sizes, delays = [], []
        with Connection(case.directory) as camera, Connection(case.directory) as alarms:
            start = time.monotonic()
            for number in range(300):
                time.sleep(max(0, start + number / 5 - time.monotonic()))
                sizes.append(resident_kib(case.daemon.pid, "RssAnon") / 1024)
                camera.socket.sendall(
                    b'{"id":"cam","title":"Door","timeout":0,"image":"%s"}\n' % frames[number % 3].encode()
                )
                if number % 10 == 5:
                    time.sleep(random.uniform(0, 0.03))
                    delays.append(time_to_first_frame(alarms))
                camera.read()
                alarms.ask(cmd="dismiss", id="alarm")
        return {"camera.early": max(sizes[25:75]), "camera.late": max(sizes[-50:]), "camera.alarm": max(delays) * 1000}
    finally:
        case.doCleanups()


def time_to_first_frame(connection):
    """From sending an alarm until the daemon has drawn a frame that is surely after it."""
    sent = time.monotonic()
    connection.ask(id="alarm", title="Smoke", urgency="critical", position="bottom")
    before = connection.ask(cmd="status")["counters"]["frames"]
    while connection.ask(cmd="status")["counters"]["frames"] == before:
        time.sleep(0.001)
    return time.monotonic() - sent
