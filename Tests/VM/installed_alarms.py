"""Installs the package with a disk for its state. It raises alarms and waits for the power to go, or finds them."""

import base64
import json
import sys
import time
from pathlib import Path

from kiosk import Connection, count_pixels, png, until
from test_package import install, shell

RED = (255, 0, 0, 255)


def is_picture_shown():
    return count_pixels(base64.b64decode(sender.ask(cmd="screenshot").get("png", "")) or png(1, 1), RED) > 10_000


Path("/var/lib/kiosk-notify").mkdir()
shell("mount -t ext4 /dev/vda /var/lib/kiosk-notify")
install()
shell("setsid flipper 3600 >/dev/null 2>&1 &")
sender = Connection("/run/kiosk-notify")
if sys.argv[1] == "raise":
    picture = "data:image/png;base64," + base64.b64encode(png(64, 64)).decode()
    replies = [sender.ask(title="Smoke", urgency="critical"), sender.ask(title="Door", timeout=0, image=picture)]
    print(json.dumps(["raised", [reply["ok"] and "unsaved" not in reply for reply in replies]]), flush=True)
    time.sleep(600)
until(is_picture_shown, "the picture", patience=120)
found = [banner["title"] for banner in sender.ask(cmd="list")["banners"]]
print(json.dumps(["found", sorted(found), sender.ask(cmd="status").get("volatile_reason")]), flush=True)
