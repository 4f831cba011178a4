// Turns on the project's fault and adversary layers, and proves that they loaded.
#pragma once

#include "base/environment.hpp"
#include "gpu/settings.hpp"

#include <vector>
#include <volk.h>

namespace vksubpass::gpu {

// Top first: each layer lists itself before it asks those below.
std::vector<VkPhysicalDeviceToolProperties> active_tools(VkInstance instance, VkPhysicalDevice physical);

// The layers to enable below validation, top first. Makes the loader find them beside the binary, whatever its
// variables say. Throws SetupError for an unknown fault.
std::vector<const char*> prepare_own_layers(const Settings& settings, ScopedEnvironment& environment);

// Throws SetupError unless the chain really runs validation (if `validated`), fault, adversary, in that order.
void verify_own_layers(const Settings& settings, bool validated, VkInstance instance, VkPhysicalDevice physical);

// How many races the adversary has had to run in their recorded order on this device since the last call; 0 without it.
uint32_t take_kept_in_order(VkDevice device);

} // namespace vksubpass::gpu
