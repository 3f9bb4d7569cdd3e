"""A panel that the kernel knows to be mounted with its right side up."""
import time

from kiosk import REACTION_TIME, until
from machine import WIDTH, Finger, Machine, box, ink


class Turned(Machine):
    def test_the_picture_follows_the_panel_with_and_without_an_app(self):
        finger = Finger(self)
        self.start()
        self.ask(id="a", title="Door open", timeout=0)
        self.assertEqual([self.status()[key] for key in ("backend", "rotation")], ["fbdev", 90])
        self.start_app()
        left, top, right, bottom = box(self.banner("a")["frame"])
        until(lambda: ink() == (WIDTH - 1 - bottom, left, WIDTH - 1 - top, right), "the banner along the right side")
        self.assertEqual(self.status()["size"], {"width": 768, "height": 1024})
        self.expect_touch("grabbed")
        time.sleep(REACTION_TIME)
        finger.tap(WIDTH - 60, 384)
        until(lambda: not self.banners(), "the tap")
        self.expect_touches()
