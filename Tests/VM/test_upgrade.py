"""From the first release's package to this one, under systemd. scripts/test-upgrade provides the former."""

from pathlib import Path

import test_package
from kiosk import TOP, middle, until
from machine import Finger, Machine
from test_package import CONFIG, daemon_pid, shell


class Upgrade(Machine):
    def test_an_edited_config_and_live_alarms_are_kept(self):
        self.directory = Path("/run/kiosk-notify")
        finger = Finger(self)
        self.start_app()
        shell(f"dpkg -i {TOP}/.build/released.deb")
        edited = CONFIG.read_text() + "[style mine]\nposition = bottom\n"
        CONFIG.write_text(edited)
        shell("systemctl reload kiosk-notify")
        self.show("smoke", title="Smoke", urgency="critical", style="mine")
        self.assertNotIn("outputs", self.status())

        old = daemon_pid()
        shell(f"dpkg -i {test_package.newest_package()}")
        until(lambda: daemon_pid() not in (0, old) and "outputs" in self.status(), "the new daemon")
        self.assertEqual(CONFIG.read_text(), edited)
        alarm = self.banner("smoke")
        self.assertEqual((alarm["title"], alarm["urgency"], alarm["position"]), ("Smoke", "critical", "bottom"))
        spot = middle(self.expect_on_plane("smoke"))
        self.expect_touch("grabbed")
        finger.tap(*spot)
        until(lambda: not self.banners(), "the tap")
        self.stop_app()
