"""A real Home Assistant, in a thread of this process, with only HTTP, MQTT and automations set up."""

import asyncio
import base64
import logging
import shutil
import subprocess
import threading

from aiohttp import web
from bridge import BridgedDesktop, free_port
from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.setup import async_setup_component
from kiosk import PATIENCE, TOP, count_pixels, png, until

RED = (255, 0, 0, 255)
ENTITIES = "notify.hall_banner event.hall_buttons sensor.hall_display sensor.hall_alarms switch.hall_pause"
LOCK = '{"name":"Door","command_topic":"lock/set"}'


class Snapshot(HomeAssistantView):
    """Stands where the camera integration, which needs many more packages, serves its pictures."""

    url = "/api/camera_proxy/camera.door"
    name = "snapshot"
    requires_auth = False

    async def get(self, request):
        return web.Response(body=png(64, 36, RED), content_type="image/png")


class HomeAssistant(BridgedDesktop):
    def setUp(self):
        super().setUp()
        logging.basicConfig(level=logging.ERROR)
        self.address = f"http://127.0.0.1:{(port := free_port())}"
        self.start_bridge(self.mqtt + f"[images]\nallow = {self.address}/api/camera_proxy/\n")
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.addCleanup(self.loop.call_soon_threadsafe, self.loop.stop)
        self.announcements = self.subscribe("homeassistant/device/+/config")
        self.complete(self.boot(port))
        self.addCleanup(lambda: self.complete(self.hass.async_stop(force=True)))
        self.expect("sensor.hall_display", "on")

    def complete(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(4 * PATIENCE)

    async def boot(self, port):
        hass = self.hass = core.HomeAssistant(str(self.folder))
        hass.config.skip_pip = True
        loader.async_setup(hass)
        hass.config_entries = config_entries.ConfigEntries(hass, {})
        await bootstrap.async_load_base_functionality(hass)
        await core_config.async_process_ha_core_config(hass, {})
        hass.auth = await auth.auth_manager_from_config(hass, [], [])
        await self.set_up("homeassistant", {})
        await self.set_up("http", {"server_host": "127.0.0.1", "server_port": port})
        hass.http.register_view(Snapshot())
        (self.folder / "configuration.yaml").touch()
        form = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
        answers = {"broker": "127.0.0.1", "port": self.broker_port}
        result = await hass.config_entries.flow.async_configure(form["flow_id"], answers)
        self.assertEqual(result["type"], "create_entry", result)
        await hass.async_start()

    async def set_up(self, domain, config):
        self.assertTrue(await async_setup_component(self.hass, domain, {domain: config}), domain)

    def call(self, entity, service, **data):
        domain = entity.split(".")[0]
        self.complete(self.hass.services.async_call(domain, service, {"entity_id": entity, **data}, blocking=True))

    def expect(self, entity, state):
        until(lambda: self.hass.states.is_state(entity, state), f"{entity} to be {state}")

    def test_the_kiosk_is_discovered_and_each_entity_works(self):
        self.call("notify.hall_banner", "send_message", message='{"cmd":"pause"}')
        self.assertEqual(until(self.titles), ['{"cmd":"pause"}'])
        self.call("button.hall_dismiss", "press")
        until(lambda: not self.banners(), "the dismissal")

        for state in ("on", "off"):
            self.call("switch.hall_pause", "turn_" + state)
            self.expect("switch.hall_pause", state)
            self.assertEqual(self.status()["paused"], state == "on")

        self.ask(id="smoke", title="Smoke", urgency="critical", actions=["seen=Seen"], resident=True)
        self.expect("sensor.hall_alarms", "1")
        self.press_button("smoke")
        until(lambda: self.hass.states.get("event.hall_buttons").attributes.get("key") == "seen", "the press")
        self.assertEqual(self.hass.states.get("event.hall_buttons").attributes["event_type"], "action")

        until(lambda: len(self.announcements.all) > 1, "another announcement, as Home Assistant has started")
        self.bridge.stop(9)
        for entity in ENTITIES.split():
            self.expect(entity, "unavailable")

    def test_the_blueprint_shows_the_camera_and_opens_the_lock(self):
        lock = self.subscribe("lock/set")
        subprocess.run(["mosquitto_pub", *self.place, "-t", "homeassistant/lock/door/config", "-m", LOCK], check=True)
        until(lambda: self.hass.states.get("lock.door"), "the lock")
        self.hass.states.set("camera.door", "idle", {"entity_picture": Snapshot.url + "?token=1"})
        self.hass.states.set("binary_sensor.bell", "off")
        shutil.copytree(TOP / "Config/home-assistant", self.folder / "blueprints/automation")
        inputs = {"doorbell": "binary_sensor.bell", "camera": "camera.door", "lock": "lock.door", "kiosk": "hall"}
        use = {"path": "doorbell.yaml", "input": {**inputs, "address": self.address}}
        self.complete(self.set_up("automation", [{"alias": "doorbell", "use_blueprint": use}]))
        self.expect("automation.doorbell", "on")

        self.hass.states.set("binary_sensor.bell", "on")
        self.assertEqual(self.banner("doorbell")["title"], "Someone is at the door")
        until(lambda: count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), RED) > 10000, "the picture")
        self.assertEqual(lock.all, [])
        self.press_button("doorbell")
        lock.containing("UNLOCK")
