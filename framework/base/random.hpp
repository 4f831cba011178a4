// Seeded numbers that are the same on every platform, which the standard library's distributions are not.
// Draw in separate statements or braced lists: the order of a call's arguments differs between compilers.
#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace vksubpass {

// SplitMix64.
class Random {
public:
    // Each stream of a seed is a sequence of its own: Random(seed, index).
    explicit constexpr Random(uint64_t seed, uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

    constexpr uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
    // From 0 to bound - 1. The bound is at least 1 and below 2^32.
    constexpr uint32_t below(uint64_t bound) { return static_cast<uint32_t>((next() >> 32) * bound >> 32); }
    // Both ends included.
    constexpr int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
    constexpr bool one_in(uint32_t odds) { return below(odds) == 0; }

    template <class Range>
    constexpr auto pick(const Range& items) {
        return *std::next(std::begin(items), below(std::size(items)));
    }
    template <class Item>
    constexpr Item pick(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }
    template <class Range>
    constexpr void shuffle(Range& items) {
        for (size_t left = std::size(items); left > 1; --left)
            std::swap(items[left - 1], items[below(left)]);
    }

private:
    static constexpr uint64_t mix(uint64_t bits) {
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    uint64_t state_;
};

} // namespace vksubpass
