"""Turns the registry's texel block sizes into C++: formats.py VK_XML OUTPUT."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main() -> None:
    rows = []
    for entry in ElementTree.parse(sys.argv[1]).getroot().findall("formats/format"):
        width, height, depth = entry.get("blockExtent", "1,1,1").split(",")
        planes = max(len(entry.findall("plane")), 1)
        block = f"{entry.attrib['blockSize']}, {{{width}, {height}, {depth}}}, {planes}"
        rows.append(f'{{"{entry.attrib["name"]}", {{{block}}}}},\n')
    Path(sys.argv[2]).write_text("".join(rows))


if __name__ == "__main__":
    main()
