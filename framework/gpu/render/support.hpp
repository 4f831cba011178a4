// What a plan asks of a device beyond features: formats and limits.
#pragma once

#include "gpu/device.hpp"
#include "scenario/plan.hpp"

namespace vksubpass::gpu {

VkImageCreateInfo image_info(const Plan& plan, const Store& store);
VkBufferUsageFlags buffer_usage(const Store& store);

// The plan with what it leaves to the device filled in. Throws Unsupported with what is needed and what is there.
Plan fit_to_device(Plan plan, const Adapter& adapter, const Device& device);

} // namespace vksubpass::gpu
