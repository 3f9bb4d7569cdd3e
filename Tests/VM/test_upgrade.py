"""From a release's package to this one, under systemd. scripts/test-upgrade provides the former."""

from pathlib import Path

import test_package
from kiosk import TOP, middle, until
from machine import Finger, Machine
from test_package import CONFIG, daemon_pid, shell


class Upgrade(Machine):
    def test_edits_and_live_alarms_are_kept_and_the_new_defaults_apply(self):
        self.directory = Path("/run/kiosk-notify")
        finger = Finger(self)
        self.start_app()
        shell(f"dpkg -i {TOP}/.build/released.deb")
        edited = CONFIG.read_text().replace("max-visible = 3", "max-visible = 2") + "[style mine]\nposition = bottom\n"
        CONFIG.write_text(edited)
        shell("systemctl reload kiosk-notify")
        self.show("smoke", title="Smoke", urgency="critical", style="mine")
        version = self.status()["version"]

        old = daemon_pid()
        shell(f"dpkg -i {test_package.newest_package()}")
        until(lambda: daemon_pid() not in (0, old) and self.status()["version"] != version, "the new daemon")
        settings = [line for line in CONFIG.read_text().splitlines() if "=" in line and not line.startswith("#")]
        self.assertEqual(settings, ["max-visible = 2", "position = bottom"])
        self.assertEqual(CONFIG.with_suffix(".ini.before-1.2").read_text(), edited)
        until(lambda: "Smoke" in shell("cat /var/lib/kiosk-notify/state/state.json", None), "the alarm on the disk")
        alarm = self.banner("smoke")
        self.assertEqual((alarm["title"], alarm["urgency"], alarm["position"]), ("Smoke", "critical", "bottom"))
        spot = middle(self.expect_on_plane("smoke"))
        self.expect_touch("grabbed")
        finger.tap(*spot)
        until(lambda: not self.banners(), "the tap")
        self.stop_app()
