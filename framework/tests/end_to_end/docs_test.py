"""The manual's generated tables are current, and what it names exists."""

import re
import subprocess

from harness import REAL, SOURCE, ProgramTest

PAGES = {page: page.read_text(encoding="utf-8") for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]}


class Docs(ProgramTest):
    program = REAL

    def test_the_matrix_is_current_and_wide(self):
        made = subprocess.run([REAL.with_stem("vksubpass_matrix")], capture_output=True, text=True, check=True).stdout
        self.assertTrue(made == PAGES[SOURCE / "docs/matrix.md"], "run build/bin/vksubpass_matrix > docs/matrix.md")
        pairs = subprocess.check_output([REAL.with_stem("vksubpass_matrix"), "pairs"], text=True)
        kept = (SOURCE / "suites/render/matrix.txt").read_text(encoding="utf-8")
        self.assertTrue(pairs == kept, "run build/bin/vksubpass_matrix pairs > suites/render/matrix.txt")
        cases, combinations = map(int, re.findall(r"That is (\d+) cases, with (\d+)", made)[0])
        self.assertGreaterEqual(cases, 2000)
        self.assertGreaterEqual(combinations, 500)

    def test_the_length_of_the_quick_list_is_current(self):
        self.assertIn(f"runs the {len(self.names('--quick'))} cases of", PAGES[SOURCE / "docs/sharpness.md"])

    def test_the_unclear_points_are_current(self):
        made = subprocess.check_output([REAL.with_stem("vksubpass_ambiguities")], text=True)
        self.assertTrue(made in PAGES[SOURCE / "docs/model.md"], "put the output of vksubpass_ambiguities there")

    def test_the_fault_table_has_every_fault(self):
        listed = re.findall(r"`(\w+)`", PAGES[SOURCE / "docs/faults.md"].partition("| Faults |")[2])
        self.assertCountEqual(listed, [line.split()[0] for line in self.call("--list-faults").stdout.splitlines()])

    def test_every_case_that_is_named_exists(self):
        existing = set(self.names("--target", "all"))
        suites = "|".join({name.partition(".")[0] for name in existing})
        for page, text in PAGES.items():
            named = set(re.findall(rf"\b(?:{suites})\.\w+_(?:rp1|rp2|barrier2)\b", text))
            self.assertEqual(named - existing, set(), page)

    def test_every_link_leads_somewhere(self):
        for page, text in PAGES.items():
            for target in re.findall(r"\]\((?!http)([^)#]+)", text):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")
