"""The record of the validation layer's known defects, and what it may excuse."""

import json
import os
import shutil
import subprocess
import sys

from harness import REAL, SOURCE, ProgramTest

EXPECTATIONS = SOURCE / "suites/expectations"
DEFECTS = {
    "defects." + file.stem.replace("-", "_"): json.loads(file.read_text(encoding="utf-8"))["defect"]
    for file in EXPECTATIONS.glob("validation-layer-inputs/*.json")
}
FUZZ = ["fuzz", "--kind", "usage", "--count", "150", "--output", "out"]


class LayerDefects(ProgramTest):
    program = REAL

    def script(self, name, *arguments):
        command = [sys.executable, "-B", SOURCE / "scripts" / name, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def run_defects(self, *more):
        """Returns the layer's version. The summary is left in self.summary."""
        self.summary = self.call("defects.*", *more, "--output", "out", status=1).stdout
        version = self.results()["layer"]["version"]
        if not (EXPECTATIONS / f"validation-layer-{version}.txt").exists():
            self.skipTest(f"there is no record of layer {version}")
        return version

    def edited_results(self, name, edit):
        results = self.results()
        edit(results, {case["name"]: case for case in results["cases"]})
        return self.write(name, json.dumps(results))

    def test_the_page_is_current(self):
        done = self.script("layer-defects", "--check")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_each_input_decides_as_recorded_and_has_the_signs_of_a_defect(self):
        version = self.run_defects()
        cases = self.cases()
        for name, defect in DEFECTS.items():
            self.assertEqual(cases[name]["status"], "Fail" if defect["releases"][version] else "Pass", name)
            self.assertEqual("defect" in cases[name], defect["releases"][version], name)
        wrong = sum(defect["releases"][version] and defect["kind"] == "wrong answer" for defect in DEFECTS.values())
        self.assertIn(f"known defects: {wrong} wrong answers, ", self.summary)

    def test_every_baseline_names_only_cases_that_exist(self):
        existing = set(self.names("--target", "layer"))
        for file in EXPECTATIONS.glob("validation-layer-*.txt"):
            lines = file.read_text(encoding="utf-8").splitlines()
            named = {line.partition(",")[0] for line in lines if line and not line.startswith(("#", "cause."))}
            self.assertEqual(sorted(named - existing)[:5], [], f"{file.name}: run scripts/layer-baseline")

    def test_a_comparison_begins_with_the_defects(self):
        self.run_defects()

        def mend(_, cases):
            cases["defects.raster_order"].update(status="Pass", findings=[], signature="")

        mended = self.edited_results("mended.json", mend)
        text = self.call("compare", "out", mended).stdout
        self.assertRegex(text, r"new defects: none\n\ndefects that were fixed: 1 wrong answer.*\n  raster-order: ")
        self.assertRegex(self.call("compare", mended, "out", status=1).stdout, r"new defects: 1 .*\n  raster-order: ")

    def test_a_baseline_can_be_written_for_a_release_with_unexplained_failures(self):
        self.run_defects("usage.backward_*")

        def regress(results, cases):
            results["layer"]["version"] = "1.4.999"
            first, second = [case for name, case in cases.items() if name.startswith("usage.")][:2]
            first.update(status="Fail", signature="missed: a rule")
            second.update(status="Fail", signature="missed: a race", defect="raster-order")

        done = self.script("layer-baseline", self.edited_results("next.json", regress), "--output", "next.txt")
        self.assertIn("and 2 are unexplained", done.stdout, done.stderr)
        self.assertRegex(self.read("next.txt"), r"# unexplained: missed: a rule\nusage\.backward_\w+,Fail")
        self.assertIn("\ncause.raster_order_on_1_4_999,Fail\n", self.read("next.txt"))

    def test_a_baseline_excuses_generated_failures_on_its_own_release_alone(self):
        version = self.run_defects()
        baseline = (EXPECTATIONS / f"validation-layer-{version}.txt").read_text(encoding="utf-8")
        self.call(*FUZZ, "--baseline", self.write("own", baseline))
        self.assertGreater(self.results()["generated"]["ExpectedFail"], 0)
        self.call(*FUZZ, "--baseline", self.write("other", baseline.replace("_on_1_4_", "_on_1_3_")), status=1)
        self.assertNotIn("ExpectedFail", self.results()["generated"])

    def test_a_reference_layer_excuses_what_it_shares(self):
        self.run_defects()
        if "VK_LAYER_PATH" not in os.environ:
            self.skipTest("the layer's manifest was not found")
        own_library = self.results()["layer"]["library"]
        manifests = os.environ["VK_LAYER_PATH"].split(os.pathsep)[0]
        self.refused(*FUZZ, "--reference-layer", manifests, saying="leads to the layer under test")
        # Another build that gives the same answers: the library with one more byte.
        (self.folder / "reference").mkdir()
        library = shutil.copy(own_library, self.folder / "reference/layer.so")
        with open(library, "ab") as file:
            file.write(b"\0")
        with open(f"{manifests}/VkLayer_khronos_validation.json", encoding="utf-8") as file:
            manifest = json.load(file)
        manifest["layer"]["library_path"] = str(library)
        self.write("reference/VkLayer_khronos_validation.json", json.dumps(manifest))
        self.call(*FUZZ, "--reference-layer", "reference")
        self.assertGreater(self.results()["generated"]["ExpectedFail"], 0)

    def test_a_verbose_pass_shows_what_the_layer_said(self):
        self.assertRegex(self.call("--verbose", "usage.backward_*").stdout, r"the layer said +VUID-\S+-03084")

    def test_a_changed_rule_is_named(self):
        rule = "VUID-VkSubpassDependency2-srcSubpass-03084"
        rules = [{"vuid": rule, "text": "<b>other</b> words"}, {"vuid": rule[:-5] + "99999", "text": "a new rule"}]
        registry = {"version info": {"api version": "1.4.999"}, "validation": {"VkSubpassDependency2": {"core": rules}}}
        done = self.script("layer-rules", self.write("validusage.json", json.dumps(registry)))
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"{rule}: worded differently\n    other words\n", done.stdout)
        self.assertIn("-99999: not modelled", done.stdout)
        self.assertEqual(self.script("layer-rules", self.write("empty.json", "{}")).returncode, 2)
