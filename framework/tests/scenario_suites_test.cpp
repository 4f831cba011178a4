// Holds every render case against the spec model, without a device.
#include "judges/scenario_suite.hpp"
#include "scenario/soundness.hpp"

#include <gtest/gtest.h>
#include <set>

namespace vksubpass {
namespace {

template <class Visit>
void each_case(Visit visit) {
    for (const ScenarioSuite& suite : scenario_suites()) {
        for (const NamedScenario& named : suite.list()) {
            const std::string name = std::string(suite.name) + "." + named.name;
            if (const std::string_view reason = flaw(named.scenario); !reason.empty()) {
                ADD_FAILURE() << name << ": " << reason;
                continue;
            }
            for (const Spelling spelling : spellings_of(named.scenario))
                visit(name + "_" + std::string(name_of(spelling)), make_plan(spelled(named.scenario, spelling)));
        }
    }
}

// The cases that are about a point which the specification leaves unclear.
bool may_be_unclear(std::string_view name, const Plan& plan) {
    const bool offset_in_framebuffer_space =
        std::ranges::any_of(plan.scenario.dependencies, [](const Dependency& one) { return one.view_offset != 0; }) &&
        std::ranges::all_of(plan.steps, [](const Step& step) { return step.kind().in_framebuffer_space(); });
    return offset_in_framebuffer_space || name.starts_with("by_region.textbook_") ||
           name.starts_with("all_commands.external_");
}

TEST(RenderCases, AreValidFreeOfRacesAndReadOnlyDefinedValues) {
    each_case([](const std::string& name, const Plan& plan) {
        const Soundness verdict = soundness(plan);
        EXPECT_EQ(verdict.problem, "") << name;
        EXPECT_TRUE(!verdict.unclear || may_be_unclear(name, plan)) << name;
    });
}

TEST(RenderCases, RaceWithoutTheirDependency) {
    each_case([](const std::string& name, const Plan& plan) { EXPECT_FALSE(controls(plan.scenario).empty()) << name; });
}

TEST(RenderCases, CoverManyCombinationsOfMasksAndFlags) {
    size_t cases = 0;
    std::set<std::tuple<uint64_t, uint64_t, uint64_t, uint64_t, uint32_t>> combinations;
    each_case([&](const std::string& /*name*/, const Plan& plan) {
        ++cases;
        for (const spec::Dependency& dependency : plan.passes.front().info.dependencies) {
            const auto [before, after] = dependency.effective();
            combinations.emplace(before.stages, before.accesses, after.stages, after.accesses, dependency.flags);
        }
    });
    EXPECT_GE(cases, 2000U);
    EXPECT_GE(combinations.size(), 500U);
}

} // namespace
} // namespace vksubpass
