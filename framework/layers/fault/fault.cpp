// The fault layer: passes render passes, barriers and waits on as one kind of buggy driver would understand them.
//
// Some faults strike only the render pass instances that have a certain framebuffer. A pass with other dependencies is
// not compatible with the original, so for those faults each pass, framebuffer and pipeline has a faulty variant.
#include "layers/fault/rewrite.hpp"
#include "layers/interface.hpp"
#include "layers/plumbing/barrier_hooks.hpp"
#include "layers/plumbing/guard.hpp"
#include "spec/create_info.hpp"

#include <cstdlib>

namespace vksubpass::fault {
namespace {

using layer::check;
using layer::copy_of;
using layer::count_of;
using layer::Site;
using Allocator = const VkAllocationCallbacks*;
using Table = VolkDeviceTable;

layer::FaultInfo fault_named(const std::string& name) {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    const auto found = std::ranges::find(faults, name, &layer::FaultInfo::name);
    if (found == faults.end())
        throw std::runtime_error(std::string(layer::fault_variable) + " names no fault: '" + name + "'");
    return *found;
}

struct Pass {
    FaultyPass given; // as the driver has it under the application's handle
    VkRenderPass variant = VK_NULL_HANDLE;
    bool writes_compared_depth = false; // in some pipeline that was made for it
};

struct Image {
    VkImageUsageFlags usage = 0;
    std::pair<VkDeviceMemory, VkDeviceSize> bound; // and the offset
};

struct Framebuffer {
    std::vector<VkImageView> views;
    PassInstance instance;
    VkFramebuffer variant = VK_NULL_HANDLE;
    std::optional<bool> struck; // decided at its first use, so that primary and secondary command buffers agree
};

struct Pipeline {
    bool blends = false;
    bool multisampled = false;
    VkPipeline variant = VK_NULL_HANDLE;
};

struct Recording {
    BarrierContext context;
    bool uses_variants = false;
    VkPipeline pipeline = VK_NULL_HANDLE; // as the application has bound it
    std::vector<VkImageMemoryBarrier> after_pass;
};

// Views and command buffers need no removing, since an entry is replaced when its handle is used again.
struct Faulty : layer::GuardedDevice {
    layer::FaultInfo fault;
    std::map<VkRenderPass, Pass> passes;
    std::map<VkImage, Image> images;
    std::map<VkImageView, VkImageViewCreateInfo> views;
    std::map<VkFramebuffer, Framebuffer> framebuffers;
    std::map<VkPipeline, Pipeline> pipelines;
    std::map<VkCommandBuffer, Recording> recordings;
};

VkRenderPass make_pass(const Faulty& device, const spec::RenderPass& pass) {
    VkRenderPass handle = VK_NULL_HANDLE;
    check(spec::RenderPassInfo(pass).create(device.handle, device.next.vkCreateRenderPass,
                                            device.next.vkCreateRenderPass2, &handle));
    return handle;
}

template <typename Info>
VkResult create_pass(Faulty& device, VkDevice, const Info* info, Allocator, VkRenderPass* handle) {
    const spec::RenderPass original = layer::decode(*info);
    Pass pass = {.given = rewrite(device.fault, original)};
    if (depends_on_instance(device.fault.site))
        pass.variant = make_pass(device, std::exchange(pass.given.pass, original));
    *handle = make_pass(device, pass.given.pass);
    device.passes[*handle] = std::move(pass);
    return VK_SUCCESS;
}

// The layer makes these objects without the application's allocator.
template <auto objects, auto destroy, typename Handle>
void destroy_with_variant(Faulty& device, VkDevice handle, Handle object, Allocator allocator) {
    if (const auto node = (device.*objects).extract(object)) {
        (device.next.*destroy)(handle, node.mapped().variant, nullptr);
        allocator = nullptr;
    }
    (device.next.*destroy)(handle, object, allocator);
}

VkResult create_image(Faulty& device, VkDevice handle, const VkImageCreateInfo* info, Allocator allocator,
                      VkImage* image) {
    check(device.next.vkCreateImage(handle, info, allocator, image));
    device.images[*image] = {.usage = info->usage};
    return VK_SUCCESS;
}

void destroy_image(Faulty& device, VkDevice handle, VkImage image, Allocator allocator) {
    device.images.erase(image);
    device.next.vkDestroyImage(handle, image, allocator);
}

VkResult bind_image(Faulty& device, VkDevice handle, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
    device.images[image].bound = {memory, offset};
    return device.next.vkBindImageMemory(handle, image, memory, offset);
}

// A swapchain's image has neither usage nor memory here.
PassInstance::View describe_view(Faulty& device, const VkImageViewCreateInfo& view) {
    const Image& image = device.images[view.image];
    const auto is_alias = [&](const auto& other) {
        return other.first != view.image && other.second.bound == image.bound;
    };
    return {.shares_memory = image.bound.first != VK_NULL_HANDLE && std::ranges::any_of(device.images, is_alias),
            .usage = image.usage,
            .mip_level = view.subresourceRange.baseMipLevel,
            .base_layer = view.subresourceRange.baseArrayLayer};
}

VkResult create_view(Faulty& device, VkDevice handle, const VkImageViewCreateInfo* info, Allocator allocator,
                     VkImageView* view) {
    check(device.next.vkCreateImageView(handle, info, allocator, view));
    device.views[*view] = *info;
    return VK_SUCCESS;
}

VkResult create_framebuffer(Faulty& device, VkDevice handle, const VkFramebufferCreateInfo* info, Allocator,
                            VkFramebuffer* created) {
    const bool imageless = (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0;
    Framebuffer framebuffer = {
        .views = copy_of(info->pAttachments, imageless ? 0 : info->attachmentCount),
        .instance = {.imageless = imageless, .width = info->width, .height = info->height, .layers = info->layers}};
    for (VkImageView view : framebuffer.views)
        framebuffer.instance.views.push_back(describe_view(device, device.views.at(view)));
    VkFramebufferCreateInfo variant = *info;
    variant.renderPass = device.passes.at(info->renderPass).variant;
    if (variant.renderPass != VK_NULL_HANDLE)
        check(device.next.vkCreateFramebuffer(handle, &variant, nullptr, &framebuffer.variant));
    check(device.next.vkCreateFramebuffer(handle, info, nullptr, created));
    device.framebuffers[*created] = std::move(framebuffer);
    return VK_SUCCESS;
}

VkResult create_pipeline(Faulty& device, VkPipelineCache cache, VkGraphicsPipelineCreateInfo info, VkPipeline& handle) {
    layer::refuse_if(info.renderPass == VK_NULL_HANDLE, layer::Unmodelled::dynamic_rendering);
    Pass& pass = device.passes.at(info.renderPass);
    const spec::Subpass& subpass = pass.given.pass.subpasses.at(info.subpass);
    const bool rasterizes = info.pRasterizationState != nullptr && !info.pRasterizationState->rasterizerDiscardEnable;
    Pipeline pipeline = {.multisampled = rasterizes && info.pMultisampleState->rasterizationSamples > 1};
    VkPipelineColorBlendStateCreateInfo blend{};
    VkPipelineDepthStencilStateCreateInfo tests{};
    if (rasterizes && std::ranges::any_of(subpass.colors, &spec::Reference::used)) {
        blend = *std::exchange(info.pColorBlendState, &blend);
        blend.flags = device.fault.site == Site::ordered_color ? 0 : blend.flags;
        pipeline.blends = std::ranges::any_of(std::span(blend.pAttachments, blend.attachmentCount),
                                              &VkPipelineColorBlendAttachmentState::blendEnable);
    }
    if (rasterizes && subpass.depth_stencil.used()) {
        tests = *std::exchange(info.pDepthStencilState, &tests);
        tests.flags = device.fault.site == Site::ordered_depth_stencil ? 0 : tests.flags;
        pass.writes_compared_depth |=
            tests.depthTestEnable && tests.depthWriteEnable && tests.depthCompareOp != VK_COMPARE_OP_ALWAYS;
    }
    // Each is made in a call of its own, where an index names no other.
    info.flags &= ~VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    check(device.next.vkCreateGraphicsPipelines(device.handle, cache, 1, &info, nullptr, &handle));
    Pipeline& known = device.pipelines[handle] = pipeline;
    info.renderPass = pass.variant;
    return pass.variant == VK_NULL_HANDLE
               ? VK_SUCCESS
               : device.next.vkCreateGraphicsPipelines(device.handle, cache, 1, &info, nullptr, &known.variant);
}

VkResult create_pipelines(Faulty& device, VkDevice, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo* infos, Allocator, VkPipeline* handles) {
    std::fill_n(handles, count, VkPipeline{});
    for (uint32_t index = 0; index < count; ++index)
        check(create_pipeline(device, cache, infos[index], handles[index]));
    return VK_SUCCESS;
}

// Changes the two handles to their variants if the fault strikes this instance.
bool choose_variants(Faulty& device, VkRenderPass& pass_handle, VkFramebuffer& framebuffer_handle) {
    const Pass& pass = device.passes.at(pass_handle);
    if (pass.variant == VK_NULL_HANDLE)
        return false;
    if (framebuffer_handle == VK_NULL_HANDLE)
        throw std::runtime_error("this fault needs a secondary command buffer to name its framebuffer");
    Framebuffer& framebuffer = device.framebuffers.at(framebuffer_handle);
    framebuffer.instance.writes_compared_depth = pass.writes_compared_depth;
    if (!framebuffer.struck)
        framebuffer.struck = is_site(device.fault.site, pass.given.pass, framebuffer.instance);
    if (*framebuffer.struck) {
        pass_handle = pass.variant;
        framebuffer_handle = framebuffer.variant;
    }
    return *framebuffer.struck;
}

VkResult begin_buffer(Faulty& device, VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
    const bool continues =
        (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0 && info->pInheritanceInfo != nullptr;
    Recording& recording = device.recordings[buffer] = {.context = {.in_pass = continues, .secondary = continues}};
    VkCommandBufferBeginInfo changed = *info;
    VkCommandBufferInheritanceInfo inherited{};
    if (continues) {
        inherited = *std::exchange(changed.pInheritanceInfo, &inherited);
        recording.uses_variants = choose_variants(device, inherited.renderPass, inherited.framebuffer);
    }
    return device.next.vkBeginCommandBuffer(buffer, &changed);
}

VkResult end_buffer(Faulty& device, VkCommandBuffer buffer) {
    check(device.take_failure(buffer));
    return device.next.vkEndCommandBuffer(buffer);
}

void bind_pipeline(Faulty& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline handle) {
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        Recording& recording = device.recordings[buffer];
        const Pipeline& pipeline = device.pipelines.at(handle);
        recording.pipeline = std::exchange(handle, recording.uses_variants ? pipeline.variant : handle);
        recording.context.blending = pipeline.blends;
        recording.context.multisampled = pipeline.multisampled;
    }
    device.next.vkCmdBindPipeline(buffer, point, handle);
}

std::vector<VkImageMemoryBarrier> barriers_for(const Faulty& device, std::span<const VkImageView> views,
                                               const std::vector<Transition>& transitions) {
    std::vector<VkImageMemoryBarrier> barriers;
    for (const Transition& transition : transitions) {
        const VkImageViewCreateInfo& view = device.views.at(views[transition.attachment]);
        barriers.push_back({.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                            .oldLayout = transition.from,
                            .newLayout = transition.to,
                            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                            .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                            .image = view.image,
                            .subresourceRange = view.subresourceRange});
        barriers.back().subresourceRange.aspectMask = transition.aspects;
    }
    return barriers;
}

void record_unordered(const Faulty& device, VkCommandBuffer buffer, const std::vector<VkImageMemoryBarrier>& barriers) {
    if (!barriers.empty()) {
        device.next.vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                         VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, nullptr, 0, nullptr,
                                         count_of(barriers), barriers.data());
    }
}

template <auto command, typename Contents>
void begin_pass(Faulty& device, VkCommandBuffer buffer, const VkRenderPassBeginInfo* given, Contents contents) {
    const FaultyPass& pass = device.passes.at(given->renderPass).given;
    const Framebuffer& framebuffer = device.framebuffers.at(given->framebuffer);
    const std::vector views = framebuffer.instance.imageless ? layer::imageless_views(*given) : framebuffer.views;
    Recording& recording = device.recordings[buffer];
    recording.context.in_pass = true;
    recording.after_pass = barriers_for(device, views, pass.after);
    record_unordered(device, buffer, barriers_for(device, views, pass.before));
    VkRenderPassBeginInfo info = *given;
    const bool struck = choose_variants(device, info.renderPass, info.framebuffer);
    if (std::exchange(recording.uses_variants, struck) != struck && recording.pipeline != VK_NULL_HANDLE)
        bind_pipeline(device, buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, recording.pipeline);
    (device.next.*command)(buffer, &info, contents);
}

template <auto command, typename... Info>
void end_pass(Faulty& device, VkCommandBuffer buffer, Info... info) {
    (device.next.*command)(buffer, info...);
    Recording& recording = device.recordings[buffer];
    recording.context.in_pass = false;
    record_unordered(device, buffer, std::exchange(recording.after_pass, {}));
}

void record_barrier(Faulty& device, VkCommandBuffer buffer, const layer::Barriers& given) {
    const auto barriers = rewrite(device.fault, given, device.recordings[buffer].context);
    if (!barriers)
        return;
    const VkDependencyInfo info = barriers->info();
    if (!barriers->legacy)
        return device.next.vkCmdPipelineBarrier2(buffer, &info);
    const layer::LegacyBarriers old = layer::encode_legacy(*barriers);
    device.next.vkCmdPipelineBarrier(buffer, old.source, old.destination, old.flags, count_of(old.memory),
                                     old.memory.data(), count_of(old.buffers), old.buffers.data(), count_of(old.images),
                                     old.images.data());
}

// The wait must have the same barriers, and gets them by the same rewriting.
void set_event2(Faulty& device, VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo* given) {
    const auto barriers = rewrite(device.fault, layer::decode(*given), {.event = true});
    const VkDependencyInfo info = barriers->info();
    device.next.vkCmdSetEvent2(buffer, event, &info);
}

void wait_events(Faulty& device, VkCommandBuffer buffer, std::span<const VkEvent> events,
                 const layer::Barriers& given) {
    const auto barriers = rewrite(device.fault, given, {.event = true});
    const VkDependencyInfo info = barriers->info();
    if (!barriers->legacy)
        return device.next.vkCmdWaitEvents2(buffer, 1, events.data(), &info);
    const layer::LegacyBarriers old = layer::encode_legacy(*barriers);
    device.next.vkCmdWaitEvents(buffer, static_cast<uint32_t>(events.size()), events.data(), old.source,
                                old.destination, count_of(old.memory), old.memory.data(), count_of(old.buffers),
                                old.buffers.data(), count_of(old.images), old.images.data());
}

VkResult submit(Faulty& device, VkQueue queue, uint32_t count, const VkSubmitInfo* given, VkFence fence) {
    std::vector infos = copy_of(given, count);
    std::vector<std::vector<VkPipelineStageFlags>> stages;
    for (VkSubmitInfo& info : infos) {
        if (device.fault.site == Site::legacy_semaphore_wait)
            info.pWaitDstStageMask = stages.emplace_back(info.waitSemaphoreCount, stage::bottom_of_pipe).data();
    }
    return device.next.vkQueueSubmit(queue, count, infos.data(), fence);
}

VkResult submit2(Faulty& device, VkQueue queue, uint32_t count, const VkSubmitInfo2* given, VkFence fence) {
    std::vector infos = copy_of(given, count);
    std::vector<std::vector<VkSemaphoreSubmitInfo>> changed;
    const auto without_stages = [&](const VkSemaphoreSubmitInfo* semaphores, uint32_t size) {
        for (VkSemaphoreSubmitInfo& semaphore : changed.emplace_back(copy_of(semaphores, size)))
            semaphore.stageMask = stage::none;
        return changed.back().data();
    };
    for (VkSubmitInfo2& info : infos) {
        if (device.fault.site == Site::semaphore_wait2)
            info.pWaitSemaphoreInfos = without_stages(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount);
        if (device.fault.site == Site::semaphore_signal2)
            info.pSignalSemaphoreInfos = without_stages(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount);
    }
    return device.next.vkQueueSubmit2(queue, count, infos.data(), fence);
}

std::unique_ptr<layer::Device> make_device(const layer::Layer& described) {
    auto device = std::make_unique<Faulty>();
    device->fault = fault_named(described.description);
    return device;
}

} // namespace
} // namespace vksubpass::fault

#define DESTROY_HOOK(Type, objects)                                                                                    \
    GUARDED_HOOK(vkDestroy##Type, destroy_with_variant<&Faulty::objects, &Table::vkDestroy##Type, Vk##Type>)

vksubpass::layer::Layer vksubpass::layer::describe_layer() {
    using namespace fault;
    const char* name = std::getenv(fault_variable);
    return {.name = fault_name,
            .description = fault_named(name != nullptr ? name : "").name,
            .hooks = {GUARDED_HOOK(vkCreateRenderPass, create_pass<VkRenderPassCreateInfo>),
                      GUARDED_HOOK(vkCreateRenderPass2, create_pass<VkRenderPassCreateInfo2>),
                      DESTROY_HOOK(RenderPass, passes),
                      GUARDED_HOOK(vkCreateImage, create_image),
                      GUARDED_HOOK(vkDestroyImage, destroy_image),
                      GUARDED_HOOK(vkBindImageMemory, bind_image),
                      GUARDED_HOOK(vkCreateImageView, create_view),
                      GUARDED_HOOK(vkCreateFramebuffer, create_framebuffer),
                      DESTROY_HOOK(Framebuffer, framebuffers),
                      GUARDED_HOOK(vkCreateGraphicsPipelines, create_pipelines),
                      DESTROY_HOOK(Pipeline, pipelines),
                      GUARDED_HOOK(vkBeginCommandBuffer, begin_buffer),
                      GUARDED_HOOK(vkEndCommandBuffer, end_buffer),
                      GUARDED_HOOK(vkCmdBindPipeline, bind_pipeline),
                      GUARDED_HOOK(vkCmdBeginRenderPass, begin_pass<&Table::vkCmdBeginRenderPass, VkSubpassContents>),
                      GUARDED_HOOK(vkCmdBeginRenderPass2,
                                   begin_pass<&Table::vkCmdBeginRenderPass2, const VkSubpassBeginInfo*>),
                      GUARDED_HOOK(vkCmdEndRenderPass, end_pass<&Table::vkCmdEndRenderPass>),
                      GUARDED_HOOK(vkCmdEndRenderPass2, end_pass<&Table::vkCmdEndRenderPass2, const VkSubpassEndInfo*>),
                      GUARDED_HOOK(vkCmdPipelineBarrier, legacy_barrier<Faulty, record_barrier>),
                      GUARDED_HOOK(vkCmdPipelineBarrier2, barrier2<Faulty, record_barrier>),
                      GUARDED_HOOK(vkCmdSetEvent2, set_event2),
                      GUARDED_HOOK(vkCmdWaitEvents, legacy_wait<Faulty, wait_events>),
                      GUARDED_HOOK(vkCmdWaitEvents2, wait2<Faulty, wait_events>),
                      GUARDED_HOOK(vkQueueSubmit, submit),
                      GUARDED_HOOK(vkQueueSubmit2, submit2)},
            .make_device = make_device};
}
