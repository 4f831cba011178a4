// Records the commands that order others: barriers, events, and the structure of render passes.
#include "layers/adversary/record/record.hpp"
#include "layers/plumbing/barrier_hooks.hpp"

namespace vksubpass::adversary {
namespace {

void add_image_barrier(const Adversary& device, const VkImageMemoryBarrier2& in, VkDependencyFlags flags,
                       std::vector<spec::Barrier>& barriers) {
    const Image& image = *device.images.at(in.image);
    const bool changes_layout = in.oldLayout != in.newLayout;
    // With maintenance9 the range may mean some slices only, and then the others keep their contents.
    const bool discards = changes_layout && in.oldLayout == VK_IMAGE_LAYOUT_UNDEFINED && !image.is_sliced();
    for (const Part& part : image.whole_parts(in.subresourceRange)) {
        barriers.push_back({.masks = layer::masks_of(in),
                            .flags = flags,
                            .resource = part.resource,
                            .changes_layout = changes_layout,
                            .discards = discards,
                            .layers = part.layers});
    }
}

// A buffer barrier is taken to cover its whole buffer.
std::vector<spec::Barrier> barriers_of(const Adversary& device, const layer::Barriers& command) {
    std::vector<spec::Barrier> barriers;
    barriers.reserve(command.memory.size() + command.buffers.size() + command.images.size());
    for (const VkMemoryBarrier2& in : command.memory)
        barriers.push_back({.masks = layer::masks_of(in), .flags = command.flags});
    for (const VkBufferMemoryBarrier2& in : command.buffers)
        barriers.push_back(
            {.masks = layer::masks_of(in), .flags = command.flags, .resource = device.buffers.at(in.buffer)});
    for (const VkImageMemoryBarrier2& in : command.images)
        add_image_barrier(device, in, command.flags, barriers);
    return barriers;
}

void record_barrier(Adversary& device, VkCommandBuffer buffer, const layer::Barriers& command) {
    record(device, buffer, PipelineBarrier{.barriers = barriers_of(device, command)});
}

void set_event(Adversary& device, VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages) {
    record(device, buffer, SetEvent{.event = event, .stages = stages});
}

void set_event2(Adversary& device, VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo* info) {
    SetEvent command = {.event = event};
    for (const spec::Barrier& barrier : barriers_of(device, layer::decode(*info)))
        command.stages |= barrier.masks.src.stages;
    record(device, buffer, command);
}

template <typename Stages>
void reset_event(Adversary& device, VkCommandBuffer buffer, VkEvent event, Stages) {
    record(device, buffer, ResetEvent{.event = event});
}

void wait_events(Adversary& device, VkCommandBuffer buffer, std::span<const VkEvent> events,
                 const layer::Barriers& command) {
    record(device, buffer,
           WaitEvents{.events = {events.begin(), events.end()}, .barriers = barriers_of(device, command)});
}

BeginPass::Attachment attachment_of(const Adversary& device, VkImageView handle, uint32_t layers, bool multiview) {
    const ImageView& view = device.views.at(handle);
    // A framebuffer has all the aspects of a view's format, whichever the view names.
    VkImageSubresourceRange range = view.range;
    range.aspectMask = spec::aspects_of(view.image->info.format);
    range.levelCount = 1;
    range.layerCount = multiview ? range.layerCount : std::min(range.layerCount, layers);
    const std::vector<Part> parts = view.image->parts(range);
    refuse_if(std::ssize(parts) != std::popcount(range.aspectMask), Unmodelled::attachment_layers);
    return {.view = handle,
            .format = view.format,
            .binding = {.resource = parts.front().resource,
                        .layers = parts.front().layers,
                        .stencil_resource = parts.size() > 1 ? parts.back().resource : spec::nowhere,
                        .base_layer = range.baseArrayLayer % layers_per_resource}};
}

template <typename Contents>
void begin_pass(Adversary& device, VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, Contents) {
    layer::allow_only(info->pNext, {VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO});
    BeginPass begin = {.pass = device.passes.at(info->renderPass),
                       .framebuffer = *device.framebuffers.at(info->framebuffer),
                       .area = info->renderArea,
                       .clears = copy_of(info->pClearValues, info->clearValueCount)};
    if (begin.framebuffer.views.empty())
        begin.framebuffer.views = layer::imageless_views(*info);
    const spec::RenderPass& pass = begin.pass->info;
    const bool multiview = pass.subpasses.front().view_mask != 0;
    for (size_t index = 0; index < pass.attachments.size(); ++index) {
        begin.attachments.push_back(
            attachment_of(device, begin.framebuffer.views.at(index), begin.framebuffer.layers, multiview));
    }
    record(device, buffer, std::move(begin));
}

template <typename Marker, typename... Ignored>
void mark(Adversary& device, VkCommandBuffer buffer, Ignored...) {
    record(device, buffer, Marker{});
}

void end_pass2(Adversary& device, VkCommandBuffer buffer, const VkSubpassEndInfo* info) {
    layer::allow_only(info->pNext, {});
    record(device, buffer, EndPass{});
}

} // namespace

Hooks order_hooks() {
    using BeginInfo = const VkSubpassBeginInfo*;
    return {GUARDED_HOOK(vkCmdPipelineBarrier, layer::legacy_barrier<Adversary, record_barrier>),
            GUARDED_HOOK(vkCmdPipelineBarrier2, layer::barrier2<Adversary, record_barrier>),
            GUARDED_HOOK(vkCmdSetEvent, set_event),
            GUARDED_HOOK(vkCmdSetEvent2, set_event2),
            GUARDED_HOOK(vkCmdResetEvent, reset_event<VkPipelineStageFlags>),
            GUARDED_HOOK(vkCmdResetEvent2, reset_event<VkPipelineStageFlags2>),
            GUARDED_HOOK(vkCmdWaitEvents, layer::legacy_wait<Adversary, wait_events>),
            GUARDED_HOOK(vkCmdWaitEvents2, layer::wait2<Adversary, wait_events>),
            GUARDED_HOOK(vkCmdBeginRenderPass, begin_pass<VkSubpassContents>),
            GUARDED_HOOK(vkCmdBeginRenderPass2, begin_pass<BeginInfo>),
            GUARDED_HOOK(vkCmdNextSubpass, mark<NextSubpass, VkSubpassContents>),
            GUARDED_HOOK(vkCmdNextSubpass2, mark<NextSubpass, BeginInfo, const VkSubpassEndInfo*>),
            GUARDED_HOOK(vkCmdEndRenderPass, mark<EndPass>),
            GUARDED_HOOK(vkCmdEndRenderPass2, end_pass2)};
}

} // namespace vksubpass::adversary
