// The generator of calls for the validation layer, its saved form and its shrinking.
#include "base/random.hpp"
#include "gpu/errors.hpp"
#include "usage/fuzz/specimen.hpp"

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
        for (const unsigned char letter : save(sample(number)).dump())
            hash = Random(hash, letter).next();
    EXPECT_EQ(hash, 1128557547896180819U);
}

TEST(UsageFuzz, LoadsWhatItSaved) {
    for (uint64_t number = 0; number < 500; ++number) {
        const spec::Usage usage = sample(number);
        EXPECT_TRUE(load(nlohmann::json::parse(save(usage).dump())) == usage) << describe(usage);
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

TEST(UsageFuzz, RefusesWhatItCannotRun) {
    using Json = nlohmann::json;
    const spec::Scope vertex{stage::vertex_shader};
    const Json good =
        save({{.subpasses = {{}}, .dependencies = {{0, 0, {vertex, vertex}}}}, {}, spec::SubpassBarrier{}});
    EXPECT_NO_THROW(load(good));
    const std::pair<const char*, Json> edits[] = {
        {"/features", {"multiveiw"}},
        {"/features", {"fragmentDensityMap", "shadingRateImage"}},
        {"/pass/subpasses", Json::array()},
        {"/pass/subpasses", Json::array_t(65, good["pass"]["subpasses"][0])},
        {"/pass/dependencies/0/src", -1},
        {"/pass/dependencies/0/src", 0.5},
        {"/pass/dependencies/0/src", 1},
        {"/pass/dependencies/0/flags", uint64_t{1} << 32},
        {"/pass/dependencies/0/chain", {12345}},
        {"/pass/dependencies/0/masks/src_stages", "VERTEX"},
        {"/pass/dependencies/0/masks/src_stages", "INDEX_INPUT"},
        {"/barrier/subpass", 1},
        {"/barrier/kind", "image"},
        {"/barier", Json::object()},
    };
    for (const auto& [path, value] : edits) {
        Json edited = good;
        edited[Json::json_pointer(path)] = value;
        EXPECT_THROW(load(edited), SetupError) << path << " = " << value;
    }
}

} // namespace
} // namespace vksubpass::usage
