"""Measures what users wait for, and prints it as a Markdown table."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
ONE_CASE = "by_region.color_write_to_color_input_read_rp2"
LARGE_CASE = "applications.deferred_megapixel_rp2"
ONE_WORKER = ("--jobs", "1", "--validation", "off", "--repeat", "1")
# What is left has the stages that the CTS's cases have.
OTHER_STAGES = ("tessellationShader", "geometryShader", "meshShader", "accelerationStructure", "transformFeedback")


@dataclass
class Cost:
    seconds: float
    mebibytes: float  # of the largest process
    output: str


def timed(*command: str | Path, folder: Path | None = None, variables: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        environment = os.environ | (variables or {})
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cost = Cost(seconds=seconds, mebibytes=usage.ru_maxrss / 1024, output=output.read())
    if process.returncode not in (0, 1):
        sys.exit(f"bench: {command[0]} failed:\n{cost.output[-2000:]}")
    return cost


def row(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.binary: Path = options.binary
        self.folder = folder
        self.without = [f"--without={name}" for name in options.without]

    def rate(self, *selection: str) -> tuple[float, list[Any]]:
        """Cases a second on one worker, the start of the process included, and the cases that ran."""
        timed(self.binary, *ONE_WORKER, *self.without, *selection, "--output", self.folder)
        results = json.loads((self.folder / "results.json").read_text(encoding="utf-8"))
        ran = [case for case in results["cases"] if case["status"] != "Skip"]
        return len(ran) / results["seconds"], ran

    def cases(self) -> None:
        timed(self.binary, "--validation", "off", "--repeat", "1", *self.without)  # warms the driver's cache
        rate, ran = self.rate()
        row(f"all {len(ran)} driver cases, one worker", f"{rate:.0f}/s")
        for suite in sorted({case["name"].partition(".")[0] for case in ran}):
            seconds = [case["seconds"] for case in ran if case["name"].startswith(f"{suite}.")]
            row(f"of those, `{suite}`", f"{len(seconds) / sum(seconds):.0f}/s")
        self.small()

    def small(self) -> None:
        plain = ["subpasses", "incoming", "outgoing", *(f"--without={name}" for name in OTHER_STAGES)]
        self.rate(*plain)
        rate, ran = self.rate(*plain)
        row(f"{len(ran)} cases of 32x32 with vertex, fragment and compute shaders only", f"{rate:.0f}/s")
        quick = min(
            timed(self.binary, "--quick", "--jobs=1", "--validation=off", *self.without).seconds for _ in range(3)
        )
        row("`--quick`, one worker", f"{quick:.2f} s")
        if not self.options.deqp_vk:
            return
        names = self.options.deqp_caselist.read_text(encoding="utf-8-sig").split()
        count, seconds = self.cts([name for name in names if ".multiview." in name])
        row(f"the CTS's {count} small cases", f"{count / seconds:.0f}/s")
        row("our small cases against those", f"{rate * seconds / count:.1f} times")
        count, seconds = self.cts(names)
        row(f"all {count} of the CTS's cases", f"{seconds:.2f} s")
        row("`--quick` against those", f"{quick / seconds:.0%} of the time")

    def cts(self, names: list[str]) -> tuple[int, float]:
        """How many of them ran, and the best time of three."""
        (self.folder / "cases.txt").write_text("\n".join(names) + "\n", encoding="utf-8")
        deqp = self.options.deqp_vk
        command = [deqp, "--deqp-caselist-file=cases.txt", f"--deqp-archive-dir={deqp.parent}"]
        costs = [timed(*command, "--deqp-log-images=disable", folder=self.folder) for _ in range(3)]
        if not (count := len(re.findall(r"^  (?:Pass|Fail) \(", costs[0].output, re.MULTILINE))):
            sys.exit(f"bench: {deqp} ran none of the cases")
        return count, min(cost.seconds for cost in costs)

    def default(self) -> None:
        caches = dict.fromkeys(("MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"), str(self.folder))
        for state in ("cold", "warm"):
            cost = timed(self.binary, "--target", "all", *self.without, variables=caches)
            row(f"the default run of both targets, {state}", f"{cost.seconds:.1f} s, {cost.mebibytes:.0f} MiB")
        row("all layer cases", f"{timed(self.binary, '--target', 'layer').seconds:.1f} s")

    def start(self) -> None:
        for measure, arguments in (
            ("one case", [ONE_CASE, "--validation", "off"]),
            ("finding that case, with no driver", [ONE_CASE, "--list"]),
            ("`--list`", ["--list"]),
        ):
            seconds = statistics.median(timed(self.binary, *arguments).seconds for _ in range(21))
            row(f"{measure}, from process start", f"{1000 * seconds:.0f} ms")

    def reports(self) -> None:
        timed(self.binary, "--target", "layer", "--output", self.folder / "layer")
        cost = timed(self.binary, "merge", self.folder / "layer", "--output", self.folder / "merged")
        row("reading the layer cases' results and writing every report", f"{cost.seconds:.2f} s")

    def export(self) -> None:
        for name in (ONE_CASE, LARGE_CASE):
            cost = timed(self.binary, "export", name, "--output", self.folder / name)
            row(f"`export {name}`", f"{cost.seconds:.2f} s")
        fault = ("--adversary", "--fault", "ignore_dependencies", "--validation", "off")
        for name in (ONE_CASE, "generated.sample1_rp1"):
            cost = timed(self.binary, "shrink", name, *fault, "--output", self.folder / "shrunk")
            row(f"`shrink {name}`, under a fault", f"{cost.seconds:.1f} s")

    def scale(self) -> None:
        for measure, arguments, least in (
            ("submissions of 200 cases", ["subpasses", "--shard", "1/16", "--validation", "off", "--repeat"], 10),
            ("generated frames", ["fuzz", "--validation", "off", *self.without, "--count"], 200),
            ("generated calls for the layer", ["fuzz", "--kind", "usage", "--count"], 5_000),
        ):
            timed(self.binary, *arguments, str(least), folder=self.folder)
            for count in (least, 10 * least):
                cost = timed(self.binary, *arguments, str(count), folder=self.folder)
                row(f"{count:,} {measure}", f"{cost.seconds:.1f} s, {cost.mebibytes:.0f} MiB")

    def build(self) -> None:
        tree = self.folder / "build"
        cost = timed("cmake", "--preset", "default", "-S", ROOT, "-B", tree).seconds
        cost += timed("cmake", "--build", tree, "--target", "vksubpass", "-j", str(os.cpu_count())).seconds
        if not (tree / "bin/vksubpass").exists():
            sys.exit("bench: the clean build failed")
        row("a clean build of `vksubpass`", f"{cost:.0f} s")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.cases,
        Bench.small,
        Bench.default,
        Bench.start,
        Bench.reports,
        Bench.export,
        Bench.scale,
        Bench.build,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all. `cases` includes `small`")
    add("--binary", type=lambda text: Path(text).resolve(), default=ROOT / "build/bin/vksubpass")
    add("--without", action="append", default=[], metavar="FEATURE", help="as for vksubpass")
    add("--deqp-vk", type=lambda text: Path(text).resolve(), metavar="PATH", help="compare with this build of the CTS")
    add("--deqp-caselist", type=lambda text: Path(text).resolve(), metavar="FILE", help="the names of its cases")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    if bool(options.deqp_vk) != bool(options.deqp_caselist):
        parser.error("--deqp-vk and --deqp-caselist go together")
    for program in filter(None, (options.binary, options.deqp_vk, options.deqp_caselist)):
        if not program.is_file():
            parser.error(f"{program} does not exist")
    print(timed(options.binary, ONE_CASE).output.partition("\n\n")[0], end="\n\n| Measure | Figure |\n|---|--:|\n")
    for part in options.parts or [part for part in PARTS if part != "small"]:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Bench(options, Path(folder)))


if __name__ == "__main__":
    main()
