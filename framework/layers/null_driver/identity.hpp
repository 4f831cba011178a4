// What the rest of the project knows of the null driver.
#pragma once

#include <array>
#include <string_view>
#include <vulkan/vulkan_core.h>

namespace vksubpass::null_driver {

constexpr std::string_view device_name = "vksubpass null device";

constexpr std::array<VkQueueFlags, 5> queue_families = {
    VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | VK_QUEUE_VIDEO_DECODE_BIT_KHR |
        VK_QUEUE_VIDEO_ENCODE_BIT_KHR | VK_QUEUE_OPTICAL_FLOW_BIT_NV,
    VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_TRANSFER_BIT,
};

} // namespace vksubpass::null_driver
