// What the hooks of commands share.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

inline void record(Adversary& device, VkCommandBuffer buffer, Command command) {
    device.recordings.at(buffer).commands.push_back(std::make_shared<const Command>(std::move(command)));
}

// Optional arrays are null where they are left out.
template <typename Value>
std::vector<Value> copy_of(const Value* values, size_t count) {
    return {values, values + (values != nullptr ? count : 0)};
}

template <typename Value>
uint32_t count_of(const std::vector<Value>& values) {
    return static_cast<uint32_t>(values.size());
}

} // namespace vksubpass::adversary
