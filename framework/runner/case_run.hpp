// A run of listed cases: all at once for a person, or one by one for an outside runner.
#pragma once

#include "runner/batches.hpp"
#include "runner/cli/console.hpp"
#include "runner/run.hpp"
#include "runner/workers/turns.hpp"

namespace vksubpass {

class CaseRun : public Run {
public:
    CaseRun(const Options& given, OutputFolder* output, Selection selection);

    void run_all(Console& console);
    // Throws Stopped and SetupError, so it is for use inside guard().
    Result run_one(size_t position);
    // Ends the run, with the cases that have no result as Missing, and returns the exit status.
    int conclude();

private:
    // The positions of the cases that one process ran, in order.
    using History = std::shared_ptr<std::vector<size_t>>;

    void run_target(Target target, Console& console);
    // Until the queue is empty. The turns may be null.
    void run_batches(Worker& worker, BatchQueue& queue, Turns* turns, Console& console);
    void show(size_t position, Result result, Console& console);
    [[nodiscard]] std::optional<Result> listed_skip(size_t position) const;
    // Returns the result with its name, and with what was expected of it.
    Result record(size_t position, Result result);
    // Runs the simplest case of each of the largest problems again.
    void try_alone();

    std::vector<PlannedCase> cases_;
    std::map<size_t, History> histories_; // of the processes in which driver cases failed
    size_t finished_ = 0;
    size_t failed_ = 0;
};

// The whole of a run on the console.
int run_cases(Options options, OutputFolder* output, Selection selection);

} // namespace vksubpass
