// The exact contents that a frame leaves in each resource, computed on the host.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

using Cells = std::vector<uint32_t>;
using Contents = std::vector<Cells>; // by plane; empty for one that does not exist

// One run of a frame. Each has data of its own.
struct Round {
    uint64_t seed = 1;
    uint32_t number = 0;
};

// The push constants of a step, without its delay. The steps that have no shader take their values from them too.
values::Parameters parameters_of(const Program& program, uint32_t index, Round round);
// What an upload is given.
Cells uploaded_cells(const Program& program, uint32_t step, Round round);
// The one value of a clear or a build.
uint32_t uniform_cell(const Program& program, uint32_t step, Round round);

// A draw under predicates is sixteen draws, of which one happens.
constexpr uint32_t predicated_draws = 16;
constexpr uint32_t predicated_key(uint32_t key, uint32_t draw) {
    return key ^ (draw + 1) << 8;
}
// Draw arguments and predicates are read from the last whole group of cells in a layer, which is written last.
constexpr uint32_t last_group(uint32_t cells, uint32_t group) {
    return (cells / group - 1) * group;
}
// A draw that saves a counter has this many vertices.
constexpr uint32_t counted_vertices(uint32_t key) {
    return 1 + (key & 15);
}
// A draw has one stencil reference value, so one that writes stencil is two draws, for the two values of the top bit.
constexpr uint32_t stencil_value(uint32_t key, uint32_t top_bit) {
    return (key & 0x7f) | top_bit << 7;
}

// With every cell zero.
Contents blank_contents(const Program& program);
void apply_step(const Program& program, uint32_t step, Round round, Contents& contents);
// Any order that the dependencies allow gives this, if the frame is free of races.
Contents final_contents(const Program& program, Round round);

} // namespace vksubpass
