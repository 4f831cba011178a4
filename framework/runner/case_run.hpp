// A run of listed cases: all at once for a person, or one by one for an outside runner.
#pragma once

#include "runner/console.hpp"
#include "runner/run.hpp"

namespace vksubpass {

class CaseRun : public Run {
public:
    CaseRun(const Options& given, std::vector<PlannedCase> cases);

    void run_all(Console& console);
    // Throws Stopped and SetupError, so it is for use inside guard().
    Result run_one(size_t position);
    // Ends the run, with the cases that have no result as Missing, and returns the exit status.
    int conclude();

private:
    void run_target(Target target, Console& console);
    [[nodiscard]] std::optional<Result> listed_skip(size_t position) const;
    // Returns the result with its name, and with what was expected of it.
    Result record(size_t position, Result result);

    std::vector<PlannedCase> cases_;
    size_t finished_ = 0;
    size_t failed_ = 0;
};

// The whole of a run on the console.
int run_cases(Options options, std::vector<PlannedCase> cases);

} // namespace vksubpass
