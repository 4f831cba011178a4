"""The files of a run."""

import csv
import json
import re
from xml.etree import ElementTree

from harness import HOSTILE_NAME, ProgramTest

CASES = ["good", "bad", "rules", "fatal.lost", "trivial.case_1?"]


class Files(ProgramTest):
    def setUp(self):
        super().setUp()
        self.console = self.call(
            *CASES, "--output", "out", status=1, **self.mishap_layer(MISHAP_DEVICE_NAME=HOSTILE_NAME)
        )

    def test_every_format_agrees_and_keeps_text_as_text(self):
        results = self.results()
        self.assertEqual((results["format"], results["seed"], results["device"]["name"]), (1, 1, HOSTILE_NAME))
        self.assertIn(HOSTILE_NAME, self.console.stdout)
        keys = {"name", "target", "status", "seconds", "requires", "vuids", "reason", "control", "findings"}
        self.assertTrue(all(keys <= case.keys() for case in results["cases"]))
        self.assertEqual(self.cases()["rules.legacy"]["vuids"], ["VUID-VkSubpassDependency-srcSubpass-00864"])

        rows = csv.reader(self.read("out/results.csv").splitlines())
        self.assertEqual({name: status for name, status, _ in rows}, self.statuses())

        junit = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual(
            [junit.get(total) for total in ["tests", "failures", "errors", "skipped"]], ["21", "1", "1", None]
        )
        self.assertCountEqual([x.get("type") for x in junit.iter("skipped")], ["Skip", "Warn"])
        self.assertEqual({f"{x.get('classname')}.{x.get('name')}" for x in junit.iter("testcase")}, set(self.cases()))
        self.assertEqual({x.get("value") for x in junit.iterfind(".//property[@name='device']")}, {HOSTILE_NAME})
        self.assertIn("</script><b id=injected>&amp;]]>", junit.findtext(".//failure", ""))

        embedded = re.findall(r'(?s)type="application/json">(.*?)</script>', self.read("out/report.html"))
        self.assertEqual(list(map(json.loads, embedded)), [results])
