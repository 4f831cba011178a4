// Vulkan's structures as the specification model's values. What those cannot hold throws a Failure.
#pragma once

#include "spec/render_pass.hpp"

namespace vksubpass::layer {

spec::RenderPass decode(const VkRenderPassCreateInfo& info);
spec::RenderPass decode(const VkRenderPassCreateInfo2& info);

// Of any structure that has the four masks.
template <typename Structure>
spec::Masks masks_of(const Structure& masked) {
    return {{masked.srcStageMask, masked.srcAccessMask}, {masked.dstStageMask, masked.dstAccessMask}};
}

// Either pipeline barrier command, with the stage masks of the legacy one spread over its barriers.
struct PipelineBarrier {
    bool legacy = false;
    VkDependencyFlags flags = 0;
    std::vector<VkMemoryBarrier2> memory;
    std::vector<VkBufferMemoryBarrier2> buffers;
    std::vector<VkImageMemoryBarrier2> images;
};

PipelineBarrier decode(const VkDependencyInfo& info);
// The result always has a memory barrier, since the stage masks order execution even without one.
PipelineBarrier decode(VkPipelineStageFlags source, VkPipelineStageFlags destination, VkDependencyFlags flags,
                       std::span<const VkMemoryBarrier> memory, std::span<const VkBufferMemoryBarrier> buffers,
                       std::span<const VkImageMemoryBarrier> images);

// The two commands as functions for GUARDED_HOOK that lead to one handler.
template <typename State, void (*handle)(State&, VkCommandBuffer, const PipelineBarrier&)>
void legacy_barrier(State& state, VkCommandBuffer buffer, VkPipelineStageFlags source, VkPipelineStageFlags destination,
                    VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier* memory,
                    uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                    const VkImageMemoryBarrier* images) {
    handle(state, buffer,
           decode(source, destination, flags, {memory, memory_count}, {buffers, buffer_count}, {images, image_count}));
}

template <typename State, void (*handle)(State&, VkCommandBuffer, const PipelineBarrier&)>
void current_barrier(State& state, VkCommandBuffer buffer, const VkDependencyInfo* info) {
    handle(state, buffer, decode(*info));
}

} // namespace vksubpass::layer
