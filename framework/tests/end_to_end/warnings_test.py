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


def topics_of(case):
    """Every message counts, so that a known one cannot hide another."""
    messages = {finding["id"] for finding in case["findings"] if finding["kind"] == "false_positive"}
    is_all = messages and len(messages) >= len({finding["id"] for finding in case["findings"]})
    return messages if is_all else messages | {case["signature"]}


class Warnings(unittest.TestCase):
    def test_each_has_a_listed_cause_and_each_listed_one_occurs(self):
        release, entries = read_list()
        runs = [
            json.loads((RESULTS / name / "results.json").read_text(encoding="utf-8")) for name in ["driver", "layer"]
        ]
        if (version := runs[0]["layer"]["version"]) != release:
            self.skipTest(f"the list is for layer {release}, and {version} is installed")
        unlisted, unused = [], set(entries)
        for case in (case for run in runs for case in run["cases"] if case["status"] == "Warn"):
            for topic in topics_of(case):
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
