#include "layers/adversary/run/stream.hpp"

namespace vksubpass::adversary {

Stream::Stream(const layer::Device& device, VkQueue queue, uint32_t family)
    : device_(device), vk_(device.next), queue_(queue) {
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = family};
    check(vk_.vkCreateCommandPool(device.handle, &pool, nullptr, &pool_));
    const VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = pool_,
                                                  .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  .commandBufferCount = 1};
    check(vk_.vkAllocateCommandBuffers(device.handle, &commands, &commands_));
    check(device.adopt(device.handle, commands_));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vk_.vkCreateFence(device.handle, &fence, nullptr, &fence_));
}

Stream::~Stream() {
    for (const Chunk& chunk : chunks_) {
        vk_.vkDestroyBuffer(device_.handle, chunk.buffer, nullptr);
        vk_.vkFreeMemory(device_.handle, chunk.memory, nullptr);
    }
    vk_.vkDestroyFence(device_.handle, fence_, nullptr);
    vk_.vkDestroyCommandPool(device_.handle, pool_, nullptr);
}

void Stream::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const {
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = accesses};
    vk_.vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &barrier, 0, nullptr, 0,
                             nullptr);
}

VkCommandBuffer Stream::next() {
    if (!std::exchange(recording_, true)) {
        const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                                .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        check(vk_.vkBeginCommandBuffer(commands_, &begin));
    }
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    return commands_;
}

void Stream::finish() {
    if (!recording_)
        return;
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    check(vk_.vkEndCommandBuffer(commands_));
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    check(vk_.vkQueueSubmit(queue_, 1, &submit, fence_));
    check(vk_.vkWaitForFences(device_.handle, 1, &fence_, VK_TRUE, UINT64_MAX));
    check(vk_.vkResetFences(device_.handle, 1, &fence_));
    for (const auto& action : when_done_)
        action();
    abandon();
}

void Stream::abandon() {
    when_done_.clear();
    for (Chunk& chunk : chunks_)
        chunk.used = 0;
    if (std::exchange(recording_, false))
        vk_.vkResetCommandPool(device_.handle, pool_, 0);
}

void Stream::add_chunk(size_t size) {
    Chunk& chunk = chunks_.emplace_back();
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = size,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vk_.vkCreateBuffer(device_.handle, &info, nullptr, &chunk.buffer));
    VkMemoryRequirements needs;
    vk_.vkGetBufferMemoryRequirements(device_.handle, chunk.buffer, &needs);
    chunk.memory =
        allocate_memory(device_, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                        VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    check(vk_.vkBindBufferMemory(device_.handle, chunk.buffer, chunk.memory, 0));
    void* mapped = nullptr;
    check(vk_.vkMapMemory(device_.handle, chunk.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    chunk.bytes = {static_cast<uint8_t*>(mapped), size};
}

Stream::Staging Stream::stage(size_t size) {
    // A multiple of every texel's size, as a copy's offset must be.
    constexpr size_t alignment = 96;
    constexpr size_t smallest_chunk = 1 << 20;
    const size_t padded = (size + alignment - 1) / alignment * alignment;
    const auto fits = [&](const Chunk& chunk) { return chunk.used + padded <= chunk.bytes.size(); };
    if (std::ranges::none_of(chunks_, fits))
        add_chunk(std::max(padded, smallest_chunk));
    Chunk& chunk = *std::ranges::find_if(chunks_, fits);
    const size_t offset = std::exchange(chunk.used, chunk.used + padded);
    return {.buffer = chunk.buffer, .offset = offset, .bytes = chunk.bytes.subspan(offset, size)};
}

} // namespace vksubpass::adversary
