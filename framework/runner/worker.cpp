#include "runner/worker.hpp"

#include "base/text.hpp"
#include "gpu/errors.hpp"
#include "runner/platform.hpp"
#include "runner/stop.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Loading or unloading a driver may take longer than a short --timeout allows a case.
constexpr Seconds least_time_to_load = 20s;
// Lets a wait that ran out be reported by the worker, which knows the call.
constexpr Seconds grace = 500ms;
constexpr std::string_view worker_did = "the worker ";

std::string last_output(const Process::Ending& ending) {
    const std::string_view output = trimmed(ending.last_output);
    if (output.empty())
        return "last output         none";
    return "last output" + indented(output, std::string(20, ' ')).substr(11);
}

Result charge(const Job& job, const Process::Ending& ending, Seconds limit) {
    const std::string id = ending.hung ? "hang" : describe_exit(ending.status);
    const std::string what =
        ending.hung ? fmt::format("gave no result within {:g} s", limit.count()) : "died with " + id;
    return mishap(ending.hung ? Status::timeout : Status::crash,
                  fmt::format("{}: {}{}", name_of(job.target), worker_did, what), id, last_output(ending));
}

// "the worker died with ...", or empty where the worker lived to give a result.
std::string death_in(const Result& result) {
    const size_t start = result.reason.find(worker_did);
    return is_defect(result.status) && start != std::string::npos ? result.reason.substr(start) : "";
}

} // namespace

Worker::Worker(WorkerSetup setup, bool in_process) : setup_(std::move(setup)) {
    if (in_process)
        in_process_ = std::make_unique<Executor>(setup_);
}

Worker Worker::sibling() const {
    Worker other(setup_, false);
    other.subjects_ = subjects_;
    return other;
}

const Subjects& Worker::identify(Target target) {
    if (loaded_.contains(target))
        return subjects_.at(target);
    const Job job{.target = target};
    submit({&job, 1});
    const Reply reply = collect(job, std::max(setup_.settings.timeout, least_time_to_load), false);
    if (!reply.subjects)
        throw SetupError(fmt::format("could not load the {}\n{}", reply.result.reason, trimmed(details(reply.result))));
    // After a GPU has dropped off the bus, the loader would quietly offer the next device.
    const Subjects::Device& found = reply.subjects->device;
    const Subjects& first = subjects_.try_emplace(target, *reply.subjects).first->second;
    if (found.name != first.device.name || found.driver != first.device.driver)
        throw SetupError("the run began on " + first.device.name + ", but a new worker found " + found.name);
    loaded_.insert(target);
    return first;
}

void Worker::start(bool only_thread) {
    if (in_process_ || process_)
        return;
    process_ = std::make_unique<Process>(only_thread);
    process_->send(encode(setup_));
}

void Worker::submit(std::span<const Job> jobs) {
    start(false);
    if (process_)
        process_->send(encode(jobs));
}

Reply Worker::collect(const Job& job, Seconds limit, bool unhurried) {
    throw_if_stopped();
    const auto start = Clock::now();
    Reply reply;
    if (in_process_) {
        reply = in_process_->execute(job);
    } else if (const auto line = process_->receive(limit + grace, unhurried)) {
        reply = decode_reply(*line);
    } else {
        const Process::Ending ending = process_->end(process_->has_closed_replies() ? least_time_to_load : 0s);
        reply = {.result = charge(job, ending, limit), .spent = true};
        reply.result.seconds = Seconds(Clock::now() - start).count();
    }
    if (!reply.setup_error.empty())
        throw SetupError(reply.setup_error);
    if (reply.spent) {
        process_.reset();
        loaded_.clear();
    }
    reply.result.target = job.target;
    return reply;
}

void Worker::run(std::span<const Job> jobs, const std::function<void(size_t, Result)>& done) {
    for (size_t next = 0; next < jobs.size();) {
        for (const Job& job : jobs.subspan(next))
            identify(job.target);
        submit(jobs.subspan(next));
        for (bool spent = false; !spent && next < jobs.size(); ++next) {
            const Job& job = jobs[next];
            Reply reply = collect(job, setup_.settings.timeout, jobs.size() - next > 32);
            spent = reply.spent;
            const bool in_doubt =
                places_blame_ && !death_in(reply.result).empty() && subjects_.at(job.target).validation;
            done(next, in_doubt ? place_blame(job, std::move(reply.result)) : std::move(reply.result));
        }
    }
}

Result Worker::run(const Job& job) {
    Result result;
    run({&job, 1}, [&](size_t, Result only) { result = std::move(only); });
    return result;
}

// A death or hang under validation is the layer's only if it happens with the layer twice, and not without it.
// Anything less would retry a driver's rare crash into a pass.
Result Worker::place_blame(const Job& job, Result crash) const {
    const auto alone = [&](Validation validation) {
        Worker trial = sibling();
        trial.setup_.settings.validation = validation;
        trial.places_blame_ = false;
        return trial.run(job);
    };
    Result bare = alone(Validation::off);
    if (!death_in(bare).empty()) {
        bare.reason += ", with validation and without";
        return bare;
    }
    if (is_defect(bare.status)) {
        bare.reason += " without validation; with it, " + death_in(crash);
    } else if (!death_in(alone(Validation::on)).empty()) {
        bare.status = Status::warn;
        bare.reason = "layer: " + death_in(crash) + ", but only under validation";
    } else {
        crash.reason += ", once; it did not again, with validation or without";
        return crash;
    }
    bare.findings.push_back(crash.findings[0]);
    return bare;
}

std::string Worker::retire() {
    if (!process_)
        return "";
    const Process::Ending ending = process_->end(least_time_to_load);
    process_.reset();
    loaded_.clear();
    if (ending.status == 0)
        return "";
    return "after its last case, a worker " + (ending.hung ? "hung" : "died with " + describe_exit(ending.status));
}

} // namespace vksubpass
