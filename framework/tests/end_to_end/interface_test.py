"""Choosing cases, the console and the exit status."""

import os

from harness import ProgramTest


class Selection(ProgramTest):
    def test_default_target_is_the_driver_unless_cases_are_named(self):
        self.assertNotIn("rules.legacy", self.names())
        self.assertIn("good.plain", self.names())
        self.assertEqual(self.names("*.legacy", "good.plain"), ["good.plain", "rules.legacy"])
        self.assertNotIn("good.plain", self.names("--target", "layer"))

    def test_patterns(self):
        self.assertEqual(self.names("RULES"), ["rules.legacy", "rules.mesh_off"])
        self.assertEqual(self.names("doomed.case_?[!0-8]"), ["doomed.case_19", "doomed.case_29"])
        self.assertEqual(self.names("good.view*", "good.views"), ["good.views", "good.views_barrier2"])

    def test_features_must_each_hold(self):
        self.assertEqual(self.names("--feature", "multiview", "--feature", "synchronization2"), ["good.views_barrier2"])
        self.assertEqual(self.names("--feature", "MultiView", "--without", "synchronization2", "good"), ["good.views"])
        self.assertEqual(self.names("--feature", "meshShader", "--target", "all"), ["good.skips", "rules.mesh_off"])

    def test_vuid_by_id_or_number(self):
        for vuid in ["VUID-VkSubpassDependency-srcSubpass-00864", "00864", "864"]:
            self.assertEqual(self.names("--vuid", vuid), ["rules.legacy"])

    def test_listing_and_explaining_need_no_driver(self):
        text = self.call("--explain", "good.views", VK_DRIVER_FILES="none.json", VK_LAYER_PATH="none").stdout
        self.assertRegex(text, r"(?s)good\.views.*Nothing fails.*multiview.*a mock")

    def test_mistakes_are_named_with_what_was_meant(self):
        for arguments, saying in [
            (["--featur", "multiview"], "unknown option --featur; the nearest are --feature"),
            (["--feature", "multview"], "the nearest are multiview"),
            (["good.plain", "--without", "meshshade"], "the nearest are meshShader"),
            (["--vuid", "04094"], "the nearest are 04095"),
            (["--vuid", "64"], "no chosen case is about the VUID '64'"),
            (["good.plain", "good.plane"], "no case matches 'good.plane'; the nearest are good.plain"),
            (["god.plain"], "the nearest are good,"),
            (["rules.*", "--target", "driver"], "matches only layer cases"),
            (["--feature", "multiview", "--without", "multiview"], "no driver case meets"),
            (["good.[a"], "not a valid pattern"),
            (["--target", "both"], "driver, layer, all"),
            (["--fault", "nonsense"], "unknown fault"),
            (["--device", "nonsense"], "llvmpipe"),
            (["--shard", "0/5"], "from 1 to 5"),
            (["--shard", "6/5"], "from 1 to 5"),
            (["good.plain", "--shard", "2/2"], "the shard is empty"),
            (["--repeat", "0"], "--repeat must be"),
            (["--seed", "-1"], "--seed must be"),
            (["--timeout", "nan"], "--timeout must be"),
            (["--jobs", "2x"], "--jobs must be"),
            (["--output", ""], "--output"),
            (["--count", "5"], "an option of `vksubpass fuzz`"),
            (["fuzz", "good"], "fuzz takes no PATTERN"),
            (["--explain"], "needs the name"),
        ]:
            with self.subTest(arguments):
                self.refused(*arguments, saying=saying)


class Running(ProgramTest):
    def test_header_summary_and_settings(self):
        text = self.call("good", "--seed", "7", "--repeat", "3", "--control", "--output", "out").stdout
        self.assertRegex(text, r"device +llvmpipe.*\ndriver .*\nvalidation +on\nlayer +1\.\d+\.\d+, /.*validation")
        self.assertRegex(text, r"skipped\n +1  needs meshShader")
        self.assertIn("control: shown in 1 of the 1 case", text)
        self.assertTrue(text.endswith("\n5 passed, 0 failed, 1 skipped, 1 warned\n"), text)
        self.assertEqual(self.cases()["good.settings"]["reason"], "seed 7, repeat 3")

    def test_failure_gives_a_command_that_repeats_it(self):
        options = ["--seed", "9", "--device", "llvmpipe (", "--validation", "off", "--api-version", "1.1"]
        text = self.call("bad", "good.plain", *options, status=1).stdout
        self.assertRegex(text, r"FAIL bad\.data +driver: wrong data\n  element \(0, 2\)")
        again = "vksubpass bad.data --seed 9 --device 'llvmpipe (' --validation off --api-version 1.1"
        self.assertIn(f"  again               {again}\n", text)
        self.assertNotIn("\x1b", text)

    def test_a_run_that_tests_nothing_is_not_green(self):
        self.refused("good.skips", saying="every case was skipped")
        self.refused("good", saying="no Vulkan driver", VK_DRIVER_FILES="none.json")
        self.refused("good", "--validation", "on", saying="not installed", VK_LAYER_PATH="none")
        self.refused("good", "rules", saying="not installed", VK_LAYER_PATH="none")

    def test_fail_fast(self):
        for option in ["--fail-fast", "--gtest_fail_fast"]:
            self.call("bad", "rules", option, "--output", "out", status=1)
            self.assertEqual(list(self.statuses().values()), ["Fail", "Missing", "Missing"])

    def test_layer_cases_need_no_driver(self):
        self.call("rules", "--device", "absent", VK_DRIVER_FILES="none.json")

    def test_in_process_gives_the_same_results(self):
        self.call("good", "bad", "rules", "fatal.lost", "--output", "out", status=1)
        self.call("good", "bad", "rules", "fatal.lost", "--output", "same", "--jobs", "0", status=1)
        self.assertEqual(self.statuses("same"), self.statuses())

    def test_unusable_output_is_refused_before_any_case(self):
        self.write("file", "")
        os.makedirs(self.folder / "taken/junit.xml")
        for folder in ["file/out", "file", "taken"]:
            done = self.call("good", "--output", folder, status=2)
            self.assertEqual(done.stdout, "")
            self.assertIn(folder, done.stderr)
