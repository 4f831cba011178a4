// What a SPIR-V module does with its descriptors.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vksubpass::adversary {

struct DescriptorUse {
    uint32_t set = 0;
    uint32_t binding = 0;
    std::optional<uint32_t> element = 0; // empty where the shader computes the index into an array
    bool reads = false;
    bool writes = false;
    bool atomic = false; // every access is an atomic read-modify-write

    bool operator==(const DescriptorUse&) const = default;
};

struct EntryPoint {
    std::string name;
    uint32_t execution_model = 0;
    std::vector<DescriptorUse> uses; // only those that an instruction which it can reach accesses
    bool early_tests = false;
    bool late_tests = false; // it replaces the depth or the stencil reference
};

struct Reflection {
    std::vector<EntryPoint> entry_points;
    std::string unfollowed; // the name of a capability through which it may reach memory in other ways, if any
};

// Throws std::out_of_range where an instruction is cut short.
Reflection reflect(std::span<const uint32_t> code);

} // namespace vksubpass::adversary
