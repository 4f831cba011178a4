"""Writes a command that does nothing for each one in the registry: generate_commands.py VK_XML OUTPUT."""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def offered_extensions(root: Element) -> list[Element]:
    """Each device extension that needs no window system's header."""
    extensions = root.findall("extensions/extension[@type='device']")
    return [one for one in extensions if for_vulkan(one, "supported") and not one.get("platform")]


def offered_commands(root: Element) -> set[str]:
    sources = [*filter(for_vulkan, root.findall("feature")), *offered_extensions(root)]
    blocks = (block for source in sources for block in source.findall("require") if for_vulkan(block))
    return {command.attrib["name"] for block in blocks for command in block.findall("command")}


def outputs(parameters: list[Element], handles: set[str]) -> Iterator[str]:
    """Statements that give new handles, empty lists and zeros. Structures stay as the caller prepared them."""
    counts = {parameter.get("len") for parameter in parameters}
    pointers = {parameter.findtext("name") for parameter in parameters if "*" in "".join(parameter.itertext())}
    for parameter in parameters:
        name, kind, length = parameter.findtext("name"), parameter.findtext("type"), parameter.get("len")
        if name not in pointers or (parameter.text or "").startswith("const") or length in pointers:
            continue
        if kind in handles:
            yield f"new_handles({name}, {length or 1});"
        elif name in counts or (kind in ("uint32_t", "uint64_t", "VkDeviceSize", "VkBool32") and not length):
            yield f"*{name} = 0;"


def idle_command(command: Element, handles: set[str]) -> str:
    name, result = command.findtext("proto/name"), command.findtext("proto/type")
    parameters = [parameter for parameter in command.findall("param") if for_vulkan(parameter)]
    declared = ", ".join("[[maybe_unused]] " + " ".join("".join(one.itertext()).split()) for one in parameters)
    body = [*outputs(parameters, handles), "" if result == "void" else "return {};"]
    return f"VKAPI_ATTR {result} VKAPI_CALL idle_{name}({declared}) {{ {' '.join(body)} }}"


def main() -> None:
    root = ElementTree.parse(sys.argv[1]).getroot()
    handles = {
        handle.findtext("name", "")
        for handle in root.findall("types/type[@category='handle']")
        if handle.findtext("type") == "VK_DEFINE_NON_DISPATCHABLE_HANDLE"
    }
    offered = offered_commands(root)
    functions, rows = [], []
    for command in filter(for_vulkan, root.findall("commands/command")):
        name = command.get("name") or command.findtext("proto/name", "")
        original = command.get("alias", name)
        if name in offered and original in offered:
            rows.append(f'{{"{name}", "{original}", untyped(idle_{original})}},')
            functions += [idle_command(command, handles)] if name == original else []
    lines = [*functions, "const RegisteredCommand registered_commands[] = {", *rows, "};"]
    extensions = (f'"{extension.attrib["name"]}",' for extension in offered_extensions(root))
    lines += ["constexpr std::string_view registered_extensions[] = {", *extensions, "};"]
    Path(sys.argv[2]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
