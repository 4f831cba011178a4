#include "layers/adversary/plan/formats.hpp"

#include "spec/registry.hpp"

#include <map>

namespace vksubpass::adversary {
namespace {

// By name, since the headers leave out the formats of extensions that are not released.
struct Row {
    std::string_view format;
    TexelBlock block;
};

constexpr Row rows[] = {
#include "format_rows.inc"
};

std::map<int64_t, TexelBlock> blocks_by_format() {
    std::map<int64_t, TexelBlock> blocks;
    for (const Row& row : rows) {
        if (const auto format = spec::enum_type("VkFormat").value_named(row.format))
            blocks[*format] = row.block;
    }
    return blocks;
}

} // namespace

uint64_t TexelBlock::size_of(VkExtent3D texels) const {
    const auto blocks = [](uint64_t size, uint32_t block) { return (size + block - 1) / block; };
    return bytes * blocks(texels.width, extent.width) * blocks(texels.height, extent.height) *
           blocks(texels.depth, extent.depth);
}

TexelBlock texel_block(VkFormat format, VkImageAspectFlags aspect) {
    // Never destroyed, since a program may still make Vulkan calls while it exits.
    static const auto& blocks = *new std::map<int64_t, TexelBlock>(blocks_by_format());
    TexelBlock block = blocks.at(format);
    if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
        block.bytes = 1;
    else if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
        block.bytes = format == VK_FORMAT_D16_UNORM || format == VK_FORMAT_D16_UNORM_S8_UINT ? 2 : 4;
    return block;
}

} // namespace vksubpass::adversary
