"""Merging and comparing, and that results are never lost, stale or mistaken for whole."""

import json
import shutil
import signal
from xml.etree import ElementTree

from harness import SOURCE, ProgramTest

CASES = ["good", "bad", "rules", "fatal.lost", "trivial.case_1?"]
RELEASED = SOURCE / "framework/tests/fixtures/released"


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
        self.refused("merge", "a", "b", "--output", "c", saying="2/2 of ('trivial.case_?')")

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

    def test_compare_fails_on_whatever_got_worse(self):
        self.call("good.plain", "good.views", "good.warns", "bad", "--output", "old", status=1)
        message = [{"kind": "false_positive", "id": "VUID-new", "message": ""}]
        for name, change in [
            ("good.plain", {"status": "Skip"}),
            ("good.plain", {"status": "Warn", "findings": message}),
            ("good.warns", {"findings": message}),
            ("bad.data", {"status": "Crash"}),
        ]:
            with self.subTest(name=name, change=change):
                new = self.results("old")
                new["cases"] = [case | change if case["name"] == name else case for case in new["cases"]]
                text = self.call("compare", "old", self.write("new.json", json.dumps(new)), status=1).stdout
                self.assertIn(f"broke\n  {name} ", text)

    def test_compare_calls_a_teardown_fixed_only_after_a_run_of_its_target(self):
        self.call("late.exit", "rules", "--output", "old", status=1)
        self.call("rules", "--output", "layer")
        self.call("good.plain", "rules", "--output", "both")
        self.assertIn("0 broke, 0 fixed", self.call("compare", "old", "layer").stdout)
        self.assertIn("0 broke, 1 fixed", self.call("compare", "old", "both").stdout)

    def test_a_teardown_is_repeated_with_its_shard(self):
        self.call("late.exit", "trivial.case_1", "--shard", "1/2", "--output", "out", status=1)
        self.assertIn("--shard 1/2", self.cases()["teardown.driver"]["again"])

    def test_generated_cases_are_counted_with_listed_ones_and_only_once(self):
        self.call("fuzz", "--kind", "sound", "--count", "5", "--output", "fuzzed")
        self.call("good.plain", "bad", "--output", "listed", status=1)
        text = self.call("merge", "fuzzed", "listed", "--output", "out", status=1).stdout
        self.assertIn("6 passed, 1 failed", text)
        self.call("merge", "fuzzed", "listed", "--output", "out", "--baseline", self.write("known", "bad.data,Fail"))
        self.call("bad", "good.plain", "--jobs", "1", "--fail-fast", "--output", "cut", status=1)
        self.assertEqual(self.statuses("cut")["good.plain"], "Missing")
        self.call("good.plain", "--output", "rest")
        self.call("merge", "fuzzed", "cut", "rest", "--output", "out", status=1)
        self.assertEqual(self.results()["generated"], {"Pass": 6, "Fail": 1})

    def test_a_baseline_excuses_the_causes_of_a_merged_fuzz_run(self):
        self.call("fuzz", "--kind", "unlucky", "--count", "3000", "--output", "fuzzed", status=1)
        self.call("merge", "fuzzed", "--output", "out", "--baseline", "fuzzed/failures.csv")
        self.assertEqual(set(self.results()["generated"]), {"Pass", "ExpectedFail"})

    def test_compare_begins_with_the_problems(self):
        self.call("good.plain", "--output", "a")
        self.call("good.plain", "bad", "--output", "b", status=1)
        text = self.call("compare", "a", "b", status=1).stdout
        self.assertIn("new problems\n  driver: wrong data; 1 case, such as bad.data\n\nbroke", text)
        self.assertIn("problems that remain\n  driver: wrong data", self.call("compare", "b", "b").stdout)


class Wholeness(ProgramTest):
    def shard(self, index, count=3):
        self.call("trivial.case_?", "--shard", f"{index}/{count}", "--output", f"s{index}")
        return f"s{index}"

    def assert_not_green(self, output, saying):
        self.assertIn(saying, self.results(output)["incomplete"])
        self.assertEqual(ElementTree.parse(self.folder / output / "junit.xml").getroot().get("errors"), "1")
        self.assertIn(",Missing", self.read(f"{output}/results.csv"))
        self.refused("compare", output, output, saying=saying)
        self.refused("merge", output, "--output", "again", saying=saying)

    def test_a_merge_stays_incomplete_until_the_late_shard_comes(self):
        self.refused("merge", self.shard(1), self.shard(3), "--output", "most", saying="shard 2/3")
        self.refused("merge", "most", "--output", "still", saying="shard 2/3")
        self.assert_not_green("still", "shard 2/3")
        self.call("merge", "still", self.shard(2), "--output", "out")
        self.assertEqual(len(self.cases()), 10)
        self.refused("compare", "out", "s1", saying="is one shard")

    def test_a_recovered_shard_keeps_its_identity(self):
        run = self.start("slow.case_?", "slow.case_??", "--shard", "1/2", "--jobs", "1", "--output", "s1")
        self.wait_for_a_pass("s1")
        run.send_signal(signal.SIGKILL)
        run.wait()
        self.refused("merge", "s1", "--output", "s1", saying="shard 2/2")
        self.assertEqual(self.results("s1")["shard"], {"index": 1, "count": 2})
        self.call("slow.case_?", "slow.case_??", "--shard", "2/2", "--jobs", "4", "--output", "s2")
        self.call("merge", "s1", "s2", "--output", "out", status=1)
        self.assertEqual(set(self.statuses().values()), {"Pass", "Missing"})

    def test_a_run_in_which_nothing_ran(self):
        self.call("good.skips", "--validation", "off", "--output", "out", status=2)
        self.refused("merge", "out", "--output", "again", saying="nothing was tested")
        self.assert_not_green("out", "nothing was tested")

    def test_yesterdays_results_are_neither_merged_nor_destroyed(self):
        for refusal in [["--baseline", "absent"], ["--misspelt"], ["absent.case"]]:
            with self.subTest(refusal):
                yesterday = self.read(self.shard(1, 1) + "/results.json")
                self.call("trivial.case_?", *refusal, "--output", "s1", status=2)
                self.refused("merge", "s1", "--output", "out", saying="stale")
                self.refused("merge", "s1/results.json", "--output", "out", saying="stale")
                self.assertEqual(self.read("s1/results.json"), yesterday)
        self.call("merge", self.shard(1, 1), "--output", "out")

    def test_only_a_run_marks_results_as_stale_whatever_its_folder_is_called(self):
        self.call("rules", "--output", "compare")
        self.call("--explain", "rules", "--misspelt", "--output", "compare", status=2)
        self.call("merge", "compare", "--output", "out")
        self.call("rules", "--misspelt", "--output", "compare", status=2)
        self.refused("merge", "compare", "--output", "out", saying="stale")

    def test_two_runs_into_one_folder_keep_both(self):
        for name in ["rules.legacy", "rules.mesh_off", "rules.mesh_off", "rules.mesh_off"]:
            self.call(name, "--output", "out")
        kept = [list(self.cases(str(folder))) for folder in self.folder.glob("out/earlier/*")]
        self.assertCountEqual(kept, [["rules.legacy"], ["rules.mesh_off"]])

    def test_two_runs_at_once_into_one_folder(self):
        self.start("slow", "--jobs", "1", "--output", "out")
        self.wait_for_a_pass()
        self.refused("rules", "--output", "out", saying="another run is writing")

    def test_merge_keeps_its_own_input(self):
        first = self.read(self.shard(1, 2) + "/results.json")
        self.call("merge", "s1", self.shard(2, 2), "--output", "s1")
        self.assertEqual([file.read_text() for file in self.folder.glob("s1/earlier/*/results.json")], [first])

    def test_no_other_file_is_touched(self):
        (self.folder / "out").mkdir()
        names = [self.write(f"out/{name}", "mine") for name in ["write-test", "results.json.tmp"]]
        self.call("rules", "--output", "out")
        self.assertEqual(list(map(self.read, names)), ["mine", "mine"])

    def test_shards_of_different_programs_layers_or_filters(self):
        self.shard(1, 2)
        second = self.results(self.shard(2, 2))
        for change, saying in [
            ({"program": "9.9.9"}, "their program"),
            ({"layer": second["layer"] | {"library": "/another", "digest": "0"}}, "their build of the layer"),
        ]:
            self.refused(
                "merge", "s1", self.write("x.json", json.dumps(second | change)), "--output", "c", saying=saying
            )
        self.assertIn(second["program"], self.call("--version").stdout)

    def test_shards_of_different_outside_filters(self):
        self.call("--gtest_filter=trivial.case_?", "--shard", "1/2", "--output", "a")
        self.call("--gtest_filter=trivial.case_1?", "--shard", "2/2", "--output", "b")
        self.refused("merge", "a", "b", "--output", "c", saying="incomplete")

    def test_the_files_of_the_first_release_still_open(self):
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        self.call("merge", "shard-1.json", "shard-2.json", "--output", "out", status=1)
        for name in ["shard-1.json", "shard-2.json"]:
            for case in json.loads(self.read(name))["cases"]:
                self.assertLessEqual(case.items(), self.cases()[case["name"]].items())
        self.assertIn(["bad.data"], [problem["cases"] for problem in self.results()["problems"]])
        self.refused("merge", "incomplete-merge.json", "--output", "out", saying="incomplete")


class RecordOnly(ProgramTest):
    def test_its_results_are_never_taken_for_real_ones(self):
        baseline = self.write("known", "good.plain,Fail\n")
        text = self.call("good.plain", "--record-only", "--baseline", baseline, "--output", "out").stdout
        self.assertTrue(text.endswith("1 recorded, 0 failed, 0 skipped\n"), text)
        self.assertTrue(self.results()["record_only"])
        for name in ["results.csv", "failures.csv", "junit.xml"]:
            self.assertIn("nothing was submitted", self.read(f"out/{name}"))
        for protocol in ["--deqp-case=good.plain", "--gtest_filter=good.plain"]:
            self.assertIn("nothing was submitted", self.call(protocol, "--record-only").stdout)
        self.call("rules", "--output", "real")
        self.refused("merge", "out", "real", "--output", "both", saying="--record-only")
        self.refused("compare", "real", "out", saying="--record-only")
        self.refused("rules", "--record-only", saying="--record-only")
