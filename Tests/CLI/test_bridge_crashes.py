"""The daemon, the bridge and the broker are killed at random under a stream of alarms."""

import http.client
import os
import random
import subprocess
import threading
import time

from bridge import Bridged
from kiosk import until


class Crashes(Bridged):
    def publish_and_save(self, alarm):
        """Whether the broker has saved it or been rid of it. Mosquitto answers a sender before either."""
        broker = self.broker
        self.publish("hall/command", alarm, "--quiet")
        # A retained message makes it save, and it answers the second only after that.
        self.publish("save", "now", "--quiet", "--retain", "--repeat", "2")
        return broker.poll() is None

    def send(self, title):
        """Whether the broker or the bridge has it for good. With no id, one that is doubled counts twice."""
        alarm = {"title": title, "timeout": 0}
        try:
            if title.startswith("MQTT"):
                return self.publish_and_save(alarm)
            return self.request("/notify", alarm)[0] == 200
        except (OSError, http.client.HTTPException, subprocess.CalledProcessError):
            return False

    def stream(self, round):
        for number in range(200):
            title = f"{random.choice(['MQTT', 'HTTP'])} {round}.{number}"
            if self.send(title):
                self.taken.append(title)
            time.sleep(0.03)

    def test_no_alarm_is_lost_or_doubled(self):
        restarts = {
            "daemon": self.start,
            "bridge": lambda: self.start_bridge(self.mqtt + self.http),
            "broker": self.start_broker,
        }
        for name in ("broker", "daemon", "bridge"):
            restarts[name]()
        for round in range(30 if os.environ.get("KIOSK_SOAK") else 2):
            self.taken = []
            sender = threading.Thread(target=self.stream, args=[round])
            sender.start()
            while sender.is_alive():
                for name in random.sample(list(restarts), 3):
                    time.sleep(random.uniform(0, 0.4))
                    getattr(self, name).stop(9)
                    time.sleep(random.uniform(0, 0.1))
                    restarts[name]()
            self.fence()
            self.assertGreater(len(self.taken), 100)
            self.assertEqual(set(self.taken) - set(self.titles()), set())
            self.assertEqual([banner["title"] for banner in self.banners() if banner["count"] > 1], [])
            self.ask(cmd="dismiss", all=True)
            until(lambda: not self.banners())
