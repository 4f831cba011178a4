// A Vulkan driver that offers everything and executes nothing, so that invalid and racy work has somewhere safe to go.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>
#include <vulkan/vulkan_core.h>

namespace vksubpass::null_driver {

struct Command {
    std::string_view name;
    PFN_vkVoidFunction function;
};

// A command from a function or a lambda, which must have the command's own signature.
#define COMMAND(name, ...)                                                                                             \
    Command {                                                                                                          \
        #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(__VA_ARGS__))                              \
    }

constexpr VkDeviceSize descriptor_size = 64;

// Whether the registry that the driver was built from has the extension. It offers no other.
bool has_commands_of(std::string_view extension);

std::vector<Command> physical_device_commands();
std::vector<Command> object_commands();

// Answers a count-then-fill call.
template <class Items, class Out, class Store>
VkResult answer(const Items& items, uint32_t* count, Out* out, Store store) {
    const auto available = static_cast<uint32_t>(std::size(items));
    *count = out == nullptr ? available : std::min(*count, available);
    for (uint32_t index = 0; out != nullptr && index < *count; ++index)
        store(items[index], out[index]);
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

// Calls `fill` on the structure of this type in a chain of outputs, if it is there.
template <class Structure, class Fill>
void fill_in(void* chain, VkStructureType type, Fill fill) {
    for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr; link = link->pNext)
        if (link->sType == type)
            fill(*reinterpret_cast<Structure*>(link));
}

void fill_limits(VkPhysicalDeviceLimits& limits);
void fill_extended_properties(void* chain, uint32_t views);
// maxMultiviewViewCount: the engine version in the instance's application info, or 32 where that is 0.
uint32_t views_of(VkPhysicalDevice physical);

} // namespace vksubpass::null_driver
