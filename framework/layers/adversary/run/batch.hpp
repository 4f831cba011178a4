// The commands of some submissions as one timeline, ready to be scheduled.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

struct PlacedAction {
    const Action* action = nullptr;
    uint32_t pass = spec::nowhere;
    uint32_t subpass = 0;
    std::vector<uint32_t> measurements; // of the queries that are active
};

struct PlacedQuery {
    const QueryCommand* command = nullptr;
    uint32_t position = 0;
    uint32_t views = 1;       // how many its subpass has
    uint32_t measurement = 0; // of an end or a timestamp
};

// Points into the submissions. The timeline ends with the host's read of mapped buffers, after the fence.
struct Batch {
    spec::Timeline timeline;
    Constraints constraints;
    std::map<uint32_t, PlacedAction> actions; // by position
    std::vector<const BeginPass*> passes;
    std::vector<PlacedQuery> queries;
    std::vector<const QueryCommand*> measurements; // each begin and timestamp
    // For the position of each read by the presentation engine, the stages that wait for its semaphore.
    std::map<uint32_t, spec::Stages> acquires;
    std::map<uint32_t, uint64_t> submissions; // the number of each, by the position after which it begins
    uint32_t host_position = 0;

    [[nodiscard]] uint64_t submission_at(uint32_t position) const {
        return std::prev(submissions.lower_bound(position))->second;
    }
};

Batch make_batch(const Adversary& device, std::span<const Submission> submissions);

} // namespace vksubpass::adversary
