// Divides cases into batches that use one device, so that a worker makes each device once.
#pragma once

#include "runner/cli/selection.hpp"

#include <deque>
#include <mutex>

namespace vksubpass {

// Positions in the list of cases.
using Batch = std::vector<size_t>;

// Notes each case's device in it, and gives a batch for each device. Two cases are in the same order in any selection.
std::vector<Batch> by_device(std::vector<PlannedCase>& cases, const Batch& positions, const Settings& settings);

// Hands batches out to several threads.
class BatchQueue {
public:
    enum class End { front, back };

    BatchQueue(const std::vector<Batch>& batches, size_t most_cases);

    // The first cases, up to the most, of the batch at that end. Empty once none is left.
    Batch take(End end);

private:
    std::mutex mutex_;
    std::deque<Batch> batches_;
    size_t most_cases_;
};

} // namespace vksubpass
