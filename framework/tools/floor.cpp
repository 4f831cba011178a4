// What no case between two subpasses can avoid: a render pass, two pipelines of the least shaders, one submission and
// its wait. Prints the seconds that this takes: vksubpass_floor [DEVICE]
#include "gpu/render/workbench.hpp"
#include "gpu/session.hpp"

#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

constexpr uint32_t side = 32;
constexpr int rounds = 500;
constexpr uint32_t vertex_code[] = {
#include "floor.vert.inc"
};
constexpr uint32_t fragment_code[] = {
#include "floor.frag.inc"
};

class Floor {
public:
    explicit Floor(Device& device) : device_(device), vk_(device.vk), bench_(workbench_of(device)), owner_(device) {
        stages_[0] = stage(VK_SHADER_STAGE_VERTEX_BIT, vertex_code);
        stages_[1] = stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code);
        VkImage image = owner_.image({.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = VK_FORMAT_R32_UINT,
                                      .extent = {side, side, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
        view_ = MAKE(owner_, vk_, ImageView,
                     {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                      .image = image,
                      .viewType = VK_IMAGE_VIEW_TYPE_2D,
                      .format = VK_FORMAT_R32_UINT,
                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
        const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                        bench_.commands, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        require_success(vk_.vkAllocateCommandBuffers(device.handle, &allocation, &commands_),
                        "vkAllocateCommandBuffers");
    }

    void run() {
        constexpr spec::Scope written = {stage::color_attachment_output, memory::color_attachment_write};
        const spec::Subpass subpass = {.colors = {{0}}};
        const spec::RenderPass description = {
            true,
            {{.load_op = VK_ATTACHMENT_LOAD_OP_DONT_CARE, .initial_layout = VK_IMAGE_LAYOUT_UNDEFINED}},
            {subpass, subpass},
            {{0, 1, {written, written}}}};
        Owner owner(device_);
        VkRenderPass pass = owner.render_pass(description);
        VkFramebuffer framebuffer =
            MAKE(owner, vk_, Framebuffer,
                 {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &view_, side, side, 1});
        const VkCommandBufferBeginInfo recording = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        const VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer,
                                             area_};
        require_success(vk_.vkResetCommandPool(device_.handle, bench_.commands, 0), "vkResetCommandPool");
        require_success(vk_.vkBeginCommandBuffer(commands_, &recording), "vkBeginCommandBuffer");
        vk_.vkCmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
        draw(owner, pass, 0);
        vk_.vkCmdNextSubpass(commands_, VK_SUBPASS_CONTENTS_INLINE);
        draw(owner, pass, 1);
        vk_.vkCmdEndRenderPass(commands_);
        require_success(vk_.vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
        bench_.submit_and_wait({&commands_, 1}, 1, Settings().timeout);
    }

private:
    VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits flag, std::span<const uint32_t> code) {
        VkShaderModule module =
            MAKE(owner_, vk_, ShaderModule,
                 {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, flag, module, "main"};
    }

    void draw(Owner& owner, VkRenderPass pass, uint32_t subpass) {
        const VkViewport viewport = {0, 0, side, side, 0, 1};
        const VkPipelineColorBlendAttachmentState target = {.colorWriteMask = 0xf};
        const VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly = {
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineViewportStateCreateInfo viewports = {
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area_};
        const VkPipelineRasterizationStateCreateInfo rasterization = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                              nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
        const VkPipelineColorBlendStateCreateInfo blend = {.sType =
                                                               VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                           .attachmentCount = 1,
                                                           .pAttachments = &target};
        VkPipeline pipeline = owner.pipeline({VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, nullptr, 0, 2, stages_,
                                              &input, &assembly, nullptr, &viewports, &rasterization, &samples, nullptr,
                                              &blend, nullptr, bench_.layout, pass, subpass});
        vk_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        vk_.vkCmdDraw(commands_, 3, 1, 0, 0);
    }

    Device& device_;
    const VolkDeviceTable& vk_;
    Workbench& bench_;
    Owner owner_;
    const VkRect2D area_ = {{}, {side, side}};
    VkPipelineShaderStageCreateInfo stages_[2] = {};
    VkImageView view_ = VK_NULL_HANDLE;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

double measure(const char* device) {
    Session session({.device = device, .validation = Validation::off});
    Floor floor(session.driver().device({}));
    floor.run(); // fills the driver's caches
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round)
        floor.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / rounds;
}

} // namespace
} // namespace vksubpass::gpu

int main(int count, char** arguments) {
    try {
        fmt::print("{:.6f}\n", vksubpass::gpu::measure(count > 1 ? arguments[1] : ""));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "vksubpass_floor: %s\n", error.what());
        return 2;
    }
}
