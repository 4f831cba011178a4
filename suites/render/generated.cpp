// Random scenarios: the generators of `vksubpass fuzz`, and a small sample of them for every run.
// The sample has a seed of its own, so its cases are the same whatever --seed says.
#include "base/random.hpp"
#include "judges/plan_check.hpp"
#include "judges/scenario_suite.hpp"
#include "scenario/generator.hpp"

namespace vksubpass {
namespace {

std::unique_ptr<Specimen> for_driver(uint64_t seed, uint64_t index) {
    return std::make_unique<PlanCheck>(make_plan(generate_scenario(seed, index)), Target::driver);
}

// One dependency is weakened. Where that makes no race, the layer gets the correct scenario.
std::unique_ptr<Specimen> for_layer(uint64_t seed, uint64_t index) {
    const Scenario scenario = generate_scenario(seed, index);
    Random random(seed + 1, index);
    const size_t dependency = random.below(scenario.dependencies.size());
    const auto weakening = static_cast<Weakening>(random.below(static_cast<uint32_t>(Weakening::wrong_view) + 1));
    std::optional<Plan> weakened = weaken(scenario, dependency, weakening);
    return std::make_unique<PlanCheck>(weakened ? std::move(*weakened) : make_plan(scenario), Target::layer);
}

[[maybe_unused]] const bool registered[] = {
    register_generator({"render", Target::driver, 1, for_driver,
                        [](const nlohmann::json& saved) { return PlanCheck::load(saved, Target::driver); }}),
    register_generator({"hazard", Target::layer, 1, for_layer,
                        [](const nlohmann::json& saved) { return PlanCheck::load(saved, Target::layer); }}),
};

} // namespace

SUITE(generated, "A fixed sample of the random scenarios that `vksubpass fuzz` runs.") {
    constexpr uint64_t sample_seed = 0;
    // Those of the first 24 in which the loss of any dependency shows over the adversary.
    for (const uint64_t number : {0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 16, 18, 19, 20, 21, 23})
        add("sample" + std::to_string(number), generate_scenario(sample_seed, number * 1000));
}

} // namespace vksubpass
