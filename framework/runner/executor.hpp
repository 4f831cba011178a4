// Carries out jobs in this process: in a worker, or in the parent under --jobs 0.
#pragma once

#include "cases/catalog.hpp"
#include "runner/job.hpp"

namespace vksubpass {

class Executor {
public:
    explicit Executor(WorkerSetup setup);
    ~Executor();

    Reply execute(const Job& job);

private:
    Subjects identify(Target target);
    [[nodiscard]] std::unique_ptr<Check> build(const Job& job) const;

    WorkerSetup setup_;
    std::unique_ptr<gpu::Session> session_;
};

// The argument that makes the program a worker, and its main function: jobs come on standard input.
constexpr std::string_view worker_argument = "--internal-worker";
int serve_as_worker() noexcept;

} // namespace vksubpass
