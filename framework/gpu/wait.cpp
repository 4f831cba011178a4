#include "gpu/wait.hpp"

#include "base/current_call.hpp"

namespace vksubpass::gpu {

void wait_for_fence(const Device& device, VkFence fence, std::chrono::duration<double> limit) {
    // However long the process is stopped, that uses up one slice.
    constexpr std::chrono::nanoseconds slice = std::chrono::milliseconds(100);
    note_call("vkWaitForFences");
    VkResult result = VK_TIMEOUT;
    for (auto left = limit + slice; result == VK_TIMEOUT && left.count() > 0; left -= slice)
        result = device.vk.vkWaitForFences(device.handle, 1, &fence, VK_TRUE, slice.count());
    require_success(result, "vkWaitForFences");
    if (on_progress)
        on_progress();
}

} // namespace vksubpass::gpu
