"""What the end-to-end tests of the runner share."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[3]
REAL = Path(os.environ["VKSUBPASS"]).resolve()
MOCK = REAL.with_stem("vksubpass_mock")
# The environment for a driver that executes nothing.
NULL_DRIVER = {"VK_DRIVER_FILES": str(next((REAL.parents[1] / "lib/vksubpass").rglob("*null*.json")))}
# For a device: it would confuse each format.
HOSTILE_NAME = "<img id=injected src=x>, \"a\" & 'b' </script><!-- ]]> %RESULTS%"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class ProgramTest(unittest.TestCase):
    """Runs the program in a folder of the test's own."""

    program = MOCK
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: str | Path, status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout[-3000:] + done.stderr[-3000:])
        return done

    def start(self, *arguments: str, **variables: str) -> subprocess.Popen[str]:
        """Runs it in the background, in a process group of its own, until the test ends."""
        run = subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        return run

    def wait_for_a_pass(self, output: str = "out") -> None:
        csv = self.folder / output / "results.csv"
        wait_until(lambda: csv.exists() and "Pass" in csv.read_text())

    def refused(self, *arguments: str | Path, saying: str, **variables: str) -> None:
        self.assertIn(saying, self.call(*arguments, status=2, **variables).stderr)

    def names(self, *arguments: str, **variables: str) -> list[str]:
        return self.call("--list", *arguments, status=0, **variables).stdout.split()

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_bytes(text.encode())
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def results(self, output: str = "out") -> Any:
        return json.loads(self.read(f"{output}/results.json"))

    def cases(self, output: str = "out") -> dict[str, Any]:
        return {case["name"]: case for case in self.results(output)["cases"]}

    def statuses(self, output: str = "out") -> dict[str, str]:
        return {name: case["status"] for name, case in self.cases(output).items()}

    def mishap_layer(self, **variables: str) -> dict[str, str]:
        """The environment that puts fixtures/mishap_layer.cpp over the driver."""
        path = "VK_LAYER_PATH" if "VK_LAYER_PATH" in os.environ else "VK_ADD_LAYER_PATH"
        folders = [str(REAL.parents[1] / "lib/mishap"), os.environ.get(path, "")]
        return {
            path: os.pathsep.join(filter(None, folders)),
            "VK_INSTANCE_LAYERS": "VK_LAYER_VKSUBPASS_mishap",
            "MISHAP_COUNTS": tempfile.mkdtemp(dir=self.folder),
        } | variables
