"""Stands in for the daemon. For each line of its input it shows a red square, or sends the fault that is named."""

import fcntl
import os
import select
import socket
import struct
import sys

WIDTH, HEIGHT = 1024, 768
OPEN, FRAME = 1, 3
SQUARE = (0, 0, 64, 64)


def message(verb=FRAME, version=1, size=(WIDTH, HEIGHT), ink=SQUARE, damage=SQUARE):
    return struct.pack("IIii10i", version, verb, 0, 0, *size, *ink, *damage)


def pixels(size=WIDTH * HEIGHT * 4, seals=fcntl.F_SEAL_SHRINK):
    file = os.memfd_create("pixels", os.MFD_ALLOW_SEALING)
    os.write(file, b"\0\0\xff\xff" * WIDTH * 64)
    os.ftruncate(file, size)
    fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
    return file


FAULTS = {
    "short": (message()[:-1], []),
    "long": (message() + b"!", []),
    "version": (message(version=2), []),
    "verb": (message(verb=9), []),
    "huge": (message(size=(2**31 - 1, 2**31 - 1)), [pixels()]),
    "outside": (message(ink=(1000, 0, 64, 64)), []),
    "overflow": (message(damage=(0, 2**31 - 1, 1, 2**31 - 1)), []),
    "negative": (message(ink=(-8, -8, 64, 64)), []),
    "unsealed": (message(), [pixels(seals=0)]),
    "small": (message(), [pixels(size=4096)]),
    "pipe": (message(), [os.pipe()[0]]),
}

os.makedirs(os.environ["KIOSK_NOTIFY_DIR"], exist_ok=True)
listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
listener.bind(os.environ["KIOSK_NOTIFY_DIR"] + "/shim")
listener.listen()
connection, _ = listener.accept()
print("faults", *FAULTS, flush=True)
while sys.stdin.readline():
    channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    socket.send_fds(connection, [message(verb=OPEN)], [theirs.fileno()])
    theirs.close()
    channel.recv(99)
    socket.send_fds(channel, [message()], [pixels()])
    while channel.recv(99) and not select.select([sys.stdin], [], [], 0.2)[0]:
        channel.send(message())
    fault = sys.stdin.readline().strip()
    socket.send_fds(channel, [FAULTS[fault][0]], FAULTS[fault][1])
    print(fault, "was answered" if channel.recv(99) else "was refused", flush=True)
