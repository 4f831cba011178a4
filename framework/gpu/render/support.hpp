// What a frame asks of a device beyond features: formats and limits.
#pragma once

#include "frame/program.hpp"
#include "gpu/device.hpp"

namespace vksubpass::gpu {

// A member of VkPhysicalDeviceLimits or of a structure in the properties chain, and the least value that will do.
struct Limit {
    std::string_view structure;
    VkStructureType type; // PHYSICAL_DEVICE_PROPERTIES_2 for VkPhysicalDeviceLimits
    std::string_view member;
    size_t offset;
    uint32_t needed;
};

// Those that not every device meets.
std::vector<Limit> limits_for(const Program& program, const Features& features);

VkImageCreateInfo image_info(const Program& program, uint32_t image);

// The program with what it leaves to the device filled in, if there is any such thing.
// Throws Unsupported with what is needed and what is there.
std::optional<Program> fit_to_device(const Program& program, const Adapter& adapter, const Device& device);

} // namespace vksubpass::gpu
