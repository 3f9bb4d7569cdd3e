"""The app's frame rate alone and under constant banners. It runs in the VM."""
import json
import os
import time
from pathlib import Path
from statistics import median

from machine import Machine


class FrameRate(Machine):
    def test_measure(self):
        self.start()
        rates = {"fps.alone": [], "fps.banners": []}
        for _ in range(7):
            for name, values in rates.items():
                self.start_app()
                for number in range(20):
                    # Bursts with gaps between, so that the plane goes on, grows and goes off again and again.
                    if name == "fps.banners" and number % 10 < 6:
                        self.ask(title=f"Order {number} is ready", body="Collect it at counter 3.", timeout=800)
                    time.sleep(0.5)
                values.append(self.stop_app())
        Path(os.environ["OUT"], "fps.json").write_text(json.dumps({name: median(values) for name, values in rates.items()}))
