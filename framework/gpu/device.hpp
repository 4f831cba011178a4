// A logical device with exactly one set of features on, and its one graphics and compute queue.
#pragma once

#include "gpu/errors.hpp"
#include "spec/features.hpp"

#include <memory>
#include <volk.h>

VK_DEFINE_HANDLE(VmaAllocator)

namespace vksubpass::gpu {

// What the renderer keeps from case to case: shader modules, layouts, pools.
struct Workbench;

struct Device {
    Device(VkInstance instance, VkPhysicalDevice physical_device, uint32_t version, const Features& wanted);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    Features features;
    uint32_t api_version = 0;
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties{};
    VkDevice handle = VK_NULL_HANDLE;
    // Where a command comes from a KHR extension, its core name leads to it as well.
    VolkDeviceTable vk{};
    uint32_t queue_family = 0;
    VkQueue queue = VK_NULL_HANDLE;
    VmaAllocator allocator = VK_NULL_HANDLE;
    std::shared_ptr<Workbench> workbench; // released before the rest
};

} // namespace vksubpass::gpu
