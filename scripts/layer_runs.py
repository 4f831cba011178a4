"""Runs of the layer cases, and the files of the known defects."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EXPECTATIONS = ROOT / "suites" / "expectations"
DEFECTS = EXPECTATIONS / "validation-layer-inputs"
LAYER_HELP = "the prefix or manifest folder of a layer, or the results.json of a run on it"


@dataclass
class Run:
    version: str
    cases: dict[str, dict[str, Any]]

    def status(self, name: str) -> str:
        """What happened, whatever a baseline made of it."""
        case = self.cases.get(name, {"status": "Missing"})
        return str(case.get("observed", case["status"]))


def release_of(version: str) -> int:
    return int(version.rpartition(".")[2])


def read_defects() -> dict[str, dict[str, Any]]:
    files = sorted(DEFECTS.glob("*.json"))
    return {file.stem: json.loads(file.read_text(encoding="utf-8-sig"))["defect"] for file in files}


def case_of(defect: str) -> str:
    return "defects." + defect.replace("-", "_")


def read_run(file: Path) -> Run:
    results = json.loads(file.read_text(encoding="utf-8-sig"))
    if not results.get("layer"):
        sys.exit(f"{file} is of a run without the validation layer")
    cases = {case["name"]: case for case in results["cases"] if case["target"] == "layer"}
    return Run(version=results["layer"]["version"], cases=cases)


def run_layer(layer: str, patterns: list[str]) -> Run:
    """Runs $VKSUBPASS, by default the built binary, unless `layer` is the results of a run already."""
    if Path(layer).is_file():
        return read_run(Path(layer))
    binary = Path(os.environ.get("VKSUBPASS", ROOT / "build" / "bin" / "vksubpass"))
    if not binary.is_file():
        sys.exit(f"{binary} is missing; scripts/run builds it")
    environment = {**os.environ, "VK_LAYER_PATH": str(manifest_folder(layer))}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(binary), "--target", "layer", "--output", folder, *patterns]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr.strip() or f"{binary} ended with status {done.returncode}")
        return read_run(Path(folder) / "results.json")


def manifest_folder(text: str) -> Path:
    for folder in (Path(text), Path(text) / "share" / "vulkan" / "explicit_layer.d"):
        if (folder / "VkLayer_khronos_validation.json").is_file():
            return folder.resolve()
    sys.exit(f"{text} has no VkLayer_khronos_validation.json, neither itself nor in share/vulkan/explicit_layer.d")
