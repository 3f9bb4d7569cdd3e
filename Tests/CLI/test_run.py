"""`kiosk-notify run`, with apps that need no display."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from kiosk import BINARY, Case

SHIM = Path(BINARY).resolve().parent / "libkiosk-notify-shim.so"


class Run(Case):
    def test_the_app_keeps_its_arguments_environment_and_status(self):
        script = (
            'printf "%s|" "$@" "$LD_PRELOAD" "$MINE"; grep -c notify-shim /proc/self/maps >/dev/null; exit $(($? + 7))'
        )
        words = [
            os.fsencode(BINARY),
            b"run",
            b"--",
            b"sh",
            b"-c",
            script.encode(),
            b"sh",
            b"--dir",
            b"a b",
            b"",
            b"\xff",
        ]
        done = subprocess.run(
            words, check=False, capture_output=True, env={**os.environ, "LD_PRELOAD": "libm.so.6", "MINE": "x"}
        )
        self.assertEqual((done.returncode, done.stderr), (7, b""))
        self.assertEqual(done.stdout, b"--dir|a b||\xff|libm.so.6:" + os.fsencode(SHIM) + b"|x|")

    def test_the_app_keeps_its_pid_and_signals(self):
        masks = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
        self.assertEqual(self.run_cli("run", "--", *masks).stdout, subprocess.check_output(masks, text=True))
        app = self.spawn(BINARY, "run", "--", "sh", "-c", "echo $$; exec sleep 60")
        app.out.containing(str(app.pid))
        self.assertEqual(app.stop(), -signal.SIGTERM)

    def test_running_twice_preloads_once(self):
        done = self.run_cli(
            "run", "--", BINARY, "run", "--dir", "here", "--", "printenv", "LD_PRELOAD", "KIOSK_NOTIFY_DIR"
        )
        self.assertEqual(done.stdout.split(), [str(SHIM), str(self.folder.resolve() / "here")])

    def test_a_missing_program_is_127(self):
        self.assertIn("no-such-app", self.run_cli("run", "--", "no-such-app", status=127).stderr)
        self.run_cli("run", status=2)

    def test_a_static_or_setuid_program_runs_with_the_reason(self):
        done = self.run_cli("run", "--", "busybox", "echo", "ran")
        self.assertEqual(done.stdout, "ran\n")
        self.assertIn("linked statically", done.stderr)
        # It is setgid to a group that neither root nor a user has.
        self.assertIn("setuid or setgid", self.run_cli("run", "--", shutil.which("chage"), "--help").stderr)

    def test_the_shim_exports_what_it_wraps_and_needs_only_libc(self):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "--format=just-symbols", SHIM], text=True)
        self.assertEqual(symbols.split(), ["close", "ioctl"])
        headers = subprocess.check_output(["objdump", "-p", SHIM], text=True).splitlines()
        self.assertEqual([line.split()[1] for line in headers if "NEEDED" in line], ["libc.so.6"])
