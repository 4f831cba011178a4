#include "layers/adversary/host.hpp"

#include <cstring>

namespace vksubpass::adversary {

std::span<uint8_t> mapped_bytes(const Adversary& device, const Resource& resource) {
    const auto found = device.allocations.find(resource.memory);
    if (found == device.allocations.end())
        return {};
    const Memory& memory = found->second;
    if (memory.mapped == nullptr || !memory.coherent || resource.offset < memory.offset ||
        resource.offset - memory.offset + resource.size > memory.size)
        return {};
    return {memory.mapped + (resource.offset - memory.offset), static_cast<size_t>(resource.size)};
}

void end_host_deception(const Adversary& device, Resource& resource) {
    const Bytes real = std::exchange(resource.real, {});
    const Bytes shown = std::exchange(resource.shown, {});
    const std::span<uint8_t> mapped = mapped_bytes(device, resource);
    // The host may well write a byte that it was shown, but hardly a block.
    constexpr size_t block = 16;
    for (size_t at = 0; at < real.size() && !mapped.empty(); at += block) {
        const size_t size = std::min(block, real.size() - at);
        if (std::memcmp(&mapped[at], &shown[at], size) == 0)
            std::memcpy(&mapped[at], &real[at], size);
    }
}

} // namespace vksubpass::adversary
