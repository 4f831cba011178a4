#include "runner/case_run.hpp"

#include "base/text.hpp"
#include "gpu/errors.hpp"

#include <algorithm>
#include <atomic>
#include <fmt/format.h>
#include <iostream>

namespace vksubpass {
namespace {

std::set<Target> targets_of(const std::vector<PlannedCase>& cases) {
    std::set<Target> targets;
    for (const PlannedCase& planned : cases)
        targets.insert(planned.job.target);
    return targets;
}

// The cases of one device go together, across suites, in batches small enough to keep every worker busy to the end.
std::vector<std::vector<size_t>> batches_of(const std::vector<PlannedCase>& cases, std::vector<size_t> positions) {
    const auto device = [&](size_t position) { return cases[position].item->device_key; };
    std::ranges::stable_sort(positions, {}, device);
    const size_t largest = std::clamp<size_t>(positions.size() / 32, 1, 512);
    std::vector<std::vector<size_t>> batches;
    for (const size_t position : positions) {
        if (batches.empty() || batches.back().size() == largest || device(batches.back().back()) != device(position))
            batches.emplace_back();
        batches.back().push_back(position);
    }
    return batches;
}

} // namespace

CaseRun::CaseRun(const Options& given, std::vector<PlannedCase> cases)
    : Run(given, targets_of(cases)), cases_(std::move(cases)) {
    report.cases.reserve(cases_.size());
    for (const auto& [item, purpose, job] : cases_)
        report.cases.push_back({.name = item->name, .target = job.target, .status = Status::missing});
    begin();
}

std::optional<Result> CaseRun::listed_skip(size_t position) const {
    const std::string reason = expectations.skip_reason(cases_[position].item->name);
    return reason.empty() ? std::nullopt : std::optional(Result{.status = Status::skip, .reason = reason});
}

Result CaseRun::record(size_t position, Result result) {
    Result& slot = report.cases[position];
    result.name = slot.name;
    result.target = slot.target;
    expectations.apply(result);
    if (result.status != Status::pass && result.status != Status::skip) {
        const std::string what =
            options.command == Command::replay ? "replay " + shell_word(options.files[0]) : slot.name;
        result.again = fmt::format("vksubpass {} {}", what, report.options);
    }
    ++finished_;
    failed_ += fails_run(result.status) ? 1 : 0;
    watch(result.status, result);
    // Under --gtest_repeat, a later pass does not replace a failure.
    if (slot.status == Status::missing || (fails_run(result.status) && !fails_run(slot.status))) {
        keep(result);
        slot = result;
    }
    return result;
}

Result CaseRun::run_one(size_t position) {
    const std::optional<Result> skip = listed_skip(position);
    return record(position, skip ? *skip : first_worker.run(cases_[position].job));
}

void CaseRun::run_target(Target target, Console& console) {
    const auto report_result = [&](size_t position, Result result) {
        const std::scoped_lock lock(mutex);
        console.show(record(position, std::move(result)));
        if (console.wants_progress())
            console.progress(fmt::format("{} of {} cases, {} failed", finished_, cases_.size(), failed_));
    };
    std::vector<size_t> positions;
    for (size_t position = 0; position < cases_.size(); ++position) {
        if (cases_[position].job.target != target)
            continue;
        if (const std::optional<Result> skip = listed_skip(position))
            report_result(position, *skip);
        else
            positions.push_back(position);
    }
    if (positions.empty())
        return;
    const std::vector<std::vector<size_t>> batches = batches_of(cases_, positions);
    std::atomic<size_t> next = 0;
    share({target}, positions.size(), [&](Worker& worker) {
        for (size_t batch = next++; batch < batches.size(); batch = next++) {
            std::vector<Job> jobs;
            for (const size_t position : batches[batch])
                jobs.push_back(cases_[position].job);
            worker.run(jobs, [&](size_t job, Result result) { report_result(batches[batch][job], std::move(result)); });
        }
    });
}

void CaseRun::run_all(Console& console) {
    for (const Target target : targets_of(cases_))
        guard([&] { run_target(target, console); });
}

int CaseRun::conclude() {
    for (size_t position = 0; position < cases_.size(); ++position) {
        Result& result = report.cases[position];
        if (result.status == Status::missing)
            result.reason = "the run ended first";
        // No worker could say what these are about.
        const Status status = result.observed.value_or(result.status);
        const bool unanswered = status != Status::pass && result.required.empty() && result.vuids.empty();
        if (unanswered && !options.output.empty())
            guard([&] {
                Topics topics = cases_[position].item->build()->topics();
                result.required = std::move(topics.required);
                result.vuids = std::move(topics.vuids);
            });
    }
    if (!options.criteria.included)
        std::ranges::copy(expectations.stale_entries(), std::back_inserter(report.notes));
    const int status = finish();
    const auto skipped = [](const Result& result) { return result.status == Status::skip; };
    if (options.chosen_outside || !std::ranges::all_of(report.cases, skipped))
        return status;
    complain("nothing was tested: every case was skipped, the first because: " + report.cases.front().reason);
    return exit_unusable;
}

int run_cases(Options options, std::vector<PlannedCase> cases) {
    if (cases.empty() && !options.chosen_outside)
        throw SetupError("the shard is empty: there are more shards than cases");
    // Sorted by device, the cases return to none; the second is for a control that needs other features.
    options.settings.pooled_devices = 2;
    Console console(options.verbose || cases.size() == 1);
    CaseRun run(options, std::move(cases));
    std::cout << describe(run.report.subjects) << std::flush;
    run.run_all(console);
    const int status = run.conclude();
    console.summarise(run.report);
    return status;
}

} // namespace vksubpass
