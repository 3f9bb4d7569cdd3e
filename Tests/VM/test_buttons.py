"""A finger's answer reaches whoever asked."""
from bus import Bus
from kiosk import middle, png, recipe, until
from machine import Finger, Machine


class Buttons(Machine, Bus):
    def setUp(self):
        super().setUp()
        self.finger = Finger(self)
        self.start_app()
        self.start()

    def touch(self, button=None):
        # A banner is listed before it has a place, while its picture is decoded.
        self.expect_on_plane(until(self.banners, "the banner")[0]["id"])
        banner = self.banners()[0]
        self.expect_touch("grabbed")
        self.finger.tap(*middle((banner if button is None else banner["actions"][button])["frame"]))
        until(lambda: not self.banners(), "the tap")

    def test_the_doorbell_recipe_opens_the_door(self):
        (self.folder / "door.png").write_bytes(png(640, 480))
        script = self.run_script(recipe("A doorbell")[0], take_snapshot='cp door.png "$1"', open_door="echo opened")
        self.touch(button=0)
        self.assertEqual((script.finish(), script.out.all, script.log.all), (0, ["opened"], []))
        self.assertEqual(self.ask(cmd="history")["history"][0]["key"], "open")

    def test_the_bus_hears_of_buttons_and_taps(self):
        self.start_relay()
        sender = self.spawn("/usr/bin/notify-send", "-t", "0", "-A", "yes=Restart", "-A", "no=Later", "Update ready", env=self.bus)
        self.touch(button=1)
        self.assertEqual((sender.finish(), sender.out.all), (0, ["no"]))
        number = self.notify(actions=["default", "Open"])
        self.touch()
        self.expect("ActionInvoked", number, "default")
        self.expect("NotificationClosed", number, 2)
