"""Banners over a kept HTTP connection beside the same on the socket, and what 100,000 do to the bridge's memory."""

import json
import socket
import time
from statistics import median

from bridge import Bridged
from kiosk import Connection, resident_kib


def measure():
    case = Bridged()
    case.setUp()
    try:
        case.start(fonts="")
        case.start_bridge(case.http)
        with Connection(case.directory) as direct, socket.create_connection(("127.0.0.1", case.http_port)) as web:

            def post(line):
                web.sendall(
                    b"POST /notify HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(line) + line
                )
                answer = b""
                while not answer.endswith(b"}\n"):
                    answer += web.recv(4096)
                return json.loads(answer.partition(b"\r\n\r\n")[2])

            times, sizes = {"web.http": [], "web.socket": []}, []
            for batch in range(100):
                for name, send in (("web.http", post), ("web.socket", direct.ask)):
                    start = time.perf_counter()
                    for number in range(1000):
                        assert send(b'{"title":"%s %d.%d"}' % (name.encode(), batch, number))["ok"]
                    times[name].append((time.perf_counter() - start) * 1000)
                sizes.append(resident_kib(case.bridge.pid, "RssAnon") / 1024)
        return {
            **{name: median(values) for name, values in times.items()},
            "web.early": sizes[9],
            "web.late": sizes[-1],
        }
    finally:
        case.doCleanups()
