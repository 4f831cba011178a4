// How a cell's value is kept in a texel. A value survives every conversion that the specification allows, so comparison
// is exact: a normalised channel holds it in its upper bits, and a floating-point one as a small whole number.
#pragma once

#include "frame/frame.hpp"

#include <array>

namespace vksubpass {

struct Format {
    enum class Number : uint32_t {
        integer = values::number_integer,
        floating = values::number_floating,
        normalized = values::number_normalized,
        srgb = values::number_srgb,
    };
    // The place of a channel in a texel, in bits.
    struct Channel {
        uint32_t offset = 0;
        uint32_t width = 0;
    };

    VkFormat vulkan;
    VkImageAspectFlags aspect;
    uint32_t bytes; // of a texel in a buffer copy
    Number number;
    uint32_t data_bits;              // that each channel holds of a written cell
    std::array<Channel, 4> channels; // red first; those that hold nothing have no width

    // Shaders see it as floating point.
    [[nodiscard]] bool is_float() const { return number != Number::integer; }
    // A normalised value in a channel that is not fixed point.
    [[nodiscard]] bool is_float_depth() const { return number == Number::normalized && channels[0].width == 32; }
    // The bits of a written value that the format keeps.
    [[nodiscard]] uint32_t mask() const;
    // What a shader needs to convert its texels; see shaders/shared.h.
    [[nodiscard]] uint32_t output_form() const;
    [[nodiscard]] uint32_t input_form(VkSampleCountFlagBits samples) const;

    void pack(std::span<const uint32_t> cells, std::byte* texels) const;
    void unpack(const std::byte* texels, std::span<uint32_t> cells) const;
    // The bits of a texel that hold its cell. Not for floating-point depth.
    [[nodiscard]] std::array<uint32_t, 4> significant_bits() const;
    [[nodiscard]] VkClearValue clear_value(uint32_t cell) const;
};

std::span<const Format> formats();
// Null where frames cannot use that aspect of the format.
const Format* find_format(VkFormat format, VkImageAspectFlags aspect);
// Buffers and acceleration structures have that of R32_UINT.
const Format& format_of(const Frame& frame, uint32_t plane);
// Colour, depth or stencil; 0 where the resource is no image.
VkImageAspectFlags aspect_of(const Frame& frame, uint32_t plane);

// The one format whose blending is exact here. Its channels hold small whole numbers of either sign.
constexpr VkFormat blended_format = VK_FORMAT_R16G16_SFLOAT;

} // namespace vksubpass
