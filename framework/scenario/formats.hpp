// How a cell's value is kept in a texel. Every value has an exact representation, so comparison is exact.
#pragma once

#include "scenario/operations.hpp"

namespace vksubpass {

struct Format {
    enum class Number { integer, half, unorm, depth };

    VkFormat vulkan;
    Medium medium;
    uint32_t bytes; // of a texel in a buffer copy
    uint32_t channel_bits;
    uint32_t mask; // the bits of a plain value that a writer may set
    Number number;

    // Shaders see it as floating point.
    [[nodiscard]] bool is_float() const { return number != Number::integer; }
    void pack(std::span<const uint32_t> cells, std::byte* texels) const;
    void unpack(const std::byte* texels, std::span<uint32_t> cells) const;
    [[nodiscard]] VkClearValue clear_value(uint32_t cell) const;
};

std::span<const Format> formats();
// Null where cases cannot use the format that way. Buffers and acceleration structures take R32_UINT.
const Format* find_format(VkFormat format, Medium medium);

} // namespace vksubpass
