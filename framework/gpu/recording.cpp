#include "gpu/recording.hpp"

namespace vksubpass::gpu {

Recording::Recording(const Device& device) : device_(device) {
    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .queueFamilyIndex = device.queue_family};
    require_success(device.vk.vkCreateCommandPool(device.handle, &pool_info, nullptr, &pool_), "vkCreateCommandPool");
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_,
                                           .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                           .commandBufferCount = 1};
    require_success(device.vk.vkAllocateCommandBuffers(device.handle, &info, &commands), "vkAllocateCommandBuffers");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require_success(device.vk.vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
}

Recording::~Recording() {
    device_.vk.vkDestroyCommandPool(device_.handle, pool_, nullptr);
}

} // namespace vksubpass::gpu
