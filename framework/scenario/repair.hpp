// Gives a scenario just the dependencies that it needs, and makes it simpler step by step.
#pragma once

#include "scenario/scenario.hpp"

namespace vksubpass {

// Valid, and free of races under every reading. It must have no flaw.
bool is_sound(const Scenario& scenario);

// Completes the dependencies, adds those that are missing and drops those that can be spared.
// False where no dependencies make it sound.
bool repair(Scenario& scenario);

// Scenarios that are one step simpler, the boldest step first. They have no flaw, but may race or be invalid.
std::vector<Scenario> simpler_scenarios(const Scenario& scenario);

} // namespace vksubpass
