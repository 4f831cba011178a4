// What synchronization validation must say, on made-up messages, and how a failure is put down to a known defect.
#include "cases/known_defects.hpp"
#include "judges/frame_check.hpp"
#include "judges/hazard_check.hpp"
#include "judges/scenario_suite.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

const gpu::Message read_after_write = {"SYNC-HAZARD-READ-AFTER-WRITE", "vkCmdDraw(): a hazard"};
const gpu::Message write_after_read = {"SYNC-HAZARD-WRITE-AFTER-READ", "vkCmdNextSubpass(): a layout transition"};

Program correct(const Hazard& pair) {
    return Program(lower_as(pair.across(), Spelling::rp2));
}

Program weakened(const Hazard& pair, Weakening weakening = Weakening::absent) {
    return weaken(correct(pair).frame(), 0, weakening).value();
}

Result judged(const Program& program, const std::vector<gpu::Message>& messages) {
    return judge_hazards(program, messages).result;
}

TEST(LayerVerdict, AnyMessageOnACorrectFrameFails) {
    const Program program = correct(hazard("fragment_buffer_write", "vertex_buffer_read"));
    EXPECT_EQ(judged(program, {}).status, Status::pass);
    EXPECT_FALSE(judged(program, {}).cannot_fail);
    for (const gpu::Message& message :
         {read_after_write, gpu::Message{"VUID-VkSubpassDependency2-srcSubpass-02245", ""}}) {
        EXPECT_EQ(judged(program, {message}).status, Status::fail);
        EXPECT_EQ(judged(program, {message}).findings.at(0).kind, Finding::Kind::false_positive);
    }
    EXPECT_EQ(judged(program, {write_after_read}).signature,
              "false positive: SYNC-HAZARD-WRITE-AFTER-READ in vkCmdNextSubpass, of a layout transition");
}

TEST(LayerVerdict, AMissingHazardFails) {
    const Program racy = weakened(hazard("fragment_buffer_write", "vertex_buffer_read"));
    EXPECT_EQ(judged(racy, {read_after_write}).status, Status::pass);
    EXPECT_EQ(judged(racy, {}).status, Status::fail);
    EXPECT_EQ(judged(racy, {}).signature, "missed: READ_AFTER_WRITE FRAGMENT_SHADER/SHADER_STORAGE_WRITE -> "
                                          "VERTEX_SHADER/SHADER_STORAGE_READ between subpasses");
}

TEST(LayerVerdict, TwoStoresOfOneStageMustBeReportedToo) {
    EXPECT_EQ(judged(weakened(hazard("fragment_buffer_write", "fragment_buffer_write")), {}).status, Status::fail);
}

TEST(LayerVerdict, ARaceThatRestsOnAddressesCannotFail) {
    const Program racy =
        weakened(hazard("fragment_buffer_write", "fragment_buffer_read").distant(), Weakening::by_region);
    EXPECT_EQ(judged(racy, {}).status, Status::warn);
    EXPECT_TRUE(judged(racy, {read_after_write}).cannot_fail);
}

TEST(LayerVerdict, AnUnclearRaceExcusesOnlyAHazardOfItsKindAndNamesItsPoint) {
    const Hazard pair = hazard("fragment_buffer_write", "fragment_buffer_write");
    const Program program(lower_as(pair.across({.dst_scope = {stage::fragment_shader}}), Spelling::rp2));
    EXPECT_EQ(judged(program, {}).status, Status::pass);
    const Result warned = judged(program, {{"SYNC-HAZARD-WRITE-AFTER-WRITE", ""}});
    EXPECT_EQ(warned.status, Status::warn);
    EXPECT_EQ(warned.signature, "unclear: a hazard that rests on write_visibility");
    EXPECT_EQ(judged(program, {write_after_read}).status, Status::fail);
}

TEST(KnownDefects, ASignNeedsOneValueOfEachOfItsNames) {
    const KnownDefect defect = {.signs = {{{"finding", {"missed"}}, {"rule", {"1", "2"}}}, {{"other", {"sign"}}}}};
    EXPECT_TRUE(defect.shows_in({{"finding", "missed"}, {"rule", "3"}, {"rule", "2"}}));
    EXPECT_TRUE(defect.shows_in({{"other", "sign"}}));
    EXPECT_FALSE(defect.shows_in({{"finding", "false"}, {"rule", "2"}}));
    EXPECT_FALSE(defect.shows_in({{"finding", "missed"}}));
}

TEST(KnownDefects, EachInputLoadsAndCanFail) {
    ASSERT_FALSE(known_defects().empty());
    for (const KnownDefect& defect : known_defects()) {
        const std::unique_ptr<Specimen> input = defect.input();
        EXPECT_TRUE(is_case_name(defect.case_name()) && !defect.signs.empty()) << defect.name;
        if (const auto* frame = dynamic_cast<const FrameCheck*>(input.get())) {
            EXPECT_FALSE(judged(frame->program(), {}).cannot_fail) << defect.name;
        }
    }
}

TEST(HazardSuites, MostWrongViewsArePlainToALayer) {
    const std::vector<Case> cases = std::ranges::find(suites(), "hazards_view", &Suite::name)->cases();
    const auto is_plain = [](const Case& item) {
        return judged(dynamic_cast<const FrameCheck&>(*item.build()).program(), {}).status == Status::fail;
    };
    EXPECT_GT(std::ranges::count_if(cases, is_plain), std::ssize(cases) * 3 / 4);
}

} // namespace
} // namespace vksubpass
