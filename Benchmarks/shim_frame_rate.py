"""The app's frame rate with no shim, with an idle one, and under constant banners. It runs in the VM."""

import json
import os
import time
from pathlib import Path
from statistics import median

from kiosk import BINARY
from machine import Machine


class ShimFrameRate(Machine):
    def test_measure(self):
        self.start()
        rates = {"shim.without": [], "shim.idle": [], "shim.banners": []}
        for _ in range(5):
            for name, values in rates.items():
                through = () if name == "shim.without" else (BINARY, "run", "--")
                self.app = self.spawn(*through, "flipper", 3600, 4)
                self.app.out.containing("ready")
                for number in range(20):
                    if name == "shim.banners":
                        self.ask(title=f"Order {number} is ready", body="Collect it at counter 3.", timeout=800)
                    time.sleep(0.5)
                if name == "shim.banners":
                    status = self.status()
                    self.assertEqual((status["backend"], status["display"]), ("shim", "on"))
                    copy_ms = status["shims"][0]["copy_ms"]
                values.append(self.stop_app())
                self.ask(cmd="dismiss", all=True)
        figures = {name: median(values) for name, values in rates.items()}
        Path(os.environ["OUT"], "shim.json").write_text(json.dumps({**figures, "shim.copy": copy_ms}))
