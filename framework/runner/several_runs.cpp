// The subcommands that read the results of other runs.
#include "base/errors.hpp"
#include "report/compare.hpp"
#include "report/merge.hpp"
#include "report/problems.hpp"
#include "runner/cli/console.hpp"
#include "runner/commands.hpp"
#include "runner/run.hpp"

#include <algorithm>
#include <iostream>

namespace vksubpass {
namespace {

// A cause that `fuzz` found stands for many generated cases, whose status must follow its own.
void recount(Tally& generated, const Result& cause, Status before) {
    const auto entry = generated.find(before);
    if (cause.status == before || entry == generated.end())
        return;
    // The causes in the journal of a killed run are in no tally.
    const uint64_t moved = std::clamp<uint64_t>(cause.occurrences, 1, entry->second);
    generated[cause.status] += moved;
    entry->second -= moved;
    if (entry->second == 0)
        generated.erase(entry);
}

} // namespace

int run_merge(const Options& options) {
    // A merge that is refused leaves its output stale, but must not do that to one of its inputs.
    const bool into_an_input = std::ranges::any_of(options.files, [&](const std::string& input) {
        std::error_code absent;
        return std::filesystem::equivalent(input, options.output, absent) ||
               OutputFolder::would_replace(options.output, input);
    });
    std::unique_ptr<OutputFolder> output = into_an_input ? nullptr : claim_output(options);
    Expectations expectations(options.expectations);
    std::vector<Report> runs;
    runs.reserve(options.files.size());
    for (const std::string& file : options.files)
        runs.push_back(read_report(file));
    Report report = merge(std::move(runs));
    expectations.narrow_to(report);
    for (Result& result : report.cases) {
        const Status before = result.status;
        expectations.apply(result);
        recount(report.generated, result, before);
    }
    for (const std::string& note : expectations.notes_on_defects())
        if (std::ranges::count(report.notes, note) == 0)
            report.notes.push_back(note);
    report.problems = find_problems(report.cases, listed_topics);
    if (!output)
        output = claim_output(options);
    output->finish(report);

    std::cout << describe(report);
    Console console(options.verbose);
    if (options.verbose)
        for (const Result& result : report.cases)
            console.show(result);
    console.summarise(report);
    if (const std::string gap = incompleteness(report); !gap.empty())
        throw SetupError(gap);
    return exit_status(report);
}

int run_compare(const Options& options) {
    const auto read = [](const std::string& file) {
        Report report = read_report(file);
        if (report.problems.empty()) // as in a journal, or a file of 0.1.0
            report.problems = find_problems(report.cases, listed_topics);
        return report;
    };
    const Report before = read(options.files[0]);
    const Comparison comparison = compare(before, read(options.files[1]), options.verbose);
    std::cout << comparison.text;
    if (!comparison.obstacle.empty())
        throw SetupError(comparison.obstacle);
    return comparison.anything_broke ? exit_failed : 0;
}

} // namespace vksubpass
