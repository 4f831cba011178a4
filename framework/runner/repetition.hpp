// Finds a command that repeats a failure, which may need the cases that ran before it.
#pragma once

#include "runner/cli/selection.hpp"
#include "runner/workers/worker.hpp"

namespace vksubpass {

struct Repetition {
    std::string account; // what happened when the case ran in a process of its own
    std::string command; // empty where nothing repeated the failure
};

// `earlier` has the cases that the same process had run, in order. Each try has a new process like `model`'s.
Repetition repeat(const Worker& model, const Settings& settings, std::vector<const PlannedCase*> earlier,
                  const PlannedCase& last, const Result& failure);

// Enough submissions to show a race that showed once.
Settings insistent(Settings settings);

} // namespace vksubpass
