"""The D-Bus relay."""
import base64
import signal

import dbus

from bus import Bus
from kiosk import BINARY, count_pixels, png, until


class Relay(Bus):
    def test_libnotify_shows_a_banner_and_gets_its_close(self):
        self.start()
        self.start_relay()
        sender = self.spawn("/usr/bin/notify-send", "-w", "-u", "low", "-t", "1500", "-a", "oven", "-h", "int:value:30", "Hello", "<b>World</b>", env=self.bus)
        banner = until(self.banners, "the banner")[0]
        self.assertEqual([banner[key] for key in ("title", "body", "urgency", "app", "progress")], ["Hello", "World", "low", "oven", 30])
        self.assertEqual(sender.finish(), 0)
        self.expect("NotificationClosed", banner["id"], 1)

    def test_the_specifications_methods(self):
        self.start()
        self.start_relay()
        self.assertEqual(self.server.GetServerInformation()[3], "1.2")
        self.assertLessEqual({"body", "actions"}, set(self.server.GetCapabilities()))
        number = self.notify(actions=["default", "Open", "settings", "Settings", "yes", "Restart"], desktop_entry="chromium")
        self.assertEqual([action["key"] for action in self.banners()[0]["actions"]], ["yes"])
        self.assertEqual((self.notify("New", replaces=number), self.titles()), (number, ["New"]))
        self.server.CloseNotification(number)
        self.expect("NotificationClosed", number, 3)
        until(lambda: not self.titles(), "the banner to close")
        for hint in ("x_dunst_stack_tag", "x_canonical_private_synchronous"):
            self.assertEqual(self.notify("One", **{hint: hint}), self.notify("Two", **{hint: hint}))
        self.assertEqual(self.titles(), ["Two", "Two"])
        self.notify("Repeat")
        self.notify("Changed", replaces=self.notify("Repeat"))
        self.assertEqual(self.titles()[2:], ["Repeat", "Changed"])
        second = self.spawn(BINARY, "dbus", env=self.bus)
        self.assertEqual(second.finish(), 1)
        second.log.containing("another notification daemon")

    def test_images_are_preferred_in_order(self):
        self.start("[style info]\nanimation = none\n")
        self.start_relay()
        colours = {"data": (255, 0, 0, 255), "path": (0, 255, 0, 255), "icon": (0, 0, 255, 255)}
        for name in ("path", "icon"):
            (self.folder / f"{name} 1.png").write_bytes(png(8, 8, colours[name]))
        hints = dict(image_data=dbus.Struct((2, 2, 8, False, 8, 3, dbus.ByteArray(b"\xff\0\0\xff\0\0--" * 2))), image_path=f"file://{self.folder}/path%201.png")
        for winner in colours:
            self.notify(replaces=5, icon=f"{self.folder}/icon 1.png", **hints)
            self.assertGreater(count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), colours[winner]), 500, winner)
            hints.pop("image_" + winner, None)
        self.notify("Short", replaces=5, image_data=dbus.Struct((60000, 60000, 8, True, 8, 4, dbus.ByteArray(b"x"))))
        self.assertEqual(self.titles(), ["Short"])

    def test_it_outlives_the_daemon(self):
        self.start_relay()
        sticky = self.notify("Sent before the daemon")
        self.start()
        until(self.titles, "the banner")
        timed, closed = self.notify("Timed", timeout=60000), self.notify("Closed meanwhile")
        self.daemon.stop(signal.SIGKILL)
        self.server.CloseNotification(closed)
        self.start()
        self.expect("NotificationClosed", timed, 4)
        until(lambda: self.titles() == ["Sent before the daemon"], "the closed one to go")
        self.ask(cmd="dismiss", all=True)
        self.expect("NotificationClosed", sticky, 3)
