// Provokes each of the adversary's refusals. The calls need be valid only as far as the adversary reads them, since
// none reaches the driver.
#include "adversary_bench.hpp"
#include "base/text.hpp"
#include "layers/plumbing/refusal.hpp"

namespace vksubpass::adversary {
namespace {

using layer::Unmodelled;

constexpr uint32_t sample[] = {
#include "sample.comp.inc"
};
constexpr uint32_t addressed[] = {
#include "addressed.comp.inc"
};

VkRenderPass make_pass(Bench& b, VkSubpassDescriptionFlags flags = 0) {
    const VkAttachmentDescription attachment = {.format = VK_FORMAT_R32_UINT, .samples = VK_SAMPLE_COUNT_1_BIT};
    const VkSubpassDescription subpass = {.flags = flags};
    return b.make(b.vk.vkCreateRenderPass, b.vk.vkDestroyRenderPass,
                  VkRenderPassCreateInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .attachmentCount = 1,
                                         .pAttachments = &attachment,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass});
}

VkPipeline make_graphics(Bench& b, VkGraphicsPipelineCreateInfo info) {
    const VkPipelineRasterizationStateCreateInfo discard = {.rasterizerDiscardEnable = VK_TRUE};
    info.pRasterizationState = &discard;
    info.layout = b.compute(sample, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1).layout;
    VkPipeline pipeline = VK_NULL_HANDLE;
    b.vk.vkCreateGraphicsPipelines(b.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
    return pipeline;
}

void make_changed_image(Bench& b, void (*change)(VkImageCreateInfo&)) {
    VkImageCreateInfo info = Bench::image_info();
    change(info);
    EXPECT_EQ(b.image(info), VK_NULL_HANDLE);
}

void write_descriptor(Bench& b, VkDescriptorType type, VkImageLayout layout) {
    const VkDescriptorImageInfo image = {
        .sampler = b.make(b.vk.vkCreateSampler, b.vk.vkDestroySampler,
                          VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}),
        .imageView = b.view(b.image(Bench::image_info())),
        .imageLayout = layout};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = b.compute(sample, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1).set,
                                        .descriptorCount = 1,
                                        .descriptorType = type,
                                        .pImageInfo = &image};
    b.vk.vkUpdateDescriptorSets(b.device, 1, &write, 0, nullptr);
}

// Gives the name that the refusal must have at its end.
std::string provoke(Bench& b, Unmodelled what) {
    const auto fails = [](VkResult result) { EXPECT_EQ(result, VK_ERROR_FEATURE_NOT_PRESENT); };
    switch (what) {
    case Unmodelled::command:
        b.vk.vkCmdEndRendering(b.commands);
        fails(b.run());
        return " vkCmdEndRendering";
    case Unmodelled::chained_structure:
        make_changed_image(b, [](VkImageCreateInfo& info) {
            static constexpr VkBaseInStructure external = {.sType =
                                                               VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO};
            info.pNext = &external;
        });
        return " VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO";
    case Unmodelled::second_queue:
        // lavapipe has one queue. Any other object of the device leads to the layer just as well.
        b.run();
        fails(b.vk.vkQueueSubmit(reinterpret_cast<VkQueue>(b.commands), 0, nullptr, VK_NULL_HANDLE));
        break;
    case Unmodelled::dynamic_rendering:
        EXPECT_EQ(make_graphics(b, {}), VK_NULL_HANDLE);
        break;
    case Unmodelled::pipeline_library:
        EXPECT_EQ(make_graphics(b, {.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR}), VK_NULL_HANDLE);
        break;
    case Unmodelled::dynamic_state: {
        const VkDynamicState state = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
        const VkPipelineDynamicStateCreateInfo dynamic = {.dynamicStateCount = 1, .pDynamicStates = &state};
        EXPECT_EQ(make_graphics(b, {.pDynamicState = &dynamic, .renderPass = make_pass(b)}), VK_NULL_HANDLE);
        return " VK_DYNAMIC_STATE_VERTEX_INPUT_EXT";
    }
    case Unmodelled::shader_capability:
        EXPECT_EQ(b.module(addressed), VK_NULL_HANDLE);
        return " PhysicalStorageBufferAddresses";
    case Unmodelled::subpass_flag:
        EXPECT_EQ(make_pass(b, VK_SUBPASS_DESCRIPTION_PER_VIEW_ATTRIBUTES_BIT_NVX), VK_NULL_HANDLE);
        return " VK_SUBPASS_DESCRIPTION_PER_VIEW_ATTRIBUTES_BIT_NVX";
    case Unmodelled::descriptor_type:
        write_descriptor(b, VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM, VK_IMAGE_LAYOUT_GENERAL);
        fails(b.run());
        return " VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM";
    case Unmodelled::query_type:
        b.make(b.vk.vkCreateQueryPool, b.vk.vkDestroyQueryPool,
               VkQueryPoolCreateInfo{.queryType = VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT});
        return " VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT";
    case Unmodelled::sparse_resource:
        make_changed_image(b, [](VkImageCreateInfo& info) { info.flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT; });
        break;
    case Unmodelled::multi_planar_image:
        make_changed_image(b, [](VkImageCreateInfo& info) { info.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM; });
        break;
    case Unmodelled::attachment_layers: {
        VkImageCreateInfo info = Bench::image_info();
        info.arrayLayers = 40;
        VkImageView view = b.view(b.image(info), 30, 4);
        const VkRenderPassBeginInfo begin = {
            .renderPass = make_pass(b),
            .framebuffer = b.make(b.vk.vkCreateFramebuffer, b.vk.vkDestroyFramebuffer,
                                  VkFramebufferCreateInfo{.attachmentCount = 1, .pAttachments = &view, .layers = 4})};
        b.vk.vkCmdBeginRenderPass(b.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        fails(b.run());
        break;
    }
    case Unmodelled::feedback_layout:
        write_descriptor(b, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                         VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT);
        b.vk.vkCmdDispatch(b.commands, 1, 1, 1);
        fails(b.run());
        break;
    case Unmodelled::during_transform_feedback:
        b.vk.vkCmdBindPipeline(b.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                               make_graphics(b, {.renderPass = make_pass(b)}));
        b.vk.vkCmdBeginTransformFeedbackEXT(b.commands, 0, 0, nullptr, nullptr);
        fails(b.run());
        break;
    case Unmodelled::inherited_condition: {
        const VkConditionalRenderingBeginInfoEXT condition = {.buffer = b.buffer().handle};
        b.vk.vkCmdBeginConditionalRenderingEXT(b.commands, &condition);
        b.vk.vkCmdExecuteCommands(b.commands, 0, nullptr);
        fails(b.run());
        break;
    }
    case Unmodelled::structure_update: {
        const VkAccelerationStructureBuildGeometryInfoKHR update = {
            .mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR};
        b.vk.vkCmdBuildAccelerationStructuresKHR(b.commands, 1, &update, nullptr);
        fails(b.run());
        break;
    }
    case Unmodelled::unknown_address: {
        const VkStridedDeviceAddressRegionKHR table = {.deviceAddress = 64, .size = 64};
        b.vk.vkCmdTraceRaysKHR(b.commands, &table, &table, &table, &table, 1, 1, 1);
        fails(b.run());
        break;
    }
    case Unmodelled::swapchain:
        b.make(b.vk.vkCreateSwapchainKHR, b.vk.vkDestroySwapchainKHR,
               VkSwapchainCreateInfoKHR{.presentMode = VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR});
        break;
    case Unmodelled::count:
        break;
    }
    return "";
}

TEST(Adversary, RefusesByNameWhatTheManualLists) {
    std::string listed;
    for (int index = 0; index < static_cast<int>(Unmodelled::count); ++index) {
        const std::string what(layer::describe(static_cast<Unmodelled>(index)));
        SCOPED_TRACE(what);
        Bench b;
        const std::string name = provoke(b, static_cast<Unmodelled>(index));
        EXPECT_EQ(b.findings(layer::finding::refusal),
                  std::vector<std::string>{"the adversary does not model " + what + name});
        listed += "| " + what + (name.empty() ? "" : " NAME") + " |\n";
    }
    // The first cell of each row of the page's table.
    const std::string page = read_file(SOURCE_DIR "/docs/adversary.md", mebibyte);
    std::string documented;
    for (const std::string& line : split(page.substr(page.find("## What it refuses")), '\n')) {
        if (line.starts_with("## ") && !documented.empty())
            break;
        if (line.starts_with("| ") && !line.starts_with("| It does not model"))
            documented += line.substr(0, line.find('|', 1) + 1) + "\n";
    }
    EXPECT_EQ(documented, listed);
}

} // namespace
} // namespace vksubpass::adversary
