"""The files of a run, merging and comparing."""

import csv
import json
import os
import re
import shutil
import subprocess
import unittest
from urllib.parse import unquote
from xml.etree import ElementTree

from harness import ProgramTest

DEVICE = "<img id=injected src=x>, \"a\" & 'b' </script><!-- ]]> %RESULTS%"
BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
CASES = ["good", "bad", "rules", "fatal.lost", "trivial.case_1?"]


class Files(ProgramTest):
    def setUp(self):
        super().setUp()
        self.console = self.call(*CASES, "--output", "out", status=1, **self.mishap_layer(MISHAP_DEVICE_NAME=DEVICE))

    def test_every_format_agrees_and_keeps_text_as_text(self):
        results = self.results()
        self.assertEqual((results["format"], results["seed"], results["device"]["name"]), (1, 1, DEVICE))
        self.assertIn(DEVICE, self.console.stdout)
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
        self.assertEqual({x.get("value") for x in junit.iterfind(".//property[@name='device']")}, {DEVICE})
        self.assertIn("</script><b id=injected>&amp;]]>", junit.findtext(".//failure", ""))

        embedded = re.findall(r'(?s)type="application/json">(.*?)</script>', self.read("out/report.html"))
        self.assertEqual(list(map(json.loads, embedded)), [results])

    @unittest.skipUnless(BROWSER, "needs Chromium on the PATH")
    def test_the_page_in_a_browser(self):
        probe = """<script>
            const rows = () => [...document.querySelectorAll("#cases code")].map(name => name.textContent);
            const difference = document.querySelectorAll("canvas")[2].getContext("2d");
            const seen = {
              device: document.querySelector("dd").textContent,
              injected: document.querySelectorAll("#injected").length,
              failures: rows(),
              suspect: document.querySelector("svg .suspect text").textContent.split("  ")[0],
              red: [1, 2].map(y => difference.getImageData(0, y, 1, 1).data[1] < 100),
              again: document.querySelector(".again").textContent,
            };
            [...document.querySelectorAll("#by-feature button")].find(x => x.textContent === "multiview").click();
            seen.multiview = rows();
            document.body.textContent = "SEEN" + encodeURIComponent(JSON.stringify(seen)) + "SEEN";
        </script>"""
        page = self.folder / self.write("probe.html", self.read("out/report.html") + probe)
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
        flags += ["disable-component-update", "disable-sync", f"user-data-dir={self.folder}/profile", "dump-dom"]
        flags += ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command = [str(BROWSER), *(f"--{flag}" for flag in flags), page.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
        expected = {
            "device": DEVICE,
            "injected": 0,
            "failures": ["bad.data", "fatal.lost"],
            "suspect": "CAO -> FS",
            "red": [False, True],
            "again": "vksubpass bad.data --seed 1",
            "multiview": ["good.views", "good.views_barrier2"],
        }
        self.assertEqual(json.loads(unquote(dom.split("SEEN")[1])), expected)
