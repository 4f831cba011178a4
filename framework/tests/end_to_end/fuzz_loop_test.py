"""`fuzz` and `replay`, over generators with planted defects."""

import json
import signal
import subprocess

from harness import ProgramTest

UNLUCKY = ["fuzz", "--kind", "unlucky", "--count", "3000", "--output", "out"]


class Fuzz(ProgramTest):
    def saved(self, cause):
        return json.loads(self.read(f"out/cause.{cause}.json"))

    def test_each_cause_is_shrunk_and_reported_once(self):
        done = self.call(*UNLUCKY, status=1)
        self.assertEqual(self.statuses(), {"cause.unlucky_answer": "Fail", "cause.unlucky_pair": "Fail"})
        self.assertEqual(self.saved("unlucky_answer")["case"], [42])
        self.assertEqual(sorted(self.saved("unlucky_pair")["case"]), [7, 13])
        self.assertEqual(done.stderr.count("shrinking"), 8 + 7)
        self.assertEqual(sum(self.results()["generated"].values()), 3000)

    def test_the_seed_decides_the_cases_and_the_workers_do_not(self):
        def totals(*options):
            self.call(*UNLUCKY, *options, status=1)
            return self.results()["generated"]

        self.assertEqual(totals("--jobs", "0"), totals("--jobs", "3"))
        self.assertNotEqual(totals("--seed", "2"), totals())

    def test_a_known_cause_hides_no_other(self):
        self.call(*UNLUCKY, "--baseline", self.write("known", "cause.unlucky_answer,Fail\n"), status=1)
        self.assertEqual(self.statuses(), {"cause.unlucky_answer": "ExpectedFail", "cause.unlucky_pair": "Fail"})
        self.call(*UNLUCKY, "--baseline", self.write("known", self.read("out/failures.csv")))

    def test_a_schedule_needs_the_adversary(self):
        self.refused(*UNLUCKY, "--schedule", "stale", saying="--adversary")

    def test_a_crash_is_shrunk_too(self):
        self.call("fuzz", "--kind", "deadly", "--count", "300", "--output", "out", status=1)
        saved = self.folder.glob("out/cause.deadly_crash_signal_6_aborted*.json")
        self.assertIn([666], [json.loads(file.read_text())["case"] for file in saved])
        self.assertEqual(sum(self.results()["generated"].values()), 300)

    def test_two_crashes_by_one_signal_are_two_causes(self):
        self.call("fuzz", "--kind", "deadly", "--count", "1000", "--output", "out", status=1)
        crashes = [problem for problem in self.results()["problems"] if problem["title"].startswith("crash")]
        self.assertCountEqual(
            [self.saved(x["simplest"].removeprefix("cause."))["case"] for x in crashes], [[666], [667]]
        )

    def test_a_saved_cause_is_never_overwritten(self):
        (self.folder / "out").mkdir()
        self.write("out/cause.unlucky_answer.json", "mine")
        for _ in range(2):
            self.assertIn("replay out/cause.unlucky_answer.2.json", self.call(*UNLUCKY, "--jobs", "1", status=1).stdout)
        self.assertEqual(self.read("out/cause.unlucky_answer.json"), "mine")

    def test_a_run_that_is_cut_short_is_not_green(self):
        for ending in (signal.SIGINT, signal.SIGKILL):
            command = [self.program, "fuzz", "--kind", "sound", "--duration", "60", "--output", "out"]
            with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as run:
                run.stdout.readline()
                run.send_signal(ending)
                run.communicate()
            self.assertNotEqual(run.returncode, 0)
            self.call("merge", "out", "--output", "merged", status=1)
            self.assertEqual(self.statuses("merged"), {"fuzz.unfinished": "Missing"})

    def test_a_clean_run_by_duration_leaves_nothing(self):
        self.assertIn(" passed, 0 failed", self.call("fuzz", "--kind", "sound", "--duration", "0.1").stdout)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.refused("fuzz", "--kind", "sond", saying="the nearest are sound")
        self.refused("fuzz", "--target", "layer", saying="no generator")


class Replay(ProgramTest):
    def test_the_printed_command_repeats_the_failure(self):
        text = self.call("fuzz", "--kind", "unlucky", "--count", "50", "--seed", "5", status=1).stdout
        self.assertIn("vksubpass replay vksubpass-fuzz/cause.unlucky_answer.json --seed 5", text)
        text = self.call("replay", "vksubpass-fuzz/cause.unlucky_answer.json", status=1).stdout
        self.assertRegex(text, r"(?s)numbers \[42\].*FAIL replay\.unlucky.*--seed 5")

    def test_bad_files_are_refused(self):
        good = {"format": 1, "kind": "sound", "seed": 1, "case": [1]}
        self.call("replay", self.write("case.json", "\ufeff" + json.dumps(good, indent=1).replace("\n", "\r\n")))
        for text, saying in [
            ("{", "case.json is malformed"),
            ("[]", "not a saved case"),
            (json.dumps(good | {"format": 3}), "its format is 3"),
            (json.dumps(good | {"kind": "other"}), "unknown kind"),
            (json.dumps(good | {"seed": -1}), "its seed"),
            (json.dumps(good | {"case": ["one"]}), "case.json is malformed"),
            (json.dumps(good | {"case": [1] * 9}), "case.json: more than 8 numbers"),
            ("[" * 100_000 + "]" * 100_000, "nested"),
            (" " * 2**22 + json.dumps(good), "larger than 4 MiB"),
        ]:
            self.refused("replay", self.write("case.json", text), saying=saying)
        self.refused("replay", "absent.json", saying="cannot read absent.json")
