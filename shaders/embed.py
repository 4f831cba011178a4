"""Compiles each access into each stage that it names, and writes a C++ table: embed.py GLSLANG OUTPUT."""

import itertools
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent
# A shader is compiled with and without each of these that its text mentions, even in a comment.
# frame/shader_modules.hpp has the same list.
SWITCHES = ("MULTIVIEW", "LAYERED", "FLOAT_INPUT", "MULTISAMPLE", "PER_SAMPLE", "ENCODED", "FLOAT_OUTPUT", "GENERAL")
NEED_SPIRV_1_4 = ("GL_EXT_mesh_shader", "GL_EXT_ray_tracing", "GL_EXT_ray_query")
MOST_ATTACHMENTS = 8
# The first input attachment index and output location. The program replaces it in the SPIR-V by the one it wants.
PLACEHOLDER = 16


@dataclass
class Shader:
    stage: str
    access: str
    mentioned: list[str]
    defined: tuple[str, ...]
    inputs: int
    outputs: int
    spirv: str

    def is_wanted(self) -> bool:
        defined = set(self.defined)
        if {"MULTIVIEW", "LAYERED"} <= defined or ("PER_SAMPLE" in defined and "MULTISAMPLE" not in defined):
            return False
        if self.inputs > 1 or self.outputs > 1:
            return "GENERAL" in defined and not defined & {"MULTISAMPLE", "ENCODED"}
        return "GENERAL" in defined or "FLOAT_OUTPUT" not in defined


def counts(word: str, text: str) -> range:
    """The numbers of attachments to build for: one, unless the text mentions INPUTS or OUTPUTS."""
    return range(1, MOST_ATTACHMENTS + 1 if word in text else 2)


def shaders() -> Iterator[Shader]:
    for path in sorted((ROOT / "accesses").glob("*.glsl")):
        access = path.read_text()
        for stage in access.splitlines()[0].removeprefix("// Stages:").split():
            text = access + (ROOT / "stages" / f"{stage}.glsl").read_text() + " GENERAL"  # which common.glsl mentions
            mentioned = [switch for switch in SWITCHES if switch in text]
            spirv = "spirv1.4" if any(extension in text for extension in NEED_SPIRV_1_4) else "spirv1.3"
            subsets = [
                chosen for size in range(len(mentioned) + 1) for chosen in itertools.combinations(mentioned, size)
            ]
            outputs = counts("OUTPUTS", access if stage == "frag" else "")
            for variant in itertools.product(subsets, counts("INPUTS", access), outputs):
                yield Shader(stage, path.stem, mentioned, *variant, spirv)


def compile_shader(shader: Shader) -> str:
    stage = (ROOT / "stages" / f"{shader.stage}.glsl").read_text()
    definitions = [*shader.defined, f"INPUTS {shader.inputs}", f"OUTPUTS {shader.outputs}"]
    definitions += [f"FIRST_INPUT {PLACEHOLDER}", f"FIRST_OUTPUT {PLACEHOLDER}"]
    source = "#version 460\n#extension GL_GOOGLE_include_directive : require\n"
    source += "".join(f"#define {definition}\n" for definition in definitions)
    source += stage.replace("#include ACCESS", f'#include "accesses/{shader.access}.glsl"')
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "shader.spv"
        command = [sys.argv[1], "--stdin", "-S", shader.stage, f"-I{ROOT}", "--quiet", "-g0", "-Os", "-o", str(output)]
        command += ["--target-env", "vulkan1.1", "--target-env", shader.spirv]
        if subprocess.run(command, input=source, text=True, check=False).returncode != 0:
            sys.exit(f"in {shader}")
        return ",".join(str(word) for (word,) in struct.iter_unpack("<I", output.read_bytes()))


def mask(switches: list[str] | tuple[str, ...]) -> int:
    return sum(1 << SWITCHES.index(switch) for switch in switches)


def main() -> None:
    variants = [shader for shader in shaders() if shader.is_wanted()]
    with ThreadPoolExecutor() as pool:
        codes = list(pool.map(compile_shader, variants))
    lines = [f"constexpr uint32_t placeholder = {PLACEHOLDER};"]
    lines += [f"const uint32_t code{i}[] = {{{words}}};" for i, words in enumerate(codes)]
    lines.append("constexpr Embedded embedded[] = {")
    for i, one in enumerate(variants):
        numbers = f"{mask(one.mentioned)}, {mask(one.defined)}, {one.inputs}, {one.outputs}"
        lines.append(f'{{"{one.stage}", "{one.access}", {numbers}, code{i}}},')
    lines.append("};\nconstexpr Source sources[] = {")
    for path in sorted([*ROOT.rglob("*.glsl"), ROOT / "shared.h"]):
        lines.append(f'{{"{path.relative_to(ROOT).as_posix()}", R"glsl({path.read_text()})glsl"}},')
    Path(sys.argv[2]).write_text("\n".join([*lines, "};\n"]))


if __name__ == "__main__":
    main()
