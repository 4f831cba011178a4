#include "gpu/render/usage_call.hpp"

#include "gpu/render/owner.hpp"
#include "spec/create_info.hpp"

namespace vksubpass::gpu {
namespace {

using namespace spec;

constexpr uint32_t empty_vertex_shader[] = {
#include "empty.vert.inc"
};

uint32_t count(const auto& items) {
    return static_cast<uint32_t>(items.size());
}

// The objects around one call. Each operator makes its call and returns the messages of that call alone.
class CallMaker {
public:
    CallMaker(Instance& checker, const Usage& usage)
        : checker_(checker), device_(checker.device(usage.features)), pass_(usage.pass), layers_(layers_of(pass_)),
          owner_(device_) {
        if (const auto* reuse = std::get_if<Reuse>(&usage.call))
            layers_ = std::max(layers_, layers_of(reuse->made_for));
    }

    std::vector<Message> operator()(const Create& /*create*/) {
        const RenderPassInfo info(pass_);
        VkRenderPass handle = VK_NULL_HANDLE;
        VkResult result = VK_SUCCESS;
        auto messages = under_test([&] {
            owner_.announce("pass");
            note_call(pass_.legacy ? "vkCreateRenderPass" : "vkCreateRenderPass2");
            result =
                info.create(device_.handle, device_.vk.vkCreateRenderPass, device_.vk.vkCreateRenderPass2, &handle);
        });
        if (result == VK_SUCCESS)
            CALL(device_, vkDestroyRenderPass, device_.handle, handle, nullptr);
        return messages;
    }

    std::vector<Message> operator()(const Begin& begin) {
        const auto& families = checker_.adapter().queue_families;
        const auto family = std::ranges::find(families, begin.queue, &VkQueueFamilyProperties::queueFlags);
        if (family == families.end())
            throw Unsupported("needs a queue family that the null driver lacks");
        const VkRenderPassBeginInfo info = begin_info();
        VkCommandBuffer commands = begin_commands(static_cast<uint32_t>(family - families.begin()));
        const VkSubpassBeginInfo contents = {.sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
        return under_test([&] {
            if (begin.legacy)
                CALL(device_, vkCmdBeginRenderPass, commands, &info, contents.contents);
            else
                CALL(device_, vkCmdBeginRenderPass2, commands, &info, &contents);
        });
    }

    std::vector<Message> operator()(const SubpassBarrier& barrier) {
        const VkRenderPassBeginInfo info = begin_info();
        VkCommandBuffer commands = begin_commands(device_.queue_family);
        CALL(device_, vkCmdBeginRenderPass, commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        for (uint32_t subpass = 0; subpass < barrier.subpass; ++subpass)
            CALL(device_, vkCmdNextSubpass, commands, VK_SUBPASS_CONTENTS_INLINE);
        return barrier.legacy ? legacy_barrier(commands, barrier) : barrier2(commands, barrier);
    }

    std::vector<Message> operator()(const Reuse& reuse) {
        VkRenderPassBeginInfo info = begin_info();
        VkRenderPass other = owner_.render_pass("other pass", reuse.made_for);
        VkCommandBuffer commands = begin_commands(device_.queue_family);
        if (reuse.object == Reuse::Object::framebuffer) {
            info.framebuffer = framebuffer("other framebuffer", other);
            return under_test(
                [&] { CALL(device_, vkCmdBeginRenderPass, commands, &info, VK_SUBPASS_CONTENTS_INLINE); });
        }
        if (reuse.object == Reuse::Object::secondary) {
            const VkCommandBufferInheritanceInfo inherited = {
                .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = other};
            VkCommandBuffer secondary = begin_commands(device_.queue_family, &inherited);
            CHECK(device_, vkEndCommandBuffer, secondary);
            CALL(device_, vkCmdBeginRenderPass, commands, &info, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
            return under_test([&] { CALL(device_, vkCmdExecuteCommands, commands, 1, &secondary); });
        }
        VkPipeline made_for_other = pipeline(other);
        CALL(device_, vkCmdBeginRenderPass, commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        CALL(device_, vkCmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, made_for_other);
        return under_test([&] { CALL(device_, vkCmdDraw, commands, 3, 1, 0, 0); });
    }

private:
    std::vector<Message> under_test(const std::function<void()>& call) {
        if (device_.transcript != nullptr)
            device_.transcript->comment("The call under test.");
        note_setting_up(false);
        return checker_.messages_of(call);
    }

    // With `inherited` it is a secondary command buffer that continues that render pass. None is ever submitted.
    VkCommandBuffer begin_commands(uint32_t queue_family, const VkCommandBufferInheritanceInfo* inherited = nullptr) {
        const bool secondary = inherited != nullptr;
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = MAKE(owner_, device_, CommandPool, COMMAND_POOL, secondary ? "secondary pool" : "pool",
                                VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                        .queueFamilyIndex = queue_family}),
            .level = secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
            .commandBufferCount = 1};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        owner_.announce(secondary ? "secondary" : "commands");
        CHECK(device_, vkAllocateCommandBuffers, device_.handle, &info, &commands);
        const VkCommandBufferBeginInfo begin = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
            .flags = secondary ? VkFlags{VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT} : 0U,
            .pInheritanceInfo = inherited};
        CHECK(device_, vkBeginCommandBuffer, commands, &begin);
        return commands;
    }

    // As many as the views need.
    [[nodiscard]] static uint32_t layers_of(const RenderPass& pass) {
        uint32_t views = 1;
        for (const Subpass& subpass : pass.subpasses)
            views |= subpass.view_mask;
        return std::bit_width(views);
    }

    void add_attachment(const Attachment& attachment) {
        const std::string name = "attachment " + std::to_string(views_.size());
        VkImage image =
            MAKE(owner_, device_, Image, IMAGE, name + " image",
                 VkImageCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                   .imageType = VK_IMAGE_TYPE_2D,
                                   .format = attachment.format,
                                   .extent = {.width = 1, .height = 1, .depth = 1},
                                   .mipLevels = 1,
                                   .arrayLayers = layers_,
                                   .samples = attachment.samples,
                                   .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT});
        owner_.bind_memory({&image, 1}, false);
        attachments_.push_back(
            {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
             .image = image,
             .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
             .format = attachment.format,
             .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = layers_}});
        views_.push_back(MAKE(owner_, device_, ImageView, IMAGE_VIEW, name, attachments_.back()));
    }

    VkFramebuffer framebuffer(const std::string& name, VkRenderPass pass) {
        return MAKE(owner_, device_, Framebuffer, FRAMEBUFFER, name,
                    VkFramebufferCreateInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = pass,
                                            .attachmentCount = count(views_),
                                            .pAttachments = views_.data(),
                                            .width = 1,
                                            .height = 1,
                                            .layers = 1});
    }

    VkRenderPassBeginInfo begin_info() {
        for (const Attachment& attachment : pass_.attachments)
            add_attachment(attachment);
        clear_values_.resize(views_.size());
        VkRenderPass pass = owner_.render_pass("pass", pass_);
        return {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                .renderPass = pass,
                .framebuffer = framebuffer("framebuffer", pass),
                .renderArea = {.extent = {.width = 1, .height = 1}},
                .clearValueCount = count(clear_values_),
                .pClearValues = clear_values_.data()};
    }

    VkPipeline pipeline(VkRenderPass pass) {
        const VkPipelineShaderStageCreateInfo shader = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = VK_SHADER_STAGE_VERTEX_BIT,
            .module = MAKE(owner_, device_, ShaderModule, SHADER_MODULE, "empty shader",
                           VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                    .codeSize = sizeof(empty_vertex_shader),
                                                    .pCode = empty_vertex_shader}),
            .pName = "main"};
        const VkPipelineVertexInputStateCreateInfo vertices = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineRasterizationStateCreateInfo discard = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .rasterizerDiscardEnable = VK_TRUE,
            .lineWidth = 1};
        VkPipelineLayout layout =
            MAKE(owner_, device_, PipelineLayout, PIPELINE_LAYOUT, "layout",
                 VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
        return owner_.pipeline("pipeline", {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = 1,
                                            .pStages = &shader,
                                            .pVertexInputState = &vertices,
                                            .pInputAssemblyState = &assembly,
                                            .pRasterizationState = &discard,
                                            .layout = layout,
                                            .renderPass = pass});
    }

    // The barriers of one kind, in either API's structure.
    template <class Out>
    std::vector<Out> spell(const SubpassBarrier& command, SubpassBarrier::Kind kind, VkStructureType type) {
        std::vector<Out> all;
        for (const Masks& masks : command.kind == kind ? command.barriers : std::vector<Masks>{}) {
            Out out = {.sType = type};
            out.srcAccessMask = static_cast<decltype(out.srcAccessMask)>(masks.src.accesses);
            out.dstAccessMask = static_cast<decltype(out.dstAccessMask)>(masks.dst.accesses);
            if constexpr (requires { out.srcStageMask; }) {
                out.srcStageMask = masks.src.stages;
                out.dstStageMask = masks.dst.stages;
            }
            if constexpr (requires { out.dstQueueFamilyIndex; })
                out.dstQueueFamilyIndex = command.changes_queue_family ? 1 : 0;
            if constexpr (requires { out.buffer; }) {
                out.buffer = owner_.buffer("buffer", 4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).handle;
                out.size = VK_WHOLE_SIZE;
            }
            if constexpr (requires { out.image; }) {
                out.oldLayout = command.old_layout;
                out.newLayout = command.new_layout;
                out.image = attachments_.at(command.attachment).image;
                out.subresourceRange = attachments_.at(command.attachment).subresourceRange;
            }
            all.push_back(out);
        }
        return all;
    }

    std::vector<Message> legacy_barrier(VkCommandBuffer commands, const SubpassBarrier& barrier) {
        using enum SubpassBarrier::Kind;
        const auto plain = spell<VkMemoryBarrier>(barrier, memory, VK_STRUCTURE_TYPE_MEMORY_BARRIER);
        const auto buffers = spell<VkBufferMemoryBarrier>(barrier, buffer, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER);
        const auto images = spell<VkImageMemoryBarrier>(barrier, image, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
        const Masks masks = barrier.effective().front();
        return under_test([&] {
            CALL(device_, vkCmdPipelineBarrier, commands, static_cast<VkFlags>(masks.src.stages),
                 static_cast<VkFlags>(masks.dst.stages), barrier.flags, count(plain), plain.data(), count(buffers),
                 buffers.data(), count(images), images.data());
        });
    }

    std::vector<Message> barrier2(VkCommandBuffer commands, const SubpassBarrier& barrier) {
        using enum SubpassBarrier::Kind;
        const auto plain = spell<VkMemoryBarrier2>(barrier, memory, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        const auto buffers = spell<VkBufferMemoryBarrier2>(barrier, buffer, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2);
        const auto images = spell<VkImageMemoryBarrier2>(barrier, image, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2);
        const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                       .dependencyFlags = barrier.flags,
                                       .memoryBarrierCount = count(plain),
                                       .pMemoryBarriers = plain.data(),
                                       .bufferMemoryBarrierCount = count(buffers),
                                       .pBufferMemoryBarriers = buffers.data(),
                                       .imageMemoryBarrierCount = count(images),
                                       .pImageMemoryBarriers = images.data()};
        return under_test([&] { CALL(device_, vkCmdPipelineBarrier2, commands, &info); });
    }

    Instance& checker_;
    Device& device_;
    const RenderPass& pass_;
    uint32_t layers_;
    Owner owner_;
    std::vector<VkImageViewCreateInfo> attachments_;
    std::vector<VkImageView> views_;
    std::vector<VkClearValue> clear_values_;
};

} // namespace

UsageMessages make_call(Instance& checker, const Usage& usage) {
    note_setting_up(true);
    std::vector<Message> of_call = std::visit(CallMaker(checker, usage), usage.call);
    return {.call = std::move(of_call), .set_up = checker.take_messages()};
}

} // namespace vksubpass::gpu
