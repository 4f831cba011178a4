// What runs of listed cases and of generated ones share: subjects, expectations, workers, files and the exit status.
#pragma once

#include "report/output.hpp"
#include "runner/cli/options.hpp"
#include "runner/workers/worker.hpp"

#include <mutex>

namespace vksubpass {

constexpr int exit_failed = 1;
constexpr int exit_unusable = 2;

class Run {
public:
    // Checks the files that the options name, and then loads the targets. Throws where the run cannot be made.
    // The output folder may be null.
    Run(const Options& given, OutputFolder* output, const std::set<Target>& targets);

    // Starts the output files, with the report's cases as they stand.
    void begin();
    // Does the work, and turns an interrupt or an error into the end of the run.
    void guard(const std::function<void()>& work);
    [[nodiscard]] bool submits_to_gpu(const std::set<Target>& targets) const;
    // How many workers may run this many cases at once.
    [[nodiscard]] unsigned workers_for(const std::set<Target>& targets, uint64_t cases) const;
    // Does the same work with each of the workers, each on a thread, and retires them.
    void share(unsigned workers, const std::function<void(Worker&)>& work);
    // Retires the first worker. Returns a result for each target on which a teardown has gone wrong.
    std::vector<Result> end_work();
    // Adds those results to the report, and groups its failures.
    void find_problems();
    // Writes the reports, and returns the exit status.
    int finish();

    // The two that follow, and any use of the report during share(), need `mutex` held.
    // Ends the run once too many cases in a row have crashed or hung.
    void watch(Status status, const Result& result);
    // Adds a result to the output files. It may lose its pictures. Under --fail-fast, a failure ends the run.
    void keep(Result& result);

    const Options& options;
    Expectations expectations;
    Worker first_worker;
    Report report;
    std::mutex mutex;
    uint64_t quarantined = 0; // cases

private:
    void add_teardown(Result result);

    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    OutputFolder* output_;
    std::vector<Result> teardowns_;
    size_t picture_elements_ = 0;
    unsigned mishaps_in_a_row_ = 0;
    bool unusable_ = false;
};

// 0, or 1 if any case fails the run.
int exit_status(const Report& report);

} // namespace vksubpass
