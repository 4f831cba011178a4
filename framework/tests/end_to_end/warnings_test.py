"""A warning fails no user's run, so an invalid call of ours would go unseen. Here each must have a listed cause."""

import fnmatch
import json
import unittest

from harness import REAL, SOURCE

LIST = SOURCE / "framework/tests/expected-warnings.txt"
# CTest's driver_cases and layer_cases leave their results here.
RESULTS = REAL.parents[1] / "results"


def read_list():
    """The layer release that the list is for, and its pairs of globs."""
    head, *blocks = LIST.read_text(encoding="utf-8").split("\n\n")
    entries = []
    for block in blocks:
        assert block.startswith("# "), f"this block has no cause: {block}"
        entries += [tuple(line.split(maxsplit=1)) for line in block.splitlines() if not line.startswith("#")]
    return head.split()[-1], entries


def is_known_defect(message, twin):
    """Each driver case is a layer case too, and the layer's baseline gives the cause of what that one draws."""
    if (
        not twin
        or twin["status"] not in ("ExpectedFail", "Warn")
        or twin.get("expectation", "").startswith("unexplained")
    ):
        return False
    # A layer case ends at its first hazard, where a driver case goes on to those that follow from it.
    drawn = {finding["id"] for finding in twin["findings"]}
    return message in drawn or (message.startswith("SYNC-") and any(x.startswith("SYNC-") for x in drawn))


def unexplained(case, cases):
    """Every message counts, so that a known one cannot hide another."""
    if case["target"] == "layer":
        return {case["signature"]}
    twin = cases.get("hazards." + case["name"].replace(".", "_"))
    return {
        finding["id"] if finding["kind"] == "false_positive" else case["signature"]
        for finding in case["findings"]
        if finding["kind"] != "false_positive" or not is_known_defect(finding["id"], twin)
    }


class Warnings(unittest.TestCase):
    def test_each_has_a_listed_cause_and_each_listed_one_occurs(self):
        release, entries = read_list()
        runs = [
            json.loads((RESULTS / name / "results.json").read_text(encoding="utf-8")) for name in ["driver", "layer"]
        ]
        if (version := runs[0]["layer"]["version"]) != release:
            self.skipTest(f"the list is for layer {release}, and {version} is installed")
        unlisted, unused = [], set(entries)
        cases = {case["name"]: case for run in runs for case in run["cases"]}
        for case in (case for case in cases.values() if case["status"] == "Warn"):
            for topic in unexplained(case, cases):
                matching = {
                    (names, topics)
                    for names, topics in entries
                    if fnmatch.fnmatchcase(case["name"], names) and fnmatch.fnmatchcase(topic, topics)
                }
                unused -= matching
                if not matching:
                    unlisted.append(f"{case['name']} {topic}")
        self.assertFalse(unlisted, f"{len(unlisted)} warnings are not in {LIST}:\n" + "\n".join(unlisted[:40]))
        self.assertFalse(unused, f"these entries of {LIST} match no warning")
