#include "gpu/usage_call.hpp"

#include "gpu/recording.hpp"
#include "spec/create_info.hpp"

#include <vk_mem_alloc.h>

namespace vksubpass::gpu {
namespace {

using namespace spec;

constexpr uint32_t empty_vertex_shader[] = {
#include "empty.vert.inc"
};

// The objects around one call. Each operator makes its call and returns the messages of that call alone.
class Stage {
public:
    Stage(Instance& checker, const Usage& usage)
        : checker_(checker), device_(checker.device(usage.features)), vk_(device_.vk), pass_(usage.pass) {}
    ~Stage() {
        for (; !undo_.empty(); undo_.pop_back())
            undo_.back()();
    }
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    std::vector<Message> operator()(const Create&) {
        const RenderPassInfo info(pass_);
        VkRenderPass handle = VK_NULL_HANDLE;
        VkResult result = VK_SUCCESS;
        auto messages = checker_.messages_of(
            [&] { result = info.create(device_.handle, vk_.vkCreateRenderPass, vk_.vkCreateRenderPass2, &handle); });
        if (result == VK_SUCCESS)
            vk_.vkDestroyRenderPass(device_.handle, handle, nullptr);
        return messages;
    }

    std::vector<Message> operator()(const Begin& begin) {
        const auto& families = checker_.adapter().queue_families;
        const auto family = std::ranges::find(families, begin.queue, &VkQueueFamilyProperties::queueFlags);
        if (family == families.end())
            throw Unsupported("needs a queue family that the null driver lacks");
        const Recording recording(device_, static_cast<uint32_t>(family - families.begin()));
        const VkRenderPassBeginInfo info = begin_info();
        const VkSubpassBeginInfo contents{VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
        return checker_.messages_of([&] {
            if (begin.legacy)
                vk_.vkCmdBeginRenderPass(recording.commands, &info, contents.contents);
            else
                vk_.vkCmdBeginRenderPass2(recording.commands, &info, &contents);
        });
    }

    std::vector<Message> operator()(const SubpassBarrier& barrier) {
        const Recording recording(device_, device_.queue_family);
        const VkRenderPassBeginInfo info = begin_info();
        vk_.vkCmdBeginRenderPass(recording.commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        for (uint32_t subpass = 0; subpass < barrier.subpass; ++subpass)
            vk_.vkCmdNextSubpass(recording.commands, VK_SUBPASS_CONTENTS_INLINE);
        return barrier.legacy ? legacy_barrier(recording.commands, barrier) : barrier2(recording.commands, barrier);
    }

    std::vector<Message> operator()(const Reuse& reuse) {
        const Recording recording(device_, device_.queue_family);
        VkRenderPassBeginInfo info = begin_info();
        VkRenderPass other = render_pass(reuse.made_for);
        if (reuse.object == Reuse::Object::framebuffer) {
            info.framebuffer = framebuffer(other);
            return checker_.messages_of(
                [&] { vk_.vkCmdBeginRenderPass(recording.commands, &info, VK_SUBPASS_CONTENTS_INLINE); });
        }
        if (reuse.object == Reuse::Object::secondary) {
            const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, nullptr,
                                                           other};
            const Recording secondary(device_, device_.queue_family, &inherited);
            vk_.vkEndCommandBuffer(secondary.commands);
            vk_.vkCmdBeginRenderPass(recording.commands, &info, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
            return checker_.messages_of([&] { vk_.vkCmdExecuteCommands(recording.commands, 1, &secondary.commands); });
        }
        vk_.vkCmdBeginRenderPass(recording.commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        vk_.vkCmdBindPipeline(recording.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline(other));
        return checker_.messages_of([&] { vk_.vkCmdDraw(recording.commands, 3, 1, 0, 0); });
    }

private:
    template <class Handle>
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    template <class Handle>
    Handle own(Handle handle, Destroy<Handle> destroy) {
        undo_.emplace_back([=, this] { destroy(device_.handle, handle, nullptr); });
        return handle;
    }

    template <class Handle, class Create, class Info>
    Handle create(Create call, Destroy<Handle> destroy, const Info& info) {
        Handle handle = VK_NULL_HANDLE;
        require_success(call(device_.handle, &info, nullptr, &handle), "creating an object");
        return own(handle, destroy);
    }

    VkRenderPass render_pass(const RenderPass& pass) {
        VkRenderPass handle = VK_NULL_HANDLE;
        require_success(
            RenderPassInfo(pass).create(device_.handle, vk_.vkCreateRenderPass, vk_.vkCreateRenderPass2, &handle),
            "vkCreateRenderPass");
        return own(handle, vk_.vkDestroyRenderPass);
    }

    VkBuffer new_buffer() {
        const VkBufferCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
        const VmaAllocationCreateInfo anywhere{};
        VkBuffer handle = VK_NULL_HANDLE;
        VmaAllocation allocation = nullptr;
        require_success(vmaCreateBuffer(device_.allocator, &info, &anywhere, &handle, &allocation, nullptr),
                        "vmaCreateBuffer");
        undo_.emplace_back([=, this] { vmaDestroyBuffer(device_.allocator, handle, allocation); });
        return handle;
    }

    void add_attachment(const Attachment& attachment) {
        const VkImageAspectFlags aspects = aspects_of(attachment.format);
        const VkImageUsageFlags role = aspects == VK_IMAGE_ASPECT_COLOR_BIT
                                           ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                           : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = attachment.format,
                                     .extent = {1, 1, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = Usage::max_views,
                                     .samples = attachment.samples,
                                     .usage = role | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
        const VmaAllocationCreateInfo anywhere{};
        VkImage image = VK_NULL_HANDLE;
        VmaAllocation allocation = nullptr;
        require_success(vmaCreateImage(device_.allocator, &info, &anywhere, &image, &allocation, nullptr),
                        "vmaCreateImage");
        undo_.emplace_back([=, this] { vmaDestroyImage(device_.allocator, image, allocation); });
        const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                         .image = image,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                         .format = attachment.format,
                                         .subresourceRange = {aspects, 0, 1, 0, Usage::max_views}};
        attachments_.push_back(view);
        views_.push_back(create(vk_.vkCreateImageView, vk_.vkDestroyImageView, view));
    }

    VkFramebuffer framebuffer(VkRenderPass pass) {
        return create(vk_.vkCreateFramebuffer, vk_.vkDestroyFramebuffer,
                      VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass,
                                              static_cast<uint32_t>(views_.size()), views_.data(), 1, 1, 1});
    }

    VkRenderPassBeginInfo begin_info() {
        for (const Attachment& attachment : pass_.attachments)
            add_attachment(attachment);
        clear_values_.resize(views_.size());
        VkRenderPass pass = render_pass(pass_);
        return {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                nullptr,
                pass,
                framebuffer(pass),
                {{}, {1, 1}},
                static_cast<uint32_t>(clear_values_.size()),
                clear_values_.data()};
    }

    VkPipeline pipeline(VkRenderPass pass) {
        const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            sizeof(empty_vertex_shader), empty_vertex_shader};
        const VkPipelineShaderStageCreateInfo shader{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = VK_SHADER_STAGE_VERTEX_BIT,
            .module = create(vk_.vkCreateShaderModule, vk_.vkDestroyShaderModule, code),
            .pName = "main"};
        const VkPipelineVertexInputStateCreateInfo vertices{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineRasterizationStateCreateInfo discard{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .rasterizerDiscardEnable = VK_TRUE,
            .lineWidth = 1};
        const VkGraphicsPipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
            .stageCount = 1,
            .pStages = &shader,
            .pVertexInputState = &vertices,
            .pInputAssemblyState = &assembly,
            .pRasterizationState = &discard,
            .layout = create(vk_.vkCreatePipelineLayout, vk_.vkDestroyPipelineLayout,
                             VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO}),
            .renderPass = pass};
        VkPipeline handle = VK_NULL_HANDLE;
        require_success(vk_.vkCreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
                        "vkCreateGraphicsPipelines");
        return own(handle, vk_.vkDestroyPipeline);
    }

    // The barriers of one kind, in either API's structure.
    template <class Out>
    std::vector<Out> spell(const SubpassBarrier& command, SubpassBarrier::Kind kind, VkStructureType type) {
        std::vector<Out> all;
        for (const Masks& masks : command.kind == kind ? command.barriers : std::vector<Masks>{}) {
            Out out{type};
            out.srcAccessMask = static_cast<decltype(out.srcAccessMask)>(masks.src.accesses);
            out.dstAccessMask = static_cast<decltype(out.dstAccessMask)>(masks.dst.accesses);
            if constexpr (requires { out.srcStageMask; }) {
                out.srcStageMask = masks.src.stages;
                out.dstStageMask = masks.dst.stages;
            }
            if constexpr (requires { out.dstQueueFamilyIndex; })
                out.dstQueueFamilyIndex = command.changes_queue_family ? 1 : 0;
            if constexpr (requires { out.buffer; }) {
                out.buffer = new_buffer();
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

    static uint32_t count(const auto& items) { return static_cast<uint32_t>(items.size()); }

    std::vector<Message> legacy_barrier(VkCommandBuffer commands, const SubpassBarrier& barrier) {
        using enum SubpassBarrier::Kind;
        const auto plain = spell<VkMemoryBarrier>(barrier, memory, VK_STRUCTURE_TYPE_MEMORY_BARRIER);
        const auto buffers = spell<VkBufferMemoryBarrier>(barrier, buffer, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER);
        const auto images = spell<VkImageMemoryBarrier>(barrier, image, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
        const Masks masks = barrier.effective().front();
        return checker_.messages_of([&] {
            vk_.vkCmdPipelineBarrier(commands, static_cast<VkFlags>(masks.src.stages),
                                     static_cast<VkFlags>(masks.dst.stages), barrier.flags, count(plain), plain.data(),
                                     count(buffers), buffers.data(), count(images), images.data());
        });
    }

    std::vector<Message> barrier2(VkCommandBuffer commands, const SubpassBarrier& barrier) {
        using enum SubpassBarrier::Kind;
        const auto plain = spell<VkMemoryBarrier2>(barrier, memory, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        const auto buffers = spell<VkBufferMemoryBarrier2>(barrier, buffer, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2);
        const auto images = spell<VkImageMemoryBarrier2>(barrier, image, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2);
        const VkDependencyInfo info{VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                    nullptr,
                                    barrier.flags,
                                    count(plain),
                                    plain.data(),
                                    count(buffers),
                                    buffers.data(),
                                    count(images),
                                    images.data()};
        return checker_.messages_of([&] { vk_.vkCmdPipelineBarrier2(commands, &info); });
    }

    Instance& checker_;
    const Device& device_;
    const VolkDeviceTable& vk_;
    const RenderPass& pass_;
    std::vector<VkImageViewCreateInfo> attachments_;
    std::vector<VkImageView> views_;
    std::vector<VkClearValue> clear_values_;
    std::vector<std::function<void()>> undo_;
};

} // namespace

UsageMessages make_call(Instance& checker, const Usage& usage) {
    std::vector<Message> of_call = std::visit(Stage(checker, usage), usage.call);
    return {std::move(of_call), checker.take_messages()};
}

} // namespace vksubpass::gpu
