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

    def test_its_case_replays_and_nothing_is_replaced(self):
        self.call("export", TEXTBOOK, "--output", "out")
        self.call("replay", "out/case.json", "--validation", "off")
        self.write("out/main.c", "mine")
        self.call("export", "out/case.json", "--output", "out")
        self.assertEqual(self.read("out/main.c"), "mine")
        self.assertIn(".dstAccessMask = VK_ACCESS_INPUT_ATTACHMENT_READ_BIT", self.read("out/main.2.c"))

    def test_names_and_labels_stay_text(self):
        self.call("export", TEXTBOOK, "--output", "first")
        hostile = self.read("first/case.json").replace("resource0", '*/ \\" %s ??/ \\\\')
        self.call("export", self.write("a case.json", hostile), "--output", "out")
        self.assertEqual(self.outcome(self.compile(self.folder / "out")).returncode, 0)
