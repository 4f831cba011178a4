"""The runner over the real suites on lavapipe: a driver that goes wrong, and the packaged program."""

import os
import subprocess
import tarfile

from harness import NULL_DRIVER, REAL, ProgramTest

SAMPLE = ["by_region", "--shard", "1/3", "--repeat", "1"]


class RealCases(ProgramTest):
    program = REAL

    def test_each_mishap_costs_exactly_one_case(self):
        self.call(*SAMPLE, "--output", "clean")
        plan = "crash:vkQueueSubmit:5 exhaust:vkQueueSubmit:15 lose:vkQueueSubmit:25 hang:vkQueueSubmit:35"
        self.call(
            *SAMPLE, "--jobs", "1", "--timeout", "5", "--output", "out", status=1, **self.mishap_layer(MISHAPS=plan)
        )
        clean = self.statuses("clean")
        self.assertEqual(self.cases().keys(), clean.keys())
        charged = [case for name, case in self.cases().items() if case["status"] != clean[name]]
        self.assertCountEqual(
            [(case["status"], case["findings"][0]["id"]) for case in charged],
            [
                ("Crash", "signal 11 (Segmentation fault)"),
                ("Timeout", "hang"),
                ("Crash", "VK_ERROR_DEVICE_LOST"),
                ("Fail", "VK_ERROR_OUT_OF_DEVICE_MEMORY"),
            ],
        )
        self.assertIn("libVkLayer_vksubpass_mishap.so+0x", self.read("out/junit.xml"))
        self.assertIn("crashing in vkQueueSubmit", self.read("out/junit.xml"))

    def test_the_unpacked_archive_needs_only_a_loader(self):
        config = REAL.parents[1] / "CPackConfig.cmake"
        pack = [os.environ["CPACK"], "--config", str(config), "-B", str(self.folder), "-G", "TAR"]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(self.folder.glob("*.tar"))) as archive:
            archive.extractall(self.folder / "some where", filter="data")
        self.program = next(self.folder.glob("some where/*/bin/vksubpass"))

        linked = subprocess.run(["ldd", self.program], capture_output=True, text=True, check=True).stdout
        outside = {
            line.split(".so")[0].strip() for line in linked.splitlines() if "=>" in line and "some where" not in line
        }
        self.assertLessEqual(outside, {"libc", "libm", "libdl", "librt", "libpthread"})
        self.call("usage", *SAMPLE, "--adversary")

    def test_no_case_passes_on_a_driver_that_executes_nothing(self):
        # Under its own name, the null driver would be refused.
        idle = self.mishap_layer(MISHAP_DEVICE_NAME="idle", **NULL_DRIVER)
        self.call("--validation", "off", "--repeat", "1", "--output", "out", status=1, **idle)
        self.assertEqual(set(self.statuses().values()) - {"Skip"}, {"Fail"})
        self.assertLess(list(self.statuses().values()).count("Skip"), 200)

    def test_the_textbook_cases_fail_without_their_dependencies(self):
        faulty = ("--adversary", "--fault", "ignore_dependencies")
        self.call("*.textbook_*", "applications.khronos_*", *faulty, "--output", "out", status=1)
        self.assertEqual(set(self.statuses().values()), {"Fail"})
