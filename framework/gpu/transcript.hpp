// What an exported program needs to know beside the Vulkan calls themselves: names, memory and data.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <volk.h>

namespace vksubpass {
struct ShaderModule;
}

namespace vksubpass::gpu {

enum class Mapping { none, for_writing, for_reading };

class Transcript {
public:
    virtual ~Transcript() = default;

    // Of the object that the next call makes.
    virtual void name_next(std::string_view name) = 0;
    virtual void shader_next(const ShaderModule& module) = 0;
    virtual void comment(std::string_view text) = 0;

    // The images were bound to one allocation.
    virtual void bound(std::span<const VkImage> images, bool lazily_allocated) = 0;
    virtual void bound(VkBuffer buffer, Mapping mapping, std::span<const std::byte> mapped) = 0;

    // The host wrote to mapped memory, texel by texel.
    virtual void wrote(std::span<const std::byte> mapped, uint32_t texel_size) = 0;
    // The host reads the result of a readback step from mapped memory.
    virtual void reads(const std::byte* mapped, uint32_t step) = 0;
};

} // namespace vksubpass::gpu
