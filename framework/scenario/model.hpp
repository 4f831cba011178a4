// A plan as the spec model sees it.
#pragma once

#include "scenario/plan.hpp"
#include "spec/races.hpp"

namespace vksubpass {

// The barriers that set the data up before a scenario and let it be read back afterwards. They order everything
// against the fill and the readback, and nothing within the scenario.
constexpr spec::Masks after_fill = {{stage::transfer, memory::transfer_write},
                                    {stage::all_commands, memory::memory_read | memory::memory_write}};
constexpr spec::Masks before_readback = {{stage::all_commands, memory::memory_write},
                                         {stage::transfer, memory::transfer_read}};

spec::Timeline timeline_of(const Plan& plan);

// Replaces `needed` in the masks by the narrowest flags with which the model finds no race.
Scenario complete(Scenario scenario);

// Adds the dependencies and flags without which the model finds a race between two subpasses, or across the boundary.
void add_missing_dependencies(Scenario& scenario);

// "color_write in subpass 0"
std::string describe(const Step& step);

} // namespace vksubpass
