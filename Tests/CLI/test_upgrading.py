"""What an upgrade does to a config that spells the old defaults out."""

from kiosk import TOP, Case

UPGRADE = TOP / "packaging/upgrade"


class OldConfig(Case):
    def upgraded(self, text):
        """The settings that are left."""
        self.config.write_bytes(text.encode())
        self.run_cli(self.config, binary=UPGRADE / "upgrade-config")
        self.run_cli("check-config", self.config)
        return [line for line in self.config.read_text().splitlines() if "=" in line and not line.startswith("#")]

    def test_only_edits_stay_and_the_old_file_is_kept(self):
        shipped = (UPGRADE / "shipped-defaults.ini").read_text()
        edited = shipped.replace("history = 200", "history = 20").replace("slop = 10", 'slop = "10"  # fine')
        text = (edited + "[style mine]\nradius = 20\n").replace("\n", "\r\n")
        self.assertEqual(self.upgraded(text), ["history = 20", "radius = 20"])
        self.assertEqual((self.folder / "config.ini.before-1.2").read_bytes(), text.encode())

    def test_a_line_that_undoes_an_edit_stays(self):
        text = "[banners]\ntimeout = 9s\nhistory = 200\n[banners]\ntimeout = 5s\n"
        self.assertEqual(self.upgraded(text), ["timeout = 9s", "timeout = 5s"])

    def test_a_default_that_is_written_after_the_upgrade_stays(self):
        self.assertEqual(self.upgraded("[banners]\nhistory = 200\n"), [])
        self.assertEqual(self.upgraded("[banners]\nhistory = 200\n"), ["history = 200"])
