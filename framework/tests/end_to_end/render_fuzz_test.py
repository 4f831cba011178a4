"""`fuzz` over the real render generator."""

import json
import subprocess

from harness import REAL, SOURCE, ProgramTest

FUZZ = ("fuzz", "--validation", "off", "--output", "out")


class RenderFuzz(ProgramTest):
    program = REAL

    def test_generated_frames_fail_over_the_adversary_only_for_the_drivers_own_bugs(self):
        subprocess.run(
            [REAL, *FUZZ, "--adversary", "--count", "300"], cwd=self.folder, capture_output=True, check=False
        )
        self.assertGreater(self.results()["generated"]["Pass"], 240)
        for saved in self.folder.glob("out/cause.*.json"):
            self.call("replay", saved, "--validation", "off", status=1)

    def test_a_fault_is_found_shrunk_and_replayed(self):
        faulty = ("--adversary", "--fault", "ignore_internal")
        self.call(*FUZZ, *faulty, "--count", "3", status=1)
        saved = sorted(self.folder.glob("out/cause.*.json"))
        passes = [json.loads(file.read_text(encoding="utf-8"))["case"]["render_passes"][0] for file in saved]
        self.assertLessEqual(min((len(one["subpasses"]), len(one["dependencies"])) for one in passes), (2, 2))
        self.assertIn("wrong data", self.call("replay", saved[0], *faulty, status=1).stdout)
        self.call("replay", saved[0], "--adversary")

    def test_saved_cases_of_format_1_still_run(self):
        inputs = SOURCE / "suites/expectations/driver-inputs"
        released = (SOURCE / "framework/tests/fixtures/released/cases").iterdir()
        for file in (inputs / "counter-after-copy.json", inputs / "clear-then-input.json", *released):
            self.call("replay", file, "--adversary")

    def test_features_divide_the_scenarios(self):
        def skipped(*condition):
            self.call(*FUZZ, "--record-only", "--count", "200", "--seed", "3", *condition)
            return self.results()["generated"].get("Skip", 0)

        # What the device lacks is skipped in both runs.
        self.assertEqual(skipped("--feature", "multiview") + skipped("--without", "multiview"), 200 + skipped())
        self.refused(*FUZZ, "--without", "multiveiw", saying="multiview")
