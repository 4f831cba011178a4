"""Runs the layer cases, and puts each failure down to one of the known defects."""

import configparser
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXPECTATIONS = ROOT / "suites" / "expectations"
CAUSES = EXPECTATIONS / "validation-layer-causes.ini"
FAILED = ("Fail", "Crash", "Timeout", "Missing")


@dataclass
class Cause:
    name: str
    reason: str
    patterns: list[re.Pattern[str]]
    fuzz: list[str]
    last: int | None  # the last release that has it

    def explains(self, failure: str) -> bool:
        # A generated case says which cause it shrank to.
        if self.last is None and (shrunk := re.search(r"shrunk to cause\.(\w+)", failure)):
            return shrunk[1] in self.fuzz
        return any(pattern.search(failure) for pattern in self.patterns)


@dataclass
class Failure:
    name: str
    status: str
    reason: str


@dataclass
class Run:
    version: str
    statuses: list[str]
    known: dict[str, list[Failure]] = field(default_factory=dict)
    unknown: list[Failure] = field(default_factory=list)


def read_causes() -> list[Cause]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(CAUSES.read_text(encoding="utf-8-sig"))
    return [
        Cause(
            name,
            parser[name]["reason"],
            [re.compile(line) for line in parser[name]["cases"].splitlines() if line],
            parser[name].get("fuzz", "").split(),
            parser[name].getint("last"),
        )
        for name in parser.sections()
    ]


def run_layer(causes: list[Cause], manifests: Path | None, patterns: list[str]) -> Run:
    """Runs $VKSUBPASS, by default the built binary, on the layer whose manifest is in a folder or else installed."""
    binary = Path(os.environ.get("VKSUBPASS", ROOT / "build" / "bin" / "vksubpass"))
    if not binary.is_file():
        sys.exit(f"{binary} is missing; scripts/run builds it")
    environment = {**os.environ, **({"VK_LAYER_PATH": str(manifests)} if manifests else {})}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(binary), "--target", "layer", "--output", folder, *patterns]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr.strip() or f"{binary} ended with status {done.returncode}")
        results = json.loads((Path(folder) / "results.json").read_text(encoding="utf-8"))
    run = Run(results["layer"]["version"], [case["status"] for case in results["cases"]])
    release = int(run.version.rpartition(".")[2])
    causes = [cause for cause in causes if cause.last is None or release <= cause.last]
    for case in results["cases"]:
        if case["status"] in FAILED:
            failure = Failure(case["name"], case["status"], case["reason"])
            cause = next((cause for cause in causes if cause.explains(f"{failure.name}: {failure.reason}")), None)
            (run.known.setdefault(cause.name, []) if cause else run.unknown).append(failure)
    return run


def manifest_folder(text: str) -> Path:
    """The folder of the layer's manifest, from that folder or from the prefix that the layer is installed in."""
    for folder in (Path(text), Path(text) / "share" / "vulkan" / "explicit_layer.d"):
        if (folder / "VkLayer_khronos_validation.json").is_file():
            return folder.resolve()
    sys.exit(f"{text} has no VkLayer_khronos_validation.json, neither itself nor in share/vulkan/explicit_layer.d")
