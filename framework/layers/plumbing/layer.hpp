// What every layer of the project shares: loader negotiation, dispatch, and a line in the list of active tools.
// A layer defines describe_layer(), and is built by add_vulkan_layer().
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include <volk.h>
#include <vulkan/vk_layer.h>

namespace vksubpass::layer {

// A layer that keeps state for each device derives from this.
struct Device {
    virtual ~Device() = default;

    VkDevice handle = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    // The next layer down. Where a command comes from a KHR extension, its core name leads to it as well.
    VolkDeviceTable next{};
    PFN_vkGetDeviceProcAddr next_proc = nullptr;
    // Makes a command buffer or queue that the layer obtained itself usable by the layers below.
    PFN_vkSetDeviceLoaderData adopt = nullptr;
    // What describe_layer() gave for the device's instance.
    std::string layer_name;
    std::string description;
};

// The device of a VkDevice, VkQueue or VkCommandBuffer.
Device& device_of(const void* dispatchable);

// A device-level command. It stands in for the KHR spelling of its name too, and only where the next layer has it.
struct Hook {
    template <typename Function>
    Hook(std::string_view command, Function* hook)
        : name(command), function(reinterpret_cast<PFN_vkVoidFunction>(hook)) {}

    std::string_view name;
    PFN_vkVoidFunction function;
};

struct Layer {
    std::string name;        // as in the manifest
    std::string description; // shown by vkGetPhysicalDeviceToolProperties
    std::vector<Hook> hooks;
    // Optional: makes the state of a device, which is deleted just before the device is destroyed.
    std::unique_ptr<Device> (*make_device)() = nullptr;
    // Optional: has the last word on any name without a hook, given what the next layer has for it.
    PFN_vkVoidFunction (*other_command)(std::string_view name, PFN_vkVoidFunction next) = nullptr;
    // Optional: the same for the commands of an instance.
    PFN_vkVoidFunction (*instance_command)(std::string_view name, PFN_vkVoidFunction next) = nullptr;
};

// Called for each new instance. An exception fails vkCreateInstance, and its text goes to standard error.
Layer describe_layer();

// The structure of a type in a pNext chain, or null.
template <typename Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type)
        link = link->pNext;
    return reinterpret_cast<const Structure*>(link);
}

} // namespace vksubpass::layer
