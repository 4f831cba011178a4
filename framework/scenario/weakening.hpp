// Ways to spoil one dependency of a scenario while its Vulkan calls stay valid.
#pragma once

#include "scenario/model.hpp"

namespace vksubpass {

enum class Weakening {
    absent, // or with empty scopes, where a rule demands it or an implicit one would stand in
    source_stage,
    destination_stage,
    all_graphics, // on the external side, where the work is not graphics
    source_access,
    destination_access,
    void_masks, // the structure's own masks are right, and a chained barrier replaces them by nothing
    by_region,
    wrong_view,
};

// Empty unless the result is valid and certain to race. The scenario must be complete.
std::optional<Plan> weaken(const Scenario& scenario, size_t dependency, Weakening weakening);

// The dependencies worth weakening: all of up to four, and otherwise the first two and the last two.
std::vector<size_t> sampled_dependencies(const Scenario& scenario);

// The scenario without each of those that it rests on, implicit ones included.
std::vector<Plan> controls(const Scenario& scenario);

} // namespace vksubpass
