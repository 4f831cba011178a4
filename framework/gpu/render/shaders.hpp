// The SPIR-V that the build embeds: each access of shaders/accesses/ in each stage that it names.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace vksubpass::gpu {

// The switches of shaders/embed.py. A shader ignores those that it does not mention.
namespace variant {
constexpr uint32_t multiview = 1, layered = 2, floating = 4, multisample = 8, second_input = 16, encoded = 32,
                   several_targets = 64, general = 128;
}

std::span<const uint32_t> shader_code(std::string_view stage, std::string_view access, uint32_t variants);

} // namespace vksubpass::gpu
