// Runs jobs in a process of its own, charges a death or a hang to the one case, and goes on in a new process.
#pragma once

#include "runner/executor.hpp"
#include "runner/process.hpp"

#include <set>

namespace vksubpass {

// Its functions throw SetupError and Stopped.
class Worker {
public:
    Worker(WorkerSetup setup, bool in_process);
    // One for another thread, which must find the same subjects.
    [[nodiscard]] Worker sibling() const;

    // Starts its process, unless it has one. Without this call, that happens on demand.
    void start(bool only_thread);
    const Subjects& identify(Target target);
    // Hands over each result, with its position, as it comes. Results lack their name.
    void run(std::span<const Job> jobs, const std::function<void(size_t, Result)>& done);
    Result run(const Job& job);
    // Lets the process destroy its devices and exit. Returns what went wrong with that, if anything.
    std::string retire();

private:
    void submit(std::span<const Job> jobs);
    Reply collect(const Job& job, Seconds limit, bool unhurried);
    Result place_blame(const Job& job, Result crash) const;

    WorkerSetup setup_;
    std::unique_ptr<Executor> in_process_;
    std::unique_ptr<Process> process_;
    std::set<Target> loaded_; // by the present process
    std::map<Target, Subjects> subjects_;
    bool places_blame_ = true;
};

} // namespace vksubpass
