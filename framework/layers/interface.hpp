// What the binary and its layers agree on.
#pragma once

#include <vulkan/vulkan_core.h>

namespace vksubpass::layer {

constexpr const char* adversary_name = "VK_LAYER_VKSUBPASS_adversary";
constexpr const char* fault_name = "VK_LAYER_VKSUBPASS_fault";
// The environment variable that names the fault. The layer repeats the name as its description among the active tools.
constexpr const char* fault_variable = "VKSUBPASS_FAULT";

// The adversary's one command of its own, from vkGetDeviceProcAddr.
constexpr const char* take_kept_in_order_name = "vksubpassTakeKeptInOrder";
using TakeKeptInOrder = uint32_t(VKAPI_PTR*)(VkDevice);

} // namespace vksubpass::layer
