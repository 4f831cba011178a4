// What a run does only for the validation layer.
#pragma once

#include "cases/shrink.hpp"
#include "runner/workers/worker.hpp"

namespace vksubpass {

// For the summary: its known defects, whether it is newer than the model, and a shipped baseline that fits.
std::vector<std::string> notes_on_layer(const Report& report);

// Decides which generated failures are old, so that nothing new hides behind them. Each worker has its own.
class LayerTriage {
public:
    // `reference` is the manifest folder of the reference layer, or empty. Throws SetupError if that is the layer
    // under test.
    LayerTriage(Worker& worker, Settings settings, const std::string& reference);

    // A failure that the reference layer shares becomes an ExpectedFail, and any other is new, whatever known defect it
    // looks like. Without a reference layer, a failure stays with its known defect only if it keeps that defect's signs
    // until nothing more can be taken from it.
    void examine(const Job& job, Failure& failure);
    // Whether there is a reference layer and it fails the job. A new failure must not shrink to such a case.
    bool is_shared(const Job& job);

private:
    Worker& worker_;
    std::optional<Worker> reference_;
};

} // namespace vksubpass
