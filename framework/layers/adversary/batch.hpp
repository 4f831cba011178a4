// The commands of the held submissions as one timeline, ready to be scheduled.
#pragma once

#include "layers/adversary/plan/schedule.hpp"
#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

struct PlacedAction {
    const Action* action = nullptr;
    uint32_t pass = spec::nowhere;
    uint32_t subpass = 0;
};

// Points into the commands. The timeline ends with the host's read of mapped buffers, after the fence.
struct Batch {
    spec::Timeline timeline;
    Constraints constraints;
    std::map<uint32_t, PlacedAction> actions; // by position
    std::vector<const BeginPass*> passes;
};

Batch make_batch(const Adversary& device, std::span<const std::shared_ptr<const Command>> commands);

} // namespace vksubpass::adversary
