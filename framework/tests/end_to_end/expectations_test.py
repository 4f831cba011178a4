"""Baselines, skips and flakes."""

import os

from harness import ProgramTest

CASES = ["good.plain", "good.views", "bad.data", "fatal.lost", "--validation", "off", "--output", "out"]


class Expectations(ProgramTest):
    def test_failures_are_the_next_baseline_and_stay_so(self):
        self.call(*CASES, status=1)
        for _ in range(2):
            self.assertEqual(self.read("out/failures.csv"), "bad.data,Fail\nfatal.lost,Crash\n")
            baseline = self.write("known", self.read("out/failures.csv"))
            self.assertIn("known defects: 2 cases", self.call(*CASES, "--baseline", baseline).stdout)
        self.assertEqual(self.statuses()["bad.data"], "ExpectedFail")

    def test_a_run_does_not_rewrite_its_own_baseline(self):
        self.call("bad", "--output", "out", status=1)
        self.refused(*CASES, "--baseline", "./out/../out/failures.csv", saying="copy it out of the --output folder")
        self.assertEqual(self.read("out/failures.csv"), "bad.data,Fail\n")

    def test_expected_fail_excuses_no_crash(self):
        self.call(*CASES, "--baseline", self.write("b", "bad.data,ExpectedFail\nfatal.lost,ExpectedFail\n"), status=1)
        self.assertEqual([self.statuses()[name] for name in ["bad.data", "fatal.lost"]], ["ExpectedFail", "Crash"])

    def test_a_heading_is_no_expression(self):
        for option in ["--flakes", "--skips"]:
            self.refused("bad", option, self.write("list", "[flakes]\ngood.plain\n"), saying="list:1: ")

    def test_a_spreadsheet_reads_like_a_clean_file(self):
        baseline = self.write("b", 'Name,Status,\r\n"# why, and so on",,\r\n"bad.data","Fail",\r\n,,\r\n')
        self.call(*CASES, "--baseline", baseline, "--skips", self.write("s", '"fatal.lost"\r\n'))
        self.assertIn("(known: why, and so on)", self.cases()["bad.data"]["reason"])

    def test_a_long_comment_is_not_copied_for_each_entry(self):
        entries = "".join(f"gone.case_{number},Fail\n" for number in range(10_000))
        run = self.start("rules.legacy", "--baseline", self.write("b", "# " + "x" * 70_000 + "\n" + entries))
        _, status, usage = os.wait4(run.pid, 0)
        run.returncode = status
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss, 400_000)  # KiB

    def test_merge_applies_them(self):
        self.call(*CASES, "--baseline", self.write("first", "# Old.\nbad.data,Fail\n"), status=1)
        both = self.write("both", "# New.\nbad.data,Fail\nfatal.lost,Crash\n")
        self.call("merge", "out", "--baseline", both, "--output", "merged")
        self.assertEqual(self.cases("merged")["bad.data"]["reason"], "driver: wrong data (known: New.)")
        wrong = self.write("wrong", "good.plain,Fail\nfatal.lost,Crash\n")
        self.call("merge", "out", "--baseline", wrong, "--output", "merged", status=1)

    def test_unexpected_pass_and_another_kind_of_failure_fail_the_run(self):
        self.call(*CASES, "--baseline", self.write("b", "good.plain,Fail\nfatal.lost,Fail\n"), status=1)
        self.assertEqual(self.statuses()["good.plain"], "UnexpectedPass")
        self.assertEqual(self.statuses()["fatal.lost"], "Crash")

    def test_untidy_files_read_like_clean_ones(self):
        def run(dress):
            files = {"baseline": ["fatal.lost,Crash"], "skips": ["views$"], "flakes": ["^bad", "plain$"]}
            options = [word for name, lines in files.items() for word in (f"--{name}", self.write(name, dress(lines)))]
            self.assertNotIn("matches no case", self.call(*CASES, *options).stdout)
            return self.statuses()

        clean = run("\n".join)
        expected = {"good.plain": "Pass", "good.views": "Skip", "bad.data": "KnownFlake", "fatal.lost": "ExpectedFail"}
        self.assertEqual(clean, expected)
        self.assertEqual(run(lambda lines: "\ufeff" + "\r\n".join(lines) + "\r\n"), clean)
        self.assertEqual(
            run(lambda lines: "".join(f"\n \t\n  # why\n {x.replace(',', ' , ')} \t\n" for x in lines)), clean
        )
        self.assertEqual(run(lambda lines: "\n".join(lines).upper()), clean)
        self.assertEqual(run(lambda lines: "# why\r" + "\r".join(lines)), clean)

    def test_only_entries_that_match_nothing_at_all_are_named(self):
        baseline = self.write("b", "doomed.case_1,Crash\ngood.gone,Fail\n")
        text = self.call("good.plain", "--baseline", baseline, "--skips", self.write("s", "^slow\nabsent\n")).stdout
        named = [line for line in text.splitlines() if "matches no case" in line]
        self.assertEqual(named, ["b:2 matches no case: good.gone,Fail", "s:2 matches no case: absent"])

    def test_a_bad_line_is_refused_with_its_place(self):
        for option, text in [
            ("--baseline", "\nbad.data\n"),
            ("--baseline", "# why\nbad.data,Broken\n"),
            ("--baseline", "bad.data,Fail\nbad.data,Crash\n"),
            ("--skips", "fine\n(open\n"),
            ("--flakes", "fine\n(a)\\1\n"),
        ]:
            self.refused("good.plain", option, self.write("list", text), saying="list:2: ")
        self.refused("good.plain", "--baseline", self.write("b", "bad.data,Fail # why"), saying="a line of its own")
        self.refused("good.plain", "--baseline", "absent", saying="cannot read absent")
        self.refused("good.plain", "--skips", ".", saying="cannot read .")
        self.refused("good.plain", "--skips", "/dev/zero", saying="larger than 64 MiB")

    def test_an_expression_that_would_backtrack_for_ever_does_not(self):
        self.call("trivial", "--skips", self.write("s", "^((.*)*)*((.?){30})*!$\n"))

    def test_known_defects_apply_only_to_their_own_subject(self):
        self.call("good.plain", "--output", "out")
        library = self.results()["layer"]["library"]
        known = self.write("known", "# The cause.\nbad.data,Fail\n")
        own = self.write("own", "fatal.lost,Crash\n")
        text = self.call("bad", "fatal.lost", "--layer-defects", library, known, "--baseline", own, "-v").stdout
        self.assertIn("(known: The cause.)", text)
        self.call("bad", "--layer-defects", self.write("other.so", ""), known, status=1)
        self.call("bad", "--driver-defects", "llvmpipe", known)
        self.call("bad", "--driver-defects", "Mesa 0.0", known, status=1)
