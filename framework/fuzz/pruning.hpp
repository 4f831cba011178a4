// Removes the parts of a frame that nothing uses any more, and numbers the rest anew.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

// Used or not, and open to change.
template <class Visit>
void each_reference(spec::Subpass& subpass, Visit visit) {
    for (std::vector<spec::Reference>* list : {&subpass.inputs, &subpass.colors, &subpass.resolves})
        std::ranges::for_each(*list, visit);
    visit(subpass.depth_stencil);
    visit(subpass.depth_stencil_resolve);
    visit(subpass.shading_rate);
}

// Render passes that are never begun, attachments of no subpass, and resources and images that nothing names.
void drop_unused_objects(Frame& frame);

// The colour, input and depth/stencil attachments of a subpass that neither its commands nor its resolves use.
void drop_idle_references(Frame& frame);

} // namespace vksubpass
