"""The cases are sound and sharp over the adversary, every fault is caught, and the layers load as promised."""

import fnmatch
import json
import os
import re
import shutil
import subprocess
import sys
import unittest

from harness import REAL, SOURCE, ProgramTest

ADVERSARY = "VK_LAYER_VKSUBPASS_adversary"
FAULT = "VK_LAYER_VKSUBPASS_fault"
VALIDATION = "VK_LAYER_KHRONOS_validation"
CASE = "subpasses.fragment_buffer_write_to_vertex_buffer_read_*"
QUIETLY = ("--target", "driver", "--validation", "off", "--output", "out")


FEEDBACK_HAZARD = r"WRITE-AFTER-READ.*during store.*SHADER_SAMPLED_READ"
NOT_SHOWN = [
    # A later write covers what the race changes.
    "generated.sample17_*",
    # A test of one bit gives the same outcome for two uniform values.
    "generated.sample16_*",
    # lavapipe resolves depth and stencil into layer 0 of mip level 0, whatever the view.
    "surroundings.*_resolve_write_to_*_late_write_*_base_layer_*",
    "surroundings.*_resolve_write_to_*_late_write_*_mip_level_*",
]


def loading(*layers: str) -> dict[str, str]:
    """The environment that puts layers above the program's own, top first."""
    path = "VK_LAYER_PATH" if "VK_LAYER_PATH" in os.environ else "VK_ADD_LAYER_PATH"
    folders = [str(REAL.parents[1] / "lib/vksubpass"), os.environ.get(path, "")]
    return {path: os.pathsep.join(filter(None, folders)), "VK_INSTANCE_LAYERS": os.pathsep.join(layers)}


class AdversaryTest(ProgramTest):
    program = REAL

    def fault_table(self, *arguments, status=0):
        command = [sys.executable, SOURCE / "scripts/fault-table", "--binary", REAL, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr[-3000:])
        return done

    def sound_cases(self, *arguments):
        """The cases that pass over the adversary. The others must be skipped, or fail on the driver alone too."""
        subprocess.run([REAL, "--adversary", *arguments, *QUIETLY], cwd=self.folder, capture_output=True, check=False)
        cases = self.cases().values()
        if failed := [case["name"] for case in cases if case["status"] not in ("Pass", "Skip")]:
            self.call("--validation", "off", "--output", "bare", *failed, status=1)
            self.assertEqual([name for name, status in self.statuses("bare").items() if status != "Fail"], [])
        passed = [case for case in cases if case["status"] == "Pass"]
        self.assertGreater(len(passed), 0.9 * len(cases))
        return passed

    def test_every_case_is_sound_and_sharp_and_every_fault_is_caught(self):
        passed = self.sound_cases("--control")
        self.assertGreater(sum(case["control"] == "shown" for case in passed), 0.99 * len(passed))
        blunt = [case["name"] for case in passed if case["control"] == "hidden"]
        self.assertEqual([name for name in blunt if not any(fnmatch.fnmatch(name, one) for one in NOT_SHOWN)], [])

        # The cases of --quick must be enough.
        quick, results = set(self.names("--quick")), self.results()
        self.assertLessEqual(len(quick), 400)
        results["cases"] = [case for case in passed if case["name"] in quick]
        table = self.fault_table(
            "--only", "adversary", "--control", self.write("quick.json", json.dumps(results))
        ).stdout
        faults = self.call("--list-faults").stdout.splitlines()
        hidden = sum("lavapipe cannot show it" in line for line in faults)
        self.assertIn(f"**{len(faults) - hidden} of {len(faults)}**", table)

    def test_cases_are_sound_and_sharp_under_the_second_schedule(self):
        passed = self.sound_cases("--schedule", "stale", "--control", "--shard", "1/13")
        self.assertGreater(sum(case["control"] == "shown" for case in passed), 0.9 * len(passed))

    def test_the_table_collects_a_column_from_each_run(self):
        for column, layers in (("adversary", ["--adversary"]), ("bare", [])):
            self.call("--control", CASE, *layers, *QUIETLY)
            arguments = ("ignore_internal", "--only", column, "--control", "out/results.json", "--keep", "table.json")
            header, _, row, _ = self.fault_table(*arguments).stdout.splitlines()
        self.assertIn("| Adversary | llvmpipe |", header)
        self.assertRegex(row, r"^\| yes \| .* \| `ignore_internal` \|$")
        self.assertIn("no fault matches", self.fault_table("nonesuch", status=2).stderr)

    def test_its_own_calls_are_valid_and_free_of_hazards(self):
        # The layer's manifest names no folder, so the loader could take the distribution's library for it.
        self.call(CASE, "--target", "driver", "--validation", "on", "--output", "out")
        folder = os.path.dirname(self.results()["layer"]["library"])
        hazards = {
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), folder])),
            "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
            "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
        }
        # The layer reports the races of --control unless the adversary is above it.
        bare = self.call("--control", CASE, *QUIETLY, **loading(VALIDATION), **hazards)
        self.assertIn("Validation Error: [ SYNC-HAZARD", bare.stderr)
        beneath = loading(ADVERSARY, VALIDATION) | hazards
        for sample in (["--shard", "1/61"], ["*stencil*_to_stencil*", "--shard", "1/5"]):
            command = [REAL, "--adversary", "--control", *sample, *QUIETLY]
            # Its status may be 1, for the driver's own bugs.
            done = subprocess.run(
                command, cwd=self.folder, env=os.environ | beneath, capture_output=True, text=True, check=False
            )
            self.assertIn("Pass", self.statuses().values())
            # The layer takes a sampled read in a feedback loop to race with the store, in the cases' own passes too.
            errors = done.stderr.split("Validation Error")[1:]
            self.assertEqual([error for error in errors if not re.search(FEEDBACK_HAZARD, error, re.DOTALL)], [])

    def test_a_layer_above_that_weakens_a_dependency_makes_cases_fail(self):
        self.call("--adversary", CASE, *QUIETLY, status=1, VKSUBPASS_FAULT="no_visibility", **loading(FAULT))
        self.assertEqual({case["findings"][0]["kind"] for case in self.cases().values()}, {"wrong_data"})

    def test_validation_sees_the_calls_before_the_fault_does(self):
        self.call("--adversary", "--fault", "ignore_internal", "--validation", "on", "--output", "out", CASE, status=1)
        kinds = {finding["kind"] for case in self.cases().values() for finding in case["findings"]}
        self.assertEqual(kinds, {"wrong_data"})

    def test_the_layers_are_found_whatever_the_search_path(self):
        elsewhere = {"VK_LAYER_PATH": str(self.folder)}
        self.call("--adversary", "--fault", "no_availability", CASE, *QUIETLY, status=1, **elsewhere)
        self.assertEqual(set(self.statuses().values()), {"Fail"})

    def test_a_missing_or_misplaced_layer_stops_the_run(self):
        arguments = ("--adversary", "--fault", "ignore_internal", CASE, *QUIETLY)
        self.refused(*arguments, saying=ADVERSARY, VK_LOADER_LAYERS_DISABLE=ADVERSARY)
        self.refused(*arguments, saying=f"loaded above {FAULT}", **loading(ADVERSARY))


class OtherProgramTest(ProgramTest):
    """`vksubpass adversary -- COMMAND`, mostly with vksubpass itself as the other program."""

    program = REAL
    other = (REAL, CASE, *QUIETLY)

    def test_a_program_without_a_certain_race_gives_0(self):
        self.assertRegex(self.call("adversary", "--", *self.other).stderr, "0 certain races, .*, 0 refusals")

    def test_each_race_is_printed_once_and_a_certain_one_gives_1(self):
        racy = (REAL, "subpasses.color_write_to_color_input_read_*", "--control", "--jobs", "2", *QUIETLY)
        report = self.call("adversary", "--", *racy, status=1).stderr
        self.assertEqual(report.count("vksubpass: certain race: read after write"), 1, report)
        self.assertIn("0 -> 1   COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> FRAGMENT_SHADER/INPUT_ATT", report)

    def test_the_program_keeps_its_arguments_and_its_status(self):
        done = self.call("adversary", "--", "sh", "-c", 'echo "$@"; exit 7', "sh", "--list", "--", status=7)
        self.assertEqual(done.stdout, "--list --\n")
        self.assertIn("signal 11", self.call("adversary", "--", "sh", "-c", "kill -SEGV $$", status=139).stderr)

    def test_a_run_that_shows_nothing_gives_2(self):
        self.refused("adversary", "--", "true", saying="never loaded")
        self.refused("adversary", "--", "./nonesuch", saying="cannot start ./nonesuch")
        self.refused("adversary", saying="needs a program")
        self.refused("adversary", "--control", "--", "true", saying="takes no --control")

    def test_a_refusal_gives_2(self):
        report = """'{"kind": "%s", "key": "", "text": "of something"}\\n' loaded refusal 'certain race'"""
        self.refused("adversary", "--", "sh", "-c", f'printf {report} >> "$VKSUBPASS_REPORT"', saying="1 refusal")

    def test_it_goes_below_the_layers_that_the_user_names(self):
        show = ("adversary", "--fault", "ignore_internal", "--", "sh", "-c", 'echo "$VK_INSTANCE_LAYERS"')
        self.assertEqual(self.call(*show, status=2, VK_INSTANCE_LAYERS="a:b").stdout, f"a:b:{FAULT}:{ADVERSARY}\n")
        done = self.call(*show, status=2, VK_LOADER_LAYERS_ENABLE="*Validation")
        self.assertEqual(done.stdout, f"{VALIDATION}:{FAULT}:{ADVERSARY}\n")

    @unittest.skipUnless(shutil.which("ldd"), "needs ldd")
    def test_the_layers_need_no_cpp_library(self):
        layers = list((REAL.parents[1] / "lib/vksubpass").glob("libVkLayer*.so"))
        self.assertEqual(len(layers), 2)
        self.assertNotRegex(subprocess.check_output(["ldd", *layers], text=True), r"libstdc\+\+|libgcc_s")

    @unittest.skipUnless(shutil.which("vkcube") and shutil.which("xvfb-run"), "needs vkcube and Xvfb")
    def test_vkcube_races_only_without_its_incoming_dependencies(self):
        cube = ("--", "xvfb-run", "--auto-servernum", "vkcube", "--c", "10")
        self.call("adversary", *cube)
        report = self.call("adversary", "--fault", "ignore_incoming", *cube, status=1).stderr
        self.assertIn("first:  the presentation engine", report)
        self.assertIn("in an earlier submission", report)
