#include "judges/hazard_suite.hpp"

#include "judges/frame_check.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

Frame frame_of(const NamedScenario& named) {
    if (!named.json.empty())
        return named.frame_in_file();
    return lower_as(named.scenario, spellings_of(named.scenario).front());
}

} // namespace

std::vector<NamedScenario> scenarios_of(std::string_view driver_suite) {
    const auto suite = std::ranges::find(scenario_suites(), driver_suite, &ScenarioSuite::name);
    if (suite == scenario_suites().end())
        throw std::logic_error(fmt::format("there is no driver suite {}", driver_suite));
    std::vector<NamedScenario> scenarios = suite->list();
    for (NamedScenario& named : scenarios)
        named.name = fmt::format("{}_{}", driver_suite, named.name);
    return scenarios;
}

std::vector<Case> weakened_cases(std::string_view suite, const std::vector<NamedScenario>& scenarios,
                                 std::initializer_list<NamedWeakening> weakenings) {
    std::vector<Case> cases;
    for (const NamedScenario& named : scenarios) {
        const auto frame = std::make_shared<const Frame>(frame_of(named));
        const spec::RenderPass& pass = frame->render_passes.front();
        for (const size_t index : sampled_dependencies(pass)) {
            const std::string which = pass.dependencies.size() > 1 ? fmt::format("_dependency{}", index) : "";
            for (const auto& [suffix, weakening] : weakenings) {
                if (!weaken(*frame, index, weakening))
                    continue;
                cases.push_back({.name = fmt::format("{}.{}{}{}", suite, named.name, which, suffix),
                                 .build =
                                     [frame, index, weakening] {
                                         return std::make_unique<FrameCheck>(*weaken(*frame, index, weakening),
                                                                             Target::layer);
                                     },
                                 .source = named.source});
            }
        }
    }
    return cases;
}

std::vector<Case> driver_cases_for_layer(std::string_view suite) {
    std::vector<Case> cases;
    for (const ScenarioSuite& driver_suite : scenario_suites()) {
        for (FrameCase& one : frame_cases(driver_suite)) {
            cases.push_back({.name = fmt::format("{}.{}_{}", suite, driver_suite.name, one.name),
                             .build =
                                 [frame = std::move(one.frame)] {
                                     return std::make_unique<FrameCheck>(Program(frame()), Target::layer);
                                 },
                             .device_key = one.device_key,
                             .source = one.source});
        }
    }
    return cases;
}

} // namespace vksubpass
