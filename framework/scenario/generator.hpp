// Random scenarios that every legal driver must pass.
#pragma once

#include "scenario/scenario.hpp"

namespace vksubpass {

// 2 to 12 subpasses, with dependencies of which none can be spared. Depends on nothing but its arguments.
Scenario generate_scenario(uint64_t seed, uint64_t index);

} // namespace vksubpass
