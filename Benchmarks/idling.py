"""Wake-ups in ten seconds after the last banner has gone, on each back end that needs no VM."""

import time

from desktop import Desktop, Sway, Xvfb
from kiosk import children, until, wakeups


def count_wakeups(case, backend):
    """Those of the daemon, its helpers and any session."""
    case.ask(title="Order 42 is ready", timeout=1500)
    until(lambda: case.status()["backend"] == backend and case.status()["visible"], backend)
    time.sleep(8)
    pids = [case.daemon.pid, *children(case.daemon.pid)]
    if hasattr(case, "session"):
        pids.append(case.session.pid)
    before = sum(map(wakeups, pids))
    time.sleep(10)
    return {"wakeups." + backend: sum(map(wakeups, pids)) - before}


def measure():
    counts = {}
    for server in (None, Sway, Xvfb):
        case = Desktop()
        case.setUp()
        try:
            if server:
                case.join(server(case))
            else:
                case.start("[display]\nbackend = offscreen:1920x1080\n")
            counts |= count_wakeups(case, server.backend if server else "offscreen")
        finally:
            case.doCleanups()
    return counts
