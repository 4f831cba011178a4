// Ways to spoil or replace one dependency of a frame while its Vulkan calls stay valid.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

enum class Weakening {
    absent, // or with empty scopes, where a rule demands it or an implicit one would stand in
    source_stage,
    destination_stage,
    all_graphics, // on the external side, where the work is not graphics
    source_access,
    destination_access,
    void_masks, // the structure's own masks are right, and a chained barrier replaces them by nothing
    by_region,
    wrong_view,
};

// Empty unless the result is valid and certain to race. The barriers that a self-dependency permits change with it.
std::optional<Program> weaken(const Frame& frame, size_t dependency, Weakening weakening, uint32_t render_pass = 0);

// The dependencies worth weakening: all of up to four, and otherwise the first two and the last two.
std::vector<size_t> sampled_dependencies(const spec::RenderPass& pass);

// The frame without each thing that it rests on: its dependencies, or else an implicit one or rasterization order.
// If the race of any can reach a checked cell, only those are given.
std::vector<Program> controls(const Frame& frame);

// The frame with a pipeline barrier of the same masks in the place of each external dependency.
Frame with_barriers_for_external_dependencies(Frame frame);

// The frame in one view and one layer.
Frame without_views(Frame frame);

} // namespace vksubpass
