// Vulkan's rules on the attachments and subpasses of a render pass. Those on its dependencies are the spec model's.
#pragma once

#include "frame/complaint.hpp"
#include "spec/render_pass.hpp"

namespace vksubpass {

// Every number in the pass must name something that exists.
void check_attachments(const Complainer& complainer, const spec::RenderPass& pass);

} // namespace vksubpass
