// The parts of a frame in words.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

// Its label, or else what kind of command it is.
std::string name_of(const Step& step);
// "color_write in subpass 0", "compute_buffer_read after the pass". The pass is the frame's first.
std::string describe(const Program& program, const Step& step);
// "'albedo'", "the stencil of 'depth'"
std::string describe_plane(const Frame& frame, uint32_t plane);

// A subpass of the frame's first render pass, or VK_SUBPASS_EXTERNAL.
uint32_t subpass_of(const Step& step);
// "between subpasses", "into the pass"
std::string_view boundary_between(const Step& first, const Step& second);
// "READ_AFTER_WRITE"
std::string hazard_between(const PlaneAccess& first, const PlaneAccess& second);

// Everything in it, for someone who has to rebuild it by hand.
std::string explain(const Program& program);

// What is true of it whatever its result, as pairs such as {"boundary", "into the pass"}.
std::vector<std::pair<std::string, std::string>> facts_of(const Program& program);

} // namespace vksubpass
