// The adversary on lavapipe, under calls that the suite's own cases do not make: what it models, reports and refuses.
#include "adversary_bench.hpp"
#include "base/text.hpp"
#include "layers/plumbing/refusal.hpp"

namespace vksubpass::adversary {
namespace {

using layer::Unmodelled;
using Texts = std::vector<std::string>;

constexpr uint32_t increment[] = {
#include "increment.comp.inc"
};
constexpr uint32_t sample[] = {
#include "sample.comp.inc"
};
constexpr uint32_t addressed[] = {
#include "addressed.comp.inc"
};

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;

void fill(Bench& b, const Bench::Buffer& buffer, uint32_t value, VkDeviceSize offset = 0) {
    b.vk.vkCmdFillBuffer(b.commands, buffer.handle, offset, 4, value);
}

void copy(Bench& b, const Bench::Buffer& source, const Bench::Buffer& target) {
    const VkBufferCopy region = {.size = 4};
    b.vk.vkCmdCopyBuffer(b.commands, source.handle, target.handle, 1, &region);
}

void clear(Bench& b, VkImage image, uint32_t value, uint32_t level = 0, uint32_t layer = 0) {
    const VkClearColorValue color = {.uint32 = {value}};
    const VkImageSubresourceRange range = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                                           .baseMipLevel = level,
                                           .levelCount = 1,
                                           .baseArrayLayer = layer,
                                           .layerCount = 1};
    b.vk.vkCmdClearColorImage(b.commands, image, general, &color, 1, &range);
}

void read_texel(Bench& b, VkImage image, const Bench::Buffer& target, uint32_t level = 0, uint32_t layer = 0) {
    const VkBufferImageCopy region = {.imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                                                           .mipLevel = level,
                                                           .baseArrayLayer = layer,
                                                           .layerCount = 1},
                                      .imageExtent = {.width = 1, .height = 1, .depth = 1}};
    b.vk.vkCmdCopyImageToBuffer(b.commands, image, general, target.handle, 1, &region);
}

// Binds the shader that increments the second of two buffers. The descriptors are written after the set is bound.
void bind_increment(Bench& b, const Bench::Buffer& other, const Bench::Buffer& counter) {
    const Bench::Compute compute = b.compute(increment, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2);
    const VkDescriptorBufferInfo buffers[] = {{.buffer = other.handle, .range = 4},
                                              {.buffer = counter.handle, .range = 4}};
    const VkDescriptorUpdateTemplateEntry entry = {
        .descriptorCount = 2, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .stride = sizeof buffers[0]};
    const VkDescriptorUpdateTemplateCreateInfo info = {.sType =
                                                           VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                                                       .descriptorUpdateEntryCount = 1,
                                                       .pDescriptorUpdateEntries = &entry,
                                                       .descriptorSetLayout = compute.set_layout};
    b.vk.vkUpdateDescriptorSetWithTemplate(
        b.device, compute.set,
        b.make(b.vk.vkCreateDescriptorUpdateTemplate, b.vk.vkDestroyDescriptorUpdateTemplate, info), buffers);
}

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

TEST(Adversary, ExplainsARaceOnceAndByName) {
    Bench b;
    const Bench::Buffer source = b.buffer();
    const Bench::Buffer target = b.buffer();
    const VkDebugUtilsObjectNameInfoEXT name = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                .objectType = VK_OBJECT_TYPE_BUFFER,
                                                .objectHandle = std::bit_cast<uint64_t>(source.handle),
                                                .pObjectName = "particles"};
    vkSetDebugUtilsObjectNameEXT(b.device, &name);
    for (const char* text : {"first frame", "second frame"}) {
        const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = text};
        source.words[0] = 0;
        vkCmdBeginDebugUtilsLabelEXT(b.commands, &label);
        fill(b, source, 7);
        vkCmdEndDebugUtilsLabelEXT(b.commands);
        copy(b, source, target);
        ASSERT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(target.words[0], 0U);
    }
    EXPECT_EQ(b.findings(layer::finding::certain_race),
              Texts{"read after write of the buffer \"particles\" (256 bytes)\n"
                    "  first:  vkCmdFillBuffer \"first frame\" (CLEAR/TRANSFER_WRITE)\n"
                    "  second: vkCmdCopyBuffer (COPY/TRANSFER_READ)\n"
                    "  order them by a pipeline barrier CLEAR/TRANSFER_WRITE -> COPY/TRANSFER_READ"});
}

TEST(Adversary, SeesNoRaceBetweenRangesLevelsLayersOrElementsThatDiffer) {
    Bench b;
    const Bench::Buffer other = b.buffer();
    const Bench::Buffer counter = b.buffer();
    fill(b, other, 1);
    fill(b, other, 2, 4);
    bind_increment(b, other, counter);
    b.vk.vkCmdDispatch(b.commands, 1, 1, 1);
    VkImageCreateInfo info = Bench::image_info();
    info.mipLevels = 2;
    info.arrayLayers = 40;
    VkImage image = b.image(info);
    clear(b, image, 3, 0, 33);
    clear(b, image, 4, 1, 33);
    clear(b, image, 5, 1, 1);
    b.barrier();
    read_texel(b, image, other, 1, 33);
    ASSERT_EQ(b.run(), VK_SUCCESS);
    EXPECT_EQ(b.races(), 0U);
    EXPECT_EQ(other.words[0], 4U);
    EXPECT_EQ(counter.words[0], 1U);
}

TEST(Adversary, NeedsItsSecondScheduleForTwoIdenticalCommands) {
    const auto count = [](const char* schedule, bool ordered) {
        Bench b(schedule);
        const Bench::Buffer counter = b.buffer();
        bind_increment(b, b.buffer(), counter);
        b.vk.vkCmdDispatch(b.commands, 1, 1, 1);
        if (ordered)
            b.barrier();
        b.vk.vkCmdDispatch(b.commands, 1, 1, 1);
        EXPECT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(b.findings(layer::finding::possible_race).empty(), ordered);
        return counter.words[0];
    };
    EXPECT_EQ(count(layer::reverse_schedule, false), 2U);
    EXPECT_EQ(count(layer::stale_schedule, false), 1U);
    EXPECT_EQ(count(layer::stale_schedule, true), 2U);
}

TEST(Adversary, OrdersOnlyWhatPrecedesAnEvent) {
    for (const bool before : {true, false}) {
        Bench b;
        const Bench::Buffer source = b.buffer();
        const Bench::Buffer target = b.buffer();
        VkEvent event = b.make(b.vk.vkCreateEvent, b.vk.vkDestroyEvent,
                               VkEventCreateInfo{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
        const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
        constexpr VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
        fill(b, source, 7, before ? 0 : 4);
        b.vk.vkCmdSetEvent(b.commands, event, stage);
        fill(b, source, 7, before ? 4 : 0);
        b.vk.vkCmdWaitEvents(b.commands, 1, &event, stage, stage, 1, &barrier, 0, nullptr, 0, nullptr);
        copy(b, source, target);
        ASSERT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(target.words[0], before ? 7U : 0U);
        EXPECT_EQ(b.races(), before ? 0U : 1U);
        EXPECT_EQ(b.vk.vkGetEventStatus(b.device, event), VK_EVENT_SET);
    }
}

TEST(Adversary, HoldsBackOnlyTheStagesThatWaitForASemaphore) {
    for (const VkPipelineStageFlags2 stages : {VK_PIPELINE_STAGE_2_COPY_BIT, VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT}) {
        Bench b;
        const Bench::Buffer source = b.buffer();
        const Bench::Buffer target = b.buffer();
        VkSemaphoreSubmitInfo semaphore = {
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
            .semaphore = b.make(b.vk.vkCreateSemaphore, b.vk.vkDestroySemaphore,
                                VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}),
            .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        fill(b, source, 7);
        b.submit({.signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &semaphore});
        copy(b, source, target);
        semaphore.stageMask = stages;
        ASSERT_EQ(b.run({.waitSemaphoreInfoCount = 1, .pWaitSemaphoreInfos = &semaphore}), VK_SUCCESS);
        EXPECT_EQ(target.words[0], stages == VK_PIPELINE_STAGE_2_COPY_BIT ? 7U : 0U);
    }
}

TEST(Adversary, WaitsForATimelineValueThatTheHostSignalsLater) {
    Bench b;
    const Bench::Buffer buffer = b.buffer();
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore semaphore =
        b.make(b.vk.vkCreateSemaphore, b.vk.vkDestroySemaphore,
               VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type});
    const VkSemaphoreSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                        .semaphore = semaphore,
                                        .value = 1,
                                        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSemaphoreSubmitInfo signal = wait;
    signal.value = 2;
    fill(b, buffer, 7);
    b.barrier(VK_PIPELINE_STAGE_HOST_BIT);
    b.submit({.waitSemaphoreInfoCount = 1,
              .pWaitSemaphoreInfos = &wait,
              .signalSemaphoreInfoCount = 1,
              .pSignalSemaphoreInfos = &signal});
    EXPECT_EQ(buffer.words[0], 0U);
    const VkSemaphoreSignalInfo go = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = 1};
    b.vk.vkSignalSemaphore(b.device, &go);
    uint64_t value = 0;
    b.vk.vkGetSemaphoreCounterValue(b.device, semaphore, &value);
    EXPECT_EQ(value, 2U);
    EXPECT_EQ(buffer.words[0], 7U);
}

TEST(Adversary, ReportsARaceWithASubmissionUntilTheHostHasWaitedForIt) {
    for (const bool waits : {true, false}) {
        Bench b;
        VkImage image = b.image(Bench::image_info());
        VkFence fence = b.make(b.vk.vkCreateFence, b.vk.vkDestroyFence,
                               VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
        clear(b, image, 1);
        b.submit({}, fence);
        if (waits)
            b.vk.vkWaitForFences(b.device, 1, &fence, VK_TRUE, UINT64_MAX);
        clear(b, image, 2);
        ASSERT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(b.races(), waits ? 0U : 1U);
    }
}

TEST(Adversary, FollowsBuffersAndImagesThatShareMemory) {
    for (const bool ordered : {true, false}) {
        Bench b;
        const Bench::Buffer one = b.buffer();
        const Bench::Buffer from_buffer = b.buffer();
        const Bench::Buffer from_image = b.buffer();
        VkImageCreateInfo info = Bench::image_info();
        info.flags = VK_IMAGE_CREATE_ALIAS_BIT;
        VkDeviceMemory memory = b.memory();
        VkImage written = b.image(info, memory);
        VkImage read = b.image(info, memory);
        clear(b, written, 1);
        b.run();
        fill(b, one, 7);
        clear(b, written, 8);
        if (ordered)
            b.barrier();
        copy(b, b.buffer(&one), from_buffer);
        read_texel(b, read, from_image);
        ASSERT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(from_buffer.words[0], ordered ? 7U : 0U);
        EXPECT_EQ(from_image.words[0], ordered ? 8U : 1U);
        EXPECT_EQ(b.findings(layer::finding::certain_race).size(), ordered ? 0U : 2U);
    }
}

TEST(Adversary, DestroysAWriteThatRacesWithOneToADifferentAlias) {
    for (const bool ordered : {true, false}) {
        Bench b;
        const Bench::Buffer result = b.buffer();
        VkDeviceMemory memory = b.memory();
        VkImageCreateInfo info = Bench::image_info();
        clear(b, b.image(info, memory), 1);
        if (ordered)
            b.barrier();
        info.extent.width = 8;
        VkImage second = b.image(info, memory);
        clear(b, second, 2);
        b.barrier();
        read_texel(b, second, result);
        ASSERT_EQ(b.run(), VK_SUCCESS);
        EXPECT_EQ(result.words[0] == 2, ordered);
    }
}

TEST(Adversary, KeepsQueryResultsAndCopiesThem) {
    Bench b;
    const Bench::Buffer results = b.buffer();
    VkQueryPool pool =
        b.make(b.vk.vkCreateQueryPool, b.vk.vkDestroyQueryPool,
               VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                     .queryCount = 2,
                                     .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT});
    bind_increment(b, b.buffer(), b.buffer());
    b.vk.vkCmdResetQueryPool(b.commands, pool, 0, 2);
    b.vk.vkCmdBeginQuery(b.commands, pool, 0, 0);
    b.vk.vkCmdDispatch(b.commands, 2, 1, 1);
    b.vk.vkCmdDispatch(b.commands, 3, 1, 1);
    b.vk.vkCmdEndQuery(b.commands, pool, 0);
    b.vk.vkCmdDispatch(b.commands, 7, 1, 1);
    b.vk.vkCmdCopyQueryPoolResults(b.commands, pool, 0, 2, results.handle, 0, 8, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    ASSERT_EQ(b.run(), VK_SUCCESS);
    EXPECT_EQ(std::vector(results.words, results.words + 4), (std::vector<uint32_t>{5, 1, 0, 0}));
    uint64_t values[2] = {};
    EXPECT_EQ(b.vk.vkGetQueryPoolResults(b.device, pool, 0, 2, sizeof values, values, 8, VK_QUERY_RESULT_64_BIT),
              VK_NOT_READY);
    EXPECT_EQ(values[0], 5U);
}

// The calls below need be valid only as far as the adversary reads them, since none reaches the driver.
VkPipeline make_graphics(Bench& b, VkGraphicsPipelineCreateInfo info) {
    const VkPipelineRasterizationStateCreateInfo discard = {.rasterizerDiscardEnable = VK_TRUE};
    info.pRasterizationState = &discard;
    info.layout = b.compute(increment, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2).layout;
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
        write_descriptor(b, VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM, general);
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
        EXPECT_EQ(b.findings(layer::finding::refusal), Texts{"the adversary does not model " + what + name});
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
