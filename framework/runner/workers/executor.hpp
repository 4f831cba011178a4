// Carries out jobs in this process: in a worker, or in the parent under --jobs 0.
#pragma once

#include "runner/workers/job.hpp"
#include "runner/workers/quarantine.hpp"

namespace vksubpass {

class Executor {
public:
    explicit Executor(WorkerSetup setup);
    ~Executor();

    Reply execute(const Job& job);
    // After a job's reply has gone out.
    void clean_up();

private:
    Subjects identify(Target target);
    [[nodiscard]] std::unique_ptr<Check> build(const Job& job) const;
    const std::vector<Quarantine>& quarantines();
    const Quarantine* quarantine_for(const Topics& topics);

    WorkerSetup setup_;
    std::unique_ptr<gpu::Session> session_;
    std::optional<std::vector<Quarantine>> quarantines_; // of the driver, once it has loaded
};

// The argument that makes the program a worker, and its main function: jobs come on standard input.
constexpr std::string_view worker_argument = "--internal-worker";
int serve_as_worker();

} // namespace vksubpass
