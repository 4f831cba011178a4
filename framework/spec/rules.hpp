// The valid-usage rules on subpass dependencies and their neighbours.
#pragma once

#include "spec/features.hpp"
#include "spec/render_pass.hpp"

namespace vksubpass::spec {

struct Validity {
    std::vector<std::string> broken;  // VUIDs that every reading of the specification finds broken
    std::vector<std::string> unclear; // VUIDs that only some readings do

    [[nodiscard]] bool valid() const { return broken.empty() && unclear.empty(); }
};

// One vkCmdPipelineBarrier or vkCmdPipelineBarrier2 inside a subpass.
struct SubpassBarrier {
    bool legacy = false;
    uint32_t subpass = 0;
    VkDependencyFlags flags = 0;
    std::vector<Masks> barriers;
};

Validity check(const RenderPass& pass, const Features& features);
Validity check(const RenderPass& pass, const SubpassBarrier& barrier, const Features& features);

// The features without which the stages, accesses, flags and chains of the pass's dependencies are invalid.
Features features_for(const RenderPass& pass);

} // namespace vksubpass::spec
