// What every layer of the project shares: loader negotiation, dispatch, and a line in the list of active tools.
// A layer defines describe_layer(), and is built by add_vulkan_layer().
#pragma once

#include "layers/plumbing/chain.hpp"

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
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR get_surface_capabilities = nullptr;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    // The next layer down. Where a command comes from an extension, its core name leads to it as well.
    VolkDeviceTable next{};
    PFN_vkGetDeviceProcAddr next_proc = nullptr;
    // Makes a command buffer or queue that the layer obtained itself usable by the layers below.
    PFN_vkSetDeviceLoaderData adopt = nullptr;
    std::string layer_name;
};

// The device of a VkDevice, VkQueue or VkCommandBuffer.
Device& device_of(const void* dispatchable);

// A command's name without KHR, EXT or AMD.
std::string_view without_suffix(std::string_view command);

// A device-level command. It stands in for its name with a suffix too, and only where the next layer has it.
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
    std::unique_ptr<Device> (*make_device)(const Layer&) = nullptr;
    // Optional: has the last word on any name without a hook, given what the next layer has for it.
    PFN_vkVoidFunction (*other_command)(std::string_view name, PFN_vkVoidFunction next) = nullptr;
    // Optional: the same for the commands of an instance.
    PFN_vkVoidFunction (*instance_command)(std::string_view name, PFN_vkVoidFunction next) = nullptr;
};

// Called for each new instance. An exception fails vkCreateInstance, and its text goes to standard error.
Layer describe_layer();

} // namespace vksubpass::layer
