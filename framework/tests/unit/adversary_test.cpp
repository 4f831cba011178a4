// The adversary on lavapipe, under calls that the suite's own cases do not make: what it models and reports.
#include "adversary_bench.hpp"

namespace vksubpass::adversary {
namespace {

using Texts = std::vector<std::string>;

constexpr uint32_t increment[] = {
#include "increment.comp.inc"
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

} // namespace
} // namespace vksubpass::adversary
