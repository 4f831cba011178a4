// What a command accesses in the subpass that it runs in, which a secondary command buffer does not know by itself.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

struct AttachmentAspect {
    VkImageAspectFlagBits aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    uint32_t resource = 0;
    uint32_t layers = 0; // in any view
};

std::vector<AttachmentAspect> aspects_of(const BeginPass& begin, uint32_t attachment);

// Takes the accesses that the command makes in one view, apart from the framebuffer's. Gives all, for every view.
std::vector<Use> uses_in_subpass(const BeginPass& begin, uint32_t subpass, const Action& action,
                                 std::span<const Use> uses);

} // namespace vksubpass::adversary
