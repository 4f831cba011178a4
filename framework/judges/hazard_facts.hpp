// What is true of a race, or of a frame in which a layer sees one, whatever the layer. Known defects have their signs
// among these facts.
#pragma once

#include "cases/catalog.hpp"
#include "frame/timeline.hpp"

namespace vksubpass {

// "READ_AFTER_WRITE"
std::string hazard_of(const spec::Event& first, const spec::Event& second);
// "between subpasses"
std::string_view boundary_of(const spec::Event& first, const spec::Event& second);
// "FRAGMENT_SHADER/INPUT_ATTACHMENT_READ", "a store", "a layout transition"
std::string kind_of(const spec::Event& event);

Facts facts_of_race(const Program& program, const FrameTimeline& timeline, const spec::Race& race);
// Of all the accesses and dependencies of the frame, but not of its fill and readback.
Facts facts_of_accesses(const Program& program, const FrameTimeline& timeline);

} // namespace vksubpass
