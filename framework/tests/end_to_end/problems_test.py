"""From failures to problems, and from a problem to a command that repeats it."""

import json
import shlex

from harness import REAL, SOURCE, ProgramTest

MATRIX = ["matrix", "--validation", "off", "--jobs", "1"]


class Problems(ProgramTest):
    def test_failures_are_grouped_by_what_sets_them_apart(self):
        text = self.call(*MATRIX, "--output", "out", status=1).stdout
        problems = self.results()["problems"]
        self.assertEqual(
            [(x["count"], x["simplest"]) for x in problems],
            [(20, "matrix.case_364"), (3, "matrix.case_311"), (1, "matrix.case_301")],
        )
        self.assertCountEqual(problems[0]["only"], ["boundary: 0", "source: 0 or 1"])
        self.assertEqual(problems[0]["whatever"], ["spelling"])
        self.assertRegex(text, r"(?s)^device.*?\n\n3 problems in the driver\n\n1\. wrong data \(20 cases\)\n  only ")
        self.assertRegex(text, r"\n  source +framework/tests/fixtures/mock_suites\.cpp:\d+\n")
        self.assertTrue(all(case.get("signature") for case in self.cases().values() if case["status"] == "Fail"))

    def test_a_failure_that_needs_an_earlier_case_gets_a_sequence(self):
        self.call(*MATRIX, "--output", "out", status=1)
        alone = [problem["alone"] for problem in self.results()["problems"]]
        self.assertIn("fails alone too", alone[0])
        self.assertIn("only after 1 other case", alone[2])
        again = shlex.split(self.cases()["matrix.case_301"]["again"])
        self.assertEqual(again[:3], ["vksubpass", "matrix.case_150", "matrix.case_301"])
        self.assertIn("FAIL matrix.case_301", self.call(*again[1:], status=1).stdout)

    def test_merged_shards_have_the_problems_of_the_whole(self):
        for index in [1, 2, 3]:
            self.call(*MATRIX, "--shard", f"{index}/3", "--output", f"s{index}", status=1)
        self.call("merge", "s1", "s2", "s3", "--output", "out", status=1)
        self.assertEqual([problem["count"] for problem in self.results()["problems"]], [20, 3])

    def test_a_case_that_cannot_fail_has_not_passed(self):
        text = self.call("wrong.cannot_fail", "--output", "out").stdout
        self.assertTrue(text.endswith("0 passed, 0 failed, 0 skipped, 1 could not fail\n"), text)
        self.assertIn("  the layer said this\n", text)
        self.assertIn("<skipped", self.read("out/junit.xml"))


class Shrink(ProgramTest):
    def test_a_saved_case(self):
        saved = {"format": 1, "kind": "unlucky", "seed": 1, "case": [1, 7, 2, 13, 3]}
        # Numbers make no program, but the reduced case is not lost for that.
        self.refused("shrink", self.write("big.json", json.dumps(saved)), "--output", "out", saying="be exported")
        self.assertEqual(json.loads(self.read("out/case.json"))["case"], [7, 13])
        self.refused(
            "shrink",
            self.write("fine.json", json.dumps(saved | {"case": [1]})),
            "--output",
            "out",
            saying="nothing to shrink",
        )
        self.refused("shrink", "big.json", saying="needs --output")
        self.refused("shrink", "good", "--output", "out", saying="name one")


class RealCases(ProgramTest):
    program = REAL
    case = "subpasses.fragment_buffer_write_to_vertex_buffer_read_rp2"

    def test_a_named_case_is_shrunk(self):
        faulty = ["--adversary", "--fault", "ignore_internal", "--validation", "off"]
        self.call("shrink", self.case, "--output", "out", *faulty)
        self.assertIn("vkCmdNextSubpass", self.read("out/main.c"))
        self.call("replay", "out/case.json", *faulty, status=1)
        self.call("replay", "out/case.json", "--adversary")

    def test_a_gpu_is_lost_once_unless_told_otherwise(self):
        def losses(*options, status):
            variables = self.mishap_layer(MISHAP_DRIVER_ID="3", MISHAPS="lose:vkQueueSubmit:*")
            self.call(
                "shrink", self.case, "--validation", "off", "--output", "out", *options, status=status, **variables
            )
            return len(self.read(variables["MISHAP_COUNTS"] + "/vkQueueSubmit"))

        self.assertEqual(losses(status=1), 1)
        self.assertGreater(losses("--allow-device-loss", status=0), 1)

    def test_quick_is_the_committed_list(self):
        listed = [x for x in (SOURCE / "suites/quick.txt").read_text().splitlines() if x and not x.startswith("#")]
        self.assertCountEqual(self.names("--quick"), listed)
