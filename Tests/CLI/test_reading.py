"""What Tesseract can read of alarms and signs."""

from reading import Reader, snapshot, wait

PLANT = ["Boiler", "Chiller", "Conveyor", "Furnace"]
FAULTS = ["pressure high", "has stopped", "is too hot", "door open"]
NOTICE = "The train to the coast now leaves from another platform, and passengers should use the footbridge. " * 4


class Reading(Reader):
    def test_each_of_sixteen_alarms_is_read_within_half_a_minute(self):
        titles = [f"{machine} {fault}" for machine in PLANT for fault in FAULTS]
        alarms = [{"title": title, "urgency": "critical", "actions": ["Acknowledge"]} for title in titles]
        looks = [step for number in range(6) for step in (wait("4.9s"), snapshot(number))]
        self.replay("1280x800", *alarms, wait("3m"), *looks)
        seen = " ".join(self.read(number) for number in range(6))
        self.assertEqual([title for title in [*titles, "Acknowledge"] if title not in seen], [])
        self.assertRegex(seen, "3 ?min")

    def test_a_takeover_is_read_on_any_shape_of_screen(self):
        order = {"style": "takeover", "title": "Evacuate now", "body": "Leave by the nearest exit"}
        for size in ("1080x1920", "1920x1080", "1920x360"):
            self.replay(size, {"title": "Hidden", "urgency": "critical"}, order, snapshot("sign"))
            seen = self.read("sign")
            for text in ("Evacuate", "nearest exit"):
                self.assertIn(text, seen, size)
            self.assertNotIn("Hidden", seen)

    def test_the_last_word_is_read_before_a_short_timeout_ends_the_banner(self):
        for look in ({"overflow": "page"}, {"style": "ticker"}, {"style": "takeover", "body": NOTICE * 4 + "Farewell"}):
            notice = {"title": "Notice", "body": NOTICE + "Farewell", "timeout": "1s", **look}
            closed = next(
                line for line in self.replay("1280x720", notice, wait("10m")) if line.get("event") == "closed"
            )
            self.assertEqual(closed["reason"], "expired")
            self.replay("1280x720", notice, wait(500), snapshot("first"), wait(closed["at"] - 1000), snapshot("last"))
            self.assertNotIn("Farewell", self.read("first"), look)
            self.assertIn("Farewell", self.read("last"), look)
