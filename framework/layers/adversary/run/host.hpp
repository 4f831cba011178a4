// What the host sees of a buffer through mapped memory.
#pragma once

#include "layers/adversary/plan/delta.hpp"
#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

// Empty unless the resource is a buffer, and all of it is mapped and coherent.
std::span<uint8_t> mapped_bytes(const Adversary& device, uint32_t resource);

// Keeps the host from seeing a write that has not been made visible to it.
void withhold(Adversary& device, uint32_t resource, const Delta& write);
// Gives those writes back, except where the host has written since: in one memory object, or in all.
void stop_withholding(Adversary& device, std::optional<VkDeviceMemory> memory = {});

} // namespace vksubpass::adversary
