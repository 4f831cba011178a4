// Holds every render case against the spec model, without a device.
#include "frame/json.hpp"
#include "frame/soundness.hpp"
#include "frame/validity.hpp"
#include "judges/frame_check.hpp"
#include "judges/scenario_suite.hpp"
#include "render/surroundings.hpp"

#include <fmt/ranges.h>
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
    for (const spec::UnclearRace& race : spec::unclear_races(FrameTimeline(program)))
        ASSERT_TRUE(std::ranges::any_of(race.points, [](spec::Ambiguity point) {
            return tested_points.contains(point);
        })) << spec::info_of(race.points.front()).name;
    // A generated frame may need its dependencies under the strict reading alone, and a control must race under all.
    EXPECT_TRUE(name.starts_with("generated.") || !controls(program.frame()).empty());
}

TEST(RenderCases, AreValidAndSoundAndRaceWithoutTheirDependency) {
    each_driver_case(check_case);
}

TEST(ApplicationMistakes, AreValidAndCertainToRace) {
    const std::vector<Case> cases = std::ranges::find(suites(), "application_mistakes", &Suite::name)->cases();
    ASSERT_FALSE(cases.empty());
    for (const Case& one : cases) {
        const std::unique_ptr<Check> check = one.build();
        const Program& program = dynamic_cast<const FrameCheck&>(*check).program();
        EXPECT_NO_THROW(FrameCheck::accept(program.frame(), Target::layer)) << one.name;
        EXPECT_FALSE(spec::races(FrameTimeline(program), spec::Reading::generous).empty()) << one.name;
    }
}

// Reads the cases back, and does not trust the suite's own account of what it has covered.
TEST(Surroundings, EachOperationMeetsEachValueOnEitherSideOfEachBoundary) {
    using Meeting = std::tuple<Boundary, const OperationType*, int, size_t>;
    std::set<Meeting> met;
    for (const NamedScenario& named :
         std::ranges::find(scenario_suites(), "surroundings", &ScenarioSuite::name)->list()) {
        const Scenario& scenario = named.scenario;
        std::vector<Operation> operations;
        scenario.each_operation([&](const Operation& one, bool) { operations.push_back(one); });
        const Boundary boundary = !scenario.before.empty()         ? Boundary::incoming
                                  : !scenario.after.empty()        ? Boundary::outgoing
                                  : scenario.subpasses.size() == 1 ? Boundary::barrier
                                                                   : Boundary::subpasses;
        const Hazard pair = {operations.front(), operations.back(), boundary};
        for (size_t level = 0; level < levels().size(); ++level) {
            Scenario again = scenario, plain = plain_scenario(pair);
            levels()[level].apply(again, pair);
            if (again == scenario && try_level(plain, pair, levels()[level]))
                met.insert({{boundary, pair.first.type, 0, level}, {boundary, pair.second.type, 1, level}});
        }
    }
    std::set<std::string> missing;
    for (const Boundary boundary : {Boundary::subpasses, Boundary::incoming, Boundary::outgoing, Boundary::barrier}) {
        for (const Hazard& pair : hazards(boundary)) {
            for (size_t level = 0; level < levels().size(); ++level) {
                for (const auto& [side, type] : {std::pair(0, pair.first.type), std::pair(1, pair.second.type)}) {
                    Scenario plain = plain_scenario(pair);
                    if (!met.contains({boundary, type, side, level}) && try_level(plain, pair, levels()[level]))
                        missing.insert(fmt::format("{} {} {} {}", static_cast<int>(boundary), type->name, side,
                                                   levels()[level].name));
                }
            }
        }
    }
    EXPECT_EQ(fmt::format("{}", fmt::join(missing, "\n")), "");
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
