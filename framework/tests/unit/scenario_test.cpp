// Scenarios as values: their formats, and how they are generated, saved and shrunk.
#include "base/random.hpp"
#include "gpu/session.hpp"
#include "judges/plan_check.hpp"
#include "scenario/generator.hpp"
#include "scenario/json.hpp"
#include "scenario/repair.hpp"
#include "scenario/soundness.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

// Far enough apart to get different operations and spellings.
std::vector<Scenario> samples() {
    std::vector<Scenario> scenarios;
    for (uint64_t index = 0; index < 20'000; index += 200)
        scenarios.push_back(generate_scenario(7, index));
    return scenarios;
}

TEST(Formats, KeepEveryValueThatAWriterMaySet) {
    Random random(1, 0);
    for (const Format& format : formats()) {
        std::vector<uint32_t> cells = {0, format.mask}, unpacked(500);
        while (cells.size() < unpacked.size())
            cells.push_back(static_cast<uint32_t>(random.next()) & format.mask);
        std::vector<std::byte> texels(cells.size() * format.bytes);
        format.pack(cells, texels.data());
        format.unpack(texels.data(), unpacked);
        EXPECT_EQ(unpacked, cells) << spec::name_of(format.vulkan);
    }
}

TEST(Formats, TakeADepthThatIsRoundedEitherWay) {
    const Format& format = *find_format(VK_FORMAT_D16_UNORM, Medium::depth);
    for (uint32_t cell = 0; cell <= format.mask; ++cell) {
        const auto below = static_cast<uint16_t>(format.clear_value(cell).depthStencil.depth * 65535);
        const uint16_t texels[] = {below, static_cast<uint16_t>(below + 1)};
        uint32_t found[2] = {};
        format.unpack(reinterpret_cast<const std::byte*>(texels), found);
        ASSERT_EQ(std::pair(found[0], found[1]), std::pair(cell, cell));
    }
}

TEST(Generator, GivesSoundScenariosOfTwoToTwelveSubpasses) {
    for (const Scenario& scenario : samples()) {
        ASSERT_EQ(flaw(scenario), "");
        EXPECT_TRUE(is_sound(scenario)) << to_json(scenario);
        EXPECT_GE(scenario.subpasses.size(), 2U);
        EXPECT_LE(scenario.subpasses.size(), 12U);
    }
}

TEST(Generator, DependsOnTheSeedAndIndexAlone) {
    EXPECT_EQ(samples(), samples());
    EXPECT_NE(generate_scenario(7, 0), generate_scenario(8, 0));
    EXPECT_NE(generate_scenario(7, 0), generate_scenario(7, 1));
}

TEST(Scenarios, ExpectNothingOfALayerThatAResolveMayOrMayNotReach) {
    EXPECT_EQ(flaw({.subpasses = {{op("color_resolve_write")}}, .view_masks = {0b111}}), "");
    EXPECT_NE(flaw({.subpasses = {{op("color_resolve_write")}}, .view_masks = {0b101}}), "");
}

TEST(SavedScenarios, ComeBackTheSame) {
    for (const Scenario& scenario : samples())
        EXPECT_EQ(scenario_from_json(nlohmann::json::parse(to_json(scenario).dump())), scenario) << to_json(scenario);
}

TEST(SavedScenarios, WithARaceAreRefusedForADriverOnly) {
    const nlohmann::json racy =
        to_json({.subpasses = {{op("fragment_buffer_write")}, {op("vertex_buffer_read")}}, .spelling = Spelling::rp2});
    EXPECT_THROW(PlanCheck::load(racy, Target::driver), SetupError);
    EXPECT_NE(PlanCheck::load(racy, Target::layer), nullptr);
}

TEST(ListedScenarios, WithARaceNeverReachADriver) {
    const Scenario racy = {.subpasses = {{op("fragment_buffer_write")}, {op("vertex_buffer_read")}},
                           .spelling = Spelling::rp2};
    gpu::Session session({.device = "no such device"});
    EXPECT_THROW(std::ignore = PlanCheck(make_plan(racy), Target::driver).run(session), std::logic_error);
}

TEST(SavedScenarios, PastTheLimitsAreRefused) {
    Scenario scenario = generate_scenario(7, 0);
    scenario.size.width = max_side + 1;
    EXPECT_THROW(PlanCheck::load(to_json(scenario), Target::layer), SetupError);
}

TEST(Shrinking, OffersOnlySoundScenariosAndComesToAnEnd) {
    for (const Scenario& scenario : samples()) {
        std::unique_ptr<Specimen> specimen = PlanCheck::load(to_json(scenario), Target::driver);
        int steps = 0;
        for (auto simpler = specimen->simpler(); !simpler.empty(); simpler = specimen->simpler()) {
            specimen = std::move(simpler.front());
            ASSERT_TRUE(is_sound(scenario_from_json(specimen->save())));
            ASSERT_LT(++steps, 100) << to_json(scenario);
        }
        EXPECT_EQ(scenario_from_json(specimen->save()).subpasses.size(), 1U);
    }
}

} // namespace
} // namespace vksubpass
