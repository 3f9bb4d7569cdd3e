"""The shim, on a card that shows only what it is told has changed. Its own memory is what a viewer would see."""

import mmap
import time
from pathlib import Path

from kiosk import until
from shimmed import APP_COLOUR, BANNER_COLOUR, Shimmed

WIDTH, HEIGHT = 800, 600


class Panel(Shimmed):
    def check(self, *habits):
        with Path("/sys/class/drm/card0/device/resource0").open("r+b") as file:
            panel = memoryview(mmap.mmap(file.fileno(), WIDTH * HEIGHT * 4)).cast("I")

        def seen(x, y):
            return panel[y * WIDTH + x] & 0xFFFFFF

        self.start()
        self.start_app("small", *habits)
        place = self.send_red()
        until(lambda: seen(*place) == BANNER_COLOUR, "the banner")
        time.sleep(0.5)
        counts = set()
        for _ in range(60):
            self.assertEqual(seen(*place), BANNER_COLOUR)
            counts.add(seen(5, HEIGHT - 1))
            time.sleep(0.02)
        self.assertTrue("idle" in habits or len(counts) > 5, counts)
        self.ask(cmd="dismiss", id="a")
        until(lambda: {each & 0xFFFFFF for each in panel[: WIDTH * 200]} == {APP_COLOUR}, "every pixel to go")

        until(lambda: not self.banners(), "the banner to close")
        self.send_red()
        until(lambda: seen(*place) == BANNER_COLOUR, "the banner")
        self.daemon.stop(9)
        until(lambda: {each & 0xFFFFFF for each in panel[: WIDTH * 200]} == {APP_COLOUR}, "it to go with the daemon")
        self.stop_app()

    def test_damage_clips(self):
        self.check("atomic", "damage")

    def test_no_commit_is_refused_as_banners_come_and_go(self):
        self.start()
        self.start_app("small", "atomic", "damage")
        for _ in range(12):
            self.ask(title="Door open", timeout=100)
            time.sleep(0.8)
        self.assertGreater(self.status()["counters"]["shown"], 5)
        self.stop_app()

    def test_dirtyfb(self):
        self.check("dirty")

    def test_flips(self):
        self.check("flip")

    def test_idle(self):
        self.check("idle")
