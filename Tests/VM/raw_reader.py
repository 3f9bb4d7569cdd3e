"""A stand-in for an app that reads evdev itself, as SDL and Qt do, and follows hotplug.

It prints `down X Y` and `up` for each finger, and `ghost` for a position that comes with no finger.
"""

import contextlib
import glob
import os
import select
import struct

from machine import HEIGHT, WIDTH

EV_SYN, EV_ABS = 0, 3
SLOT, POSITION_X, POSITION_Y, TRACKING_ID = 0x2F, 0x35, 0x36, 0x39
RANGE = 4096


class Device:
    def __init__(self, path):
        self.file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self.slot = 0
        self.positions = {}
        self.down = set()
        self.landed = []

    def read(self):
        for _, _, kind, code, value in struct.iter_unpack("llHHi", os.read(self.file, 24 * 256)):
            if kind == EV_SYN:
                self.end_frame()
            elif kind == EV_ABS:
                self.take(code, value)

    def take(self, code, value):
        if code == SLOT:
            self.slot = value
        elif code == TRACKING_ID and value >= 0:
            self.down.add(self.slot)
            self.landed.append(self.slot)
        elif code == TRACKING_ID and self.slot in self.down:
            self.down.remove(self.slot)
            print("up")
        elif code in (POSITION_X, POSITION_Y):
            self.positions[self.slot, code] = value
            if self.slot not in self.down:
                print("ghost")

    def end_frame(self):
        for slot in self.landed:
            x, y = (self.positions.get((slot, axis), 0) / RANGE for axis in (POSITION_X, POSITION_Y))
            print("down", round(x * WIDTH), round(y * HEIGHT))
        self.landed = []

    def close(self):
        os.close(self.file)
        for _ in self.down:
            print("cancel")


def main():
    devices = {}
    while True:
        for path in set(glob.glob("/dev/input/event*")) - set(devices):
            with contextlib.suppress(OSError):
                devices[path] = Device(path)
                print("opened", path)
        ready, _, _ = select.select([device.file for device in devices.values()], [], [], 0.05)
        for path, device in list(devices.items()):
            try:
                if device.file in ready:
                    device.read()
            except OSError:
                devices.pop(path).close()


if __name__ == "__main__":
    main()
