"""A session bus of the test's own, with the relay on it."""
import subprocess

import dbus

from kiosk import BINARY, Case, until

NAME = "org.freedesktop.Notifications"


class Bus(Case):
    def start_relay(self):
        # In the test's folder, because the VM cannot write to /tmp.
        (self.folder / "bus.conf").write_text(
            f"<busconfig><type>session</type><listen>unix:dir={self.folder}</listen><policy context='default'>"
            "<allow send_destination='*' eavesdrop='true'/><allow eavesdrop='true'/><allow own='*'/></policy></busconfig>"
        )
        session = self.spawn("dbus-run-session", "--config-file", self.folder / "bus.conf", "--", "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; read -r _', stdin=subprocess.PIPE)
        self.addCleanup(session.finish)
        self.addCleanup(session.stdin.close)
        address = session.out.containing("unix:")
        self.bus = {"DBUS_SESSION_BUS_ADDRESS": address}
        self.relay = self.spawn(BINARY, "dbus", env=self.bus)
        self.relay.out.containing("ready")
        self.signals = self.spawn("dbus-monitor", f"type=signal,interface={NAME}", env=self.bus).out
        self.signals.containing("NameLost")
        connection = dbus.bus.BusConnection(address)
        self.addCleanup(connection.close)
        self.server = dbus.Interface(connection.get_object(NAME, "/org/freedesktop/Notifications"), NAME)

    def notify(self, title="Hello", replaces=0, icon="", actions=(), timeout=0, **hints):
        return self.server.Notify("app", replaces, icon, title, "", actions, {key.replace("_", "-"): value for key, value in hints.items()}, timeout)

    def expect(self, member, number, value):
        def seen():
            lines = [line.split()[-1].strip('"') for line in list(self.signals.all)]
            return (f"member={member}", str(int(number)), str(value)) in zip(lines, lines[1:], lines[2:])

        until(seen, f"{member} {number} {value}")
