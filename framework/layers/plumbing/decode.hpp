// Vulkan's structures as the specification model's values. What those cannot hold throws a Refusal.
#pragma once

#include "spec/render_pass.hpp"

namespace vksubpass::layer {

spec::RenderPass decode(const VkRenderPassCreateInfo& info);
spec::RenderPass decode(const VkRenderPassCreateInfo2& info);

// Of any structure that has the four masks.
template <typename Structure>
spec::Masks masks_of(const Structure& masked) {
    return {.src = {.stages = masked.srcStageMask, .accesses = masked.srcAccessMask},
            .dst = {.stages = masked.dstStageMask, .accesses = masked.dstAccessMask}};
}

// The barriers of a pipeline barrier or of a wait for events. A legacy command's stage masks are spread over them.
struct Barriers {
    bool legacy = false;
    VkDependencyFlags flags = 0;
    std::vector<VkMemoryBarrier2> memory;
    std::vector<VkBufferMemoryBarrier2> buffers;
    std::vector<VkImageMemoryBarrier2> images;

    // Points into this.
    [[nodiscard]] VkDependencyInfo info() const;
};

// The arguments of a legacy command.
struct LegacyBarriers {
    VkPipelineStageFlags source = 0;
    VkPipelineStageFlags destination = 0;
    VkDependencyFlags flags = 0;
    std::vector<VkMemoryBarrier> memory;
    std::vector<VkBufferMemoryBarrier> buffers;
    std::vector<VkImageMemoryBarrier> images;
};

Barriers decode(const VkDependencyInfo& info);
// The result always has a memory barrier, since the stage masks order execution even without one.
Barriers decode(const LegacyBarriers& given);
LegacyBarriers encode_legacy(const Barriers& barriers);

// The views of a render pass instance that has an imageless framebuffer.
std::vector<VkImageView> imageless_views(const VkRenderPassBeginInfo& info);

} // namespace vksubpass::layer
