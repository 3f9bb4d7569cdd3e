"""The bridge, with a broker of the test's own on loopback."""
import json
import os
import socket
import subprocess

from kiosk import BINARY, TOP, Case, until


class Bridge(Case):
    def test_banners_come_in_and_events_go_out(self):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        (self.folder / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type all\n")
        broker, place = self.spawn("/usr/sbin/mosquitto", "-c", "broker.conf"), ["-h", "127.0.0.1", "-p", str(port)]
        broker.log.containing("running")
        self.start()
        events = self.spawn("mosquitto_sub", *place, "-t", "kiosk-notify/hall/event").out
        broker.log.containing("SUBACK")
        bridge = self.spawn(TOP / "Config/mqtt/kiosk-notify-mqtt", "hall", *place, env={"PATH": f"{os.path.dirname(BINARY)}:{os.environ['PATH']}"})
        self.addCleanup(bridge.stop)
        for part in ("text", "command"):
            broker.log.containing(f"SUBACK to kiosk-notify-hall-{part}")
        events.containing('"ready"')

        def publish(topic, payload):
            subprocess.run(["mosquitto_pub", *place, "-q", "1", "-t", "kiosk-notify/" + topic, "-m", payload], check=True)

        publish("lobby/text", "For another kiosk")
        publish("all/text", '{"cmd":"pause"} $(id)')
        until(self.titles, "the text")
        self.assertEqual(self.titles(), ['{"cmd":"pause"} $(id)'])
        publish("hall/command", json.dumps({"id": "door", "title": "Door", "timeout": 100}, indent=2))
        events.containing('{"event":"closed","id":"door","reason":"expired"}')
        example = (TOP / "Config/mqtt/home-assistant.yaml").read_text().split("payload: '")[1].split("'")[0]
        publish("all/command", example)
        self.assertEqual(self.banner("doorbell")["actions"][0]["key"], "open")
