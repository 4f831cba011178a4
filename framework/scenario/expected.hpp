// The exact contents that a plan leaves in each resource, computed on the host.
#pragma once

#include "scenario/plan.hpp"

namespace vksubpass {

using Cells = std::vector<uint32_t>;
using Contents = std::vector<Cells>; // for each store

// One submission of a case. Each has data of its own.
struct Round {
    uint64_t seed = 1;
    uint32_t number = 0;
};

// The push constants of a step, without its delay.
values::Parameters parameters_of(const Plan& plan, uint32_t step, Round round);
// The key of one of the sixteen draws that predicates choose among.
constexpr uint32_t predicated_key(uint32_t key, uint32_t draw) {
    return key ^ (draw + 1) << 8;
}
// The first cell of the last whole draw command or group of predicates in a layer, which is written last.
constexpr uint32_t last_group(uint32_t cells, uint32_t group) {
    return (cells / group - 1) * group;
}

// What each store is filled with first.
Contents initial_contents(const Plan& plan, Round round);
// What a step that copies into its resource has to be given.
Cells source_cells(const Plan& plan, uint32_t step, Round round);
void apply_step(const Plan& plan, uint32_t step, Round round, Contents& contents);
// Any order that the dependencies allow gives this, if the plan is free of races.
Contents final_contents(const Plan& plan, Round round, Contents contents);

} // namespace vksubpass
