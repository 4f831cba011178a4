"""What the user's environment may do to the validation layer and the null driver, and the record of known defects."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import REAL, SOURCE, ProgramTest

sys.path.append(str(SOURCE / "scripts"))
from layer_causes import EXPECTATIONS, read_causes

BINARY = os.environ["VKSUBPASS"]
RULE = "VUID-VkSubpassDependency2-srcSubpass-03084"
MANIFEST = "VkLayer_khronos_validation.json"
RELEASE = "1.4.341"
BASELINE = EXPECTATIONS / f"validation-layer-{RELEASE}.txt"
INPUTS = EXPECTATIONS / "validation-layer-inputs"


class ValidationLayerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_cases(self, *arguments, **variables):
        command = [BINARY, *(arguments or ["usage.backward_*"]), "--output", str(self.folder / "out")]
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        done = subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    def results(self):
        return json.loads((self.folder / "out/results.json").read_text())

    def assert_still_reports(self, named, **variables):
        status, output = self.run_cases(**variables)
        self.assertEqual(status, 0, output)
        self.assertEqual({case["status"] for case in self.results()["cases"]}, {"Pass"})
        self.assertIn(named, output)

    def install_layer(self, version=None):
        """The layer under another prefix, whose manifest names a bare library as packaged ones do."""
        self.assertEqual(self.run_cases()[0], 0)
        layer = self.results()["layer"]
        library = self.folder / "prefix/lib/libVkLayer_khronos_validation.so"
        manifests = self.folder / "prefix/share/vulkan/explicit_layer.d"
        library.parent.mkdir(parents=True)
        manifests.mkdir(parents=True)
        shutil.copy(layer["library"], library)
        extensions = ["VK_EXT_debug_utils", "VK_EXT_validation_features"]
        description = {
            "name": "VK_LAYER_KHRONOS_validation",
            "type": "GLOBAL",
            "library_path": library.name,
            "api_version": version or layer["version"],
            "implementation_version": "1",
            "description": "a copy",
            "instance_extensions": [{"name": name, "spec_version": "1"} for name in extensions],
            "device_extensions": [{"name": "VK_EXT_validation_cache", "spec_version": "1"}],
        }
        (manifests / MANIFEST).write_text(json.dumps({"file_format_version": "1.2.0", "layer": description}))
        return manifests, library

    def test_variables_cannot_silence_the_layer(self):
        for name, value in {
            "VK_LAYER_MESSAGE_ID_FILTER": RULE,
            "VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER": RULE,
            "VK_LAYER_DUPLICATE_MESSAGE_LIMIT": "1",
            "VK_LAYER_DISABLES": "VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT",
            "VK_VALIDATE_CORE": "false",
            "VK_VALIDATION_REPORT_FLAGS": "info",
        }.items():
            with self.subTest(name):
                self.assert_still_reports(name, **{name: value})

    def test_settings_files_cannot_silence_the_layer(self):
        settings = [f"message_id_filter = {RULE}", "disables = VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT"]
        for place, variable in [
            ("data/vulkan/settings.d", "XDG_DATA_HOME"),
            ("own", "VK_LAYER_SETTINGS_PATH"),
            (".", ""),
        ]:
            with self.subTest(place):
                (self.folder / place).mkdir(parents=True, exist_ok=True)
                text = "".join(f"khronos_validation.{line}\n" for line in settings)
                (self.folder / place / "vk_layer_settings.txt").write_text(text)
                variables = {variable: self.folder / Path(place).parts[0]} if variable else {}
                self.assert_still_reports(variable if place == "own" else "vk_layer_settings.txt", **variables)

    def test_layer_cases_need_no_driver(self):
        status, output = self.run_cases(VK_DRIVER_FILES="/absent.json", VK_LOADER_DRIVERS_SELECT="absent")
        self.assertEqual(status, 0, output)

    def test_a_missing_layer_is_an_error(self):
        for variables in [{"VK_LAYER_PATH": self.folder}, {"VK_LOADER_LAYERS_DISABLE": "*validation"}]:
            status, output = self.run_cases(**variables)
            self.assertEqual(status, 2, output)
            self.assertIn("validation layer", output)

    def test_the_layer_that_the_user_points_to_wins(self):
        manifests, library = self.install_layer()
        status, output = self.run_cases(VK_LAYER_PATH=manifests, LD_LIBRARY_PATH="")
        self.assertEqual(status, 0, output)
        self.assertTrue(library.samefile(self.results()["layer"]["library"]))

    def test_a_manifest_of_another_release_is_an_error(self):
        status, output = self.run_cases(VK_LAYER_PATH=self.install_layer("1.3.250")[0], LD_LIBRARY_PATH="")
        self.assertEqual(status, 2, output)
        self.assertIn("1.3.250", output)

    def test_the_null_driver_gives_no_driver_verdict(self):
        manifest = Path(BINARY).parent.parent / "lib/vksubpass/null_driver.json"
        status, output = self.run_cases("--target", "driver", VK_DRIVER_FILES=manifest)
        self.assertEqual(status, 2, output)
        self.assertIn("null driver", output)


def sections(file, heading):
    """The text under each heading of a file, by the name that the pattern finds in the heading."""
    parts = re.split(heading, file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return list(zip(parts[1::2], parts[2::2], strict=True))


class KnownDefectsTest(ProgramTest):
    program = REAL
    causes = tuple(cause for cause in read_causes() if cause.last is None)
    entries = sections(SOURCE / "docs/layer-defects.md", r"^### (\S+)$")

    def need_recorded_release(self):
        self.call("usage.backward_*", "--output", "out")
        if (version := self.results()["layer"]["version"]) != RELEASE:
            self.skipTest(f"the defects are those of layer {RELEASE}, and {version} is installed")

    def test_each_defect_has_one_entry(self):
        self.assertCountEqual([name for name, _ in self.entries], [cause.name for cause in self.causes])

    def test_each_entry_names_cases_that_fail_by_its_defect(self):
        existing = set(self.names("--target", "layer"))
        recorded = dict(sections(BASELINE, r"^# ([a-z-]+): .*$"))
        for name, text in self.entries:
            with self.subTest(name):
                cases = re.findall(r"`((?:usage|hazards)\w*\.\w+)`", text)
                self.assertEqual(f"`{name}.json`" in text, (INPUTS / f"{name}.json").is_file())
                self.assertTrue(cases or f"`{name}.json`" in text, "it names nothing to run")
                for case in cases:
                    self.assertTrue(case in existing, f"{case} does not exist")
                    self.assertTrue(f"\n{case},Fail" in recorded[name], f"{case} does not fail by this defect")

    def test_each_saved_input_fails_by_its_defect(self):
        self.need_recorded_release()
        files = sorted(INPUTS.glob("*.json"))
        self.assertTrue(files)
        for file in files:
            with self.subTest(file.name):
                self.call("replay", file, "--output", "out", status=1)
                reason = self.cases()["replay.hazard"]["reason"]
                self.assertEqual([cause.name for cause in self.causes if cause.explains(reason)], [file.stem], reason)

    def test_the_baseline_is_what_the_script_writes(self):
        self.need_recorded_release()
        layer = os.environ.get("VK_LAYER_PATH", "").split(os.pathsep)[0]
        command = [sys.executable, "-B", str(SOURCE / "scripts/layer-baseline"), "--output", str(self.folder / "new")]
        done = subprocess.run([*command, *filter(None, [layer])], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr)
        written, committed = self.read("new"), BASELINE.read_text(encoding="utf-8")
        differences = sorted(set(written.splitlines()) ^ set(committed.splitlines()))
        self.assertTrue(written == committed, f"run scripts/layer-baseline; among the differences: {differences[:10]}")
