// The generator of calls for the validation layer, its saved form and its shrinking.
#include "base/random.hpp"
#include "fuzz/calls.hpp"
#include "gpu/errors.hpp"
#include "judges/usage_check.hpp"
#include "judges/usage_json.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace vksubpass::usage {
namespace {

spec::Usage sample(uint64_t number) {
    return generate(7, number * 61);
}

TEST(UsageFuzz, DrawsValidAndInvalidCallsOfEveryKind) {
    std::map<std::pair<size_t, bool>, int> counts;
    for (uint64_t number = 0; number < 4000; ++number) {
        const spec::Usage usage = sample(number);
        ++counts[{usage.call.index(), check(usage).broken.empty()}];
    }
    EXPECT_EQ(counts.size(), 8U);
    for (const auto& [kind, count] : counts)
        EXPECT_GT(count, 5) << kind.first << ' ' << kind.second;
}

// Saved seeds and the sample suite's known failures rest on this.
TEST(UsageFuzz, ASeedGivesTheSameCallsEverywhere) {
    uint64_t hash = 0;
    for (uint64_t number = 0; number < 300; ++number)
        for (const unsigned char letter : describe(sample(number)))
            hash = Random(hash, letter).next();
    EXPECT_EQ(hash, 333522554051208774U);
}

TEST(UsageFuzz, LoadsWhatItSaved) {
    for (uint64_t number = 0; number < 500; ++number) {
        const spec::Usage usage = sample(number);
        EXPECT_TRUE(from_json(nlohmann::json::parse(to_json(usage).dump())) == usage) << describe(usage);
    }
}

TEST(UsageFuzz, EveryWalkThroughSimplerCallsEnds) {
    Random random(1);
    for (uint64_t number = 0; number < 12; ++number) {
        int steps = 0;
        for (auto choices = simpler(sample(number)); !choices.empty(); choices = simpler(random.pick(choices)))
            ASSERT_LT(++steps, 300) << describe(choices.front());
    }
}

TEST(UsageFuzz, EachListedCallCanBeSavedAndLoaded) {
    for (const Suite& suite : suites()) {
        // This one is many, and all alike.
        if (!suite.name.starts_with("usage") || suite.name == "usage_accesses")
            continue;
        for (const Case& item : suite.cases()) {
            const std::unique_ptr<Check> check = item.build();
            const spec::Usage& usage = dynamic_cast<const UsageCheck&>(*check).usage;
            ASSERT_EQ(unfitness(usage), "") << item.name;
            EXPECT_TRUE(from_json(nlohmann::json(to_json(usage))) == usage) << item.name;
        }
    }
}

TEST(UsageFuzz, ACallOfFormat1StillOpens) {
    const nlohmann::json saved = nlohmann::json::parse(R"({
      "barrier": {"barriers": [{"dst_accesses": "NONE", "dst_stages": "FRAGMENT_SHADER", "src_accesses": "0x8000000000000000",
                                "src_stages": "VERTEX_SHADER|MESH_SHADER"}],
                  "flags": 1, "kind": "image", "legacy": false, "subpass": 1},
      "features": ["synchronization2", "VK_EXT_mesh_shader"],
      "pass": {"correlation_masks": [], "legacy": false,
               "dependencies": [{"chain": [1000314000], "src": 4294967295, "dst": 1, "flags": 0, "view_offset": 0,
                                 "masks": {"dst_accesses": "NONE", "dst_stages": "NONE", "src_accesses": "NONE", "src_stages": "NONE"},
                                 "barrier": {"dst_accesses": "SHADER_READ", "dst_stages": "VERTEX_SHADER",
                                             "src_accesses": "NONE", "src_stages": "COPY"}}],
               "subpasses": [{"attachment": "none", "view_mask": 0}, {"attachment": "color_and_input", "view_mask": 0}]}})");
    const spec::Usage expected = {
        .pass = {.attachments = {{}},
                 .subpasses = {{}, {.inputs = {{0}}, .colors = {{0}}}},
                 .dependencies = {{.src = external,
                                   .dst = 1,
                                   .chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2},
                                   .barrier = {{stage::copy}, {stage::vertex_shader, memory::shader_read}}}}},
        .features = {Feature::synchronization2, Feature::EXT_mesh_shader},
        .call = spec::SubpassBarrier{
            .subpass = 1,
            .flags = by_region,
            .barriers = {{{stage::vertex_shader | stage::mesh_shader, 1ULL << 63}, {stage::fragment_shader}}},
            .kind = spec::SubpassBarrier::Kind::image}};
    EXPECT_TRUE(from_format1(saved) == expected) << describe(from_format1(saved));
}

TEST(UsageFuzz, RefusesWhatItCannotRun) {
    using Json = nlohmann::json;
    const spec::Scope vertex{stage::vertex_shader};
    const Json good = to_json(
        {.pass = {.subpasses = {{}}, .dependencies = {{0, 0, {vertex, vertex}}}}, .call = spec::SubpassBarrier{}});
    EXPECT_NO_THROW(from_json(good));
    const std::pair<const char*, Json> edits[] = {
        {"/features", {"multiveiw"}},
        {"/features", {"fragmentDensityMap", "shadingRateImage"}},
        {"/render_pass/subpasses", Json::array()},
        {"/render_pass/subpasses", Json::array_t(65, Json::object())},
        {"/render_pass/subpasses/0/colors", Json::parse(R"([{"attachment": 0}])")},
        {"/render_pass/attachments", Json::parse(R"([{"format": "D16_UNORM"}])")},
        {"/render_pass/dependencies/0/src_subpass", -1},
        {"/render_pass/dependencies/0/src_subpass", 0.5},
        {"/render_pass/dependencies/0/flags", uint64_t{1} << 32},
        {"/render_pass/dependencies/0/chain", {12345}},
        {"/render_pass/dependencies/0/src_stage_mask", "VERTEX"},
        {"/render_pass/dependencies/0/src_stage_mask", "INDEX_INPUT"},
        {"/barrier/subpass", 1},
        {"/barrier/kind", "image"},
        {"/begin", Json::object()},
        {"/barier", Json::object()},
    };
    for (const auto& [path, value] : edits) {
        Json edited = good;
        edited[Json::json_pointer(path)] = value;
        EXPECT_THROW(from_json(edited), SetupError) << path << " = " << value;
    }
}

} // namespace
} // namespace vksubpass::usage
