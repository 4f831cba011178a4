// Waiting for the device in a way that a paused run or a long case does not turn into a timeout.
#pragma once

#include "gpu/device.hpp"

#include <chrono>
#include <functional>

namespace vksubpass::gpu {

// Throws VulkanError, with VK_TIMEOUT once the limit has passed while the process was running.
void wait_for_fence(const Device& device, VkFence fence, std::chrono::duration<double> limit);

// Called after each wait that succeeds. A worker uses it to say that a case with many submissions is alive.
inline std::function<void()> on_progress;

} // namespace vksubpass::gpu
