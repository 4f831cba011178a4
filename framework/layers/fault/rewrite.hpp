// What a fault does to a render pass or a barrier. Pure, and valid input gives valid output.
#pragma once

#include "layers/fault_list.hpp"
#include "layers/plumbing/decode.hpp"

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

FaultyPass rewrite(const layer::FaultInfo& fault, const spec::RenderPass& pass);

struct BarrierContext {
    bool secondary = false;
    bool blending = false; // in the bound pipeline
};

// For a barrier inside a subpass. Empty if it is not to be recorded.
std::optional<layer::PipelineBarrier> rewrite(const layer::FaultInfo& fault, layer::PipelineBarrier barrier,
                                              BarrierContext context);

} // namespace vksubpass::fault
