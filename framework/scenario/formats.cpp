#include "scenario/formats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vksubpass {
namespace {

using enum Format::Number;

constexpr Format table[] = {
    {VK_FORMAT_R32_UINT, Medium::color, 4, 32, ~0U, integer},
    {VK_FORMAT_R16G16_UINT, Medium::color, 4, 16, ~0U, integer},
    {VK_FORMAT_R8G8B8A8_UINT, Medium::color, 4, 8, ~0U, integer},
    {VK_FORMAT_R8_UINT, Medium::color, 1, 8, 0xff, integer},
    // Blending needs a format that is not an integer one. Each channel holds a small whole number, of either sign.
    {VK_FORMAT_R16G16_SFLOAT, Medium::color, 4, 16, 0x00ff00ff, half},
    {VK_FORMAT_R8G8_UNORM, Medium::color, 2, 8, 0xffff, unorm},
    // A depth is the middle of one of 4,096 steps, so either way of rounding it gives the same step.
    {VK_FORMAT_D16_UNORM, Medium::depth, 2, 0, 0xfff, depth},
    {VK_FORMAT_D32_SFLOAT, Medium::depth, 4, 0, 0xfff, depth},
    {VK_FORMAT_D24_UNORM_S8_UINT, Medium::depth, 4, 0, 0xfff, depth},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, Medium::depth, 4, 0, 0xfff, depth},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, Medium::stencil, 1, 32, 0xff, integer},
    {VK_FORMAT_D24_UNORM_S8_UINT, Medium::stencil, 1, 32, 0xff, integer},
    {VK_FORMAT_S8_UINT, Medium::stencil, 1, 32, 0xff, integer},
    {VK_FORMAT_R32_UINT, Medium::buffer, 4, 32, ~0U, integer},
    {VK_FORMAT_R32_UINT, Medium::structure, 4, 32, ~0U, integer},
};

constexpr uint32_t not_a_value = 0x8000;

float depth_of(uint32_t cell) {
    return (static_cast<float>(cell) + 0.5F) / 4096;
}

uint32_t half_of(uint32_t channel) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int16_t>(channel)));
    return bits == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10));
}

uint32_t channel_of(uint32_t half_bits) {
    const float magnitude = std::bit_cast<float>((half_bits & 0x7fff) << 13) * 0x1p112F;
    if (magnitude > 2048 || magnitude != std::floor(magnitude))
        return not_a_value;
    return static_cast<uint16_t>(static_cast<int>((half_bits & 0x8000) != 0 ? -magnitude : magnitude));
}

// The bits that a fixed-point depth has below its twelve; 0 for a floating-point one.
uint32_t spare_bits(VkFormat format) {
    return format == VK_FORMAT_D16_UNORM ? 4 : format == VK_FORMAT_D24_UNORM_S8_UINT ? 12 : 0;
}

uint32_t texel_of(const Format& format, uint32_t cell) {
    if (format.number == half)
        return half_of(cell) | half_of(cell >> 16) << 16;
    if (format.number != depth)
        return cell;
    const uint32_t spare = spare_bits(format.vulkan);
    return spare == 0 ? std::bit_cast<uint32_t>(depth_of(cell)) : (2 * cell + 1) << (spare - 1);
}

uint32_t cell_of(const Format& format, uint32_t texel) {
    if (format.number == half)
        return channel_of(texel) | channel_of(texel >> 16) << 16;
    if (format.number != depth)
        return texel;
    if (const uint32_t spare = spare_bits(format.vulkan))
        return texel >> spare & 0xfff;
    const auto value = std::bit_cast<float>(texel);
    return value >= 0 && value < 1 ? static_cast<uint32_t>(value * 4096) : not_a_value;
}

bool is_verbatim(const Format& format) {
    return format.bytes == 4 && format.number == integer;
}

} // namespace

void Format::pack(std::span<const uint32_t> cells, std::byte* texels) const {
    static_assert(std::endian::native == std::endian::little);
    if (is_verbatim(*this)) {
        std::memcpy(texels, cells.data(), cells.size_bytes());
        return;
    }
    for (const uint32_t cell : cells) {
        const uint32_t texel = texel_of(*this, cell);
        texels = std::copy_n(reinterpret_cast<const std::byte*>(&texel), bytes, texels);
    }
}

void Format::unpack(const std::byte* texels, std::span<uint32_t> cells) const {
    if (is_verbatim(*this)) {
        std::memcpy(cells.data(), texels, cells.size_bytes());
        return;
    }
    for (uint32_t& cell : cells) {
        uint32_t texel = 0;
        std::memcpy(&texel, texels, bytes);
        texels += bytes;
        cell = cell_of(*this, texel);
    }
}

VkClearValue Format::clear_value(uint32_t cell) const {
    if (medium != Medium::color)
        return {.depthStencil = {medium == Medium::depth ? depth_of(cell) : 0, medium == Medium::stencil ? cell : 0}};
    VkClearValue value{};
    for (uint32_t index = 0; index * channel_bits < 32; ++index) {
        const uint32_t channel = cell >> (index * channel_bits) & ~0U >> (32 - channel_bits);
        if (number == integer)
            value.color.uint32[index] = channel;
        else
            value.color.float32[index] = static_cast<float>(channel) / (number == unorm ? 255.0F : 1.0F);
    }
    return value;
}

std::span<const Format> formats() {
    return table;
}

const Format* find_format(VkFormat format, Medium medium) {
    const auto* const row =
        std::ranges::find_if(table, [&](const Format& one) { return one.vulkan == format && one.medium == medium; });
    return row == std::end(table) ? nullptr : row;
}

} // namespace vksubpass
