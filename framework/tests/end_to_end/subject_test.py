"""The subject is the one that the user named, undisturbed, and no default run endangers it."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import REAL, SOURCE, ProgramTest

LIBRARIES = REAL.parents[1] / "lib/vksubpass"
MISHAP = "VK_LAYER_VKSUBPASS_mishap"
VALIDATION = "VK_LAYER_KHRONOS_validation"
NVIDIA = "4"  # VK_DRIVER_ID_NVIDIA_PROPRIETARY


class Libraries(ProgramTest):
    def loaded(self, name):
        """The folders from which a run loads a library, with the test's own folder first on the library path."""
        path = os.pathsep.join([str(self.folder), os.environ.get("LD_LIBRARY_PATH", "")])
        log = self.call("good.plain", "--validation", "off", LD_DEBUG="libs", LD_LIBRARY_PATH=path).stderr
        return {Path(file).parent for file in re.findall(rf"calling init: (.*/{re.escape(name)}.*)", log)}

    def test_the_loader_and_the_drivers_libraries_are_the_machines(self):
        (loader,) = self.loaded("libvulkan.so")
        (self.folder / "libvulkan.so.1").symlink_to(loader / "libvulkan.so.1")
        self.assertEqual(self.loaded("libvulkan.so"), {self.folder})
        self.assertEqual([file.name for file in LIBRARIES.iterdir() if re.match("lib(drm|vulkan|z)", file.name)], [])

    def test_the_newer_libstdcxx_is_used(self):
        for version, wanted in [("6.0.1", False), ("6.0.99", True)]:
            shutil.copy(LIBRARIES / "libstdc++.so.6", self.folder / f"libstdc++.so.{version}")
            (self.folder / "libstdc++.so.6").unlink(missing_ok=True)
            (self.folder / "libstdc++.so.6").symlink_to(f"libstdc++.so.{version}")
            self.assertEqual(self.folder in self.loaded("libstdc++"), wanted)

    def test_a_preloaded_library_keeps_its_descriptors(self):
        preloaded = str(REAL.parents[1] / "lib/mishap/libpreloaded.so")
        self.assertEqual(self.call("good.plain", "--validation", "off", LD_PRELOAD=preloaded).stderr, "")

    def test_closed_standard_streams(self):
        for closed in ["<&-", ">&-", "<&- >&- 2>&-"]:
            command = ["sh", "-c", f'exec "$0" good.plain rules --output out {closed}', self.program]
            subprocess.run(command, cwd=self.folder, capture_output=True, timeout=600, check=True)
            self.assertEqual(set(self.statuses().values()), {"Pass"})

    @unittest.skipUnless(
        Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json").exists(),
        "the distribution's validation layer is not installed",
    )
    def test_the_distributions_own_layer(self):
        variables = {
            name: value for name, value in os.environ.items() if name not in ("VK_LAYER_PATH", "LD_LIBRARY_PATH")
        }
        command = [self.program, "good.plain", "--output", "out"]
        subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, check=True)
        self.assertTrue(self.results()["layer"]["library"].startswith("/usr/"))


class Loader(ProgramTest):
    def test_a_named_driver_that_fails_to_load_is_not_replaced(self):
        driver = os.environ["VK_DRIVER_FILES"]
        icd = {"file_format_version": "1.0.0", "ICD": {"library_path": "./absent.so", "api_version": "1.3.0"}}
        for broken in [self.write("broken.json", json.dumps(icd)), "absent.json"]:
            saying = f"{broken}, which VK_DRIVER_FILES names, did not load"
            self.refused("good.plain", saying=saying, VK_DRIVER_FILES=f"{broken}{os.pathsep}{driver}")

    def test_several_devices_are_mentioned(self):
        driver = os.environ["VK_DRIVER_FILES"]
        self.assertNotIn("--list-devices", self.call("good.plain", "--validation", "off").stdout)
        both = f"{driver}{os.pathsep}{LIBRARIES / 'null_driver.json'}"
        text = self.call("good.plain", "--validation", "off", "--device", "llvmpipe", VK_DRIVER_FILES=both).stdout
        self.assertIn("there are 2; see --list-devices", text)

    def test_the_users_layers_stay_on_for_driver_cases_only(self):
        text = self.call("good.plain", "rules", **self.mishap_layer(MISHAP_DEVICE_NAME="renamed")).stdout
        self.assertRegex(text, rf"(?s)device +renamed.*ignored +VK_INSTANCE_LAYERS.*also on +{MISHAP}")
        self.call("rules", **self.mishap_layer(MISHAPS="abort:vkCreateDevice:*"))

    def test_a_forced_validation_layer_is_named(self):
        for name in ["VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE"]:
            text = self.call("good.plain", "--validation", "off", status=0, **{name: VALIDATION}).stdout
            self.assertRegex(text, rf"also on +{VALIDATION}")

    def test_loader_settings_are_named_and_kept_from_layer_cases(self):
        layer = {"name": MISHAP, "path": str(REAL.parents[1] / "lib/mishap/mishap_layer.json"), "control": "on"}
        settings = {"layers": [layer, {"control": "unordered_layer_location"}]}
        file = ".local/share/vulkan/loader_settings.d/vk_loader_settings.json"
        (self.folder / file).parent.mkdir(parents=True)
        self.write(file, json.dumps({"file_format_version": "1.0.0", "settings": settings}))
        home = {"HOME": str(self.folder), "XDG_DATA_HOME": str(self.folder / ".local/share")}
        home["VK_LOADER_LAYERS_DISABLE"] = ""  # beside a settings file, the loader takes ~implicit~ for every layer
        self.assertRegex(self.call("good.plain", status=0, **home).stdout, rf"also on +{MISHAP}.*\nloader +.*{file}")
        deadly = {"MISHAPS": "abort:vkCreateDevice:*", "MISHAP_COUNTS": str(self.folder)}
        self.assertRegex(self.call("rules", status=0, **home, **deadly).stdout, rf"ignored +.*{file}")

    def test_an_empty_data_home_means_the_default(self):
        (self.folder / ".local/share/vulkan/settings.d").mkdir(parents=True)
        self.write(".local/share/vulkan/settings.d/vk_layer_settings.txt", "khronos_validation.validate_core = false\n")
        text = self.call("rules", HOME=str(self.folder), XDG_DATA_HOME="").stdout
        self.assertRegex(text, r"ignored +.*vk_layer_settings\.txt")


class Quarantine(ProgramTest):
    program = REAL

    def on_nvidia(self, *arguments, status=0, mishaps=""):
        variables = self.mishap_layer(MISHAP_DRIVER_ID=NVIDIA, MISHAPS=mishaps)
        return self.call(*arguments, "--validation", "off", "--output", "out", status=status, **variables).stdout

    def test_multiview_is_skipped_unless_asked_for(self):
        sample = ["by_region.textbook_*", "view_offset.*_to_*", "--shard", "1/100", "--repeat", "1"]
        self.assertRegex(self.on_nvidia(*sample), r"quarantine: skipped \d+ cases .*--no-quarantine")
        for case in self.results()["cases"]:
            self.assertEqual("--no-quarantine" in case["reason"], "multiview" in case["requires"], case)
            self.assertTrue(case["status"] == "Skip" or "multiview" not in case["requires"], case)
        for lifted in ["--no-quarantine", "--record-only"]:
            self.assertNotIn("quarantine", self.on_nvidia(*sample, lifted))
            self.assertTrue(
                any("multiview" in x["requires"] and x["status"] == "Pass" for x in self.results()["cases"])
            )

    def test_generated_and_replayed_cases_reach_no_device(self):
        deadly = "abort:vkCreateDevice:*"
        self.assertIn(
            "--no-quarantine",
            self.on_nvidia("fuzz", "--feature", "multiview", "--count", "50", status=2, mishaps=deadly),
        )
        ladder = sorted(SOURCE.glob("suites/expectations/multiview-ladder/*.json"))
        self.assertEqual(len(ladder), 6)
        for step in ladder:
            self.assertIn("--no-quarantine", self.on_nvidia("replay", step, status=2, mishaps=deadly))
            self.on_nvidia("replay", step, "--no-quarantine", "--repeat", "1")
