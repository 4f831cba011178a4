// What a fault does to a render pass or a barrier. Pure, and valid input gives valid output.
#pragma once

#include "layers/fault/sites.hpp"

namespace vksubpass::fault {

// A layout transition that has been taken out of its render pass.
struct Transition {
    uint32_t attachment = 0;
    VkImageLayout from = VK_IMAGE_LAYOUT_UNDEFINED;
    VkImageLayout to = VK_IMAGE_LAYOUT_UNDEFINED;
    VkImageAspectFlags aspects = 0;
};

struct FaultyPass {
    spec::RenderPass pass;
    std::vector<Transition> before;
    std::vector<Transition> after;
};

// Where the site depends on the render pass instance, this is the pass for the instances that it picks.
FaultyPass rewrite(const layer::FaultInfo& fault, const spec::RenderPass& pass);

// Empty if the barriers are not to be recorded.
std::optional<layer::Barriers> rewrite(const layer::FaultInfo& fault, layer::Barriers barriers, BarrierContext context);

} // namespace vksubpass::fault
