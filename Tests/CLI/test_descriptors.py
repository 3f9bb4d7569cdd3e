"""Images that come as descriptors, from `BannerClient` or straight over the socket."""

import base64
import json
import os
import re
import socket
import subprocess

from kiosk import TOP, Case, Connection, count_pixels, png, until

RED = (255, 0, 0, 255)
SENDER = TOP / ".build/examples/Sender"


class Descriptors(Case):
    def setUp(self):
        super().setUp()
        self.start("[style info]\nanimation = none\n")

    def red_pixels(self):
        return count_pixels(base64.b64decode(self.ask(cmd="screenshot")["png"]), RED)

    def in_memory(self, data):
        file = os.memfd_create("image")
        self.addCleanup(os.close, file)
        os.write(file, data)
        return file

    def send(self, connection, file, title="Door"):
        line = json.dumps({"id": "a", "title": title, "icon": "door.png", "icon_attached": True}) + "\n"
        socket.send_fds(connection.socket, [line.encode()], [] if file is None else [file])

    def test_a_program_that_only_sends_links_no_library_of_ours_and_shows_an_image(self):
        (self.folder / "door.png").write_bytes(png(64, 64))
        self.assertEqual(self.run_cli("door.png", binary=SENDER).stdout, "")
        self.assertGreater(self.red_pixels(), 500)
        dynamic = subprocess.run(["readelf", "-d", SENDER], capture_output=True, text=True, check=True).stdout
        needed = set(re.findall(r"NEEDED.*\[([\w+]+)", dynamic))
        self.assertIn("libc", needed)
        self.assertLessEqual(needed, {"libc", "libm", "libstdc++", "libgcc_s", "ld"})

    def test_a_descriptor_belongs_to_the_line_that_it_came_with(self):
        with Connection(self.directory) as connection:
            socket.send_fds(connection.socket, [b"{bad\n"], [self.in_memory(b"not an image")])
            connection.socket.sendall(b'{"cmd":"status"}\n' * 50)
            self.send(connection, self.in_memory(png(64, 64)))
            replies = [connection.read() for _ in range(52)]
        self.assertEqual(replies[-1], {"ok": True, "id": "a"})
        self.assertGreater(self.red_pixels(), 500)

    def test_a_descriptor_that_cannot_be_used_costs_only_the_image(self):
        def descriptors():
            return len(os.listdir(f"/proc/{self.daemon.pid}/fd"))

        pipe, unused = os.pipe()
        huge = self.in_memory(png(8, 8))
        os.ftruncate(huge, 33 << 20)
        unreadable = os.open(self.config, os.O_WRONLY)
        for file in (pipe, unused, unreadable):
            self.addCleanup(os.close, file)
        with Connection(self.directory) as connection:
            connection.ask(title="Fonts are open from here on", id="a")
            before = descriptors()
            for file, cause in [
                (pipe, "regular file"),
                (huge, "32 MiB"),
                (unreadable, "reading"),
                (None, "no descriptor"),
            ]:
                self.send(connection, file, title=cause)
                self.assertIn(cause, connection.read()["warnings"][0])
                self.assertEqual((self.titles(), self.red_pixels()), ([cause], 0))
            until(lambda: descriptors() <= before, "the descriptors to be closed")
