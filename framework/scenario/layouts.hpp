// The layouts of a scenario's images. Only the pass under test makes transitions.
#pragma once

#include "scenario/scenario.hpp"

namespace vksubpass {

// The one layout that the operations of a subpass, or of one side of the pass, share for a resource.
VkImageLayout layout_during(const Scenario& scenario, std::span<const Operation> operations, uint32_t resource);
// From the fill up to the pass, and from the pass up to the readback.
VkImageLayout layout_before(const Scenario& scenario, uint32_t resource);
VkImageLayout layout_after(const Scenario& scenario, uint32_t resource);

VkImageLayout attachment_layout(VkImageAspectFlags aspects);

} // namespace vksubpass
