// A command buffer in the recording state that is never submitted.
#pragma once

#include "gpu/device.hpp"

namespace vksubpass::gpu {

class Recording {
public:
    // With `inherited` it is a secondary command buffer that continues that render pass.
    Recording(const Device& device, uint32_t queue_family, const VkCommandBufferInheritanceInfo* inherited = nullptr);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    VkCommandBuffer commands = VK_NULL_HANDLE;

private:
    const Device& device_;
    VkCommandPool pool_ = VK_NULL_HANDLE;
};

} // namespace vksubpass::gpu
