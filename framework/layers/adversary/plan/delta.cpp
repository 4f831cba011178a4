#include "layers/adversary/plan/delta.hpp"

#include <algorithm>
#include <cstring>

namespace vksubpass::adversary {

Delta::Delta(std::span<const uint8_t> before, std::span<const uint8_t> after) {
    constexpr size_t block = 256;
    for (size_t begin = 0; begin < before.size(); begin += block) {
        const size_t end = std::min(begin + block, before.size());
        if (std::memcmp(&before[begin], &after[begin], end - begin) == 0)
            continue;
        for (size_t at = begin; at < end; ++at) {
            if (before[at] != after[at])
                changes_.push_back({.offset = static_cast<uint32_t>(at), .before = before[at], .after = after[at]});
        }
    }
}

void Delta::undo(std::span<uint8_t> bytes) const {
    for (const auto [offset, before, after] : changes_)
        bytes[offset] = bytes[offset] == after ? before : bytes[offset];
}

void Delta::redo(std::span<uint8_t> bytes) const {
    for (const auto [offset, before, after] : changes_)
        bytes[offset] = bytes[offset] == before ? after : bytes[offset];
}

void Delta::invert(std::span<const uint8_t> real, std::span<uint8_t> bytes) const {
    for (const auto [offset, before, after] : changes_)
        bytes[offset] = real[offset] == after ? static_cast<uint8_t>(~after) : bytes[offset];
}

void Delta::write_late(std::span<const uint8_t> before, std::span<uint8_t> bytes) const {
    for (const Byte& change : changes_)
        bytes[change.offset] = bytes[change.offset] != before[change.offset] ? change.after : bytes[change.offset];
}

} // namespace vksubpass::adversary
