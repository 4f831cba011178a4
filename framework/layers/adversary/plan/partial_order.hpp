// A partial order that stays transitively closed as edges are added.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace vksubpass::adversary {

class PartialOrder {
public:
    explicit PartialOrder(size_t size) : size_(size), words_((size + 63) / 64), earlier_(size * words_) {}

    [[nodiscard]] bool precedes(size_t first, size_t second) const {
        return (earlier_[second * words_ + first / 64] >> first % 64 & 1) != 0;
    }
    // For a `second` that nothing follows yet.
    void append(size_t first, size_t second) {
        for (size_t word = 0; word < words_; ++word)
            earlier_[second * words_ + word] |= earlier_[first * words_ + word];
        earlier_[second * words_ + first / 64] |= uint64_t{1} << first % 64;
    }
    // Does nothing if the edge would close a cycle.
    void add(size_t first, size_t second) {
        if (precedes(first, second) || precedes(second, first))
            return;
        for (size_t node = 0; node < size_; ++node) {
            if (node == second || precedes(second, node))
                append(first, node);
        }
    }
    // The nodes in the order of their numbers, except that each is preceded by those that must come first.
    [[nodiscard]] std::vector<uint32_t> linearise() const {
        std::vector<uint32_t> order;
        std::vector<bool> placed(size_);
        for (uint32_t node = 0; node < size_; ++node)
            place(node, order, placed);
        return order;
    }

private:
    void place(uint32_t node, std::vector<uint32_t>& order, std::vector<bool>& placed) const {
        if (placed[node])
            return;
        placed[node] = true;
        for (uint32_t other = 0; other < size_; ++other) {
            if (precedes(other, node))
                place(other, order, placed);
        }
        order.push_back(node);
    }

    size_t size_;
    size_t words_;
    std::vector<uint64_t> earlier_; // a row of bits for each node
};

} // namespace vksubpass::adversary
