"""The table of folders in docs/architecture.md says what each includes, and no two include each other."""

import graphlib
import re
import unittest

from harness import SOURCE

FOLDERS = {folder.name: folder for folder in (SOURCE / "framework").iterdir() if folder.is_dir()}


def included_by(folder):
    text = "".join(file.read_text(encoding="utf-8") for file in folder.rglob("*.[ch]pp"))
    return set(re.findall(r'^#include "(\w+)/', text, re.MULTILINE)) & FOLDERS.keys() - {folder.name}


class Includes(unittest.TestCase):
    def test_the_table_is_true(self):
        """A row has the folder first, and last what it includes directly: folders in backquotes, or "any"."""
        page = (SOURCE / "docs/architecture.md").read_text(encoding="utf-8")
        rows = dict(re.findall(r"^\| `(?:framework/)?(\w+)/?` \|.*\|([^|]*)\|$", page, re.MULTILINE))
        for name, folder in (FOLDERS | {"suites": SOURCE / "suites"}).items():
            with self.subTest(name):
                actual = sorted(included_by(folder))
                listed = rows.get(name, "`no row`")
                if listed.strip() != "any" or name not in ("tests", "tools"):
                    cell = ", ".join(f"`{other}`" for other in actual) or "nothing"
                    self.assertEqual(sorted(re.findall(r"`(.*?)`", listed)), actual, f"its last cell is: {cell}")

    def test_folders_include_only_downwards(self):
        graphlib.TopologicalSorter({name: included_by(folder) for name, folder in FOLDERS.items()}).prepare()
