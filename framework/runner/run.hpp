// What runs of listed cases and of generated ones share: subjects, expectations, workers, files and the exit status.
#pragma once

#include "report/output.hpp"
#include "runner/options.hpp"
#include "runner/worker.hpp"

#include <mutex>

namespace vksubpass {

constexpr int exit_failed = 1;
constexpr int exit_unusable = 2;

class Run {
public:
    // Checks the files that the options name, and then loads the targets. Throws where the run cannot be made.
    Run(const Options& given, const std::set<Target>& targets);

    // Starts the output files, with the report's cases as they stand.
    void begin();
    // Does the work, and turns an interrupt or an error into the end of the run.
    void guard(const std::function<void()>& work);
    // Does the same work with each of as many workers as suit this many cases, each on a thread.
    void share(const std::set<Target>& targets, uint64_t cases, const std::function<void(Worker&)>& work);
    // Ends the worker's process, and notes any trouble in that. Its next job starts another.
    void retire(Worker& worker);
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

private:
    [[nodiscard]] unsigned workers_for(const std::set<Target>& targets, uint64_t cases) const;

    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::optional<OutputFolder> output_;
    size_t picture_elements_ = 0;
    unsigned mishaps_in_a_row_ = 0;
    bool unusable_ = false;
};

// 0, or 1 if any case fails the run.
int exit_status(const Report& report);
// Prints "vksubpass: ..." on standard error.
void complain(std::string_view problem);

} // namespace vksubpass
