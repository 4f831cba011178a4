// The SPIR-V and the GLSL that the build embeds: each access of shaders/accesses/ in each stage that it names.
#pragma once

#include "frame/shader_modules.hpp"

namespace vksubpass::gpu {

// The module without the variants that its text does not mention. Equal ones have equal code.
ShaderModule normalized(ShaderModule module);
std::vector<uint32_t> shader_code(const ShaderModule& module);
// A file of shaders/, such as "stages/vert.glsl".
std::string_view shader_source(std::string_view file);

} // namespace vksubpass::gpu
