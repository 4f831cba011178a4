// The render scenarios from which the hazard suites are derived.
#pragma once

#include "judges/scenario_suite.hpp"

namespace vksubpass {

// Named "suite_scenario", and complete. Every operation and every variation of a dependency is among them.
const std::vector<NamedScenario>& layer_scenarios();

} // namespace vksubpass
