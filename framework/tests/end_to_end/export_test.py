"""Exported programs build with a plain C compiler, and give the suite's own verdict.

EXPORT_SAMPLE=200 adds random cases up to that number.
"""

import os
import random
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import NULL_DRIVER, REAL, ProgramTest

EXIT_STATUS = {"Pass": 0, "Warn": 0, "Fail": 1, "Skip": 77}
TEXTBOOK = "by_region.textbook_color_write_to_color_input_read_rp2"


def covering_every_operation(names):
    """Takes first the cases that bring two new operations, and then those that bring one."""
    chosen, seen = [], set()
    for wanted in (2, 1):
        for name in names:
            pair = re.fullmatch(r"(?:subpasses|incoming|outgoing)\.(\w+?)_to_(\w+)_(?:rp1|rp2|barrier2)", name)
            if pair and len(set(pair.groups()) - seen) >= wanted:
                chosen.append(name)
                seen |= set(pair.groups())
    return chosen


class Export(ProgramTest):
    program = REAL

    def build(self, name, *options):
        self.call("export", name, "--output", name, *options)
        return self.compile(self.folder / name)

    def compile(self, folder):
        command = [os.environ["C_COMPILER"], "-std=c11", "-Wall", "-Werror", "main.c", "-o", "main"]
        command += ["-I", os.environ["VULKAN_INCLUDE"], os.environ["VULKAN_LIBRARY"]]
        subprocess.run(command, cwd=folder, check=True)
        return folder / "main"

    def outcome(self, program, **variables):
        return subprocess.run([program], env=os.environ | variables, capture_output=True, text=True, check=False)

    def agree(self, names, *options, **variables):
        subprocess.run(
            [REAL, *names, *options, "--output", "out"], cwd=self.folder, stdout=subprocess.DEVNULL, check=False
        )
        expected = {name: EXIT_STATUS[status] for name, status in self.statuses().items()}
        with ThreadPoolExecutor(2) as pool:
            outcomes = list(pool.map(lambda name: self.outcome(self.build(name), **variables), names))
        for name, outcome in zip(names, outcomes, strict=True):
            with self.subTest(name):
                self.assertEqual(outcome.returncode, expected[name], outcome.stdout[-600:])
        print("programs by exit status:", dict(Counter(outcome.returncode for outcome in outcomes)))

    def test_driver_cases_of_every_operation(self):
        names = self.names()
        random.Random(1).shuffle(names)
        sample = covering_every_operation(names) + self.names("applications.*_rp1")
        self.assertGreater(len(sample), 60)
        others = [name for name in names if name not in sample and "megapixel" not in name]
        sample += others[: max(10, int(os.environ.get("EXPORT_SAMPLE", "0")) - len(sample))]
        self.agree(sample, "--validation", "off", "--isolate", "--repeat", "20")

    def test_layer_cases_of_every_suite(self):
        names = self.names("--target", "layer")
        random.Random(1).shuffle(names)
        sample = list({name.partition(".")[0]: name for name in names}.values())
        sample += [name for name in names if name not in sample][: int(os.environ.get("EXPORT_SAMPLE", "0")) // 2]
        self.agree(sample, **NULL_DRIVER)

    def test_a_program_fails_on_a_driver_that_executes_nothing(self):
        outcome = self.outcome(self.build(TEXTBOOK), **NULL_DRIVER)
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("and should have", outcome.stdout)

    def test_a_program_submits_at_least_as_often_as_asked(self):
        for repeat, submissions in (("2", 20), ("300", 300)):
            self.call("export", TEXTBOOK, "--repeat", repeat, "--output", repeat)
            self.assertIn(f"run < {submissions} ", self.read(f"{repeat}/main.c"))

    def test_a_program_has_the_barriers_that_were_asked_for(self):
        name, fault = "incoming.color_write_to_color_write_rp2", ("--fault", "ignore_incoming")
        for options, status in (((), 1), (("--external-barriers",), 0)):
            self.call("export", name, *options, "--output", str(status))
            self.call("adversary", *fault, "--", self.compile(self.folder / str(status)), status=status)
        self.refused(
            "export", TEXTBOOK, "--external-barriers", "--output", "out", saying="needs an external dependency"
        )

    def test_a_transient_image_never_holds_the_right_values_already(self):
        self.build("applications.transient_gbuffer")
        keys = re.findall(r"\.key = (\w+)", self.read("applications.transient_gbuffer/main.c"))
        self.assertEqual(len(set(keys)), 4)

    def test_a_program_skips_a_density_map_that_is_too_large_for_the_device(self):
        name = "density_maps.color_write_to_color_input_read_rp1"
        self.assertEqual(self.outcome(self.build(name), **NULL_DRIVER).returncode, 1)
        # No driver at hand has so low a limit.
        program = self.read(f"{name}/main.c").replace("properties.limits.maxFramebufferHeight", "16")
        self.write(f"{name}/main.c", program)
        outcome = self.outcome(self.compile(self.folder / name), **NULL_DRIVER)
        self.assertEqual(outcome.returncode, 77)
        self.assertIn("needs a density map of", outcome.stdout)

    def test_a_driver_case_is_not_passed_off_as_a_layer_case(self):
        self.refused("export", TEXTBOOK, "--target", "layer", "--output", "out", saying="--target")

    def test_a_shrunk_case_names_the_format_that_the_device_took(self):
        name = "subpasses.stencil_late_write_to_stencil_input_read_rp2"
        self.call("export", name, "--output", "whole")
        self.call("shrink", name, "--adversary", "--fault", "ignore_dependencies", "--output", "shrunk")
        self.assertIn("fallback_format", self.read("whole/case.json"))
        self.assertNotIn("fallback_format", self.read("shrunk/case.json"))

    def test_its_case_replays_and_nothing_is_replaced(self):
        self.call("export", TEXTBOOK, "--output", "out")
        self.call("replay", "out/case.json", "--validation", "off")
        self.write("out/main.c", "mine")
        self.call("export", "out/case.json", "--output", "out")
        self.assertEqual(self.read("out/main.c"), "mine")
        self.assertIn(".dstAccessMask = VK_ACCESS_INPUT_ATTACHMENT_READ_BIT", self.read("out/main.2.c"))

    def test_names_and_labels_stay_text(self):
        self.call("export", TEXTBOOK, "--output", "first")
        # The last two would give an image the name of one of the program's functions.
        for index, name in enumerate(('*/ \\" %s ??/ \\\\', "create", "bind images")):
            with self.subTest(name):
                hostile = self.read("first/case.json").replace("resource0", name)
                self.call("export", self.write("a case.json", hostile), "--output", f"out{index}")
                self.assertEqual(self.outcome(self.compile(self.folder / f"out{index}")).returncode, 0)
