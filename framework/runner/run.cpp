#include "runner/run.hpp"

#include "base/text.hpp"
#include "runner/platform.hpp"
#include "runner/stop.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>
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

Run::Run(const Options& given, const std::set<Target>& targets)
    : options(given), expectations(given.expectations),
      first_worker({given.settings, !given.output.empty()}, given.jobs == 0U),
      report{.seed = given.settings.seed,
             .options = options_text(given.settings),
             .selection = selection_text(given.criteria),
             .shard = given.shard} {
    if (!options.output.empty())
        output_.emplace(options.output);
    prepare_to_spawn();
    first_worker.start(true);
    for (const Target target : targets) {
        const Subjects& found = first_worker.identify(target);
        if (!report.subjects.has_driver)
            report.subjects = found;
        else
            report.subjects.layer = found.layer;
    }
    expectations.narrow_to(report.subjects);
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

unsigned Run::workers_for(const std::set<Target>& targets, uint64_t cases) const {
    constexpr uint64_t cases_worth_a_worker = 50;
    constexpr unsigned most_by_default = 8;
    if (options.jobs)
        return std::clamp<uint64_t>(*options.jobs, 1, cases);
    // One hang resets a whole GPU, and the cases of other workers would be charged with the lost device.
    if (targets.contains(Target::driver) && !report.subjects.device.software)
        return 1;
    return std::clamp<uint64_t>(cases / cases_worth_a_worker, 1, std::min(usable_cores(), most_by_default));
}

void Run::share(const std::set<Target>& targets, uint64_t cases, const std::function<void(Worker&)>& work) {
    std::vector<Worker> others;
    guard([&] {
        while (others.size() + 1 < workers_for(targets, cases))
            others.emplace_back(first_worker.sibling()).start(true);
    });
    std::vector<std::jthread> threads;
    threads.reserve(others.size());
    for (Worker& worker : others)
        threads.emplace_back([&] {
            guard([&] {
                work(worker);
                retire(worker);
            });
        });
    guard([&] { work(first_worker); });
}

void Run::retire(Worker& worker) {
    const std::string trouble = worker.retire();
    const std::scoped_lock lock(mutex);
    if (!trouble.empty() && std::ranges::count(report.notes, trouble) == 0)
        report.notes.push_back(trouble);
}

void Run::watch(Status status, const Result& result) {
    if (status == Status::skip || status == Status::expected_fail || status == Status::known_flake)
        return;
    const bool mishap =
        is_defect(status) && !result.findings.empty() && result.findings[0].kind == Finding::Kind::error;
    mishaps_in_a_row_ = mishap ? mishaps_in_a_row_ + 1 : 0;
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
    guard([&] { retire(first_worker); });
    if (const std::string reason = stop_reason(); !reason.empty())
        report.notes.push_back("the run ended early: " + reason);
    std::ranges::copy(expectations.known_defects(), std::back_inserter(report.notes));
    report.seconds = Seconds(std::chrono::steady_clock::now() - start_).count();
    if (output_)
        guard([&] { output_->finish(report); });
    return unusable_ ? exit_unusable : exit_status(report);
}

int exit_status(const Report& report) {
    const bool failed = std::ranges::any_of(report.cases, fails_run, &Result::status) ||
                        std::ranges::any_of(report.generated, [](const auto& entry) { return fails_run(entry.first); });
    return failed ? exit_failed : 0;
}

void complain(std::string_view problem) {
    std::cerr << "vksubpass: " + printable(problem) + "\n";
}

} // namespace vksubpass
