"""Debian 13's labwc, started as Raspberry Pi OS starts it. `make test-labwc` makes its root."""

import os
import time

from desktop import OPAQUE, crop, output_of
from kiosk import BINARY, middle, until
from test_sessions import WithAFinger

ROOT = os.environ["KIOSK_LABWC_ROOT"]


class Labwc(WithAFinger):
    def screenshot(self, name=None):
        """What the display controller is scanning out."""
        output_of("scanout", self.folder / "screen.ppm")
        return output_of("convert", self.folder / "screen.ppm", "png:-")

    def test_a_banner_is_in_every_sample(self):
        self.desktop = self
        runtime = self.folder / "runtime"
        runtime.mkdir()
        os.chown(runtime, 65534, 65534)
        mounts = "; ".join(f"mount --rbind /{name} {ROOT}/{name}" for name in ("dev", "proc", "sys", "run"))
        # An app that draws at every frame, so that labwc commits at every frame.
        labwc = "setpriv --reuid=65534 --regid=65534 --clear-groups labwc -s weston-simple-shm"
        script = f"seatd -u nobody & until [ -S /run/seatd.sock ]; do sleep 0.2; done; exec {labwc}"
        env = {"XDG_RUNTIME_DIR": str(runtime), "HOME": str(runtime), "WLR_RENDERER": "pixman", "SEATD_VTBOUND": "0"}
        env["WLR_DRM_FORCE_LIBLIFTOFF"] = "1"
        server = self.spawn("unshare", "-m", "sh", "-ec", f"{mounts}; exec chroot {ROOT} sh -c '{script}'", env=env)
        until(lambda: (runtime / "wayland-0").exists() or server.poll() is not None, "labwc", patience=120)
        self.assertIsNone(server.poll(), server.log.all)
        self.start(OPAQUE)
        self.assertIn("labwc/autostart", self.run_cli("doctor", status=1).stdout)
        session = self.spawn(BINARY, "session", env={"XDG_RUNTIME_DIR": str(runtime), "WAYLAND_DISPLAY": "wayland-0"})
        session.out.containing("ready")
        frame = self.show_on_screen()
        samples = []
        for _ in range(20):
            samples.append(self.is_on_screen(frame, self.picture))
            time.sleep(0.1)
        self.assertEqual((samples, self.status()["backend"]), ([True] * 20, "wayland"))
        app = {"x": 0, "y": 200, "width": 1024, "height": 500}
        before = crop(self.screenshot(), app)
        until(lambda: crop(self.screenshot(), app) != before, "the app to go on drawing")
        self.press(middle(frame))
        until(lambda: not self.banners(), "the tap")
