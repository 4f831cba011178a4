// How a file in suites/render lists its scenarios, and how they become cases.
#pragma once

#include "cases/catalog.hpp"
#include "frame/weakening.hpp"
#include "scenario/hazards.hpp"

namespace vksubpass {

struct NamedScenario {
    std::string name;
    Scenario scenario;
    std::source_location source;
    std::string_view json; // of a case that is a frame in a file, and no scenario

    [[nodiscard]] Frame frame_in_file() const;
};

class ScenarioList {
public:
    // Makes a case, `name`_rp1, _rp2 or _barrier2, of each spelling that can express the scenario.
    // One that names its spelling makes that case alone.
    void add(std::string name, Scenario scenario, std::source_location source = std::source_location::current()) {
        scenarios.push_back({.name = std::move(name), .scenario = std::move(scenario), .source = source});
    }
    // For matrices, some of whose cells the operations do not allow.
    void add_if_possible(std::string name, Scenario scenario,
                         std::source_location source = std::source_location::current());
    // Makes a case of each JSON file in a folder of suites/render, named after the file.
    void add_files(std::string_view folder, std::source_location source = std::source_location::current());

    std::vector<NamedScenario> scenarios;
};

struct ScenarioSuite {
    std::string_view name;
    Target target;
    std::vector<NamedScenario> (*list)();
};

bool register_scenarios(ScenarioSuite suite, std::string_view purpose);
// Those for the driver, by name.
std::span<const ScenarioSuite> scenario_suites();

// One scenario in one spelling, or the frame of a file.
struct FrameCase {
    std::string name; // without its suite
    // Throws SetupError for a scenario that has a flaw.
    std::function<Frame()> frame;
    uint64_t device_key = 0;
    std::source_location source;
};

std::vector<FrameCase> frame_cases(const ScenarioSuite& suite);

std::vector<Spelling> spellings_of(const Scenario& scenario);
// The scenario in one spelling, with its masks worked out. Throws SetupError for one that has a flaw.
Frame lower_as(Scenario scenario, Spelling spelling);

// With its full name.
void each_driver_case(const std::function<void(const std::string&, const Program&)>& visit);

} // namespace vksubpass

#define SUITE_FOR(subject, suite, purpose)                                                                             \
    namespace {                                                                                                        \
    struct suite##_suite : ScenarioList {                                                                              \
        void fill();                                                                                                   \
        static std::vector<NamedScenario> list() {                                                                     \
            suite##_suite self;                                                                                        \
            self.fill();                                                                                               \
            return std::move(self.scenarios);                                                                          \
        }                                                                                                              \
    };                                                                                                                 \
    const bool suite##_registered =                                                                                    \
        register_scenarios({.name = #suite, .target = (subject), .list = suite##_suite::list}, purpose);               \
    }                                                                                                                  \
    void suite##_suite::fill()

// Scenarios that every driver must pass.
#define SUITE(suite, purpose) SUITE_FOR(Target::driver, suite, purpose)
// Scenarios for the validation layer alone, which may race.
#define LAYER_SUITE(suite, purpose) SUITE_FOR(Target::layer, suite, purpose)
