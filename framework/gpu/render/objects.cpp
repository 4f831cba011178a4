#include "gpu/render/objects.hpp"

#include "frame/describe.hpp"
#include "gpu/render/support.hpp"

namespace vksubpass::gpu {
namespace {

std::string short_name(const Step& step) {
    return step.command.label.empty() ? "command" + std::to_string(step.index) : step.command.label;
}

} // namespace

Objects::Objects(DeviceCache& cache, Owner& owner, const Program& program, bool delays)
    : resources(cache.device, owner, program), steps(program.steps().size()), cache_(cache), device_(cache.device),
      owner_(owner), program_(program) {
    for (const spec::RenderPass& pass : program.frame().render_passes)
        render_passes_.push_back(owner.render_pass("render_pass" + std::to_string(render_passes_.size()), pass));
    first_command_buffer = allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (size_t index = 0; index < steps.size(); ++index) {
        const Step& step = program.steps()[index];
        StepObjects& own = steps[index];
        if (step.as<BeginRenderPass>() != nullptr) {
            prepare_pass(step, own);
        } else if (step.pass != nullptr) {
            own.render_pass = steps[index - 1].render_pass;
            own.framebuffer = steps[index - 1].framebuffer;
        }
        if (step.shader() != nullptr)
            prepare_shader(step, own, delays);
        if (const auto* build = step.as<BuildAccelerationStructure>();
            build != nullptr && build->vertex_buffer != nowhere)
            own.build_input = owner.address(resources.buffer(build->vertex_buffer));
        if (step.as<SetEvent>() != nullptr)
            own.event = MAKE(owner, device_, Event, EVENT, "event",
                             VkEventCreateInfo{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
        const auto* submission = step.as<NextSubmission>();
        if (submission != nullptr && submission->wait_stages != 0)
            own.semaphore = MAKE(owner, device_, Semaphore, SEMAPHORE, "semaphore",
                                 VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
        if (submission != nullptr || step.as<NextCommandBuffer>() != nullptr || step.as<WaitOnHost>() != nullptr)
            own.command_buffer = allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        else if ((step.as<BeginRenderPass>() != nullptr || step.as<NextSubpass>() != nullptr) && step.begun->secondary)
            own.command_buffer = allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    }
}

VkCommandBuffer Objects::allocate(VkCommandBufferLevel level) {
    const VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = cache_.command_pool,
                                              .level = level,
                                              .commandBufferCount = 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    owner_.announce(level == VK_COMMAND_BUFFER_LEVEL_PRIMARY ? "commands" : "secondary");
    CHECK(device_, vkAllocateCommandBuffers, device_.handle, &info, &buffer);
    owner_.defer([&device = device_, pool = cache_.command_pool, buffer] {
        device.vk.vkFreeCommandBuffers(device.handle, pool, 1, &buffer);
    });
    return buffer;
}

void Objects::prepare_pass(const Step& step, StepObjects& own) {
    const Frame& frame = program_.frame();
    const BeginRenderPass& begin = *step.begun;
    own.render_pass = render_passes_[begin.render_pass];
    std::vector<VkFramebufferAttachmentImageInfo> images;
    for (const uint32_t resource : begin.attachments) {
        const VkFormat& format = frame.image_of(resource).format;
        own.attachments.push_back(resources.view(resource, spec::aspects_of(format)));
        if (!begin.imageless)
            continue;
        const VkImageCreateInfo image = image_info(program_, frame.resources[resource].image);
        images.push_back({.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                          .usage = image.usage,
                          .width = image.extent.width >> frame.resources[resource].mip_level,
                          .height = image.extent.height >> frame.resources[resource].mip_level,
                          .layerCount = frame.layers,
                          .viewFormatCount = 1,
                          .pViewFormats = &format});
    }
    const VkFramebufferAttachmentsCreateInfo imageless = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO,
        .attachmentImageInfoCount = static_cast<uint32_t>(images.size()),
        .pAttachmentImageInfos = images.data()};
    own.framebuffer =
        MAKE(owner_, device_, Framebuffer, FRAMEBUFFER, "framebuffer",
             VkFramebufferCreateInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                     .pNext = begin.imageless ? &imageless : nullptr,
                                     .flags = begin.imageless ? VkFlags{VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT} : 0,
                                     .renderPass = own.render_pass,
                                     .attachmentCount = static_cast<uint32_t>(own.attachments.size()),
                                     .pAttachments = begin.imageless ? nullptr : own.attachments.data(),
                                     .width = frame.size.width,
                                     .height = frame.size.height,
                                     .layers = step.is_multiview() ? 1 : frame.layers});
}

void Objects::prepare_shader(const Step& step, StepObjects& own, bool delays) {
    if (device_.transcript != nullptr)
        device_.transcript->comment("For " + describe(program_, step));
    const auto* draw = step.as<Draw>();
    const Layout& layout = cache_.layout(draw != nullptr ? draw->inputs.count : 0);
    own.layout = layout.pipeline;
    if (draw != nullptr)
        own.pipeline.handle =
            cache_.pipeline(GraphicsState(program_, step, delays), own.render_pass, short_name(step) + "_pipeline");
    else
        own.pipeline = cache_.pipeline(modules_of(program_, step, delays));
    if (step.shader()->resource == nowhere && (draw == nullptr || draw->inputs.count == 0))
        return;
    const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = cache_.descriptor_pool,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &layout.set};
    owner_.announce(short_name(step) + "_set");
    CHECK(device_, vkAllocateDescriptorSets, device_.handle, &info, &own.set);
    write_descriptors(step, own.set);
}

void Objects::write_descriptors(const Step& step, VkDescriptorSet set) {
    const auto write = [&](Binding binding, uint32_t further, const PlaneAccess& access) {
        write_descriptor(set, static_cast<uint32_t>(binding) + further, access.plane, access.layout);
    };
    write(step.shader()->access->binding.value_or(Binding::input_attachment), 0, step.accesses[0]);
    const auto* draw = step.as<Draw>();
    for (uint32_t input = 1; draw != nullptr && input < draw->inputs.count; ++input)
        write(Binding::further_inputs, input - 1, step.accesses[input]);
    if (draw == nullptr && step.as<Dispatch>()->result_buffer != nowhere)
        write(Binding::result_buffer, 0, step.accesses.back());
}

void Objects::write_descriptor(VkDescriptorSet set, uint32_t binding, uint32_t plane, VkImageLayout layout) {
    const Frame& frame = program_.frame();
    const uint32_t resource = resource_of(plane);
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = descriptor_type(binding)};
    const VkDescriptorBufferInfo buffer = {.buffer = resources.buffer(resource).handle, .range = VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {.imageLayout = layout};
    VkWriteDescriptorSetAccelerationStructureKHR structure = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, .accelerationStructureCount = 1};
    if (frame.is_image(resource)) {
        image.imageView = resources.view(resource, aspect_of(frame, plane));
        write.pImageInfo = &image;
    } else if (frame.resources[resource].type == Resource::Type::buffer) {
        write.pBufferInfo = &buffer;
    } else {
        structure.pAccelerationStructures = &resources.structure(resource).handle();
        write.pNext = &structure;
    }
    CALL(device_, vkUpdateDescriptorSets, device_.handle, 1, &write, 0, nullptr);
}

} // namespace vksubpass::gpu
