// What the rest of the project knows of the null driver.
#pragma once

#include <array>
#include <string_view>
#include <vulkan/vulkan_core.h>

namespace vksubpass::null_driver {

constexpr std::string_view device_name = "vksubpass null device";

constexpr VkQueueFlags graphics_family = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_TRANSFER_BIT;
constexpr VkQueueFlags universal_family = graphics_family | VK_QUEUE_COMPUTE_BIT;
constexpr VkQueueFlags video_family =
    universal_family | VK_QUEUE_VIDEO_DECODE_BIT_KHR | VK_QUEUE_VIDEO_ENCODE_BIT_KHR | VK_QUEUE_OPTICAL_FLOW_BIT_NV;
constexpr std::array queue_families = {universal_family, graphics_family, video_family};

} // namespace vksubpass::null_driver
