// Records the commands that access no memory themselves: bindings, barriers and the structure of render passes.
#include "layers/adversary/record.hpp"
#include "layers/plumbing/decode.hpp"

namespace vksubpass::adversary {
namespace {

using Table = VolkDeviceTable;

VkResult allocate_buffers(Adversary& device, VkDevice handle, const VkCommandBufferAllocateInfo* info,
                          VkCommandBuffer* buffers) {
    check(device.next.vkAllocateCommandBuffers(handle, info, buffers), "vkAllocateCommandBuffers");
    for (VkCommandBuffer buffer : std::span(buffers, info->commandBufferCount))
        device.recordings[buffer] = {info->commandPool};
    return VK_SUCCESS;
}

void free_buffers(Adversary& device, VkDevice handle, VkCommandPool pool, uint32_t count,
                  const VkCommandBuffer* buffers) {
    for (VkCommandBuffer buffer : std::span(buffers, count))
        device.recordings.erase(buffer);
    device.next.vkFreeCommandBuffers(handle, pool, count, buffers);
}

void destroy_pool(Adversary& device, VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
    std::erase_if(device.recordings, [&](const auto& entry) { return entry.second.pool == pool; });
    device.next.vkDestroyCommandPool(handle, pool, allocator);
}

VkResult begin_buffer(Adversary& device, VkCommandBuffer buffer, const VkCommandBufferBeginInfo*) {
    Recording& recording = device.recordings.at(buffer);
    recording = {recording.pool};
    return VK_SUCCESS;
}

VkResult end_buffer(Adversary& device, VkCommandBuffer) {
    return std::exchange(device.failure, VK_SUCCESS);
}

// A piece of state is named by its command and up to two numbers.
template <typename Function>
void set_state(Adversary& device, VkCommandBuffer buffer, Function command, uint64_t first, uint64_t second,
               Call call) {
    Recording& recording = device.recordings.at(buffer);
    const std::array<uint64_t, 3> piece = {reinterpret_cast<uintptr_t>(command), first, second};
    if (recording.capture)
        recording.capture->calls.push_back(call);
    std::erase_if(recording.state, [&](const Recording::StateCall& old) { return old.piece == piece; });
    recording.state.push_back({piece, std::make_shared<const Call>(std::move(call))});
}

void bind_sets(Adversary& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout layout,
               uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t offset_count,
               const uint32_t* offsets) {
    for (uint32_t index = 0; index < count; ++index)
        device.recordings.at(buffer).bound[point].sets[first + index] = sets[index];
    set_state(device, buffer, bind_sets, point, uint64_t{first} << 32 | count,
              [=, layout = device.layouts.at(layout), sets = copy_of(sets, count),
               offsets = copy_of(offsets, offset_count)](const Table& vk, VkCommandBuffer to) {
                  vk.vkCmdBindDescriptorSets(to, point, *layout, first, count, sets.data(), offset_count,
                                             offsets.data());
              });
}

void push_constants(Adversary& device, VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
                    uint32_t offset, uint32_t size, const void* values) {
    set_state(device, buffer, push_constants, stages, uint64_t{offset} << 32 | size,
              [=, layout = device.layouts.at(layout),
               values = copy_of(static_cast<const uint8_t*>(values), size)](const Table& vk, VkCommandBuffer to) {
                  vk.vkCmdPushConstants(to, *layout, stages, offset, size, values.data());
              });
}

void bind_indices(Adversary& device, VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset, VkIndexType type) {
    device.recordings.at(buffer).index_buffer = device.buffers.at(indices);
    set_state(device, buffer, bind_indices, 0, 0,
              [=](const Table& vk, VkCommandBuffer to) { vk.vkCmdBindIndexBuffer(to, indices, offset, type); });
}

void bind_vertices(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                   const VkDeviceSize* offsets) {
    for (uint32_t index = 0; index < count; ++index) {
        device.recordings.at(buffer).vertex_buffers[first + index] = device.buffers.at(buffers[index]);
        set_state(device, buffer, bind_vertices, first + index, 0,
                  [=, bound = buffers[index], offset = offsets[index]](const Table& vk, VkCommandBuffer to) {
                      vk.vkCmdBindVertexBuffers(to, first + index, 1, &bound, &offset);
                  });
    }
}

void bind_captures(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* buffers,
                   const VkDeviceSize* offsets, const VkDeviceSize* sizes) {
    for (uint32_t index = 0; index < count; ++index) {
        const VkDeviceSize size = sizes != nullptr ? sizes[index] : VK_WHOLE_SIZE;
        device.recordings.at(buffer).capture_buffers[first + index] = device.buffers.at(buffers[index]);
        set_state(device, buffer, bind_captures, first + index, 0,
                  [=, bound = buffers[index], offset = offsets[index]](const Table& vk, VkCommandBuffer to) {
                      vk.vkCmdBindTransformFeedbackBuffersEXT(to, first + index, 1, &bound, &offset, &size);
                  });
    }
}

void set_viewport(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t, const VkViewport* viewports) {
    set_state(device, buffer, set_viewport, first, 0, [=, viewport = *viewports](const Table& vk, VkCommandBuffer to) {
        vk.vkCmdSetViewport(to, first, 1, &viewport);
    });
}

void set_scissor(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t, const VkRect2D* scissors) {
    Recording& recording = device.recordings.at(buffer);
    require_modelled(first == 0 && !recording.capture, "several scissors, or a new one during transform feedback");
    recording.scissor = *scissors;
}

template <auto command>
void set_stencil(Adversary& device, VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t value) {
    set_state(device, buffer, set_stencil<command>, faces, 0,
              [=](const Table& vk, VkCommandBuffer to) { (vk.*command)(to, faces, value); });
}

void bind_pipeline(Adversary& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
    Recording& recording = device.recordings.at(buffer);
    recording.bound[point].pipeline = device.pipelines.at(pipeline);
    // Static state invalidates the dynamic value, which must then not be replayed.
    const auto reference = reinterpret_cast<uintptr_t>(set_stencil<&Table::vkCmdSetStencilReference>);
    if (recording.bound[point].pipeline->static_stencil_reference)
        std::erase_if(recording.state, [&](const Recording::StateCall& old) { return old.piece[0] == reference; });
}

void begin_condition(Adversary& device, VkCommandBuffer buffer, const VkConditionalRenderingBeginInfoEXT* info) {
    device.recordings.at(buffer).condition = *info;
}

void end_condition(Adversary& device, VkCommandBuffer buffer) {
    device.recordings.at(buffer).condition.reset();
}

void record_barrier(Adversary& device, VkCommandBuffer buffer, const layer::PipelineBarrier& command) {
    require_modelled(!device.recordings.at(buffer).capture, "barriers during transform feedback");
    std::vector<spec::Barrier> barriers;
    barriers.reserve(command.memory.size() + command.buffers.size() + command.images.size());
    for (const VkMemoryBarrier2& in : command.memory)
        barriers.push_back({layer::masks_of(in), command.flags});
    for (const VkBufferMemoryBarrier2& in : command.buffers)
        barriers.push_back({layer::masks_of(in), command.flags, device.buffers.at(in.buffer)});
    for (const VkImageMemoryBarrier2& in : command.images) {
        const uint32_t image = device.images.at(in.image);
        const bool changes_layout = in.oldLayout != in.newLayout;
        require_modelled(!changes_layout ||
                             (in.subresourceRange.baseArrayLayer == 0 &&
                              in.subresourceRange.layerCount >= device.resources.at(image).info.arrayLayers),
                         "a barrier that changes the layout of some layers only");
        barriers.push_back({layer::masks_of(in), command.flags, image, changes_layout,
                            changes_layout && in.oldLayout == VK_IMAGE_LAYOUT_UNDEFINED});
    }
    record(device, buffer, std::move(barriers));
}

void begin_pass(Adversary& device, VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, auto) {
    BeginPass begin = {.pass = device.passes.at(info->renderPass),
                       .framebuffer = *device.framebuffers.at(info->framebuffer),
                       .area = info->renderArea,
                       .clears = copy_of(info->pClearValues, info->clearValueCount)};
    for (VkImageView view : begin.framebuffer.views) {
        const uint32_t resource = device.views.at(view).resource;
        require_modelled(std::ranges::count(begin.resources, resource) == 0, "attachments that share an image");
        begin.resources.push_back(resource);
    }
    record(device, buffer, std::move(begin));
}

template <typename Marker, typename... Ignored>
void mark(Adversary& device, VkCommandBuffer buffer, Ignored...) {
    record(device, buffer, Marker{});
}

void execute_commands(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkCommandBuffer* secondaries) {
    Recording& recording = device.recordings.at(buffer);
    require_modelled(!recording.condition, "inherited conditional rendering");
    for (VkCommandBuffer secondary : std::span(secondaries, count)) {
        const auto& commands = device.recordings.at(secondary).commands;
        recording.commands.insert(recording.commands.end(), commands.begin(), commands.end());
    }
}

} // namespace

void add_state_hooks(std::vector<layer::Hook>& hooks) {
    using BeginInfo = const VkSubpassBeginInfo*;
    using EndInfo = const VkSubpassEndInfo*;
    hooks.insert(hooks.end(),
                 {GUARDED_HOOK(vkAllocateCommandBuffers, allocate_buffers),
                  GUARDED_HOOK(vkFreeCommandBuffers, free_buffers),
                  GUARDED_HOOK(vkDestroyCommandPool, destroy_pool),
                  GUARDED_HOOK(vkBeginCommandBuffer, begin_buffer),
                  GUARDED_HOOK(vkEndCommandBuffer, end_buffer),
                  GUARDED_HOOK(vkCmdBindPipeline, bind_pipeline),
                  GUARDED_HOOK(vkCmdBindDescriptorSets, bind_sets),
                  GUARDED_HOOK(vkCmdPushConstants, push_constants),
                  GUARDED_HOOK(vkCmdBindIndexBuffer, bind_indices),
                  GUARDED_HOOK(vkCmdBindVertexBuffers, bind_vertices),
                  GUARDED_HOOK(vkCmdBindTransformFeedbackBuffersEXT, bind_captures),
                  GUARDED_HOOK(vkCmdSetViewport, set_viewport),
                  GUARDED_HOOK(vkCmdSetScissor, set_scissor),
                  GUARDED_HOOK(vkCmdSetStencilReference, set_stencil<&Table::vkCmdSetStencilReference>),
                  GUARDED_HOOK(vkCmdSetStencilCompareMask, set_stencil<&Table::vkCmdSetStencilCompareMask>),
                  GUARDED_HOOK(vkCmdSetStencilWriteMask, set_stencil<&Table::vkCmdSetStencilWriteMask>),
                  GUARDED_HOOK(vkCmdBeginConditionalRenderingEXT, begin_condition),
                  GUARDED_HOOK(vkCmdEndConditionalRenderingEXT, end_condition),
                  GUARDED_HOOK(vkCmdPipelineBarrier, layer::legacy_barrier<Adversary, record_barrier>),
                  GUARDED_HOOK(vkCmdPipelineBarrier2, layer::current_barrier<Adversary, record_barrier>),
                  GUARDED_HOOK(vkCmdBeginRenderPass, begin_pass<VkSubpassContents>),
                  GUARDED_HOOK(vkCmdBeginRenderPass2, begin_pass<BeginInfo>),
                  GUARDED_HOOK(vkCmdNextSubpass, mark<NextSubpass, VkSubpassContents>),
                  GUARDED_HOOK(vkCmdNextSubpass2, mark<NextSubpass, BeginInfo, EndInfo>),
                  GUARDED_HOOK(vkCmdEndRenderPass, mark<EndPass>),
                  GUARDED_HOOK(vkCmdEndRenderPass2, mark<EndPass, EndInfo>),
                  GUARDED_HOOK(vkCmdExecuteCommands, execute_commands)});
}

} // namespace vksubpass::adversary
