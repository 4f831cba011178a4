// Sorts a layer's wrong verdicts on hazards by what they have in common. It changes no verdict.
#pragma once

#include "scenario/plan.hpp"
#include "spec/races.hpp"

namespace vksubpass {

// Whether a command makes the access other than through the framebuffer.
bool bypasses_framebuffer(const spec::Event& event);

// "mesh_shader": the kind of access or of ordering that a layer must follow to see any of these races. Where one of
// them needs nothing special, that race in words, so that a new defect never hides behind a known one.
std::string cause_of_miss(const Plan& plan, const spec::Timeline& timeline, std::span<const spec::Race> races);

// The same for a hazard that was reported without a race, by the plan and by what the message speaks of.
std::string cause_of_false_hazard(const Plan& plan, const spec::Timeline& timeline, std::string_view id,
                                  std::string_view message);

} // namespace vksubpass
