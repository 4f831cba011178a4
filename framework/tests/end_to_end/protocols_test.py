"""The program as gtest-runner, deqp-runner and piglit read it."""

import itertools
import os
import re
import subprocess
from xml.etree import ElementTree

from harness import SOURCE, ProgramTest

CASES = ["bad.data", "fatal.segfault", "good.plain", "good.noisy", "good.warns", "good.skips", "rules.legacy"]


def verdicts(output):
    """Pairs each case's name with the first status after it, as gtest-runner does."""
    found, name = {}, None
    for line in output.splitlines():
        if name and (match := re.search(r"\[\s*(\S*)\s*\]\s", line)):
            found[name], name = match[1], None
        elif match := re.search(r"\[ RUN +\] (.*)", line):
            name = match[1]
    return found


class GoogleTest(ProgramTest):
    def test_listing_has_both_targets_and_nothing_else(self):
        listed, suite = [], ""
        for line in self.call("--gtest_list_tests", VK_DRIVER_FILES="none.json").stdout.splitlines():
            if "." in line:
                suite = line
            else:
                listed.append(suite + line.strip())
        self.assertEqual(listed, self.names("--target", "all"))

    def test_statuses(self):
        done = self.call("--gtest_filter=" + ":".join(CASES), "--gtest_output=xml:g.xml", status=1)
        found = verdicts(done.stdout)
        self.assertEqual(
            found, dict(zip(CASES, ["FAILED", "FAILED", "OK", "OK", "SKIPPED", "SKIPPED", "OK"], strict=True))
        )
        self.assertEqual(ElementTree.parse(self.folder / "g.xml").getroot().get("failures"), "2")
        self.assertLess(len(done.stderr), 60_000)

    def test_a_crash_at_teardown_is_a_failed_test(self):
        done = self.call("--gtest_filter=late.exit", status=1)
        self.assertEqual(verdicts(done.stdout), {"late.exit": "OK", "teardown.driver": "FAILED"})

    def test_a_stopped_run_starts_no_further_case(self):
        done = self.call("--gtest_filter=bad.data:good.plain", "--fail-fast", status=1)
        self.assertEqual(verdicts(done.stdout), {"bad.data": "FAILED"})
        self.assertNotIn("] good.plain", done.stdout)

    def test_filters(self):
        self.call(
            "--gtest_filter=good.v*:rules.*-*2:rules.m*", "--gtest_shuffle", "--gtest_repeat=2", "--output", "out"
        )
        self.assertEqual(self.statuses(), {"good.views": "Pass", "rules.legacy": "Pass"})
        self.call("--gtest_filter=good.skips")
        self.refused("--gtest_filter=good.nothing", saying="no case matches")
        self.refused("--gtest_filter=good", saying="leaves no case")
        self.refused("--gtest_filter=good", "--shard", "2/2", saying="leaves no case")
        self.refused("--gtest_filter=good", saying="leaves no case", GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX="1")
        self.call("--gtest_filter=good.plain", GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX="1")
        self.refused("--gtest_nonsense", saying="unknown option --gtest_nonsense")
        self.refused("--gtest_filter=good.*", saying="no Vulkan driver", VK_DRIVER_FILES="none.json")
        self.refused("--gtest_filter=late.un*", saying="the device went away")

    def test_shard_variables_split_as_the_option_does(self):
        for index in range(3):
            variables = {
                "GTEST_TOTAL_SHARDS": "3",
                "GTEST_SHARD_INDEX": str(index),
                "GTEST_SHARD_STATUS_FILE": "status",
            }
            share = self.names("trivial.case_?", "--shard", f"{index + 1}/3")
            for selection in ["trivial.case_?", "--gtest_filter=trivial.case_?"]:
                self.call(selection, "--output", "out", status=0, **variables)
                self.assertEqual(list(self.cases()), share)
                (self.folder / "status").unlink()
        self.refused("good", saying="GTEST_SHARD_INDEX must be", GTEST_TOTAL_SHARDS="3", GTEST_SHARD_INDEX="3")


class Deqp(ProgramTest):
    def logged(self, name):
        text = self.read("log.qpa").split(f"#beginTestCaseResult {name}\n")[1].split("#endTestCaseResult")[0]
        return ElementTree.fromstring(text)

    def test_case_list(self):
        self.write("list", "\n".join([*CASES, "good.since_removed"]) + "\n")
        options = ["caselist-file=list", "log-filename=log.qpa", "log-flush=disable", "shadercache-filename=c"]
        done = self.call(*(f"--deqp-{option}" for option in [*options, "shadercache-truncate=disable"]), status=1)
        statuses = ["Fail", "Crash", "Pass", "Pass", "QualityWarning", "NotSupported", "Pass"]
        self.assertEqual(re.findall(r"Test case '(.*)'\.\.", done.stdout), CASES)
        self.assertEqual(re.findall(r"(?m)^  (\S*) \(.*\)", done.stdout), statuses)
        self.assertEqual([self.logged(name).find("Result").get("StatusCode") for name in CASES], statuses)
        self.assertIn("good.since_removed", done.stderr)
        self.assertIn("vksubpass bad.data", self.logged("bad.data").findtext("Text"))
        self.assertLess(len(done.stderr), 60_000)

    def test_info_probe_under_any_suite(self):
        for suite in ["good", "rules"]:
            names = [f"{suite}.info.{what}" for what in ["renderer", "version", "extensions"]]
            variables = self.mishap_layer(MISHAP_DEVICE_NAME="<a>, & b")
            self.call("--deqp-case=" + ",".join(names), "--deqp-log-filename=log.qpa", status=0, **variables)
            self.assertEqual(self.logged(names[0]).findtext("Text"), "<a>, & b")
            self.assertIn("Mesa", self.logged(names[1]).findtext("Text"))
        self.call("--target", "layer", "--deqp-case=rules.info.renderer", VK_DRIVER_FILES="none.json")

    def test_what_piglit_asks_for(self):
        self.call("--deqp-runmode=txt-caselist", "rules", "good.plain")
        listing = "GROUP: good\nTEST: good.plain\nGROUP: rules\nTEST: rules.legacy\nTEST: rules.mesh_off\n"
        self.assertEqual(self.read("dEQP-VK-cases.txt"), listing)
        self.assertIn("  NotSupported (needs meshShader)", self.call("--deqp-case=good.skips").stdout)
        self.refused("--deqp-case=good.nothing", saying="no case matches")
        self.refused("--deqp-nonsense=1", saying="unknown option")

    def ran(self, *arguments, status=0):
        return re.findall(r"Test case '(.*)'\.\.", self.call(*arguments, status=status).stdout)

    def test_what_other_runners_pass(self):
        trie, three = "{good{plain,views},rules{legacy}}", ["good.plain", "good.views", "rules.legacy"]
        self.assertEqual(self.ran(f"--deqp-caselist={trie}"), three)
        self.assertEqual(self.ran("--deqp-caselist-file", self.write("trie", trie + "\r\n")), three)
        self.assertEqual(self.ran(f"--deqp-caselist={trie}", "--deqp-fraction=1,2"), ["good.views"])
        self.assertEqual(self.ran("-n", "good.v*", "--deqp-exclude-case=*2"), ["good.views"])
        stopped = self.ran("--deqp-case=bad.data,good.plain", "--deqp-terminate-on-fail=enable", status=1)
        self.assertEqual(stopped, ["bad.data"])
        command = [self.program, "--deqp-stdin-caselist"]
        done = subprocess.run(command, input="good.plain\n", capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout.count("Test case '"), 1)
        for broken in ["{good{plain}", "{good{plain}}}", "{" * 1000]:
            self.refused(f"--deqp-caselist={broken}", saying="not a well-formed trie")

    def test_relative_paths_are_the_callers_and_a_known_failure_is_no_pass(self):
        command = [self.program, "--deqp-case=bad.data", "--baseline", self.write("known", "bad.data,Fail\n")]
        variables = os.environ | {"PWD": str(self.folder)}
        done = subprocess.run(
            command, cwd=self.program.parent, env=variables, capture_output=True, text=True, check=True
        )
        self.assertIn("  QualityWarning (ExpectedFail: ", done.stdout)

    def test_the_manuals_recipe_is_red_for_a_race_that_shows_once(self):
        page = (SOURCE / "docs/driver-ci.md").read_text(encoding="utf-8")
        recipes = re.findall(r"(?m)^(?:deqp|gtest)-(runner run .*&&\n.*)", page)
        self.assertEqual(len(recipes), 2)
        for recipe, (status, is_green) in itertools.product(recipes, [("Pass", True), ("Flake", False)]):
            # It stands in for the runner, which exits with 0 in both cases.
            runner = f"runner() {{ mkdir -p out; echo good.plain,{status},0.1 > out/results.csv; }}; "
            command = ["sh", "-c", runner + recipe]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            self.assertEqual(done.returncode == 0, is_green)
