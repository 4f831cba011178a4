// What can surround a pair of operations, for the `surroundings` suite and for the test that it covers them all.
#pragma once

#include "scenario/hazards.hpp"

namespace vksubpass {

// One value of one surrounding.
struct Level {
    std::string name;
    uint32_t surrounding = 0;
    bool stands_alone = false;
    // Changes nothing where the value means nothing to the pair.
    std::function<void(Scenario&, const Hazard&)> apply;
};

const std::vector<Level>& levels();
Scenario plain_scenario(const Hazard& pair);
// False, with the scenario as it was, where the value is not possible in it.
bool try_level(Scenario& scenario, const Hazard& pair, const Level& level);

} // namespace vksubpass
