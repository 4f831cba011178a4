#include "runner/case_run.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runner/repetition.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>

namespace vksubpass {
namespace {

constexpr size_t most_tried_alone = 12;     // problems of wrong data, and as many crashes
constexpr size_t cases_in_a_process = 2000; // a software driver's compiler keeps some memory for each
constexpr size_t devices_worth_turns = 4;
constexpr size_t cases_in_a_turn = 16; // few, so that a device that is ready does not wait long

std::set<Target> targets_of(const std::vector<PlannedCase>& cases) {
    std::set<Target> targets;
    for (const PlannedCase& planned : cases)
        targets.insert(planned.job.target);
    return targets;
}

// From the root of the project, wherever it was built.
std::string text_of(const std::source_location& source) {
    const std::string file = "/" + std::filesystem::path(source.file_name()).generic_string();
    for (const char* folder : {"/suites/", "/framework/"})
        if (const size_t start = file.rfind(folder); start != std::string::npos)
            return fmt::format("{}:{}", file.substr(start + 1), source.line());
    return "";
}

} // namespace

CaseRun::CaseRun(const Options& given, OutputFolder* output, Selection selection)
    : Run(given, output, targets_of(selection.cases)), cases_(std::move(selection.cases)) {
    report.parts = {selection.part};
    report.cases.reserve(cases_.size());
    for (const PlannedCase& planned : cases_)
        report.cases.push_back({.name = planned.item->name, .target = planned.job.target, .status = Status::missing});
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
        result.source = text_of(cases_[position].item->source);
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

void CaseRun::show(size_t position, Result result, Console& console) {
    console.show(record(position, std::move(result)));
    if (console.wants_progress())
        console.progress(fmt::format("{} of {} cases, {} failed", finished_, cases_.size(), failed_));
}

void CaseRun::run_target(Target target, Console& console) {
    Batch positions;
    for (size_t position = 0; position < cases_.size(); ++position) {
        if (cases_[position].job.target != target)
            continue;
        if (const std::optional<Result> skip = listed_skip(position))
            show(position, *skip, console);
        else
            positions.push_back(position);
    }
    if (positions.empty())
        return;
    std::vector<Batch> devices = by_device(cases_, positions, options.settings);
    if (submits_to_gpu({target}) && !options.jobs && !options.settings.isolate &&
        devices.size() >= devices_worth_turns) {
        std::ranges::stable_sort(devices, std::greater(), &Batch::size);
        Turns turns;
        BatchQueue queue(devices, cases_in_a_turn);
        share(2, [&](Worker& worker) { run_batches(worker, queue, &turns, console); });
    } else {
        const unsigned workers = workers_for({target}, positions.size());
        BatchQueue queue(devices, std::clamp<size_t>(positions.size() / workers / 8, 1, 1024));
        share(workers, [&](Worker& worker) { run_batches(worker, queue, nullptr, console); });
    }
}

void CaseRun::run_batches(Worker& worker, BatchQueue& queue, Turns* turns, Console& console) {
    // In turns, the first worker has a few devices with many cases, and the second many devices with a few.
    const auto end = turns != nullptr && &worker != &first_worker ? BatchQueue::End::back : BatchQueue::End::front;
    History history = std::make_shared<std::vector<size_t>>();
    for (Batch batch = queue.take(end); !batch.empty(); batch = queue.take(end)) {
        std::vector<Job> jobs;
        for (const size_t position : batch)
            jobs.push_back(cases_[position].job);
        const auto done = [&](size_t job, Result result) {
            const std::scoped_lock lock(mutex);
            if (result.status != Status::skip)
                history->push_back(batch[job]);
            if (is_defect(result.status) && result.target == Target::driver)
                histories_[batch[job]] = history;
            if (is_mishap(result)) // which ends the process
                history = std::make_shared<std::vector<size_t>>();
            show(batch[job], std::move(result), console);
        };
        if (turns != nullptr) {
            turns->run(worker, jobs, done);
            continue;
        }
        worker.run(jobs, done);
        if (jobs.front().target == Target::driver && history->size() >= cases_in_a_process) {
            worker.retire();
            history = std::make_shared<std::vector<size_t>>();
        }
    }
    if (turns != nullptr)
        turns->retire(worker);
}

void CaseRun::run_all(Console& console) {
    for (const Target target : targets_of(cases_))
        guard([&] { run_target(target, console); });
}

void CaseRun::try_alone() {
    size_t mishaps = 0, others = 0;
    for (Problem& problem : report.problems) {
        const size_t position =
            std::ranges::find(report.cases, problem.cases.front(), &Result::name) - report.cases.begin();
        Result& failure = report.cases[position];
        const auto history = histories_.find(position);
        if (problem.severity != Problem::Severity::failure || history == histories_.end() ||
            failure.status == Status::timeout || endangers_device(failure, options.settings, report.subjects) ||
            ++(is_mishap(failure) ? mishaps : others) > most_tried_alone)
            continue;
        // As the command that repeats it will order them, which workers that take turns do not.
        const auto in_order = [](const PlannedCase* planned) { return std::pair(planned->device, planned); };
        std::vector<const PlannedCase*> earlier;
        for (auto ran = history->second->begin(); *ran != position; ++ran)
            if (in_order(&cases_[*ran]) < in_order(&cases_[position]))
                earlier.push_back(&cases_[*ran]);
        std::ranges::sort(earlier, {}, in_order);
        const Repetition repetition = repeat(first_worker, options.settings, earlier, cases_[position], failure);
        problem.alone = repetition.account;
        if (!repetition.command.empty())
            failure.again = repetition.command;
    }
}

int CaseRun::conclude() {
    for (Result& result : report.cases) {
        if (result.status == Status::missing)
            result.reason = "the run ended first";
        // No worker could say what these are about.
        const bool unanswered =
            observed_status(result) != Status::pass && result.required.empty() && result.vuids.empty();
        if (unanswered && !options.output.empty()) {
            Topics topics = listed_topics(result);
            result.required = std::move(topics.required);
            result.vuids = std::move(topics.vuids);
        }
    }
    find_problems();
    // An injected fault needs no other case to show, and under --isolate every case has been alone.
    if (cases_.size() > 1 && options.settings.fault.empty() && !options.settings.isolate && options.jobs != 0U)
        guard([&] { try_alone(); });
    if (!options.criteria.included)
        std::ranges::copy(expectations.stale_entries(), std::back_inserter(report.notes));
    return finish();
}

int run_cases(Options options, OutputFolder* output, Selection selection) {
    if (selection.cases.empty() && !options.chosen_outside)
        throw SetupError("the shard is empty: there are more shards than cases");
    // Sorted by device, the cases return to none; the second is for a control that needs other features.
    options.settings.pooled_devices = 2;
    options.verbose |= selection.cases.size() == 1;
    Console console(options.verbose);
    CaseRun run(options, output, std::move(selection));
    std::cout << describe(run.report) << std::flush;
    run.run_all(console);
    const int status = run.conclude();
    console.summarise(run.report);
    return status;
}

} // namespace vksubpass
