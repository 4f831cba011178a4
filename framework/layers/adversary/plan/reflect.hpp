// What a SPIR-V module does with its descriptors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vksubpass::adversary {

struct DescriptorUse {
    uint32_t set = 0;
    uint32_t binding = 0;
    bool reads = false;
    bool writes = false;
    bool atomic = false; // every write is an atomic read-modify-write, and nothing else reads
};

struct Reflection {
    std::vector<DescriptorUse> uses; // only those that some instruction accesses
    bool early_tests = false;
    bool uses_addresses = false; // it reaches buffers by device address, which cannot be followed
};

// The module must be valid. All its functions count, whichever entry point calls them.
Reflection reflect(std::span<const uint32_t> code);

} // namespace vksubpass::adversary
