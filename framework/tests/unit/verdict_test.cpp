// What turns a verdict: one wrong byte, a message that should not have come, and one that should have.
#include "base/random.hpp"
#include "gpu/session.hpp"
#include "judges/hazard_check.hpp"
#include "judges/render_check.hpp"
#include "judges/scenario_suite.hpp"

#include <gtest/gtest.h>
#include <ranges>

namespace vksubpass {
namespace {

const gpu::Message read_after_write = {"SYNC-HAZARD-READ-AFTER-WRITE", "a hazard"};

Program program_for(const Scenario& scenario) {
    return Program(lower_as(scenario, Spelling::rp2));
}

Program storage_program() {
    return program_for(hazard("fragment_buffer_write", "vertex_buffer_read").across());
}

Contents only_checked(const Program& program, Contents contents) {
    for (uint32_t plane = 0; plane < contents.size(); ++plane)
        contents[plane].resize(program.frame().resources[resource_of(plane)].checked ? contents[plane].size() : 0);
    return contents;
}

Contents correct(const Program& program) {
    return only_checked(program, final_contents(program, {}));
}

// The fill, and then the rest backwards. A resolve stays behind the draw that feeds it alone.
Contents in_reverse(const Program& program) {
    Contents contents = blank_contents(program);
    std::vector<std::vector<uint32_t>> groups;
    for (uint32_t index = 0; index < program.steps().size(); ++index) {
        const Step& step = program.steps()[index];
        const bool follows = !groups.empty() && step.writes() &&
                             (program.steps()[groups.back().back()].command.label.ends_with("resolve_write") ||
                              program.steps()[groups.back().back()].command.label == "build_input_read") &&
                             (step.as<Resolve>() != nullptr || step.command.label == "build_input_read");
        if (!Program::is_under_test(step))
            apply_step(program, index, {}, contents);
        else if (follows && (groups.back().size() == 1))
            groups.back().push_back(index);
        else if (step.writes())
            groups.push_back({index});
    }
    for (const std::vector<uint32_t>& group : std::views::reverse(groups)) {
        for (const uint32_t index : group)
            apply_step(program, index, {}, contents);
    }
    return only_checked(program, contents);
}

Result verdict(const Program& program, const std::vector<Contents>& submissions,
               std::vector<gpu::Message> messages = {}) {
    const Soundness known = soundness(program);
    Rendering rendering = {.messages = std::move(messages)};
    for (const Contents& actual : submissions)
        rendering.record(program, known, {}, actual);
    return judge_rendering(program, known, rendering);
}

TEST(DriverVerdict, AnyOneWrongBitFails) {
    const Program program = storage_program();
    EXPECT_EQ(verdict(program, {correct(program)}).status, Status::pass);
    for (uint64_t sample = 0; sample < 100; ++sample) {
        Random random(1, sample);
        Contents actual = correct(program);
        Cells& cells = actual[plane_of(random.below(2), 0)];
        cells[random.below(cells.size())] ^= 1U << random.below(32);
        const Result result = verdict(program, {actual});
        ASSERT_EQ(result.status, Status::fail) << sample;
        EXPECT_EQ(result.findings.at(0).kind, Finding::Kind::wrong_data);
        EXPECT_TRUE(result.findings[0].message.ends_with("(1 of 1024 elements)")) << result.findings[0].message;
    }
}

TEST(DriverVerdict, OneWrongSubmissionFailsWithItsRateAndCause) {
    const Program program = storage_program();
    const Result result = verdict(program, {correct(program), in_reverse(program), correct(program)});
    EXPECT_EQ(result.reason, "driver: wrong data in 1 of 3 submissions");
    EXPECT_NE(result.findings.at(0).message.find("stale: the value from before fragment_buffer_write in subpass 0"),
              std::string::npos);
}

TEST(DriverVerdict, AMessageWarnsAndNeverHidesWrongData) {
    const Program program = storage_program();
    const Result warned = verdict(program, {correct(program)}, {read_after_write});
    EXPECT_EQ(warned.status, Status::warn);
    EXPECT_EQ(warned.findings.at(0).kind, Finding::Kind::false_positive);
    EXPECT_EQ(verdict(program, {in_reverse(program)}, {read_after_write}).status, Status::fail);
}

// Whether ALL_COMMANDS takes in the dispatch is unclear. That can reach what the draw read, and nothing else.
Program unclear_program() {
    Scenario scenario = hazard("compute_buffer_write", "vertex_buffer_read", Boundary::incoming)
                            .across({.src_scope = {stage::all_commands, memory::memory_write}});
    scenario.subpasses[0].push_back(op("color_write", 1));
    return program_for(scenario);
}

TEST(DriverVerdict, WrongDataThatAnUnclearOrderCanReachWarnsAndNamesThePoint) {
    const Program program = unclear_program();
    const Result result = verdict(program, {in_reverse(program)});
    EXPECT_EQ(result.status, Status::warn);
    EXPECT_NE(result.reason.find(spec::info_of(spec::Ambiguity::external_all_commands).name), std::string::npos)
        << result.reason;
}

TEST(DriverVerdict, AnUnclearOrderExcusesNoOtherResource) {
    const Program program = unclear_program();
    for (const uint32_t resource : {0, 1}) {
        Contents actual = in_reverse(program);
        actual[plane_of(resource, 0)][5] ^= 1;
        EXPECT_EQ(verdict(program, {in_reverse(program), actual, in_reverse(program)}).reason,
                  "driver: wrong data in 1 of 3 submissions");
    }
}

TEST(DriverVerdict, TheTextbookDependencyIsSettled) {
    const Hazard pair = hazard("color_write", "color_input_read");
    const Program program = program_for(
        pair.across({.src_scope = pair.first.type->scope, .dst_scope = pair.second.type->scope, .flags = by_region}));
    EXPECT_EQ(verdict(program, {in_reverse(program)}).status, Status::fail);
    EXPECT_EQ(judge_hazards(program, {&read_after_write, 1}).result.status, Status::fail);
}

TEST(DriverVerdict, OnlyUndefinedCellsAreLeftOut) {
    Scenario scenario = hazard("color_write", "color_input_read").across();
    scenario.attachments = {{.store_op = store_op::dont_care}};
    scenario.margin = 2;
    const Program program = program_for(scenario);
    const auto status_with_wrong = [&](uint32_t cell) {
        Contents actual = correct(program);
        actual[0][cell] ^= 1;
        return verdict(program, {actual}).status;
    };
    EXPECT_EQ(status_with_wrong(4 * 32 + 2), Status::pass);
    EXPECT_EQ(status_with_wrong(4 * 32 + 1), Status::fail);
    EXPECT_EQ(status_with_wrong(3 * 32 + 2), Status::fail);
}

TEST(ListedScenarios, WithARaceNeverReachADriver) {
    gpu::Session session({.device = "no such device"});
    EXPECT_THROW(
        run_on_driver(program_for({.subpasses = {{op("fragment_buffer_write")}, {op("vertex_buffer_read")}}}), session),
        std::logic_error);
}

// Otherwise a case could pass on a driver that ran it backwards.
TEST(ExpectedData, DiffersWhenAnyPairRunsInReverse) {
    for (const Boundary boundary : {Boundary::subpasses, Boundary::incoming, Boundary::outgoing, Boundary::barrier}) {
        for (const Hazard& pair : hazards(boundary)) {
            // What these read is the resource itself, as the pass or the host leaves it.
            if (pair.first.type->effect == Effect::none || pair.second.type->effect == Effect::none)
                continue;
            const Program program = program_for(pair.across());
            EXPECT_NE(correct(program), in_reverse(program)) << pair.name();
        }
    }
}

} // namespace
} // namespace vksubpass
