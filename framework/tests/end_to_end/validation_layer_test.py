"""What the user's environment may do to the validation layer and the null driver."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["VKSUBPASS"]
RULE = "VUID-VkSubpassDependency2-srcSubpass-03084"
MANIFEST = "VkLayer_khronos_validation.json"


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
