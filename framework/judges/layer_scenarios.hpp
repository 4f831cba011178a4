// The render scenarios from which the hazard suites are derived.
#pragma once

#include "judges/scenario_suite.hpp"

namespace vksubpass {

struct NamedFrame {
    std::string name;
    Frame frame;
};

// Named "suite_scenario". Every operation and every variation of a dependency is among them.
const std::vector<NamedFrame>& layer_scenarios();

} // namespace vksubpass
