// The pNext chains and arrays of Vulkan's structures.
#pragma once

#include <vector>
#include <vulkan/vulkan_core.h>

namespace vksubpass::layer {

inline std::vector<const VkBaseInStructure*> links_of(const void* chain) {
    std::vector<const VkBaseInStructure*> links;
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext)
        links.push_back(link);
    return links;
}

// The structure of a type in a chain, or null.
template <typename Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type)
        link = link->pNext;
    return reinterpret_cast<const Structure*>(link);
}

// Optional arrays are null where they are left out.
template <typename Value>
std::vector<Value> copy_of(const Value* values, size_t count) {
    return std::vector<Value>(values, values + (values != nullptr ? count : 0));
}

template <typename Value>
const Value* data_or_null(const std::vector<Value>& values) {
    return values.empty() ? nullptr : values.data();
}

template <typename Value>
uint32_t count_of(const std::vector<Value>& values) {
    return static_cast<uint32_t>(values.size());
}

} // namespace vksubpass::layer
