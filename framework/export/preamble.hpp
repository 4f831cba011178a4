// What an exported program has besides the calls of its case: its head, its helpers, and the making of its device.
#pragma once

#include "cases/result.hpp"
#include "frame/program.hpp"

namespace vksubpass::exporter {

// What the validation layer must say, and may.
struct LayerExpectation {
    std::vector<std::string> due; // one of these, unless there are none
    std::vector<std::string> tolerated;
    bool synchronization = false;
    uint32_t null_driver_views = 0;
};

// The commands and dependencies of a frame, a line for each.
std::string summary(const Program& program);
std::string head_comment(std::string_view name, Target target, std::string_view description);

std::string driver_preamble(const std::string& head, const Frame& frame, const Features& features);
std::string layer_preamble(const std::string& head, const Features& features, const LayerExpectation& expected);

// Statements of main(). A queue of 0 is one for graphics and compute; any other has exactly those flags.
std::string device_creation(const Features& features, VkQueueFlags queue);
std::string limit_requirement(std::string_view structure, VkStructureType type, std::string_view member,
                              std::string_view comparison, uint32_t value);
std::string density_map_requirement(Size size);

} // namespace vksubpass::exporter
