// A logical device with exactly one set of features on, and its one graphics and compute queue.
#pragma once

#include "base/current_call.hpp"
#include "gpu/errors.hpp"
#include "spec/features.hpp"

#include <memory>
#include <volk.h>

VK_DEFINE_HANDLE(VmaAllocator)

namespace vksubpass::gpu {

// What the executor keeps from case to case: shader modules, layouts, pools.
class DeviceCache;
class Transcript;

// A physical device, and what it offers at one Vulkan version.
struct Adapter {
    Adapter(VkInstance owner, VkPhysicalDevice physical_device, uint32_t version_limit);

    [[nodiscard]] bool has_extension(std::string_view name) const;
    [[nodiscard]] bool is_null() const;

    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties{};
    uint32_t api_version = 0;
    std::vector<VkExtensionProperties> extensions;
    std::vector<VkQueueFamilyProperties> queue_families;
    bool validated = false; // the validation layer is in the chain
};

struct Device {
    // Throws Unsupported, naming what is missing. The null driver's devices have a queue of every family.
    Device(const Adapter& adapter, const Features& wanted);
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
    // Null where the instance lacks VK_EXT_debug_utils.
    PFN_vkSetDebugUtilsObjectNameEXT set_name = nullptr;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label = nullptr;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label = nullptr;
    std::shared_ptr<DeviceCache> cache; // released before the rest
    Transcript* transcript = nullptr;   // while a case is being exported
};

// CALL(device, vkCmdDraw, ...) makes a call so that a crash in it can name it. CHECK also throws if it fails.
#define CALL(device, command, ...) (::vksubpass::note_call(#command), (device).vk.command(__VA_ARGS__))
#define CHECK(device, command, ...) ::vksubpass::require_success(CALL(device, command, __VA_ARGS__), #command)

} // namespace vksubpass::gpu
