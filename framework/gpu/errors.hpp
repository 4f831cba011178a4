// The three ways in which a case or a run ends early.
#pragma once

#include "spec/registry.hpp"

#include <stdexcept>

namespace vksubpass {

// The run cannot be made as asked: exit status 2.
struct SetupError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The device or the layer lacks what the case needs: the case is skipped, with this reason.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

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
