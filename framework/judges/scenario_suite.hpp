// How a file in suites/render lists its scenarios, and how they become cases for the driver and for the layer.
#pragma once

#include "cases/catalog.hpp"
#include "scenario/hazards.hpp"
#include "scenario/weakening.hpp"

namespace vksubpass {

struct NamedScenario {
    std::string name;
    Scenario scenario;
};

class ScenarioList {
public:
    // Makes a case, `name`_rp1, _rp2 or _barrier2, of each spelling that can express the scenario.
    // One that names its spelling makes that case alone.
    void add(std::string name, Scenario scenario) { scenarios.push_back({std::move(name), std::move(scenario)}); }
    // For matrices, some of whose cells the operations do not allow.
    void add_if_possible(std::string name, Scenario scenario);

    std::vector<NamedScenario> scenarios;
};

struct ScenarioSuite {
    std::string_view name;
    std::vector<NamedScenario> (*list)();
};

bool register_scenarios(ScenarioSuite suite, std::string_view purpose);
// By name.
std::span<const ScenarioSuite> scenario_suites();

std::vector<Spelling> spellings_of(const Scenario& scenario);
// The scenario in one spelling, with its masks worked out. Throws SetupError for one that has a flaw.
Scenario spelled(NamedScenario named, Spelling spelling);

// With its name. Throws SetupError for a scenario that has a flaw.
void each_driver_case(const std::function<void(const std::string&, const Plan&)>& visit);

// A suite of layer cases: every render scenario as it is, or with each of some weakenings that makes it race.
struct NamedWeakening {
    std::string_view suffix;
    Weakening weakening;
};
bool register_hazards(std::string_view name, std::string_view purpose, std::vector<NamedWeakening> weakenings);

} // namespace vksubpass

#define SUITE(suite, purpose)                                                                                          \
    namespace {                                                                                                        \
    struct suite##_suite : ScenarioList {                                                                              \
        void fill();                                                                                                   \
        static std::vector<NamedScenario> list() {                                                                     \
            suite##_suite self;                                                                                        \
            self.fill();                                                                                               \
            return std::move(self.scenarios);                                                                          \
        }                                                                                                              \
    };                                                                                                                 \
    const bool suite##_registered = register_scenarios({#suite, suite##_suite::list}, purpose);                        \
    }                                                                                                                  \
    void suite##_suite::fill()
