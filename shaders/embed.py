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
# A shader is compiled with and without each of these that its text mentions. The order is that of gpu::variant.
SWITCHES = ("MULTIVIEW", "LAYERED", "FLOAT", "MULTISAMPLE", "SECOND_INPUT", "ENCODED", "SEVERAL_TARGETS", "GENERAL")
NEED_SPIRV_1_4 = ("GL_EXT_mesh_shader", "GL_EXT_ray_tracing", "GL_EXT_ray_query")


@dataclass
class Shader:
    stage: str
    access: str
    mentioned: list[str]
    defined: tuple[str, ...]
    spirv: str


def shaders() -> Iterator[Shader]:
    for path in sorted((ROOT / "accesses").glob("*.glsl")):
        access = path.read_text()
        for stage in access.splitlines()[0].removeprefix("// Stages:").split():
            text = access + (ROOT / "stages" / f"{stage}.glsl").read_text() + " GENERAL"  # which common.glsl mentions
            mentioned = [switch for switch in SWITCHES if switch in text]
            spirv = "spirv1.4" if any(extension in text for extension in NEED_SPIRV_1_4) else "spirv1.3"
            for count in range(len(mentioned) + 1):
                for defined in itertools.combinations(mentioned, count):
                    if not {"MULTIVIEW", "LAYERED"} <= set(defined):
                        yield Shader(stage, path.stem, mentioned, defined, spirv)


def compile_shader(shader: Shader) -> str:
    stage = (ROOT / "stages" / f"{shader.stage}.glsl").read_text()
    source = "#version 460\n#extension GL_GOOGLE_include_directive : require\n"
    source += "".join(f"#define {switch}\n" for switch in shader.defined)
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
    variants = list(shaders())
    with ThreadPoolExecutor() as pool:
        arrays = [
            f"const uint32_t code{i}[] = {{{words}}};" for i, words in enumerate(pool.map(compile_shader, variants))
        ]
    rows = [
        f'{{"{shader.stage}", "{shader.access}", {mask(shader.mentioned)}, {mask(shader.defined)}, code{i}}},'
        for i, shader in enumerate(variants)
    ]
    Path(sys.argv[2]).write_text("\n".join([*arrays, "constexpr Embedded embedded[] = {", *rows, "};\n"]))


if __name__ == "__main__":
    main()
