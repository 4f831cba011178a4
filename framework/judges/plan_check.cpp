#include "judges/plan_check.hpp"

#include "judges/hazard_check.hpp"
#include "judges/render_check.hpp"
#include "scenario/explain.hpp"
#include "scenario/json.hpp"
#include "scenario/repair.hpp"
#include "scenario/soundness.hpp"

#include <nlohmann/json.hpp>

namespace vksubpass {

std::unique_ptr<Specimen> PlanCheck::load(const nlohmann::json& saved, Target target) {
    Scenario scenario;
    try {
        scenario = scenario_from_json(saved);
    } catch (const std::invalid_argument& error) {
        throw SetupError(error.what());
    }
    if (const std::string_view reason = flaw(scenario); !reason.empty())
        throw SetupError("the scenario cannot be run: " + std::string(reason));
    Plan plan = make_plan(std::move(scenario));
    if (const std::string problem = target == Target::driver ? soundness(plan).problem : invalidity(plan);
        !problem.empty())
        throw SetupError("the scenario is not fit to run: " + problem);
    return std::make_unique<PlanCheck>(std::move(plan), target);
}

Topics PlanCheck::topics() const {
    return {.required = features_of(plan_).names_with_extensions()};
}

std::string PlanCheck::explain() const {
    return vksubpass::explain(plan_) + (target_ == Target::layer ? explain_races(plan_) : "");
}

Result PlanCheck::run(gpu::Session& session) const {
    if (target_ == Target::layer)
        return run_on_layer(plan_, session);
    // Otherwise a slip in a new case would be charged to the driver.
    if (const std::string problem = soundness(plan_).problem; !problem.empty())
        throw std::logic_error("the case is not fit to run: " + problem);
    return run_on_driver(plan_, session);
}

nlohmann::json PlanCheck::save() const {
    return to_json(plan_.scenario);
}

std::vector<std::unique_ptr<Specimen>> PlanCheck::simpler() const {
    std::vector<Scenario> scenarios = simpler_scenarios(plan_.scenario);
    // A driver's case gets its dependencies anew. The layer may be shown a race, so there they go one by one.
    for (size_t index = 0; target_ == Target::layer && index < plan_.scenario.dependencies.size(); ++index) {
        std::vector<Dependency>& dependencies = scenarios.emplace_back(plan_.scenario).dependencies;
        dependencies.erase(dependencies.begin() + static_cast<ptrdiff_t>(index));
    }
    std::vector<std::unique_ptr<Specimen>> checks;
    for (Scenario& scenario : scenarios) {
        if (target_ == Target::driver ? repair(scenario)
                                      : flaw(scenario).empty() && invalidity(make_plan(scenario)).empty())
            checks.push_back(std::make_unique<PlanCheck>(make_plan(std::move(scenario)), target_));
    }
    return checks;
}

std::string PlanCheck::cause(const Result& failure) const {
    if (failure.findings.empty() || failure.findings.front().id.empty())
        return "unexplained";
    return target_ == Target::layer ? hazard_cause(plan_, failure.findings.front()) : failure.findings.front().id;
}

} // namespace vksubpass
