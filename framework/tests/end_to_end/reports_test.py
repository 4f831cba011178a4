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
            [junit.get(total) for total in ["tests", "failures", "errors", "skipped"]], ["21", "1", "1", "1"]
        )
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


class SeveralRuns(ProgramTest):
    def test_five_shards_merge_into_the_one_run(self):
        self.call(*CASES, "--output", "out", status=1)
        shards = [f"shard{index}" for index in range(1, 6)]
        for index, shard in enumerate(shards, 1):
            self.call(*CASES, "--shard", f"{index}/5", "--output", shard, status=int(index <= 2))
        self.assertEqual([len(self.cases(shard)) for shard in shards], [5, 4, 4, 4, 4])
        self.call("merge", *shards, "--output", "merged", status=1)
        timeless = [{name: case | {"seconds": 0} for name, case in self.cases(x).items()} for x in ["out", "merged"]]
        self.assertEqual(*timeless)
        self.refused("merge", *shards[1:], "--output", "merged", saying="no results of shard 1/5")
        self.refused("merge", *shards, "shard2", "--output", "merged", saying="in more than one")

    def test_shards_of_different_selections_do_not_complete_each_other(self):
        self.call("trivial.case_?", "--shard", "1/2", "--output", "a")
        self.call("rules", "--shard", "2/2", "--output", "b")
        self.refused("merge", "a", "b", "--output", "c", saying="2/2 of ('trivial.case_?'), 1/2 of (rules)")

    def test_a_layer_run_merges_with_any_driver_run(self):
        self.call("rules", "--output", "a")
        self.call("good.plain", "--validation", "off", "--output", "b")
        self.call("merge", "a", "b", "--output", "out")
        self.assertEqual(self.results()["options"], "--seed 1 --validation off")
        self.refused("compare", "a", "b", saying="no case in common")

    def test_unlike_runs_and_other_files_are_not_merged(self):
        self.call("good.plain", "--output", "a")
        self.call("good.views", "--output", "b", **self.mishap_layer(MISHAP_DEVICE_NAME="another"))
        self.refused("merge", "a", "b", "--output", "c", saying="differ in their device")
        renamed = self.read("a/results.json").replace("good.plain", "=cmd,x")
        for text in ["", "[]", '{"format": 2}', "[" * 100_000 + "]" * 100_000, renamed]:
            self.refused("merge", self.write("x.json", text), "--output", "c", saying="x.json is not a results file")

    def test_compare_says_what_broke_and_what_was_fixed(self):
        self.call("good.plain", "good.views", "bad", "--output", "old", "--flakes", self.write("f", "bad"))
        new = self.results("old")
        new["cases"][0] = new["cases"][1] | {"name": "bad.data"}
        new["cases"][1]["status"] = "Crash"
        text = self.call("compare", "old", self.write("new.json", json.dumps(new)), status=1).stdout
        self.assertIn("broke\n  good.plain  Pass -> Crash\n\nfixed\n  bad.data  Fail -> Pass\n", text)
        new["cases"][1]["status"] = "Missing"
        self.refused("compare", "old", self.write("new.json", json.dumps(new)), saying="did not finish")
        self.assertIn("0 broke, 0 fixed", self.call("compare", "old", "old/results.json").stdout)
