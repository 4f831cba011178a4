// What the binary and its layers agree on.
#pragma once

#include <vulkan/vulkan_core.h>

namespace vksubpass::layer {

constexpr const char* adversary_name = "VK_LAYER_VKSUBPASS_adversary";
constexpr const char* fault_name = "VK_LAYER_VKSUBPASS_fault";
// The environment variable that names the fault. The layer repeats the name as its description among the active tools.
constexpr const char* fault_variable = "VKSUBPASS_FAULT";

// The environment variable that names the adversary's schedule, and its values. The first is the default.
constexpr const char* schedule_variable = "VKSUBPASS_SCHEDULE";
constexpr const char* reverse_schedule = "reverse";
constexpr const char* stale_schedule = "stale";

// The environment variable that names a file, to which the adversary then appends what it finds. Each line is a JSON
// object with a "kind" from those below, a "text" for people, and a "key" that equal findings share.
constexpr const char* report_variable = "VKSUBPASS_REPORT";
namespace finding {
constexpr const char* loaded = "loaded";
constexpr const char* refusal = "refusal";
constexpr const char* certain_race = "certain race";
constexpr const char* possible_race = "possible race";
} // namespace finding

// The adversary's one command of its own, from vkGetDeviceProcAddr.
constexpr const char* take_kept_in_order_name = "vksubpassTakeKeptInOrder";
using TakeKeptInOrder = uint32_t(VKAPI_PTR*)(VkDevice);

} // namespace vksubpass::layer
