// What the host sees of a buffer through mapped memory.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

// Empty unless all of the buffer is mapped and coherent.
std::span<uint8_t> mapped_bytes(const Adversary& device, const Resource& resource);

// Gives back the device's writes that the host was kept from seeing, except where the host has written since.
void end_host_deception(const Adversary& device, Resource& resource);

} // namespace vksubpass::adversary
