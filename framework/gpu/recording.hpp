// A command buffer in the recording state that is never submitted.
#pragma once

#include "gpu/device.hpp"

namespace vksubpass::gpu {

class Recording {
public:
    explicit Recording(const Device& device);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    VkCommandBuffer commands = VK_NULL_HANDLE;

private:
    const Device& device_;
    VkCommandPool pool_ = VK_NULL_HANDLE;
};

} // namespace vksubpass::gpu
