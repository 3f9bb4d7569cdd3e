"""The same wake-ups, on the back ends that need the VM's display."""

import json
import os
from pathlib import Path

from idling import count_wakeups
from kiosk import BINARY
from machine import Finger, Machine


class Idling(Machine):
    def record(self, backend):
        Finger(self)
        self.start(f"[display]\nbackend = {backend}\n")
        Path(os.environ["OUT"], f"wakeups-{backend}.json").write_text(json.dumps(count_wakeups(self, backend)))

    def test_fbdev(self):
        self.record("fbdev")

    def test_plane(self):
        self.start_app()
        self.record("drm")

    def test_shim(self):
        self.spawn(BINARY, "run", "--", "flipper", 3600).out.containing("ready")
        self.record("shim")
