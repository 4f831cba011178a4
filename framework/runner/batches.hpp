// Divides cases into batches that use one device, so that a worker makes each device once.
#pragma once

#include "runner/cli/selection.hpp"

#include <deque>
#include <mutex>

namespace vksubpass {

// Positions in the list of cases.
using Batch = std::vector<size_t>;

// One batch for each device, the largest first. Notes in each case which its device is.
std::vector<Batch> by_device(std::vector<PlannedCase>& cases, const Batch& positions, const Settings& settings);

// Hands batches out to several threads.
class BatchQueue {
public:
    // Those of more than `most_cases` are split.
    BatchQueue(const std::vector<Batch>& batches, size_t most_cases);

    // Each gives an empty batch once none is left.
    Batch take_first();
    Batch take_last();

private:
    std::mutex mutex_;
    std::deque<Batch> batches_;
};

} // namespace vksubpass
