"""Pictures by URL, from servers of the test's own."""

import base64
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bridge import Bridged
from kiosk import PATIENCE, count_pixels, png, until

RED, GREEN = (255, 0, 0, 255), (0, 255, 0, 255)


class Camera(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.gate.wait(PATIENCE)
        target = self.path.partition("?to=")[2]
        body = bytes(17 << 20) if "huge" in self.path else png(64, 36, self.server.colour)
        self.send_response(302 if target else 200)
        self.send_header("Location", target)
        self.end_headers()
        try:
            self.wfile.write(body)
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


class Pictures(Bridged):
    def serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Camera)
        server.asked, server.colour, server.gate = [], RED, threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        server.gate.set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def setUp(self):
        super().setUp()
        self.camera, self.other = self.serve(), self.serve()
        self.allowed = f"http://{self.camera.host}/cam"
        self.start("[style card]\nanimation = none\n")
        self.start_bridge(self.http + f"[images]\nallow = {self.allowed}\n")

    def expect_colour(self, colour):
        until(lambda: count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), colour) > 10000, "the picture")

    def test_a_slow_picture_follows_its_banner_and_is_refreshed_until_it_closes(self):
        self.camera.gate.clear()
        self.notify(id="door", title="Door", timeout=0, image=self.allowed + "/now?token=1", refresh="200ms")
        self.assertEqual(self.banner("door")["state"], "visible")
        self.camera.gate.set()
        self.expect_colour(RED)
        self.camera.colour = GREEN
        self.expect_colour(GREEN)
        self.ask(cmd="dismiss", id="door")
        time.sleep(1)
        count = len(self.camera.asked)
        time.sleep(1)
        self.assertEqual((len(self.camera.asked), self.banners()), (count, []))

    def test_refreshing_does_not_keep_a_banner_alive(self):
        reply = self.notify(title="Door", timeout="1s", image=self.allowed, refresh="100ms", wait=True)
        self.assertEqual(reply["reason"], "expired")
        self.assertGreater(len(self.camera.asked), 1)

    def test_nothing_outside_allow_is_requested(self):
        here, there = self.camera.host, self.other.host
        outside = [f"http://{there}/cam", f"http://{here}@{there}/cam", f"https://{here}/cam", f"http://{here}/camera"]
        outside += [f"{self.allowed}/{up}/secret" for up in ("..", "%2e%2e", "..%2f", "..;", "%252e%252e", "..%5c")]
        for url in outside:
            for field in ("image", "icon"):
                self.assertIn("allow", self.notify(id="a", title="Hi", **{field: url})["warnings"][0], url)
        self.assertEqual(self.camera.asked, [])
        for number, target in enumerate([*outside, "/secret", "file:///etc/hostname"]):
            self.notify(id=f"b{number}", title="Hi", timeout=0, image=f"{self.allowed}?to={target}")
            self.bridge.log.containing(f'"b{number}"')
        self.assertEqual([path for path in self.camera.asked if not path.startswith("/cam?to=")], [])
        self.assertEqual(self.other.asked, [])
        self.ask(cmd="dismiss", all=True)
        self.notify(title="Hi", timeout=0, image=f"{self.allowed}?to=/cam/moved")
        self.expect_colour(RED)

    def test_a_picture_that_is_too_large_is_left_out_and_its_url_is_not_logged(self):
        self.notify(id="a", title="Hi", timeout=0, image=self.allowed + "/huge?token=s3cret")
        self.assertNotIn("s3cret", self.bridge.log.containing("16 MiB"))
        self.assertEqual(self.titles(), ["Hi"])

    def test_a_feed_that_fails_ends_with_a_banner_that_a_crash_took(self):
        self.notify(id="a", title="Hi", timeout="1m", image=self.allowed + "?to=/secret", refresh="100ms")
        self.bridge.log.containing("allow")
        self.daemon.stop(9)
        self.start()
        time.sleep(2)
        count = len(self.camera.asked)
        time.sleep(2)
        self.assertEqual(len(self.camera.asked), count)

    def test_the_bridge_opens_no_file(self):
        (self.folder / "red.png").write_bytes(png(64, 36, RED))
        self.assertIn("icon-dirs", self.notify(title="Hi", image=str(self.folder / "red.png"))["warnings"][0])
