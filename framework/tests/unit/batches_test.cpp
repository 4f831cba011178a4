#include "base/random.hpp"
#include "runner/batches.hpp"

#include <algorithm>
#include <gtest/gtest.h>
#include <numeric>

namespace vksubpass {
namespace {

TEST(Batches, TwoCasesAreInTheSameOrderInAnySelection) {
    std::vector<PlannedCase> cases = select_cases({.patterns = {"self_dependency"}});
    const auto order_of = [&](const Batch& positions) {
        Batch order;
        for (const Batch& batch : by_device(cases, positions, {}))
            order.insert(order.end(), batch.begin(), batch.end());
        return order;
    };
    Batch all(cases.size());
    std::iota(all.begin(), all.end(), 0);
    const Batch whole = order_of(all);
    for (uint64_t seed = 0; seed < 20; ++seed) {
        Random random(seed, 0);
        Batch some = all, expected = whole;
        std::erase_if(some, [&](size_t /*position*/) { return random.next() % 50 != 0; });
        std::erase_if(expected, [&](size_t position) { return !std::ranges::binary_search(some, position); });
        EXPECT_EQ(order_of(some), expected) << seed;
    }
}

TEST(Batches, EachCaseIsTakenOnceAndInItsDevicesOrder) {
    const std::vector<Batch> devices = {{0, 1, 2, 3, 4, 5, 6}, {10}, {20, 21, 22, 23}};
    for (uint64_t seed = 0; seed < 50; ++seed) {
        Random random(seed, 0);
        const size_t most = 1 + seed % 5;
        BatchQueue queue(devices, most);
        std::vector<Batch> taken(devices.size());
        const auto take = [&] {
            return queue.take(random.next() % 2 == 0 ? BatchQueue::End::front : BatchQueue::End::back);
        };
        for (Batch batch = take(); !batch.empty(); batch = take()) {
            EXPECT_LE(batch.size(), most);
            Batch& own = taken[batch[0] / 10];
            own.insert(own.end(), batch.begin(), batch.end());
        }
        EXPECT_EQ(taken, devices) << seed;
    }
}

} // namespace
} // namespace vksubpass
