"""Images and text that are hard to draw, and clients that ask for too much."""

import base64
import contextlib
import json
import os
import struct
import subprocess
import sys
import unicodedata
import zlib
from concurrent.futures import ThreadPoolExecutor

from kiosk import Case, Connection, count_pixels, png, resident_kib, until

BUDGET_KIB = 32 << 10
# What the daemon may take beside the budget, for the one image or reply that it is working on.
WORKING_KIB = 24 << 10


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def convert(*words):
    return subprocess.run(["convert", *words], capture_output=True, check=True).stdout


class Images(Case):
    def render(self, *flags):
        done = self.run_cli("render", "-o", "out.png", *flags, "x")
        self.assertEqual(done.stderr, "")
        return (self.folder / "out.png").read_bytes()

    def test_a_symbolic_icon_takes_the_accent_and_an_error_icon_is_red(self):
        for name in ("audio-volume-muted-symbolic", "printer-symbolic"):
            picture = self.render("-i", name)
            self.assertNotEqual(picture, self.render())
            self.assertGreater(count_pixels(picture, (0x5A, 0xA9, 0xFF, 255)), 50, name)
        self.assertGreater(count_pixels(self.render("-i", "dialog-error"), (0xFF, 0x61, 0x59, 255)), 200)

    def test_a_large_progressive_jpeg_shows(self):
        options = ["-interlace", "JPEG", "-sampling-factor", "1x1", "-type", "TrueColor"]
        (self.folder / "photo.jpg").write_bytes(convert("-size", "4000x3000", "xc:black", *options, "jpg:-"))
        self.assertGreater(count_pixels(self.render("-i", "photo.jpg"), (0, 0, 0, 255)), 500)

    def test_an_orientation_counts_wherever_it_is(self):
        def segment(marker, data):
            return bytes([0xFF, marker]) + struct.pack(">H", len(data) + 2) + data

        exif = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
        tag = segment(0xE1, b"Exif\0\0" + exif)
        jpeg, plain = convert("-size", "90x30", "xc:red", "-strip", "jpg:-"), png(90, 30)
        files = {
            "first.jpg": jpeg[:2] + tag + jpeg[2:],
            "late.jpg": jpeg[:2]
            + segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0")
            + segment(0xE2, b"x" * 65000) * 3
            + tag
            + jpeg[2:],
            "first.png": plain[:33] + chunk(b"eXIf", exif) + plain[33:],
            "late.png": plain[:-12] + chunk(b"eXIf", exif) + plain[-12:],
            "unturned.png": plain,
        }
        pictures = {}
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
            pictures[name] = self.render("-i", name)
        self.assertEqual(pictures["late.jpg"], pictures["first.jpg"])
        self.assertEqual(pictures["late.png"], pictures["first.png"])
        self.assertNotEqual(pictures["late.png"], pictures["unturned.png"])


class Memory(Case):
    @contextlib.contextmanager
    def within_budget(self):
        before = resident_kib(self.daemon.pid)
        yield
        self.assertLess(resident_kib(self.daemon.pid, "VmHWM") - before, BUDGET_KIB + WORKING_KIB)

    def test_text_in_forty_scripts_costs_what_its_glyphs_cost(self):
        letters = {}
        for letter in map(chr, range(0x370, min(sys.maxunicode, 0xD000))):
            if unicodedata.category(letter) == "Lo":
                letters.setdefault(unicodedata.name(letter, "CJK").split()[0], letter)
        text = "".join(list(letters.values())[:40]) * 34
        self.start(fonts="")
        with self.within_budget():
            self.ask(title=text[:300], body=text, timeout=0)
            self.ask(cmd="screenshot")

    def test_twenty_screenshots_at_once(self):
        self.display = "offscreen:3840x2160"
        self.start()
        self.ask(title="Door", timeout=0)
        with self.within_budget(), ThreadPoolExecutor(20) as pool:
            widths = list(pool.map(lambda _: self.ask(cmd="screenshot")["width"], range(20)))
        self.assertEqual(widths, [3840] * 20)

    def test_sixty_large_icons_at_once(self):
        self.start()
        large = png(2000, 1500)
        padded = large[:-12] + chunk(b"prVt", os.urandom(1_400_000)) + large[-12:]
        icon = "data:image/png;base64," + base64.b64encode(padded).decode()
        with self.within_budget(), ThreadPoolExecutor(60) as pool:
            replies = list(pool.map(lambda number: self.ask(title=str(number), icon=icon, timeout=0), range(60)))
        self.assertEqual([reply for reply in replies if "warnings" in reply], [])
        self.assertEqual(len(self.banners()), 60)

    def test_lists_that_nobody_reads(self):
        self.start()
        with Connection(self.directory) as connection:
            for number in range(250):
                connection.ask(title=f"{number} " + "a" * 4000, body="b" * 4000, timeout=0)
        with self.within_budget(), contextlib.ExitStack() as stack:
            for _ in range(127):
                stack.enter_context(Connection(self.directory)).socket.sendall(b'{"cmd":"list"}\n')
            self.ask(title="Smoke", urgency="critical")
            self.assertEqual(len(self.banners()), 251)

    def test_commands_that_are_never_finished(self):
        self.start()
        with self.within_budget(), contextlib.ExitStack() as stack:
            clients = [stack.enter_context(Connection(self.directory)) for _ in range(128)]
            for client in clients:
                client.socket.sendall(b"x" * (1 << 20))
            self.ask(title="Smoke", urgency="critical")
            self.assertIn("too many long commands", json.dumps(clients[0].read()))
        until(lambda: self.status()["counters"]["clients"] == 1, "the clients to be forgotten")
