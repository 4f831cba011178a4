// A failed Vulkan call, as an exception.
#pragma once

#include "base/errors.hpp"
#include "spec/registry.hpp"

namespace vksubpass {

// A Vulkan call failed, or a wait ran out (VK_TIMEOUT). The device may be unusable afterwards.
struct VulkanError : std::runtime_error {
    VulkanError(VkResult failure, const std::string& call)
        : std::runtime_error(call + " returned " + spec::name_of(failure)), result(failure) {}

    VkResult result;
};

inline void require_success(VkResult result, const char* call) {
    if (result != VK_SUCCESS)
        throw VulkanError(result, call);
}

} // namespace vksubpass
