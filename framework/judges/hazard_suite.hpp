// How the files in suites/hazards make cases for the validation layer out of scenarios.
#pragma once

#include "judges/scenario_suite.hpp"

namespace vksubpass {

struct NamedWeakening {
    std::string_view suffix;
    Weakening weakening;
};

// Those of a driver suite, each with the suite's name before its own. Throws std::logic_error for an unknown suite.
std::vector<NamedScenario> scenarios_of(std::string_view driver_suite);

// A case for each scenario, each of its sampled dependencies and each weakening under which it is valid and races.
// The layer reads all spellings into one form, so a scenario has only one: the first that can express it.
std::vector<Case> weakened_cases(std::string_view suite, const std::vector<NamedScenario>& scenarios,
                                 std::initializer_list<NamedWeakening> weakenings);

// Each case of each driver suite, as it is.
std::vector<Case> driver_cases_for_layer(std::string_view suite);

} // namespace vksubpass

// Defines a function that gives the cases of a layer suite, whose name it has in `suite`.
#define HAZARD_SUITE(id, text)                                                                                         \
    static std::vector<Case> id##_cases(std::string_view suite);                                                       \
    [[maybe_unused]] static const bool id##_registered = register_suite(                                               \
        {.name = #id, .target = Target::layer, .purpose = (text), .cases = [] { return id##_cases(#id); }});           \
    static std::vector<Case> id##_cases(std::string_view suite)
