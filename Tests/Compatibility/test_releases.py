"""Today's build against what each release wrote. See README.md in this folder."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from kiosk import BINARY, TOP, Case

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/commands.txt"))
RECORDING = os.environ.get("KIOSK_RECORD")
CONFIG = "[center]\nenabled = yes\n"


def within(old, new):
    """Whether a value has all that an old one had. An object may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def parsed(output):
    return [json.loads(line) if line.startswith(("{", "[")) else line for line in output.splitlines()]


def pixels(image):
    return subprocess.run(["convert", "png:-", "rgba:-"], input=image, capture_output=True, check=True).stdout


class Releases(Case):
    def releases(self):
        self.assertTrue(RELEASES)
        return [HERE / RECORDING] if RECORDING else RELEASES

    def expect(self, path, results):
        """Compares a list of results with the one in a file."""
        if RECORDING:
            path.write_text("".join(json.dumps(result, ensure_ascii=False) + "\n" for result in results))
        recorded = list(map(json.loads, path.read_text().splitlines()))
        if path.name == "commands.jsonl" and (corrected := HERE / "corrected" / path.relative_to(HERE)).exists():
            today = {result["line"]: result for result in map(json.loads, corrected.read_text().splitlines())}
            recorded = [today.get(result["line"], result) for result in recorded]
        self.assertEqual(len(recorded), len(results), path)
        for old, new in zip(recorded, results):
            self.assertTrue(within(old, new), f"{path}:\n{old}\n{new}")

    def shell(self, line):
        folder = self.folder / "bin"
        if not folder.exists():
            folder.mkdir()
            for name in ("kiosk-notify", "notify-send"):
                (folder / name).symlink_to(BINARY)
        environment = {**os.environ, **self.env, "PATH": f"{folder}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-c", line], check=False, capture_output=True, text=True, cwd=self.folder, env=environment
        )
        return {"line": line, "status": done.returncode, "output": parsed(done.stdout)}

    def replay(self, script, config, size, goldens):
        if RECORDING:
            goldens.mkdir(exist_ok=True)
        elif (corrected := HERE / "corrected" / goldens.relative_to(HERE)).exists():
            goldens = shutil.copytree(goldens, self.folder / goldens.relative_to(HERE), dirs_exist_ok=True)
            shutil.copytree(corrected, goldens, dirs_exist_ok=True)
        command = [BINARY, "replay", script, "--config", config, "--size", size, *([] if RECORDING else ["--check"])]
        done = subprocess.run(command, check=False, capture_output=True, text=True, cwd=goldens)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.expect(goldens / f"{script.stem}.jsonl", parsed(done.stdout))

    def test_command_lines(self):
        for release in self.releases():
            shutil.rmtree(self.directory, ignore_errors=True)
            self.start(CONFIG)
            lines = (release / "commands.txt").read_text().splitlines()
            self.expect(release / "commands.jsonl", list(map(self.shell, lines)))
            self.daemon.stop()

    def test_configs(self):
        for folder in (release / "configs" for release in self.releases()):
            for config in sorted(folder.glob("*.ini")) or self.fail("no configs"):
                self.run_cli("check-config", config)
                self.replay(folder / "sample.script", config, "800x480", config.with_suffix(""))

    def test_scripts_and_their_goldens(self):
        for folder in (release / "scripts" for release in self.releases()):
            for script in sorted(folder.glob("*.script")) or self.fail("no scripts"):
                config = next(path for path in (script.with_suffix(".ini"), folder / "plain.ini") if path.exists())
                for size in re.findall(r"\d+x\d+", script.read_text().splitlines()[0]):
                    self.replay(script, config, size, folder / size)

    def test_saved_state(self):
        for release in self.releases():
            if RECORDING:
                self.record_state(release)
            shutil.rmtree(self.directory, ignore_errors=True)
            shutil.copytree(release / "state", self.directory / "state")
            self.start(CONFIG)
            status = {key: value for key, value in self.status().items() if key in ("paused", "center_locked", "bar")}
            history = [{**entry, "time": round(entry["time"], -2)} for entry in self.ask(cmd="history")["history"]]
            self.expect(release / "state.jsonl", [status, *self.banners(), *history])
            time.sleep(1)
            picture = base64.b64decode(self.ask(cmd="screenshot")["png"])
            if RECORDING:
                (release / "state.png").write_bytes(picture)
            self.assertTrue(pixels(picture) == pixels((release / "state.png").read_bytes()), "it looks different")
            self.assertEqual(len(self.daemon.log.all), 1, self.daemon.log.all)
            self.daemon.stop()

    def record_state(self, release):
        self.start(CONFIG)
        for line in (release / "state.txt").read_text().splitlines():
            self.assertEqual(self.shell(line)["status"], 0, line)
        self.daemon.stop()
        shutil.copytree(self.directory / "state", release / "state", dirs_exist_ok=True)

    def test_example_programs(self):
        for release in self.releases():
            golden = release / "Examples/order.png"
            if RECORDING:
                self.run_cli("render", "-s", "success", "-o", golden, "Order 42 is ready")
                continue
            programs = {
                name: TOP / f".build/examples/{name}_{release.name}" for name in ("Client", "Embedded", "GoldenTest")
            }
            self.start()
            self.assertEqual(self.run_cli(binary=programs["Client"]).stdout, "not now\n")
            self.daemon.stop()
            output = self.run_cli(binary=programs["Embedded"]).stdout
            for line in ("a pixel of the banner: ff1d2025", "600.0 is the app's", "60.0 is the banner's", "tapped"):
                self.assertIn(line, output)
            shutil.copy(golden, self.folder)
            self.run_cli(binary=programs["GoldenTest"])
