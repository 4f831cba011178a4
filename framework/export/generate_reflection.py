"""Describes the device commands that some sources call, and the structures that those take, as C++ tables.

generate_reflection.py OUTPUT VK_XML SHARED_H SOURCE...
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# An exported program destroys nothing, and finds its queue and its memory by itself.
LEFT_OUT = re.compile(r"vk(Destroy|Free|GetDevice(Queue|Proc)|DeviceWait|Get\w+MemoryRequirements|Set|Cmd\w+Label)")
SCALARS = {
    "float": "floating",
    "int32_t": "signed_integer",
    "VkBool32": "boolean",
    "VkDeviceSize": "device_size",
    "VkDeviceAddress": "device_address",
    "char": "character",
    "void": "bytes",
}
# The executor chains these, besides what extends the structures of a render pass.
CHAINED = re.compile(
    r"RenderPass|Subpass|Attachment\w+StencilLayout|^VkMemoryBarrier|FramebufferAttachments|ImageFormatList"
    r"|FragmentShadingRate(Attachment|StateCreate)Info|WriteDescriptorSetAccelerationStructureKHR"
)


@dataclass
class Member:
    name: str
    type: str
    declaration: str
    pointers: int
    is_const: bool
    length: str

    @staticmethod
    def of(element: Element) -> "Member":
        declaration = (element.text or "") + "".join(
            ((child.text or "") if child.tag != "comment" else "") + (child.tail or "") for child in element
        )
        return Member(
            name=element.findtext("name") or "",
            type=element.findtext("type") or "",
            declaration=" ".join(declaration.split()),
            pointers=declaration.count("*"),
            is_const=declaration.startswith("const"),
            length=(element.get("len") or "").split(",")[0],
        )


def for_vulkan(elements: list[Element]) -> list[Element]:
    return [element for element in elements if "vulkan" in element.get("api", "vulkan").split(",")]


class Reflection:
    def __init__(self, registry: str) -> None:
        self.root = ElementTree.parse(registry).getroot()
        types = for_vulkan(self.root.findall("types/type"))
        self.types = {entry.get("name") or entry.findtext("name") or "": entry for entry in types}
        self.commands = {
            command.findtext("proto/name"): command for command in for_vulkan(self.root.findall("commands/command"))
        }
        self.in_header = {
            entry.attrib["name"]
            for source in self.root.findall("feature") + self.root.findall("extensions/extension")
            if "vulkan" in (source.get("api") or source.get("supported") or "").split(",")
            and not source.get("platform")
            and not source.get("provisional")
            for block in source.findall("require")
            if "vulkan" in block.get("api", "vulkan").split(",")
            for entry in block.findall("type")
        }
        self.numbers: dict[str, int] = {}
        self.tables: list[str] = []
        self.structures: list[str] = []

    def resolved(self, name: str) -> str:
        while name in self.types and (alias := self.types[name].get("alias")):
            name = alias
        return name

    def kind_of(self, name: str) -> tuple[str, str, int]:
        """The kind, the name of the type or of its bits, and the number of its structure."""
        name = self.resolved(name)
        entry = self.types.get(name)
        category = None if entry is None else entry.get("category")
        if entry is not None and category in ("struct", "union"):
            return "structure", name, self.structure(name, [Member.of(m) for m in for_vulkan(entry.findall("member"))])
        if entry is not None and category == "bitmask" and (bits := entry.get("requires") or entry.get("bitvalues")):
            return "enumeration", self.resolved(bits), 0
        if category in ("enum", "handle"):
            return "enumeration" if category == "enum" else "handle", name, 0
        return SCALARS.get(name, "unsigned_integer"), name, 0

    def structure(self, name: str, members: list[Member], spelled: str = "") -> int:
        if name in self.numbers:
            return self.numbers[name]
        number = self.numbers[name] = len(self.structures)
        self.structures.append("")
        spelled = spelled or name
        rows = [self.row(spelled, member, members) for member in members]
        self.tables.append(f"constexpr Member members{number}[] = {{\n" + "\n".join(rows) + "\n};")
        entry = self.types.get(name)
        first = None if entry is None else entry.find("member[@values]")
        stype = "VK_STRUCTURE_TYPE_MAX_ENUM" if first is None else first.attrib["values"]
        self.structures[number] = f'{{"{name}", {stype}, members{number}}},'
        return number

    def row(self, owner: str, member: Member, members: list[Member]) -> str:
        opaque = member.type == "VkAllocationCallbacks"
        kind, type_name, structure = ("bytes", "void", 0) if opaque else self.kind_of(member.type)
        names = [other.name for other in members]
        length = names.index(member.length) if member.length in names else -1
        size = "1" if kind == "bytes" else f"sizeof({member.type})"
        count = f"sizeof({owner}::{member.name}) / {size}" if "[" in member.declaration else "0"
        is_output = "true" if member.pointers and not member.is_const and member.name != "pNext" else "false"
        return (
            f'{{"{member.name}", Kind::{kind}, "{type_name}", {structure}, offsetof({owner}, {member.name}), {size}, '
            f"{count}, {member.pointers}, {length}, {is_output}}},"
        )

    def hook(self, name: str) -> str:
        command = self.commands[name]
        result = command.findtext("proto/type", "")
        parameters = [Member.of(parameter) for parameter in for_vulkan(command.findall("param"))]
        arguments = ", ".join(parameter.name for parameter in parameters)
        self.tables.append(f"struct Of_{name} {{ {' '.join(p.declaration + ';' for p in parameters)} }};")
        number = self.structure(name, parameters, f"Of_{name}")
        call = f"next.{name}({arguments})"
        returned = {"void": "Returned::nothing", "VkDeviceAddress": "Returned::address"}.get(result, "Returned::status")
        address = "result" if result == "VkDeviceAddress" else "0"
        return (
            f"table.{name} = []({', '.join(p.declaration for p in parameters)}) {{\n"
            f"    {'' if result == 'void' else 'const auto result = '}{call};\n"
            f"    const Of_{name} arguments = {{{arguments}}};\n"
            f"    listener({{structures[{number}], &arguments, {returned}, {address}}});\n"
            f"    {'' if result == 'void' else 'return result;'}\n}};"
        )

    def is_device_command(self, name: str) -> bool:
        first = self.commands[name].findtext("param/type") if name in self.commands else None
        return first in ("VkDevice", "VkCommandBuffer", "VkQueue") and not LEFT_OUT.match(name)

    def add_chained(self) -> None:
        for name, entry in self.types.items():
            extended = set((entry.get("structextends") or "").split(","))
            if name in self.in_header and CHAINED.search(name) and extended & set(self.numbers):
                self.kind_of(name)

    def feature_structures(self) -> list[str]:
        return [
            f'{{{member.attrib["values"]}, "{name}"}},'
            for name, entry in self.types.items()
            if name in self.in_header and "VkDeviceCreateInfo" in (entry.get("structextends") or "")
            for member in entry.findall("member[@values]")
        ]


def push_constants(header: str) -> list[Member]:
    types = {"uint": "uint32_t", "int": "int32_t", "float": "float"}
    body = header.split("struct Parameters {")[1].split("};")[0]
    return [
        Member(name=name, type=types[glsl], declaration=name + size, pointers=0, is_const=False, length="")
        for glsl, name, size in re.findall(r"^ +(\w+) (\w+)(\[\d+\])?;", body, re.MULTILINE)
    ]


def main() -> None:
    output, registry, header, *sources = sys.argv[1:]
    reflection = Reflection(registry)
    reflection.structure("Parameters", push_constants(Path(header).read_text()), "values::Parameters")
    text = "".join(Path(source).read_text() for source in sources)
    made = {f"vkCreate{kind}" for kind in re.findall(r"MAKE\(\s*[\w*.]+,\s*\w+,\s*(\w+),", text)}
    names = sorted(name for name in made | set(re.findall(r"\bvk[A-Z]\w+", text)) if reflection.is_device_command(name))
    hooks = [reflection.hook(name) for name in names]
    reflection.add_chained()
    lines = [*reflection.tables, "constexpr Structure structures[] = {", *reflection.structures, "};"]
    lines += ["constexpr std::pair<VkStructureType, std::string_view> feature_structures[] = {"]
    lines += [*reflection.feature_structures(), "};"]
    lines += ["void put_hooks(VolkDeviceTable& table) {", *hooks, "}\n"]
    Path(output).write_text("\n".join(lines))


if __name__ == "__main__":
    main()
