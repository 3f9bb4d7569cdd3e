"""Kills QEMU while alarms are raised and answered on an ext4 disk. This runs outside the VM, and alarm_clerk.py in it."""

import json
import os
import random
import subprocess
import time
from pathlib import Path

from kiosk import BINARY, Case, until

HERE = Path(__file__).resolve().parent
CUTS = 100 if os.environ.get("KIOSK_SOAK") else 3


class PowerCuts(Case):
    def boot_and_cut(self, number):
        """Returns what the clerk said before the cut."""
        job = self.folder / "job"
        job.write_text(
            "mkdir /run/disk && mount -t ext4 /dev/vda /run/disk\n"
            f"KIOSK_NOTIFY_BINARY={BINARY} PYTHONPATH={HERE.parent}/Harness python3 -B {HERE}/alarm_clerk.py {number}\n"
        )
        disk = {"LAB_DISK": str(self.folder / "disk")}
        machine = self.spawn(HERE / "lab/boot", job, self.folder / "out", env=disk, start_new_session=True)
        cut = ["pkill", "-9", "-s", str(machine.pid), "qemu"]
        self.addCleanup(subprocess.run, cut)
        until(lambda: any("answered" in line for line in machine.out.all) or machine.poll(), "an answer", patience=120)
        time.sleep(random.uniform(0, 1.5))
        self.assertIsNone(machine.poll(), machine.out.all + machine.log.all)
        subprocess.run(cut, check=True)
        machine.finish()
        return [json.loads(line) for line in machine.out.all if line.startswith("[") and line.endswith("]")]

    def test_what_was_acknowledged_outlives_each_cut(self):
        subprocess.run(["/sbin/mkfs.ext4", "-q", self.folder / "disk", "32M"], check=True, capture_output=True)
        live, answered, last_seq, changes = set(), set(), 0, 0
        for number in range(CUTS + 1):
            for verb, value in self.boot_and_cut(number):
                if verb == "found":
                    self.assertEqual(live - set(value), set(), f"lost in cut {number}")
                    self.assertEqual(answered & set(value), set(), f"back after cut {number}")
                elif verb == "raised":
                    live.add(value)
                    changes += 1
                elif verb == "answering":
                    live.discard(value)
                elif verb == "answered":
                    answered.add(value)
                    changes += 1
                else:
                    self.assertEqual(verb, "seq", value)
                    self.assertGreater(value, last_seq)
                    last_seq = value
        self.assertTrue(live and answered and last_seq)
        print(f"{CUTS} cuts during {changes} changes")
