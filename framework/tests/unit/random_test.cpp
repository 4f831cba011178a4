#include "base/random.hpp"

#include <algorithm>
#include <gtest/gtest.h>
#include <set>

namespace vksubpass {
namespace {

// Saved seeds depend on this. Seed 0 starts from state 0, whose SplitMix64 sequence is well known.
TEST(Random, IsSplitMix64) {
    Random random(0);
    EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
    EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
}

TEST(Random, SeedsAndStreamsDiffer) {
    std::set<uint64_t> firsts;
    for (uint64_t seed = 0; seed < 30; ++seed)
        for (uint64_t stream = 0; stream < 30; ++stream)
            firsts.insert(Random(seed, stream).next());
    EXPECT_EQ(firsts.size(), 900U);
}

TEST(Random, ReachesBothEndsAndNoFurther) {
    Random random(1);
    std::set<int> seen;
    for (int draw = 0; draw < 200; ++draw)
        seen.insert(random.between(-2, 2));
    EXPECT_EQ(seen, (std::set{-2, -1, 0, 1, 2}));
}

TEST(Random, ShuffleReachesEveryOrder) {
    Random random(1);
    std::set<std::vector<int>> orders;
    for (int draw = 0; draw < 200; ++draw) {
        std::vector items{1, 2, 3};
        random.shuffle(items);
        orders.insert(items);
    }
    EXPECT_EQ(orders.size(), 6U);
}

} // namespace
} // namespace vksubpass
