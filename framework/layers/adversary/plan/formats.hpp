// How the texels of any format lie in a buffer.
#pragma once

#include <cstdint>
#include <vulkan/vulkan_core.h>

namespace vksubpass::adversary {

struct TexelBlock {
    uint32_t bytes = 0;
    VkExtent3D extent{};
    uint32_t planes = 1;

    [[nodiscard]] bool is_one_texel() const { return extent.width == 1 && extent.height == 1; }
    // Of texels that are packed tightly.
    [[nodiscard]] uint64_t size_of(VkExtent3D texels) const;
};

// Throws std::out_of_range for a format that the registry does not describe.
TexelBlock texel_block(VkFormat format, VkImageAspectFlags aspect);

} // namespace vksubpass::adversary
