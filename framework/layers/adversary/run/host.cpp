#include "layers/adversary/run/host.hpp"

#include <cstring>

namespace vksubpass::adversary {

std::span<uint8_t> mapped_bytes(const Adversary& device, uint32_t resource) {
    const auto buffer = device.resources.find(resource);
    if (buffer == device.resources.end())
        return {};
    const MemoryRange& bound = buffer->second.buffer_bound;
    const auto found = device.allocations.find(bound.memory);
    if (found == device.allocations.end())
        return {};
    const Memory& memory = found->second;
    if (memory.mapped == nullptr || !memory.coherent || !memory.mapped_bytes.covers(bound.bytes))
        return {};
    return {memory.mapped + (bound.bytes.begin - memory.mapped_bytes.begin), static_cast<size_t>(buffer->second.size)};
}

// The host is shown inverted bytes. The old ones could be what it writes next, and then the real ones would wrongly be
// put back over them.
void withhold(Adversary& device, uint32_t resource, const Delta& write) {
    const std::span<uint8_t> mapped = mapped_bytes(device, resource);
    if (device.withheld.empty() || device.withheld.back().resource != resource) {
        const Bytes real(mapped.begin(), mapped.end());
        device.withheld.push_back({.resource = resource, .real = real, .shown = real});
    }
    WithheldWrites& writes = device.withheld.back();
    write.invert(writes.real, writes.shown);
    std::ranges::copy(writes.shown, mapped.begin());
}

void stop_withholding(Adversary& device, std::optional<VkDeviceMemory> memory) {
    // The latest go first, since buffers may overlap.
    for (auto writes = device.withheld.end(); writes != device.withheld.begin();) {
        --writes;
        if (memory && device.resources.at(writes->resource).bound().memory != *memory)
            continue;
        const std::span<uint8_t> mapped = mapped_bytes(device, writes->resource);
        // The host may well write a byte that it was shown, but hardly a block.
        constexpr size_t block = 16;
        for (size_t at = 0; at < mapped.size(); at += block) {
            const size_t size = std::min(block, mapped.size() - at);
            if (std::memcmp(&mapped[at], &writes->shown[at], size) == 0)
                std::memcpy(&mapped[at], &writes->real[at], size);
        }
        writes = device.withheld.erase(writes);
    }
}

} // namespace vksubpass::adversary
