"""Raises and answers alarms until the power goes, and says on the console what the daemon has acknowledged."""

import itertools
import json
import random
import sys
import termios
from pathlib import Path

from kiosk import BINARY, FONTS, Connection, Process


def say(verb, value):
    print(json.dumps([verb, value]), flush=True)
    termios.tcdrain(sys.stdout)


def ask(**fields):
    reply = sender.ask(**fields)
    if not reply["ok"] or "warnings" in reply:
        say("trouble", reply)
    return reply


Path("/run/config.ini").write_text(FONTS + "[storage]\ndir = /run/disk/kiosk\nlog = yes\n")
daemon = Process([BINARY, "daemon", "--dir", "/run/k", "--config", "/run/config.ini", "--display", "offscreen:320x240"])
daemon.out.containing("ready")
sender, watcher = Connection("/run/k"), Connection("/run/k")
watcher.ask(cmd="watch", detail=True)
live = [banner["id"] for banner in ask(cmd="list")["banners"]]
say("found", live)
for number in itertools.count():
    if len(live) > 1 and random.random() < 0.2 + len(live) / 50:
        name = live.pop(random.randrange(len(live)))
        say("answering", name)
        ask(cmd="dismiss", id=name)
        say("answered", name)
    else:
        name = f"{sys.argv[1]}-{number}"
        ask(id=name, title=f"Alarm {name}", urgency="critical")
        live.append(name)
        say("raised", name)
    while (event := watcher.read()).get("id") != name or event["event"] == "shown":
        pass
    say("seq", event["seq"])
