// The two spellings of a command that takes barriers, as functions for GUARDED_HOOK that lead to one handler.
#pragma once

#include "layers/plumbing/chain.hpp"
#include "layers/plumbing/decode.hpp"

namespace vksubpass::layer {

template <typename State, void (*handle)(State&, VkCommandBuffer, const Barriers&)>
void legacy_barrier(State& state, VkCommandBuffer buffer, VkPipelineStageFlags source, VkPipelineStageFlags destination,
                    VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier* memory,
                    uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                    const VkImageMemoryBarrier* images) {
    handle(state, buffer,
           decode(LegacyBarriers{.source = source,
                                 .destination = destination,
                                 .flags = flags,
                                 .memory = copy_of(memory, memory_count),
                                 .buffers = copy_of(buffers, buffer_count),
                                 .images = copy_of(images, image_count)}));
}

template <typename State, void (*handle)(State&, VkCommandBuffer, const Barriers&)>
void barrier2(State& state, VkCommandBuffer buffer, const VkDependencyInfo* info) {
    handle(state, buffer, decode(*info));
}

template <typename State, void (*handle)(State&, VkCommandBuffer, std::span<const VkEvent>, const Barriers&)>
void legacy_wait(State& state, VkCommandBuffer buffer, uint32_t count, const VkEvent* events,
                 VkPipelineStageFlags source, VkPipelineStageFlags destination, uint32_t memory_count,
                 const VkMemoryBarrier* memory, uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
                 uint32_t image_count, const VkImageMemoryBarrier* images) {
    handle(state, buffer, {events, count},
           decode(LegacyBarriers{.source = source,
                                 .destination = destination,
                                 .memory = copy_of(memory, memory_count),
                                 .buffers = copy_of(buffers, buffer_count),
                                 .images = copy_of(images, image_count)}));
}

// The handler gets one event at a time.
template <typename State, void (*handle)(State&, VkCommandBuffer, std::span<const VkEvent>, const Barriers&)>
void wait2(State& state, VkCommandBuffer buffer, uint32_t count, const VkEvent* events, const VkDependencyInfo* infos) {
    for (uint32_t index = 0; index < count; ++index)
        handle(state, buffer, {&events[index], 1}, decode(infos[index]));
}

} // namespace vksubpass::layer
