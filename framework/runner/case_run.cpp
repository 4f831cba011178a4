#include "runner/case_run.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runner/repetition.hpp"
#include "spec/features.hpp"

#include <algorithm>
#include <atomic>
#include <fmt/ranges.h>
#include <iostream>

namespace vksubpass {
namespace {

constexpr size_t most_tried_alone = 12; // problems of wrong data, and as many crashes

std::set<Target> targets_of(const std::vector<PlannedCase>& cases) {
    std::set<Target> targets;
    for (const PlannedCase& planned : cases)
        targets.insert(planned.job.target);
    return targets;
}

// A driver's devices take so long to make that it pays to build each case for its exact features.
uint64_t device_of(const PlannedCase& planned, const Settings& settings) {
    if (planned.job.target != Target::driver)
        return planned.item->device_key;
    Features features;
    try {
        const Topics topics = planned.item->build()->topics();
        for (const std::string& name : topics.required)
            if (const std::optional<Feature> feature = feature_named(name))
                features.add(*feature);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the case's own result will say why
    }
    std::set<std::string_view> names;
    for (const Feature feature : features.list())
        if (info_of(feature).size != 0)
            names.insert(name_of(feature));
    for (const std::string_view extension :
         extensions_for(features, settings.api_version != 0 ? settings.api_version : VK_API_VERSION_1_3))
        names.insert(extension);
    return std::hash<std::string>()(fmt::format("{}", fmt::join(names, " ")));
}

// The cases of one device go together, across suites. They are split only where one worker would get too many.
std::vector<std::vector<size_t>> batches_of(const std::vector<PlannedCase>& cases, std::vector<size_t> positions,
                                            unsigned workers) {
    const auto device = [&](size_t position) { return cases[position].device; };
    std::ranges::stable_sort(positions, {}, device);
    const size_t largest = std::clamp<size_t>(positions.size() / workers / 8, 1, 1024);
    std::vector<std::vector<size_t>> batches;
    for (const size_t position : positions) {
        if (batches.empty() || batches.back().size() == largest || device(batches.back().back()) != device(position))
            batches.emplace_back();
        batches.back().push_back(position);
    }
    return batches;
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

void CaseRun::run_target(Target target, Console& console) {
    const auto report_result = [&](size_t position, Result result) {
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
    for (const size_t position : positions)
        cases_[position].device = device_of(cases_[position], options.settings);
    const unsigned workers = workers_for({target}, positions.size());
    const std::vector<std::vector<size_t>> batches = batches_of(cases_, positions, workers);
    std::atomic<size_t> next = 0;
    share(workers, [&](Worker& worker) {
        History history = std::make_shared<std::vector<size_t>>();
        for (size_t batch = next++; batch < batches.size(); batch = next++) {
            std::vector<Job> jobs;
            for (const size_t position : batches[batch])
                jobs.push_back(cases_[position].job);
            worker.run(jobs, [&](size_t job, Result result) {
                const size_t position = batches[batch][job];
                const std::scoped_lock lock(mutex);
                if (result.status != Status::skip)
                    history->push_back(position);
                if (is_defect(result.status) && target == Target::driver)
                    histories_[position] = history;
                if (is_mishap(result)) // which ends the process
                    history = std::make_shared<std::vector<size_t>>();
                report_result(position, std::move(result));
            });
        }
    });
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
        std::vector<const PlannedCase*> earlier;
        for (auto ran = history->second->begin(); *ran != position; ++ran)
            earlier.push_back(&cases_[*ran]);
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
