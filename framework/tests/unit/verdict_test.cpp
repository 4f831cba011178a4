// What turns a verdict: one wrong byte, a message that should not have come, and one that should have.
#include "base/random.hpp"
#include "judges/hazard_check.hpp"
#include "judges/render_check.hpp"
#include "judges/scenario_suite.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

const gpu::Message read_after_write = {"SYNC-HAZARD-READ-AFTER-WRITE", "a hazard"};

Plan plan_for(const Scenario& scenario) {
    return make_plan(spelled({"", scenario}, Spelling::rp2));
}

Plan storage_plan() {
    return plan_for(hazard("fragment_buffer_write", "vertex_buffer_read").across());
}

Contents correct(const Plan& plan) {
    return final_contents(plan, {}, initial_contents(plan, {}));
}

Contents in_reverse(const Plan& plan) {
    Contents contents = initial_contents(plan, {});
    for (auto step = static_cast<uint32_t>(plan.steps.size()); step-- > 0;)
        apply_step(plan, step, {}, contents);
    return contents;
}

Result verdict(const Plan& plan, const std::vector<Contents>& submissions, std::vector<gpu::Message> messages = {}) {
    Rendering rendering = {.messages = std::move(messages)};
    for (const Contents& actual : submissions)
        rendering.record(plan, {}, correct(plan), actual);
    return judge_rendering(plan, rendering);
}

TEST(DriverVerdict, AnyOneWrongBitFails) {
    const Plan plan = storage_plan();
    EXPECT_EQ(verdict(plan, {correct(plan)}).status, Status::pass);
    for (uint64_t sample = 0; sample < 100; ++sample) {
        Random random(1, sample);
        Contents actual = correct(plan);
        Cells& cells = actual[random.below(actual.size())];
        cells[random.below(cells.size())] ^= 1U << random.below(32);
        const Result result = verdict(plan, {actual});
        ASSERT_EQ(result.status, Status::fail) << sample;
        EXPECT_EQ(result.findings.at(0).kind, Finding::Kind::wrong_data);
        EXPECT_TRUE(result.findings[0].message.ends_with("(1 of 1024 elements)")) << result.findings[0].message;
    }
}

TEST(DriverVerdict, OneWrongSubmissionFailsWithItsRateAndCause) {
    const Plan plan = storage_plan();
    const Result result = verdict(plan, {correct(plan), in_reverse(plan), correct(plan)});
    EXPECT_EQ(result.reason, "driver: wrong data in 1 of 3 submissions");
    EXPECT_NE(result.findings.at(0).message.find("stale: the value from before fragment_buffer_write in subpass 0"),
              std::string::npos);
}

TEST(DriverVerdict, AMessageWarnsAndNeverHidesWrongData) {
    const Plan plan = storage_plan();
    const Result warned = verdict(plan, {correct(plan)}, {read_after_write});
    EXPECT_EQ(warned.status, Status::warn);
    EXPECT_EQ(warned.findings.at(0).kind, Finding::Kind::false_positive);
    EXPECT_EQ(verdict(plan, {in_reverse(plan)}, {read_after_write}).status, Status::fail);
}

TEST(DriverVerdict, WrongDataOnlyWarnsWhereTheSpecificationIsUnclear) {
    const Plan plan = plan_for(hazard("compute_buffer_write", "vertex_buffer_read", Boundary::incoming)
                                   .across({.src_scope = {stage::all_commands, memory::memory_write}}));
    EXPECT_EQ(verdict(plan, {in_reverse(plan)}).status, Status::warn);
}

TEST(LayerVerdict, AnUnexpectedHazardFails) {
    EXPECT_EQ(judge_hazards(storage_plan(), {}).status, Status::pass);
    const Result result = judge_hazards(storage_plan(), {&read_after_write, 1});
    EXPECT_EQ(result.status, Status::fail);
    EXPECT_EQ(result.findings.at(0).kind, Finding::Kind::false_positive);
}

TEST(LayerVerdict, AMissingHazardFails) {
    const Plan racy = *weaken(storage_plan().scenario, 0, Weakening::absent);
    EXPECT_EQ(judge_hazards(racy, {&read_after_write, 1}).status, Status::pass);
    const Result result = judge_hazards(racy, {});
    EXPECT_EQ(result.status, Status::fail);
    EXPECT_EQ(result.findings.at(0).kind, Finding::Kind::missed);
}

// Otherwise a case could pass on a driver that ran it backwards.
TEST(ExpectedData, DiffersWhenAnyPairRunsInReverse) {
    for (const Boundary boundary : {Boundary::subpasses, Boundary::incoming, Boundary::outgoing, Boundary::barrier}) {
        for (const Hazard& pair : hazards(boundary)) {
            // What these read is the resource itself, as the pass or the host leaves it.
            if (pair.first.kind->effect == Effect::none || pair.second.kind->effect == Effect::none)
                continue;
            const Plan plan = plan_for(pair.across());
            EXPECT_FALSE(matches(plan, correct(plan), in_reverse(plan))) << pair.name();
        }
    }
}

} // namespace
} // namespace vksubpass
