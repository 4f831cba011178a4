#include "judges/scenario_suite.hpp"

#include "gpu/errors.hpp"
#include "judges/layer_scenarios.hpp"
#include "judges/plan_check.hpp"
#include "scenario/soundness.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

std::vector<ScenarioSuite>& registered() {
    static std::vector<ScenarioSuite> all;
    return all;
}

std::string case_name(const ScenarioSuite& suite, const NamedScenario& named, Spelling spelling) {
    return fmt::format("{}.{}_{}", suite.name, named.name, name_of(spelling));
}

// Stands for the features, without the cost of a plan.
uint64_t device_key(const Scenario& scenario, Spelling spelling) {
    Features features;
    Scenario::each_operation(
        scenario, [&](const Operation& operation, bool /*in_pass*/) { features |= operation.kind->features; });
    uint64_t key = uint64_t{spelling == Spelling::barrier2} * 2 + scenario.view_masks.empty();
    for (const Feature feature : features.list())
        key = key * 67 + static_cast<uint64_t>(feature) + 6;
    return key;
}

std::vector<Case> driver_cases(const ScenarioSuite& suite) {
    const auto scenarios = std::make_shared<const std::vector<NamedScenario>>(suite.list());
    std::vector<Case> cases;
    for (const NamedScenario& named : *scenarios) {
        for (const Spelling spelling : spellings_of(named.scenario)) {
            cases.push_back({case_name(suite, named, spelling),
                             [scenarios, &named, spelling] {
                                 return std::make_unique<PlanCheck>(make_plan(spelled(named, spelling)),
                                                                    Target::driver);
                             },
                             device_key(named.scenario, spelling)});
        }
    }
    return cases;
}

std::vector<Case> layer_cases(std::string_view suite, std::span<const NamedWeakening> weakenings) {
    std::vector<Case> cases;
    for (const NamedScenario& named : layer_scenarios()) {
        const std::string name = fmt::format("{}.{}", suite, named.name);
        if (weakenings.empty())
            cases.push_back({name,
                             [&named] { return std::make_unique<PlanCheck>(make_plan(named.scenario), Target::layer); },
                             device_key(named.scenario, *named.scenario.spelling)});
        for (const size_t index : sampled_dependencies(named.scenario)) {
            for (const auto& [suffix, weakening] : weakenings) {
                if (!weaken(named.scenario, index, weakening))
                    continue;
                const std::string which =
                    named.scenario.dependencies.size() > 1 ? fmt::format("_dependency{}", index) : "";
                cases.push_back(
                    {name + which + std::string(suffix),
                     [&named, index, weakening] {
                         return std::make_unique<PlanCheck>(*weaken(named.scenario, index, weakening), Target::layer);
                     },
                     device_key(named.scenario,
                                weakening == Weakening::void_masks ? Spelling::barrier2 : *named.scenario.spelling)});
            }
        }
    }
    return cases;
}

} // namespace

void ScenarioList::add_if_possible(std::string name, Scenario scenario) {
    if (flaw(scenario).empty())
        add(std::move(name), std::move(scenario));
}

bool register_scenarios(ScenarioSuite suite, std::string_view purpose) {
    registered().insert(std::ranges::upper_bound(registered(), suite.name, {}, &ScenarioSuite::name), suite);
    return register_suite({suite.name, Target::driver, purpose, [suite] { return driver_cases(suite); }});
}

std::span<const ScenarioSuite> scenario_suites() {
    return registered();
}

std::vector<Spelling> spellings_of(const Scenario& scenario) {
    if (scenario.spelling)
        return {*scenario.spelling};
    std::vector<Spelling> spellings = {Spelling::rp1, Spelling::rp2, Spelling::barrier2};
    std::erase_if(spellings, [&](Spelling spelling) { return !can_spell(scenario, spelling); });
    return spellings;
}

Scenario spelled(NamedScenario named, Spelling spelling) {
    if (const std::string_view reason = flaw(named.scenario); !reason.empty())
        throw SetupError(fmt::format("the scenario {} cannot be run: {}", named.name, reason));
    named.scenario.spelling = spelling;
    return complete(std::move(named.scenario));
}

void each_driver_case(const std::function<void(const std::string&, const Plan&)>& visit) {
    for (const ScenarioSuite& suite : scenario_suites()) {
        for (const NamedScenario& named : suite.list()) {
            for (const Spelling spelling : spellings_of(named.scenario))
                visit(case_name(suite, named, spelling), make_plan(spelled(named, spelling)));
        }
    }
}

bool register_hazards(std::string_view name, std::string_view purpose, std::vector<NamedWeakening> weakenings) {
    return register_suite({name, Target::layer, purpose,
                           [name, weakenings = std::move(weakenings)] { return layer_cases(name, weakenings); }});
}

} // namespace vksubpass
