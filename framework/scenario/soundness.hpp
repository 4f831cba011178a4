// Whether a scenario can be run, and whether every legal driver must pass it.
#pragma once

#include "scenario/plan.hpp"

namespace vksubpass {

constexpr uint32_t max_subpasses = 64;
constexpr uint32_t max_operations = 256;
constexpr uint32_t max_dependencies = 256;
constexpr uint32_t max_resources = 64;
constexpr uint32_t max_side = 256;

// Why no plan can be made of it; empty if one can. Safe on any value.
std::string_view flaw(const Scenario& scenario);

struct Soundness {
    std::string problem;  // why the plan is invalid, races or reads undefined values; empty if it does not
    bool unclear = false; // one reading of the specification has a race and another has none
};

Soundness soundness(const Plan& plan);

// Why the Vulkan calls of the plan would be invalid; empty if they are valid, though perhaps racy.
std::string invalidity(const Plan& plan);

} // namespace vksubpass
