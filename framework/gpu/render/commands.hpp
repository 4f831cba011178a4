// Records the action and synchronization commands of a frame: those that stay within one command buffer and subpass.
#pragma once

#include "gpu/render/objects.hpp"

namespace vksubpass::gpu {

struct RunContext {
    const Device& device;
    const Program& program;
    const Objects& objects;
    Round round;
    uint32_t spin; // rounds of idle work in each invocation of a step that others wait for
};

void record_step(const RunContext& context, VkCommandBuffer commands, uint32_t step);

} // namespace vksubpass::gpu
