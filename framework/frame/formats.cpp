#include "frame/formats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vksubpass {
namespace {

static_assert(std::endian::native == std::endian::little);

using enum Format::Number;
using Channels = std::array<Format::Channel, 4>;
using Texel = std::array<uint32_t, 4>;

constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT, depth = VK_IMAGE_ASPECT_DEPTH_BIT,
                             stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

constexpr Channels in_order(uint32_t count, uint32_t width) {
    Channels channels;
    for (uint32_t index = 0; index < count; ++index)
        channels[index] = {.offset = index * width, .width = width};
    return channels;
}
constexpr Channels bgra8 = {{{16, 8}, {8, 8}, {0, 8}, {24, 8}}};

constexpr Format table[] = {
    // clang-format off
    // format                            aspect   bytes  number  data bits  channels
    {VK_FORMAT_R32_UINT,                 color,   4,  integer,    32, in_order(1, 32)},
    {VK_FORMAT_R16G16_UINT,              color,   4,  integer,    16, in_order(2, 16)},
    {VK_FORMAT_R8G8B8A8_UINT,            color,   4,  integer,    8,  in_order(4, 8)},
    {VK_FORMAT_R8_UINT,                  color,   1,  integer,    8,  in_order(1, 8)},
    {VK_FORMAT_R16G16B16A16_UINT,        color,   8,  integer,    7,  in_order(4, 16)},
    {VK_FORMAT_R32G32B32A32_UINT,        color,   16, integer,    7,  in_order(4, 32)},
    {VK_FORMAT_R16G16_SFLOAT,            color,   4,  floating,   8,  in_order(2, 16)},
    {VK_FORMAT_R16G16B16A16_SFLOAT,      color,   8,  floating,   7,  in_order(4, 16)},
    {VK_FORMAT_R32G32B32A32_SFLOAT,      color,   16, floating,   7,  in_order(4, 32)},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32,  color,   4,  floating,   5,  {{{0, 11}, {11, 11}, {22, 10}}}},
    {VK_FORMAT_R8G8B8A8_UNORM,           color,   4,  normalized, 6,  in_order(4, 8)},
    {VK_FORMAT_B8G8R8A8_UNORM,           color,   4,  normalized, 6,  bgra8},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, color,   4,  normalized, 7,  in_order(3, 10)},
    {VK_FORMAT_R8G8B8A8_SRGB,            color,   4,  srgb,       4,  in_order(4, 8)},
    {VK_FORMAT_B8G8R8A8_SRGB,            color,   4,  srgb,       4,  bgra8},
    // For density maps, which no shader converts.
    {VK_FORMAT_R8G8_UNORM,               color,   2,  normalized, 8,  in_order(2, 8)},
    {VK_FORMAT_D16_UNORM,                depth,   2,  normalized, 12, in_order(1, 16)},
    {VK_FORMAT_D32_SFLOAT,               depth,   4,  normalized, 12, in_order(1, 32)},
    {VK_FORMAT_D24_UNORM_S8_UINT,        depth,   4,  normalized, 12, in_order(1, 24)},
    {VK_FORMAT_D32_SFLOAT_S8_UINT,       depth,   4,  normalized, 12, in_order(1, 32)},
    {VK_FORMAT_D32_SFLOAT_S8_UINT,       stencil, 1,  integer,    8,  in_order(1, 8)},
    {VK_FORMAT_D24_UNORM_S8_UINT,        stencil, 1,  integer,    8,  in_order(1, 8)},
    {VK_FORMAT_S8_UINT,                  stencil, 1,  integer,    8,  in_order(1, 8)},
    // clang-format on
};

constexpr uint32_t low_bits(uint32_t count) {
    return ~0U >> (32 - count);
}

uint32_t channel_count(const Format& format) {
    return static_cast<uint32_t>(std::ranges::count_if(format.channels, &Format::Channel::width));
}

// The bits of a cell from one channel to the next.
uint32_t stride(const Format& format) {
    return format.vulkan == blended_format ? 16 : std::bit_ceil(std::max(format.data_bits, 8U));
}

uint32_t form(const Format& format, uint32_t bits, uint32_t samples) {
    return values::make_form(bits, std::countr_zero(stride(format) / 8), channel_count(format),
                             static_cast<uint32_t>(format.number), std::countr_zero(samples));
}

// The middle of the value's step, so that either way of rounding gives the same step.
float step_middle(const Format& format, uint32_t data) {
    if (format.data_bits == format.channels[0].width)
        return static_cast<float>(data) / static_cast<float>(low_bits(format.data_bits));
    return (static_cast<float>(data) + 0.5F) / static_cast<float>(1U << format.data_bits);
}

// Floats of 10, 11 and 16 bits have five bits of exponent, and only the last has a sign.
uint32_t mantissa_bits(uint32_t width) {
    return std::min(width - 5, 10U);
}

uint32_t float_bits(int16_t whole, uint32_t width) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(whole));
    if (width == 32 || bits == 0)
        return bits;
    const uint32_t mantissa = mantissa_bits(width);
    return (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> (23 - mantissa)) - (112 << mantissa));
}

float float_value(uint32_t bits, uint32_t width) {
    if (width == 32)
        return std::bit_cast<float>(bits);
    const float magnitude = std::bit_cast<float>((bits & 0x7fff) << (23 - mantissa_bits(width))) * 0x1p112F;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint32_t encode(const Format& format, uint32_t data, uint32_t width) {
    if (format.number == integer)
        return data;
    if (format.number == floating)
        return float_bits(static_cast<int16_t>(data), width);
    if (format.is_float_depth())
        return std::bit_cast<uint32_t>(step_middle(format, data));
    const uint32_t spare = width - format.data_bits;
    return data << spare | 1U << spare >> 1;
}

// A channel that holds no value gives one with the top bit set, which no command writes.
uint32_t decode(const Format& format, uint32_t bits, uint32_t width, uint32_t stride) {
    const uint32_t not_a_value = 1U << (stride - 1);
    if (format.number == integer)
        return bits <= low_bits(format.data_bits) ? bits : not_a_value;
    if (format.number == floating) {
        const float value = float_value(bits, width);
        const bool fits = format.vulkan == blended_format ? std::abs(value) <= 2048 : value >= 0 && value < 128;
        return fits && value == std::floor(value) ? static_cast<uint16_t>(static_cast<int>(value)) : not_a_value;
    }
    if (format.is_float_depth()) {
        const auto value = std::bit_cast<float>(bits);
        return value >= 0 && value < 1 ? static_cast<uint32_t>(value * 4096) : not_a_value;
    }
    return bits >> (width - format.data_bits);
}

bool is_verbatim(const Format& format) {
    return format.bytes == 4 && format.number == integer;
}

// Most planes repeat with the period of the values, and then only one period has to be converted.
bool repeats(std::span<const std::byte> plane, size_t element_size) {
    const size_t period = values::pattern_period * element_size;
    return plane.size() > period && std::memcmp(plane.data(), &plane[period], plane.size() - period) == 0;
}

void fill_with(std::span<const std::byte> period, std::span<std::byte> plane) {
    for (size_t done = 0; done < plane.size(); done += period.size())
        std::memcpy(&plane[done], period.data(), std::min(period.size(), plane.size() - done));
}

float linear_from_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

} // namespace

uint32_t Format::mask() const {
    uint32_t bits = 0;
    for (uint32_t index = 0; index < channel_count(*this); ++index)
        bits |= low_bits(data_bits) << (index * stride(*this));
    return bits;
}

uint32_t Format::output_form() const {
    return form(*this, data_bits, 1);
}

uint32_t Format::input_form(VkSampleCountFlagBits samples) const {
    return form(*this, vulkan == blended_format ? 16 : data_bits, samples);
}

void Format::pack(std::span<const uint32_t> cells, std::byte* texels) const {
    if (is_verbatim(*this)) {
        std::memcpy(texels, cells.data(), cells.size_bytes());
        return;
    }
    if (repeats(std::as_bytes(cells), sizeof(uint32_t))) {
        std::vector<std::byte> period(size_t{values::pattern_period} * bytes);
        pack(cells.first(values::pattern_period), period.data());
        fill_with(period, {texels, cells.size() * bytes});
        return;
    }
    const uint32_t count = channel_count(*this), step = stride(*this);
    for (const uint32_t cell : cells) {
        Texel texel = {};
        for (uint32_t index = 0; index < count; ++index) {
            const auto [offset, width] = channels[index];
            texel[offset / 32] |= encode(*this, cell >> (index * step) & low_bits(step), width) << offset % 32;
        }
        texels = std::copy_n(reinterpret_cast<const std::byte*>(texel.data()), bytes, texels);
    }
}

void Format::unpack(const std::byte* texels, std::span<uint32_t> cells) const {
    if (is_verbatim(*this)) {
        std::memcpy(cells.data(), texels, cells.size_bytes());
        return;
    }
    if (repeats({texels, cells.size() * bytes}, bytes)) {
        std::array<uint32_t, values::pattern_period> period{};
        unpack(texels, period);
        fill_with(std::as_bytes(std::span(period)), std::as_writable_bytes(cells));
        return;
    }
    const uint32_t count = channel_count(*this), step = stride(*this);
    for (uint32_t& cell : cells) {
        Texel texel = {};
        std::memcpy(texel.data(), texels, bytes);
        texels += bytes;
        cell = 0;
        for (uint32_t index = 0; index < count; ++index) {
            const auto [offset, width] = channels[index];
            cell |= decode(*this, texel[offset / 32] >> offset % 32 & low_bits(width), width, step) << (index * step);
        }
    }
}

std::array<uint32_t, 4> Format::significant_bits() const {
    Texel texel = {};
    for (const auto [offset, width] : std::span(channels).first(channel_count(*this))) {
        const uint32_t spare = number == normalized || number == srgb ? width - data_bits : 0;
        texel[offset / 32] |= low_bits(width) >> spare << spare << offset % 32;
    }
    return texel;
}

VkClearValue Format::clear_value(uint32_t cell) const {
    VkClearValue value{};
    if (aspect == depth)
        value.depthStencil.depth = step_middle(*this, cell);
    if (aspect == stencil)
        value.depthStencil.stencil = cell;
    for (uint32_t index = 0; aspect == color && index < channel_count(*this); ++index) {
        const uint32_t data = cell >> (index * stride(*this)) & low_bits(data_bits);
        if (number == integer)
            value.color.uint32[index] = data;
        else if (number == floating)
            value.color.float32[index] = static_cast<float>(data);
        else if (number == srgb && index < 3)
            value.color.float32[index] = linear_from_srgb(step_middle(*this, data));
        else
            value.color.float32[index] = step_middle(*this, data);
    }
    return value;
}

std::span<const Format> formats() {
    return table;
}

const Format* find_format(VkFormat format, VkImageAspectFlags aspect) {
    const auto* const row =
        std::ranges::find_if(table, [&](const Format& one) { return one.vulkan == format && one.aspect == aspect; });
    return row == std::end(table) ? nullptr : row;
}

VkImageAspectFlags aspect_of(const Frame& frame, uint32_t plane) {
    if (!frame.is_image(resource_of(plane)))
        return 0;
    return plane % 2 != 0 ? stencil : spec::aspects_of(frame.image_of(resource_of(plane)).format) & ~stencil;
}

const Format& format_of(const Frame& frame, uint32_t plane) {
    const VkImageAspectFlags aspect = aspect_of(frame, plane);
    return aspect == 0 ? table[0] : *find_format(frame.image_of(resource_of(plane)).format, aspect);
}

} // namespace vksubpass
