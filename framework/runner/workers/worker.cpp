#include "runner/workers/worker.hpp"

#include "base/errors.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "runner/workers/stop.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

namespace vksubpass {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

// Loading or unloading a driver may take longer than a short --timeout allows a case.
constexpr Seconds least_time_to_load = 20s;
// Lets a wait that ran out be reported by the worker.
constexpr Seconds grace = 500ms;
// For a hung worker to start on its last words, which it cannot if it is stuck in the kernel.
constexpr Seconds time_to_answer = 1s;
// A teardown that kills every worker before one case can end is in the end charged to that case.
constexpr unsigned most_restarts = 3;

// vkCmdNextSubpass2 and vkCmdNextSubpass2KHR crash for the same reason as vkCmdNextSubpass.
std::string_view first_spelling(std::string_view call) {
    for (const std::string_view ending : {"KHR", "2"})
        call.remove_suffix(call.ends_with(ending) ? ending.size() : 0);
    return call;
}

Result result_of(Target target, const Process::Ending& ending, const LastWords& words, Seconds limit) {
    const std::string id = ending.hung ? "hang" : describe_exit(ending.status);
    std::string reason = fmt::format("{}: the worker ", name_of(target));
    reason += ending.hung ? fmt::format("gave no result within {:g} s", limit.count()) : "died with " + id;
    std::string signature = ending.hung ? "hang: no result" : "crash: " + id;
    if (words.on_drivers_thread && !ending.hung) {
        reason += " on a thread of the driver";
        signature += " on a thread of the driver";
    } else if (!words.call.empty()) {
        reason += " in " + words.call;
        signature.append(" in ").append(first_spelling(words.call));
    }
    // Where a hung thread is found differs from run to run.
    if (const std::string frames = top_frames(words); !ending.hung && !frames.empty())
        signature += " at " + frames;
    const std::string text = two_columns("last Vulkan call", words.call) +
                             two_columns("backtrace", backtrace_text(words)) +
                             two_columns("last output", trimmed(ending.last_output));
    return {.target = target,
            .status = ending.hung ? Status::timeout : Status::crash,
            .reason = reason,
            .findings = {{.kind = Finding::Kind::error, .id = id, .message = text}},
            .signature = signature};
}

} // namespace

Worker::Worker(WorkerSetup setup, bool in_process) : setup_(std::move(setup)), in_process_(in_process) {}

Worker Worker::sibling() const {
    Worker other(setup_, false);
    other.subjects_ = subjects_;
    other.on_teardown = on_teardown;
    other.tries_without_validation = tries_without_validation;
    return other;
}

Worker Worker::trial(const Settings& settings) const {
    Worker other({.settings = settings}, false);
    other.subjects_ = subjects_;
    other.tries_without_validation = false;
    return other;
}

const Subjects& Worker::identify(Target target) {
    if (loaded_.contains(target))
        return subjects_.at(target);
    const Job job{.target = target};
    submit({&job, 1});
    auto [reply, death] = collect(job, std::max(setup_.settings.timeout, least_time_to_load), false);
    if (death)
        reply.result = result_of(target, death->ending, death->words, death->limit);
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

void Worker::submit(std::span<const Job> jobs) {
    if (in_process_) {
        if (!executor_)
            executor_ = std::make_unique<Executor>(setup_);
        return;
    }
    if (!process_) {
        process_ = std::make_unique<Process>();
        process_->send(encode(setup_));
    }
    process_->send(encode(jobs));
}

Worker::Answer Worker::collect(const Job& job, Seconds limit, bool unhurried) {
    throw_if_stopped();
    Reply reply;
    if (in_process_) {
        executor_->clean_up();
        reply = executor_->execute(job);
    }
    for (bool answered = in_process_; !answered;) {
        const std::optional<std::string> line = process_->receive(limit + grace, unhurried);
        if (!line)
            return {.death = await_death({}, !process_->has_closed_replies(), limit)};
        // An empty line starts the time anew. A broken one was cut by last words from another thread.
        const Json json = Json::parse(*line, nullptr, false);
        if (LastWords words; read_last_words(json, words))
            return {.death = await_death(words, false, limit)};
        answered = !json.is_discarded();
        if (answered)
            reply = decode_reply(json);
    }
    if (!reply.setup_error.empty())
        throw SetupError(reply.setup_error);
    if (reply.spent) {
        process_.reset();
        loaded_.clear();
    }
    reply.result.target = job.target;
    return {.reply = std::move(reply)};
}

Worker::Death Worker::await_death(LastWords words, bool hung, Seconds limit) {
    if (hung)
        ask_for_last_words(process_->id());
    for (Seconds patience = hung ? time_to_answer : least_time_to_load;
         const std::optional<std::string> line = process_->receive(patience);)
        if (read_last_words(Json::parse(*line, nullptr, false), words))
            patience = least_time_to_load;
    Death death{.ending = process_->end(hung ? 0s : least_time_to_load), .words = std::move(words), .limit = limit};
    death.ending.hung |= hung;
    process_.reset();
    loaded_.clear();
    return death;
}

void Worker::run(std::span<const Job> jobs, const std::function<void(size_t, Result)>& done,
                 const std::function<bool()>& go_on) {
    unsigned restarts = 0;
    for (size_t next = 0; next < jobs.size() && (next == 0 || !go_on || go_on());) {
        if (!failed_device_) {
            for (const Job& job : jobs.subspan(next))
                identify(job.target);
            submit(jobs.subspan(next));
        }
        for (bool spent = false; !spent && next < jobs.size();) {
            const Job& job = jobs[next];
            auto [reply, death] = failed_device_ ? *std::exchange(failed_device_, std::nullopt)
                                                 : collect(job, setup_.settings.timeout, jobs.size() - next > 32);
            spent = reply.spent || death;
            if (death && death->words.tearing_down && ++restarts <= most_restarts) {
                charge_teardown(job.target, *death);
            } else {
                restarts = 0;
                mishaps_ += spent ? 1 : 0;
                done(next++, death ? charge(job, *death) : std::move(reply.result));
            }
        }
    }
}

Result Worker::run(const Job& job) {
    Result result;
    run({&job, 1}, [&](size_t, Result only) { result = std::move(only); });
    return result;
}

void Worker::make_device(Job job) {
    if (!loaded_.contains(job.target))
        return;
    job.kind = Job::Kind::device;
    submit({&job, 1});
    if (Answer answer = collect(job, setup_.settings.timeout, false); answer.reply.spent || answer.death)
        failed_device_ = std::move(answer);
}

void Worker::abandon() {
    process_.reset();
    loaded_.clear();
    // A hung GPU may make another process hang too, or fail a call. It is no excuse for dying.
    if (failed_device_ && (!failed_device_->death || failed_device_->death->ending.hung))
        failed_device_.reset();
}

// A crash that does not come again may be a rare one of the driver's, so the second try never changes the status.
Result Worker::charge(const Job& job, const Death& death) {
    Result result = result_of(job.target, death.ending, death.words, death.limit);
    if (death.words.setting_up)
        throw SetupError(fmt::format("the null driver or vksubpass failed while setting up case {} of {}\n{}\n{}",
                                     job.index, job.source, result.reason, trimmed(details(result))));
    result.seconds = death.ending.hung ? death.limit.count() : 0;
    const Subjects& subjects = subjects_.at(job.target);
    if (!tries_without_validation || !subjects.validation || endangers_device(result, setup_.settings, subjects))
        return result;
    Settings bare = setup_.settings;
    bare.validation = Validation::off;
    const Result again = trial(bare).run(job);
    if (again.status == result.status) {
        result.reason += ", with validation and without";
    } else if (is_defect(again.status)) {
        result.reason += "; without validation, " + again.reason;
        result.findings.insert(result.findings.end(), again.findings.begin(), again.findings.end());
    } else {
        result.reason += "; not on a second try without validation, so it is rare or the layer's";
    }
    return result;
}

void Worker::charge_teardown(Target target, const Death& death) {
    Result result = result_of(target, death.ending, death.words, death.limit);
    result.name = fmt::format("{}.{}", teardown_suite, name_of(target));
    result.reason += ", as a device or the process was being destroyed";
    ++mishaps_;
    if (on_teardown)
        on_teardown(std::move(result));
}

void Worker::retire() {
    const Target target = loaded_.contains(Target::driver) ? Target::driver : Target::layer;
    executor_.reset();
    loaded_.clear();
    if (!process_)
        return;
    process_->close_input();
    const Seconds limit = std::max(setup_.settings.timeout, least_time_to_load);
    LastWords words;
    bool spoke = false;
    while (const std::optional<std::string> line = process_->receive(limit))
        spoke |= read_last_words(Json::parse(*line, nullptr, false), words);
    const Death death = await_death(words, !process_->has_closed_replies(), limit);
    if (spoke || death.ending.hung || death.ending.status != 0)
        charge_teardown(target, death);
}

} // namespace vksubpass
