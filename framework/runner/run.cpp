#include "runner/run.hpp"

#include "base/errors.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "report/problems.hpp"
#include "runner/cli/console.hpp"
#include "runner/layer_runs.hpp"
#include "runner/workers/stop.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <thread>
#include <utility>

namespace vksubpass {
namespace {

// About two thousand pictures of 32x32, which report.html still opens quickly.
constexpr size_t most_picture_elements = 2'000'000;

// A hang costs a minute and a dead GPU stays dead, but an old layer crashes on whole families of cases, at little cost.
unsigned patience_for(const Result& mishap) {
    return mishap.target == Target::layer && mishap.status != Status::timeout ? 500 : 10;
}

} // namespace

Run::Run(const Options& given, OutputFolder* output, const std::set<Target>& targets)
    : options(given), expectations(given.expectations),
      first_worker({.settings = given.settings, .with_topics = output != nullptr, .with_details = given.verbose},
                   given.jobs == 0U),
      report{.program = program_version,
             .seed = given.settings.seed,
             .options = options_text(given.settings),
             .record_only = given.settings.record_only},
      output_(output) {
    if (report.record_only && targets.contains(Target::layer))
        throw SetupError("--record-only is for driver cases");
    prepare_to_spawn();
    first_worker.on_teardown = [this](Result result) { add_teardown(std::move(result)); };
    for (const Target target : targets) {
        const Subjects& found = first_worker.identify(target);
        if (!report.subjects.has_driver)
            report.subjects = found;
        else
            report.subjects.layer = found.layer;
    }
    expectations.narrow_to(report);
}

void Run::begin() {
    // A case that hangs in this very process can only be left by a second signal.
    stop_on_signals(options.jobs == 0U);
    if (output_)
        output_->begin(report);
}

void Run::guard(const std::function<void()>& work) {
    try {
        work();
    } catch (const Stopped&) {
        return; // finish() gives the reason
    } catch (const std::exception& error) {
        request_stop(error.what());
        const std::scoped_lock lock(mutex);
        if (!std::exchange(unusable_, true))
            complain(error.what());
    }
}

bool Run::submits_to_gpu(const std::set<Target>& targets) const {
    return targets.contains(Target::driver) && !report.subjects.device.software && !report.record_only;
}

unsigned Run::workers_for(const std::set<Target>& targets, uint64_t cases) const {
    constexpr uint64_t cases_worth_a_worker = 50;
    constexpr unsigned most_by_default = 8;
    if (options.jobs)
        return std::clamp<uint64_t>(*options.jobs, 1, std::max<uint64_t>(cases, 1));
    // One hang resets a whole GPU, and the cases of other workers would be charged with the lost device.
    if (submits_to_gpu(targets))
        return 1;
    return std::clamp<uint64_t>(cases / cases_worth_a_worker, 1, std::min(usable_cores(), most_by_default));
}

void Run::share(unsigned workers, const std::function<void(Worker&)>& work) {
    const auto work_and_retire = [&](Worker& worker) {
        guard([&] {
            work(worker);
            worker.retire();
        });
    };
    std::vector<std::jthread> threads;
    while (threads.size() + 1 < workers)
        threads.emplace_back([&, worker = first_worker.sibling()]() mutable { work_and_retire(worker); });
    work_and_retire(first_worker);
}

// The first on each target stands for the rest.
void Run::add_teardown(Result result) {
    const std::scoped_lock lock(mutex);
    if (std::ranges::count(teardowns_, result.name, &Result::name) != 0)
        return;
    if (options.command == Command::run && !options.chosen_outside) {
        const auto& [selection, digest, shard] = report.parts[0];
        result.again = fmt::format("vksubpass {} {}", selection, report.options);
        if (shard.count > 1)
            result.again += fmt::format(" --shard {}/{}", shard.index, shard.count);
    }
    expectations.apply(result);
    keep(result);
    teardowns_.push_back(std::move(result));
}

std::vector<Result> Run::end_work() {
    guard([&] { first_worker.retire(); });
    return teardowns_;
}

void Run::find_problems() {
    std::ranges::move(end_work(), std::back_inserter(report.cases));
    // An outside runner shows no problems.
    if (output_ != nullptr || !(options.deqp.used || options.gtest.used))
        report.problems = vksubpass::find_problems(report.cases, listed_topics);
}

void Run::watch(Status status, const Result& result) {
    quarantined += result.quarantined ? 1 : 0;
    if (status == Status::skip || status == Status::expected_fail || status == Status::known_flake)
        return;
    mishaps_in_a_row_ = is_mishap(result) ? mishaps_in_a_row_ + 1 : 0;
    const unsigned patience = options.give_up_after.value_or(options.chosen_outside ? 0 : patience_for(result));
    if (patience != 0 && mishaps_in_a_row_ >= patience)
        request_stop(fmt::format("{} in a row crashed, hung or had a call fail (see --give-up-after); the last: {}",
                                 counted(mishaps_in_a_row_, "case"), result.reason));
}

void Run::keep(Result& result) {
    const bool had_room = picture_elements_ <= most_picture_elements;
    if (!output_ || !had_room)
        result.pictures = {};
    for (const Picture& picture : result.pictures)
        picture_elements_ += picture.expected.size();
    if (had_room && picture_elements_ > most_picture_elements)
        report.notes.emplace_back("only the first failures kept their pictures; run another by itself to get its own");
    if (output_)
        output_->append(result);
    if (options.fail_fast && fails_run(result.status))
        request_stop("--fail-fast");
}

int Run::finish() {
    if (quarantined != 0)
        report.notes.push_back("quarantine: skipped " + counted(quarantined, "case") +
                               " that could endanger this device; --no-quarantine runs them");
    if (const std::string reason = stop_reason(); !reason.empty())
        report.notes.push_back("the run ended early: " + reason);
    std::ranges::copy(notes_on_layer(report), std::back_inserter(report.notes));
    std::ranges::copy(expectations.notes_on_defects(), std::back_inserter(report.notes));
    report.seconds = Seconds(std::chrono::steady_clock::now() - start_).count();
    if (output_)
        guard([&] { output_->finish(report); });
    if (const std::string gap = incompleteness(report); !gap.empty() && !options.chosen_outside && !unusable_) {
        complain(gap);
        return exit_unusable;
    }
    return unusable_ ? exit_unusable : exit_status(report);
}

int exit_status(const Report& report) {
    const bool failed = std::ranges::any_of(report.cases, fails_run, &Result::status) ||
                        std::ranges::any_of(report.generated, [](const auto& entry) { return fails_run(entry.first); });
    return failed ? exit_failed : 0;
}

} // namespace vksubpass
