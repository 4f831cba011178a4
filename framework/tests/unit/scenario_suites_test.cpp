// Holds every render case against the spec model, without a device.
#include "frame/json.hpp"
#include "frame/soundness.hpp"
#include "frame/validity.hpp"
#include "judges/scenario_suite.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <set>

namespace vksubpass {
namespace {

// The points that some cases are about. No other case may rest on an unclear order.
const std::set<spec::Ambiguity> tested_points = {spec::Ambiguity::view_offset, spec::Ambiguity::external_all_commands};

void check_case(const std::string& name, const Program& program) {
    SCOPED_TRACE(name);
    ASSERT_NO_THROW({
        try {
            valid_program(program.frame());
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
            throw;
        }
    });
    const Soundness verdict = soundness(program);
    ASSERT_EQ(verdict.problem, "");
    EXPECT_TRUE(verdict.has_certain_check);
    for (const spec::UnclearRace& race :
         verdict.unclear ? spec::unclear_races(FrameTimeline(program)) : std::vector<spec::UnclearRace>())
        ASSERT_TRUE(std::ranges::any_of(race.points, [](spec::Ambiguity point) {
            return tested_points.contains(point);
        })) << spec::info_of(race.points.front()).name;
    // A generated frame may need its dependencies under the strict reading alone, and a control must race under all.
    EXPECT_TRUE(name.starts_with("generated.") || !controls(program.frame()).empty());
}

TEST(RenderCases, AreValidAndSoundAndRaceWithoutTheirDependency) {
    each_driver_case(check_case);
}

TEST(RenderCases, ComeBackTheSameFromJson) {
    size_t count = 0;
    for (const ScenarioSuite& suite : scenario_suites()) {
        for (const FrameCase& one : frame_cases(suite)) {
            if (count++ % 23 != 0)
                continue;
            const Frame frame = one.frame();
            ASSERT_EQ(frame_from_json(nlohmann::json::parse(to_json(frame).dump())), frame)
                << suite.name << '.' << one.name;
        }
    }
}

} // namespace
} // namespace vksubpass
