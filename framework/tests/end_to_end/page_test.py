"""report.html in a browser, by keyboard."""

import json
import tempfile
import time
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from harness import HOSTILE_NAME, ProgramTest

CASES = ["good", "bad", "rules", "wrong", "fatal.lost"]
FAILURES = ["bad.data", "fatal.lost", "wrong.other_rule"]


@unittest.skipUnless(CHROMIUM, "needs Chromium on the PATH")
class Page(ProgramTest):
    browser: Browser

    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = Browser(Path(profile.name))
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.errors, [])

    def show(self, *arguments, status=1, **variables):
        self.call(*(arguments or CASES), "--output", "out", status=status, **variables)
        self.address = (self.folder / "out/report.html").as_uri()
        self.browser.open(self.address)

    def assert_rows(self, names):
        """A change of address takes effect a moment later."""
        deadline = time.monotonic() + 20
        while (rows := self.browser.texts("#cases summary code")) != names and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual(rows, names)

    def activate(self, text):
        self.browser.tab_to(f"it.matches('a, button, summary') && it.textContent.includes({json.dumps(text)})")
        self.browser.press("Enter")

    def test_the_first_view(self):
        self.show(**self.mishap_layer(MISHAP_DEVICE_NAME=HOSTILE_NAME))
        page = self.browser
        self.assertEqual(page.texts("#verdict"), ["3 of 13 cases failed"])
        totals = ["7 Pass", "2 Fail", "1 Crash", "1 Warn", "1 CannotFail", "1 Skip"]
        self.assertEqual(page.texts("#totals > *"), totals)
        self.assertLessEqual({HOSTILE_NAME, " ".join(CASES)}, set(page.texts("dd")))
        self.assertEqual(page.texts("#injected"), [])
        self.assertEqual(page.texts("#problems details[open] > summary"), ["In the driver", "In the layer"])
        self.assertEqual(page.texts("#skips td"), ["needs meshShader", "1"])
        self.assert_rows(FAILURES)
        self.assertIn("CAO -> FS", page.texts(".edge.suspect")[0])
        difference = 'document.querySelectorAll("canvas")[2].getContext("2d")'
        self.assertEqual(page.value(f"[1, 2].map(y => {difference}.getImageData(0, y, 1, 1).data[1] < 100)"), [0, 1])
        self.assertLessEqual(page.tab_to("it.name === 'text'"), len(totals) + 1)

    def test_views_survive_back_and_reload(self):
        self.show()
        page = self.browser
        page.tab_to("it.name === 'target'")
        page.press("ArrowDown")
        self.assert_rows(["bad.data", "fatal.lost"])
        self.activate("fatal.lost" + "driver")
        self.assertIn("case=fatal.lost", page.value("location.hash"))
        page.load("Page.reload")
        self.assert_rows(["fatal.lost", "bad.data"])
        self.assertEqual(page.texts("#cases details[open] summary code"), ["fatal.lost"])
        self.activate("Clear filters")
        self.assert_rows(list(self.cases()))
        page.value("history.back()")
        self.assert_rows(["fatal.lost", "bad.data"])
        self.assertEqual(page.value("fields.target.value"), "driver")
        page.value("history.back()")
        self.assert_rows(FAILURES)
        page.open(self.address + "#case=good.warns")
        self.assertEqual(page.texts("#cases details[open] summary code"), ["good.warns"])

    def test_a_problem_leads_to_its_cases(self):
        self.show()
        self.activate("failed call: vkQueueSubmit")
        self.assert_rows(["fatal.lost"])

    def test_search_takes_findings_words_and_globs(self):
        self.show()
        for text, names in [
            ("pDependencies[0]", ["bad.data"]),
            ("LOST driver", ["fatal.lost"]),
            ("good.view?", ["good.views"]),
            ("*.v* barrier", ["good.views_barrier2"]),
            ("[*", []),
        ]:
            self.browser.open(self.address + "#status=")
            self.browser.tab_to("it.name === 'text'")
            self.browser.send("Input.insertText", text=text)
            self.assert_rows(names)

    def test_a_vuid_has_the_cases_that_failed_with_it(self):
        self.show()
        self.activate("Totals by VUID")
        self.activate("00864")
        self.assert_rows(["rules.legacy", "wrong.other_rule"])
        self.assertEqual(self.browser.texts("#by-vuid a[href*='00864'][href*=status]"), ["1", "1"])

    def test_the_command_is_copied_and_a_picture_is_read(self):
        self.show()
        page = self.browser
        page.tab_to("it.className === 'picture'")
        page.press("ArrowRight")
        self.assertEqual(page.texts("output"), ["(1, 2) expected 0x8f3a0041, got 0x5c02e0a1"])
        page.value("document.oncopy = () => { window.copied = getSelection().toString() }")
        self.activate("Copy")
        self.assertEqual(
            (page.value("copied"), page.texts(".command button")), ("vksubpass bad.data --seed 1", ["Copied"])
        )

    def test_no_text_is_cut_off(self):
        self.show()
        overflowing = """[...document.querySelectorAll(".graph > div, pre, li, dd, html")].filter(node =>
            node.scrollWidth > node.clientWidth + 6 || node.getBoundingClientRect().right > innerWidth).length"""
        for width in [1280, 390]:
            self.browser.open(self.address, width)
            self.assertGreater(len(self.browser.texts(".edge")[0]), 200)
            self.assertEqual(self.browser.value(overflowing), 0)

    def assert_usable(self, verdict, problem, name):
        page = self.browser
        self.assertEqual(page.texts("#verdict"), [verdict])
        self.assertIn(problem, page.texts("#problems li > a"))
        page.open(self.address + "#problem=1")
        self.assert_rows([name])
        page.open(self.address + f"#case={name}")
        self.assertEqual(page.texts("#cases details[open] .again"), [self.cases()[name]["again"]])

    def test_a_report_of_fuzz(self):
        self.show("fuzz", "--kind", "unlucky", "--count", "100")
        first, failed = self.results()["problems"][0], self.results()["generated"]["Fail"]
        self.assert_usable(f"{failed} of 100 cases failed", f"Answer ({first['count']} cases)", first["simplest"])

    def test_a_report_of_a_baselined_run(self):
        self.show("bad", "good.plain", "--baseline", self.write("known", "# The cause.\nbad.data,Fail\n"), status=0)
        self.assert_usable("0 of 2 cases failed", "The cause. (1 case)", "bad.data")

    def test_a_report_of_a_merge(self):
        for index in [1, 2]:
            self.call("bad", "good.plain", "--shard", f"{index}/2", "--output", f"s{index}", status=2 - index)
        self.show("merge", "s2", status=2)
        self.assertEqual(self.browser.texts("#verdict.Fail"), ["incomplete"])
        self.show("merge", "s1", "s2")
        self.assertIn("bad good.plain, shard 1 of 2; bad good.plain, shard 2 of 2", self.browser.texts("dd"))
        self.assert_usable("1 of 2 cases failed", "wrong data (1 case)", "bad.data")

    def test_a_report_of_a_recording(self):
        self.show("good.plain", "--record-only", status=0)
        self.assertIn("nothing was submitted", self.browser.texts(".banner")[0])
