// Random frames: how they are generated, saved and shrunk.
#include "base/json.hpp"
#include "frame/json.hpp"
#include "frame/repair.hpp"
#include "frame/weakening.hpp"
#include "fuzz/random_frames.hpp"
#include "fuzz/simpler_frames.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

// Far enough apart to get different operations and spellings.
const std::vector<Frame>& samples() {
    static const std::vector<Frame> frames = [] {
        std::vector<Frame> all;
        for (uint64_t index = 0; index < 30'000; index += 200)
            all.push_back(generate_frame(7, index));
        return all;
    }();
    return frames;
}

TEST(Generator, GivesSoundFramesOfTwoToTwelveSubpasses) {
    for (const Frame& frame : samples()) {
        EXPECT_TRUE(is_sound(frame)) << to_json(frame);
        EXPECT_GE(frame.render_passes[0].subpasses.size(), 2U);
        EXPECT_LE(frame.render_passes[0].subpasses.size(), 12U);
    }
}

TEST(Generator, DependsOnTheSeedAndIndexAlone) {
    EXPECT_EQ(samples()[1], generate_frame(7, 200));
    EXPECT_NE(generate_frame(7, 0), generate_frame(8, 0));
    EXPECT_NE(generate_frame(7, 0), generate_frame(7, 1));
}

TEST(Generator, MixesEveryKindOfAttachmentAndLink) {
    std::string all;
    for (const Frame& frame : samples())
        all += pretty_json(to_json(frame));
    for (const std::string_view word :
         {R"("transient")", R"("load_op": "DONT_CARE")", R"("store_op": "NONE")", R"("stencil_layout")",
          R"("mip_level")", R"("base_layer")", R"("imageless")", R"("samples")", R"("set_event")",
          R"("wait_stage_mask")", R"("memory_of")", "READ_ONLY", "SRGB", R"("resolves")"})
        EXPECT_NE(all.find(word), std::string::npos) << word;
}

TEST(RandomFrames, ComeBackTheSameFromJson) {
    for (const Frame& frame : samples())
        ASSERT_EQ(frame_from_json(parse_json(pretty_json(to_json(frame)))), frame) << to_json(frame);
}

TEST(Shrinking, OffersOnlySoundFramesAndComesToAnEnd) {
    for (Frame frame : std::span(samples()).first(25)) {
        int steps = 0;
        for (auto simpler = simpler_frames(frame, true); !simpler.empty(); simpler = simpler_frames(frame, true)) {
            frame = std::move(simpler.front());
            ASSERT_TRUE(is_sound(frame));
            ASSERT_EQ(frame_from_json(parse_json(pretty_json(to_json(frame)))), frame) << to_json(frame);
            ASSERT_LT(++steps, 200) << to_json(frame);
        }
        EXPECT_EQ(frame.render_passes.size(), 1U);
        EXPECT_EQ(frame.render_passes[0].subpasses.size(), 1U);
    }
}

} // namespace
} // namespace vksubpass
