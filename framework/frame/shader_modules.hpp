// The shader modules of a step's pipeline.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

// The macros that a module may be compiled with, in the order of shaders/embed.py.
// A module ignores those that its source does not mention.
namespace variant {
constexpr uint32_t multiview = 1, layered = 2, float_input = 4, multisample = 8, per_sample = 16, encoded = 32,
                   float_output = 64, general = 128;
constexpr std::string_view names[] = {"MULTIVIEW",  "LAYERED", "FLOAT_INPUT",  "MULTISAMPLE",
                                      "PER_SAMPLE", "ENCODED", "FLOAT_OUTPUT", "GENERAL"};
} // namespace variant

struct ShaderModule {
    ShaderStage stage = ShaderStage::vertex;
    std::string_view access; // a file in shaders/accesses/
    uint32_t variants = 0;
    IndexRange inputs = {.count = 1};
    IndexRange outputs = {.count = 1};

    bool operator==(const ShaderModule&) const = default;
};

// Whether the draw is one quad, and not a primitive for each cell.
bool draws_quad(const Draw& draw);
bool is_tessellated(const Draw& draw);
bool draws_meshes(const Draw& draw);

// One stage makes the access, and the others pass the cell and its value along. With `delays`, a step that a later one
// has to wait for gets a delay loop.
std::vector<ShaderModule> modules_of(const Program& program, const Step& step, bool delays);

} // namespace vksubpass
