// Runs jobs in a process of its own, charges a death or a hang to whatever caused it, and goes on in a new process.
#pragma once

#include "runner/workers/executor.hpp"
#include "runner/workers/last_words.hpp"
#include "runner/workers/process.hpp"

#include <set>

namespace vksubpass {

// Its functions throw SetupError and Stopped.
class Worker {
public:
    Worker(WorkerSetup setup, bool in_process);
    // One for another thread, which must find the same subjects.
    [[nodiscard]] Worker sibling() const;
    // One that runs some cases again, with other settings. It retries nothing, and reports no teardown.
    [[nodiscard]] Worker trial(const Settings& settings) const;

    const Subjects& identify(Target target);
    // Hands over each result, with its position, as it comes. Results lack their name. Whenever the process has
    // died, `go_on` may end the work early.
    void run(std::span<const Job> jobs, const std::function<void(size_t, Result)>& done,
             const std::function<bool()>& go_on = nullptr);
    Result run(const Job& job);
    // Makes the device of a listed case that is to run next. What goes wrong is charged once it runs.
    void make_device(Job job);
    // Kills the process, and forgets a hang or a failed call in make_device(). The next job starts another.
    void abandon();
    // How many crashes, hangs and failed calls it has charged.
    [[nodiscard]] unsigned mishaps() const { return mishaps_; }
    // Lets the process destroy its devices and exit. The next job starts another.
    void retire();

    // Gets a crash or a hang that came while a device was destroyed or the process was ending.
    std::function<void(Result)> on_teardown;
    // Whether a driver case that dies under validation is tried again without it, to say so in its reason.
    bool tries_without_validation = true;

private:
    struct Death {
        Process::Ending ending;
        LastWords words;
        Seconds limit;
    };
    struct Answer {
        Reply reply;
        std::optional<Death> death; // in place of the reply
    };

    void submit(std::span<const Job> jobs);
    Answer collect(const Job& job, Seconds limit, bool unhurried);
    // Reads on until the process has gone. With `hung`, it is first asked where it is.
    Death await_death(LastWords words, bool hung, Seconds limit);
    Result charge(const Job& job, const Death& death);
    void charge_teardown(Target target, const Death& death);

    WorkerSetup setup_;
    bool in_process_;
    std::unique_ptr<Executor> executor_;
    std::unique_ptr<Process> process_;
    std::optional<Answer> failed_device_; // of make_device()
    unsigned mishaps_ = 0;
    std::set<Target> loaded_; // by the present process
    std::map<Target, Subjects> subjects_;
};

} // namespace vksubpass
