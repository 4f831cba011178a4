// The fault layer: passes render passes and barriers on as one kind of buggy driver would understand them.
#include "layers/fault/rewrite.hpp"
#include "layers/interface.hpp"
#include "layers/plumbing/guard.hpp"
#include "spec/create_info.hpp"

#include <cstdlib>
#include <map>

namespace vksubpass::fault {
namespace {

using Allocator = const VkAllocationCallbacks*;
using Table = VolkDeviceTable;

layer::FaultInfo fault_named(const std::string& name) {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    const auto found = std::ranges::find(faults, name, &layer::FaultInfo::name);
    if (found == faults.end())
        throw std::runtime_error(std::string(layer::fault_variable) + " names no fault: '" + name + "'");
    return *found;
}

struct Recording {
    bool in_pass = false;
    BarrierContext context;
    std::vector<VkImageMemoryBarrier> after_pass;
};

// An entry is replaced when its handle is used again, so none needs removing.
struct Faulty : layer::GuardedDevice {
    const layer::FaultInfo& fault() {
        if (!chosen)
            chosen = fault_named(description);
        return *chosen;
    }

    std::optional<layer::FaultInfo> chosen;
    std::map<VkRenderPass, FaultyPass> passes;
    std::map<VkImageView, VkImageViewCreateInfo> views;
    std::map<VkFramebuffer, std::vector<VkImageView>> framebuffers;
    std::map<VkPipeline, bool> blends;
    std::map<VkCommandBuffer, Recording> recordings;
};

template <typename Info>
VkResult create_pass(Faulty& device, VkDevice handle, const Info* info, Allocator allocator, VkRenderPass* pass) {
    layer::require_modelled(allocator == nullptr, "allocation callbacks");
    FaultyPass faulty = rewrite(device.fault(), layer::decode(*info));
    const VkResult result = spec::RenderPassInfo(faulty.pass)
                                .create(handle, device.next.vkCreateRenderPass, device.next.vkCreateRenderPass2, pass);
    if (result == VK_SUCCESS)
        device.passes[*pass] = std::move(faulty);
    return result;
}

VkResult create_view(Faulty& device, VkDevice handle, const VkImageViewCreateInfo* info, Allocator allocator,
                     VkImageView* view) {
    layer::check(device.next.vkCreateImageView(handle, info, allocator, view), "vkCreateImageView");
    device.views[*view] = *info;
    return VK_SUCCESS;
}

VkResult create_framebuffer(Faulty& device, VkDevice handle, const VkFramebufferCreateInfo* info, Allocator allocator,
                            VkFramebuffer* framebuffer) {
    layer::require_modelled(info->flags == 0, "imageless framebuffers");
    layer::check(device.next.vkCreateFramebuffer(handle, info, allocator, framebuffer), "vkCreateFramebuffer");
    device.framebuffers[*framebuffer] = {info->pAttachments, info->pAttachments + info->attachmentCount};
    return VK_SUCCESS;
}

VkResult create_pipelines(Faulty& device, VkDevice handle, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo* infos, Allocator allocator, VkPipeline* pipelines) {
    const VkResult result = device.next.vkCreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
    for (uint32_t index = 0; index < count && result == VK_SUCCESS; ++index) {
        const VkPipelineColorBlendStateCreateInfo* blend = infos[index].pColorBlendState;
        device.blends[pipelines[index]] =
            blend != nullptr && std::ranges::any_of(std::span(blend->pAttachments, blend->attachmentCount),
                                                    &VkPipelineColorBlendAttachmentState::blendEnable);
    }
    return result;
}

VkResult begin_buffer(Faulty& device, VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
    const bool continues = (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
    device.recordings[buffer] = {continues, {.secondary = continues}};
    return device.next.vkBeginCommandBuffer(buffer, info);
}

void bind_pipeline(Faulty& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        device.recordings[buffer].context.blending = device.blends[pipeline];
    device.next.vkCmdBindPipeline(buffer, point, pipeline);
}

std::vector<VkImageMemoryBarrier> barriers_for(const Faulty& device, VkFramebuffer framebuffer,
                                               const std::vector<Transition>& transitions) {
    std::vector<VkImageMemoryBarrier> barriers;
    for (const auto& [attachment, from, to, aspects] : transitions) {
        const VkImageViewCreateInfo& view = device.views.at(device.framebuffers.at(framebuffer)[attachment]);
        barriers.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, 0, from, to, VK_QUEUE_FAMILY_IGNORED,
                            VK_QUEUE_FAMILY_IGNORED, view.image, view.subresourceRange});
        barriers.back().subresourceRange.aspectMask = aspects;
    }
    return barriers;
}

void record_unordered(const Faulty& device, VkCommandBuffer buffer, const std::vector<VkImageMemoryBarrier>& barriers) {
    if (!barriers.empty()) {
        device.next.vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, nullptr, 0, nullptr,
                                         static_cast<uint32_t>(barriers.size()), barriers.data());
    }
}

template <auto command, typename Contents>
void begin_pass(Faulty& device, VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, Contents contents) {
    const FaultyPass& pass = device.passes.at(info->renderPass);
    device.recordings[buffer] = {true, {}, barriers_for(device, info->framebuffer, pass.after)};
    record_unordered(device, buffer, barriers_for(device, info->framebuffer, pass.before));
    (device.next.*command)(buffer, info, contents);
}

template <auto command, typename... Info>
void end_pass(Faulty& device, VkCommandBuffer buffer, Info... info) {
    (device.next.*command)(buffer, info...);
    record_unordered(device, buffer, std::exchange(device.recordings[buffer], {}).after_pass);
}

void record_legacy(const Faulty& device, VkCommandBuffer buffer, const layer::PipelineBarrier& barrier) {
    const auto low = [](uint64_t bits) { return static_cast<uint32_t>(bits); };
    std::vector<VkMemoryBarrier> memory;
    std::vector<VkBufferMemoryBarrier> buffers;
    std::vector<VkImageMemoryBarrier> images;
    for (const VkMemoryBarrier2& in : barrier.memory) {
        // One without accesses says no more than the command's own stage masks.
        if ((in.srcAccessMask | in.dstAccessMask) != 0)
            memory.push_back(
                {VK_STRUCTURE_TYPE_MEMORY_BARRIER, in.pNext, low(in.srcAccessMask), low(in.dstAccessMask)});
    }
    std::ranges::transform(barrier.buffers, std::back_inserter(buffers), [&](const auto& in) -> VkBufferMemoryBarrier {
        return {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                in.pNext,
                low(in.srcAccessMask),
                low(in.dstAccessMask),
                in.srcQueueFamilyIndex,
                in.dstQueueFamilyIndex,
                in.buffer,
                in.offset,
                in.size};
    });
    std::ranges::transform(barrier.images, std::back_inserter(images), [&](const auto& in) -> VkImageMemoryBarrier {
        return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                in.pNext,
                low(in.srcAccessMask),
                low(in.dstAccessMask),
                in.oldLayout,
                in.newLayout,
                in.srcQueueFamilyIndex,
                in.dstQueueFamilyIndex,
                in.image,
                in.subresourceRange};
    });
    const VkMemoryBarrier2& stages = barrier.memory.front();
    device.next.vkCmdPipelineBarrier(buffer, low(stages.srcStageMask), low(stages.dstStageMask), barrier.flags,
                                     low(memory.size()), memory.data(), low(buffers.size()), buffers.data(),
                                     low(images.size()), images.data());
}

void record_barrier(Faulty& device, VkCommandBuffer buffer, const layer::PipelineBarrier& given) {
    const Recording& recording = device.recordings[buffer];
    const auto barrier = recording.in_pass ? rewrite(device.fault(), given, recording.context) : given;
    if (!barrier)
        return;
    if (barrier->legacy)
        return record_legacy(device, buffer, *barrier);
    const VkDependencyInfo info = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   nullptr,
                                   barrier->flags,
                                   static_cast<uint32_t>(barrier->memory.size()),
                                   barrier->memory.data(),
                                   static_cast<uint32_t>(barrier->buffers.size()),
                                   barrier->buffers.data(),
                                   static_cast<uint32_t>(barrier->images.size()),
                                   barrier->images.data()};
    device.next.vkCmdPipelineBarrier2(buffer, &info);
}

} // namespace
} // namespace vksubpass::fault

vksubpass::layer::Layer vksubpass::layer::describe_layer() {
    using namespace fault;
    const char* name = std::getenv(fault_variable);
    return {fault_name,
            fault_named(name != nullptr ? name : "").name,
            {GUARDED_HOOK(vkCreateRenderPass, create_pass<VkRenderPassCreateInfo>),
             GUARDED_HOOK(vkCreateRenderPass2, create_pass<VkRenderPassCreateInfo2>),
             GUARDED_HOOK(vkCreateImageView, create_view), GUARDED_HOOK(vkCreateFramebuffer, create_framebuffer),
             GUARDED_HOOK(vkCreateGraphicsPipelines, create_pipelines),
             GUARDED_HOOK(vkBeginCommandBuffer, begin_buffer), GUARDED_HOOK(vkCmdBindPipeline, bind_pipeline),
             GUARDED_HOOK(vkCmdBeginRenderPass, begin_pass<&Table::vkCmdBeginRenderPass, VkSubpassContents>),
             GUARDED_HOOK(vkCmdBeginRenderPass2, begin_pass<&Table::vkCmdBeginRenderPass2, const VkSubpassBeginInfo*>),
             GUARDED_HOOK(vkCmdEndRenderPass, end_pass<&Table::vkCmdEndRenderPass>),
             GUARDED_HOOK(vkCmdEndRenderPass2, end_pass<&Table::vkCmdEndRenderPass2, const VkSubpassEndInfo*>),
             GUARDED_HOOK(vkCmdPipelineBarrier, legacy_barrier<Faulty, record_barrier>),
             GUARDED_HOOK(vkCmdPipelineBarrier2, current_barrier<Faulty, record_barrier>)},
            []() -> std::unique_ptr<Device> { return std::make_unique<Faulty>(); }};
}
