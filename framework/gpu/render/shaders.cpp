#include "gpu/render/shaders.hpp"

#include <spirv/unified1/spirv.h>
#include <stdexcept>

namespace vksubpass::gpu {
namespace {

struct Embedded {
    std::string_view stage;
    std::string_view access;
    uint32_t mentioned;
    uint32_t defined;
    uint32_t inputs;
    uint32_t outputs;
    std::span<const uint32_t> code;
};

struct Source {
    std::string_view file;
    std::string_view text;
};

#include "embedded_shaders.inc"

constexpr size_t header_words = 5;

const Embedded& find_embedded(const ShaderModule& module) {
    const std::string_view stage = info_of(module.stage).file;
    for (const Embedded& shader : embedded) {
        if (shader.defined == (module.variants & shader.mentioned) && shader.inputs == module.inputs.count &&
            shader.outputs == module.outputs.count && shader.access == module.access && shader.stage == stage)
            return shader;
    }
    throw std::logic_error("shaders/accesses/" + std::string(module.access) + ".glsl is not built for the stage " +
                           std::string(stage));
}

} // namespace

ShaderModule normalized(ShaderModule module) {
    module.variants = find_embedded(module).defined;
    return module;
}

std::vector<uint32_t> shader_code(const ShaderModule& module) {
    const std::span<const uint32_t> built = find_embedded(module).code;
    std::vector<uint32_t> code(built.begin(), built.end());
    for (size_t word = header_words; word < code.size(); word += code[word] >> SpvWordCountShift) {
        if ((code[word] & SpvOpCodeMask) != SpvOpDecorate)
            continue;
        if (code[word + 2] == SpvDecorationInputAttachmentIndex)
            code[word + 3] += module.inputs.first - placeholder;
        else if (code[word + 2] == SpvDecorationLocation && code[word + 3] == placeholder)
            code[word + 3] = module.outputs.first;
    }
    return code;
}

std::string_view shader_source(std::string_view file) {
    return std::ranges::find(sources, file, &Source::file)->text;
}

} // namespace vksubpass::gpu
