#include "gpu/render/shaders.hpp"

#include <stdexcept>
#include <string>

namespace vksubpass::gpu {
namespace {

struct Embedded {
    std::string_view stage;
    std::string_view access;
    uint32_t mentioned;
    uint32_t defined;
    std::span<const uint32_t> code;
};

#include "embedded_shaders.inc"

} // namespace

std::span<const uint32_t> shader_code(std::string_view stage, std::string_view access, uint32_t variants) {
    for (const Embedded& shader : embedded) {
        if (shader.stage == stage && shader.access == access && shader.defined == (variants & shader.mentioned))
            return shader.code;
    }
    throw std::logic_error("shaders/accesses/" + std::string(access) + ".glsl does not name the stage " +
                           std::string(stage));
}

} // namespace vksubpass::gpu
