// Holds every render case against the spec model, without a device.
#include "judges/scenario_suite.hpp"
#include "scenario/soundness.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

// The cases that are about a point which the specification leaves unclear.
bool may_be_unclear(std::string_view name, const Plan& plan) {
    const bool offset_in_framebuffer_space =
        std::ranges::any_of(plan.scenario.dependencies, [](const Dependency& one) { return one.view_offset != 0; }) &&
        std::ranges::all_of(plan.steps, [](const Step& step) { return step.kind().in_framebuffer_space(); });
    return offset_in_framebuffer_space || name.starts_with("all_commands.external_");
}

TEST(RenderCases, AreValidFreeOfRacesAndReadOnlyDefinedValues) {
    each_driver_case([](const std::string& name, const Plan& plan) {
        const Soundness verdict = soundness(plan);
        EXPECT_EQ(verdict.problem, "") << name;
        EXPECT_TRUE(!verdict.unclear || may_be_unclear(name, plan)) << name;
    });
}

TEST(RenderCases, RaceWithoutTheirDependency) {
    each_driver_case(
        [](const std::string& name, const Plan& plan) { EXPECT_FALSE(controls(plan.scenario).empty()) << name; });
}

} // namespace
} // namespace vksubpass
