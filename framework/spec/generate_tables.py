"""Turns the registry's stage, access and name tables into C++: generate_tables.py VK_XML OUTPUT."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

EXTENSION_ENUM_BASE = 1_000_000_000


def split(text: str | None) -> list[str]:
    return text.split(",") if text else []


class Registry:
    def __init__(self, path: str) -> None:
        self.root = ElementTree.parse(path).getroot()
        self.values: dict[str, int] = {}
        self.members: dict[str, list[str]] = {}
        self.extensions: dict[str, set[str]] = {}
        self.core: dict[str, str] = {}
        definitions = list(self.definitions())
        aliases = {enum.attrib["name"]: enum.attrib["alias"] for enum, _, _ in definitions if enum.get("alias")}
        for enum, owner, source in definitions:
            name = enum.attrib["name"]
            while name in aliases:
                name = aliases[name]
            if source is None:
                self.core[name] = "1.0"
            elif source.tag == "feature":
                self.core.setdefault(name, source.attrib["number"])
            else:
                self.extensions.setdefault(name, set()).add(source.attrib["name"])
            if not enum.get("alias") and name not in self.values:
                self.values[name] = self.value(enum, source)
                self.members.setdefault(owner, []).append(name)
        self.aliases: dict[str, list[str]] = {}
        for alias, name in aliases.items():
            while name in aliases:
                name = aliases[name]
            if name in self.values:
                self.values[alias] = self.values[name]
                self.aliases.setdefault(name, []).append(alias)
        self.vendors = "|".join(tag.attrib["name"] for tag in self.root.findall("tags/tag"))

    def definitions(self) -> Iterator[tuple[Element, str, Element | None]]:
        """Each enumerant, its type, and the version or extension that adds it."""
        for group in self.root.findall("enums[@type]"):
            if group.get("type") in ("enum", "bitmask"):
                yield from ((enum, group.attrib["name"], None) for enum in group.findall("enum"))
        for source in self.root.findall("feature") + self.root.findall("extensions/extension"):
            if "vulkan" in split(source.get("api") or source.get("supported")):
                for enum in source.findall("require/enum[@extends]"):
                    yield enum, enum.attrib["extends"], source

    @staticmethod
    def value(enum: Element, source: Element | None) -> int:
        if "bitpos" in enum.attrib:
            return 1 << int(enum.attrib["bitpos"])
        if "offset" in enum.attrib and source is not None:
            number = int(enum.get("extnumber") or source.attrib["number"])
            value = EXTENSION_ENUM_BASE + (number - 1) * 1000 + int(enum.attrib["offset"])
            return -value if enum.get("dir") else value
        return int(enum.attrib["value"], 0)

    def mask(self, names: list[str]) -> int:
        return sum({self.values.get(name, 0) for name in names})

    def listed(self, entry: Element | None, child: str, attribute: str) -> int:
        element = None if entry is None else entry.find(child)
        return 0 if element is None else self.mask(split(element.get(attribute)))

    def origin(self, name: str | None) -> str:
        if name is None:
            return "{}"
        major, minor = self.core.get(name, "0.0").split(".")
        extensions = ",".join(sorted(self.extensions.get(name, set())))
        return f'{{VK_MAKE_API_VERSION(0, {major}, {minor}, 0), "{extensions}"}}'

    def logical_order(self) -> set[tuple[int, int]]:
        """Pairs of stages of which the first is logically earlier in some pipeline."""
        pairs: set[tuple[int, int]] = set()
        for pipeline in self.root.findall("sync/syncpipeline"):
            stages = [stage for stage in pipeline.findall("syncpipelinestage") if stage.text in self.values]
            ordered = [self.values[stage.text or ""] for stage in stages if not stage.get("order")]
            pairs |= {(first, second) for i, first in enumerate(ordered) for second in ordered[i + 1 :]}
            for stage in stages:
                if before := stage.get("before"):
                    rest = ordered[ordered.index(self.values[before]) :]
                    pairs |= {(self.values[stage.text or ""], later) for later in rest}
        return pairs

    def flag_rows(self, wide: str, legacy: str, tag: str, attribute: str) -> Iterator[str]:
        entries = {self.values.get(entry.attrib["name"]): entry for entry in self.root.findall(f"sync/{tag}")}
        legacy_names = {self.values[name]: name for name in self.members[legacy]}
        order = self.logical_order() if tag == "syncstage" else set()
        for name in sorted(self.members[wide], key=lambda member: self.values[member]):
            if bit := self.values[name]:
                entry = entries.get(bit)
                masks = [
                    bit,
                    self.listed(entry, "syncequivalent", attribute),
                    self.listed(entry, "syncsupport", "stage"),
                    self.listed(entry, "syncsupport", "queues"),
                    sum(first for first, second in order if second == bit),
                    sum(second for first, second in order if first == bit),
                ]
                numbers = ", ".join(f"{mask:#x}ULL" for mask in masks)
                yield f'{{"{name}", {numbers}, {self.origin(name)}, {self.origin(legacy_names.get(bit))}}},'

    def short_name(self, owner: str, name: str) -> str:
        """Without the words that the type's name has too, and for a flag without _BIT and its vendor."""
        stem = re.sub(f"({self.vendors})$", "", owner).replace("FlagBits", "")
        prefix = "VK_" if owner == "VkResult" else re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "_", stem).upper() + "_"
        short = name.removeprefix(prefix) if name.startswith(prefix) else name.removeprefix("VK_")
        return re.sub(f"_BIT(_({self.vendors}))?$", "", short)

    def name_rows(self, owner: str) -> Iterator[str]:
        names = self.members[owner]
        if "FlagBits" in owner:
            names = sorted(names, key=lambda name: self.values[name])
        aliases = [alias for name in names for alias in self.aliases.get(name, [])]
        for name in names + aliases:
            value = f"static_cast<int64_t>({self.values[name] % 2**64:#x}ULL)"
            yield f'{{{value}, "{name}", "{self.short_name(owner, name)}"}},'


def main() -> None:
    registry = Registry(sys.argv[1])
    tables = {
        "FlagInfo stage_rows": registry.flag_rows(
            "VkPipelineStageFlagBits2", "VkPipelineStageFlagBits", "syncstage", "stage"
        ),
        "FlagInfo access_rows": registry.flag_rows("VkAccessFlagBits2", "VkAccessFlagBits", "syncaccess", "access"),
        "FlagInfo dependency_flag_rows": registry.flag_rows("VkDependencyFlagBits", "VkDependencyFlagBits", "none", ""),
    }
    owners = sorted(registry.members)
    for owner in owners:
        tables[f"Enumerant names_of_{owner}"] = registry.name_rows(owner)
    tables["EnumType enum_types"] = (
        f'{{"{owner}", {str("FlagBits" in owner).lower()}, names_of_{owner}}},' for owner in owners
    )
    text = "".join(f"constexpr {name}[] = {{\n" + "\n".join(rows) + "\n};\n" for name, rows in tables.items())
    Path(sys.argv[2]).write_text(text)


if __name__ == "__main__":
    main()
