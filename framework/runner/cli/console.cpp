#include "runner/cli/console.hpp"

#include "base/platform.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>
#include <span>
#include <utility>

namespace vksubpass {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_failures_as_they_come = 10;
constexpr size_t most_problems_in_full = 30;
constexpr size_t most_cases_of_a_problem = 12;
constexpr size_t most_warnings = 5;
constexpr size_t most_reasons = 20;

std::string heading(const Result& result) {
    constexpr const char* labels[] = {
        "PASS",       "FAIL", "SKIP", "WARN", "CRASH", "TIMEOUT", "MISSING", "EXPECTED FAIL", "UNEXPECTED PASS",
        "KNOWN FLAKE"};
    const std::string start = labels[static_cast<size_t>(result.status)] + (" " + result.name);
    return result.reason.empty() ? start + "\n" : fmt::format("{:61}  {}\n", start, one_line(result.reason));
}

std::string problem_in_full(const Problem& problem, const std::map<std::string_view, const Result*>& results) {
    std::string text = indented(two_columns("only", one_line(circumstances(problem))) +
                                    two_columns("by itself", one_line(problem.alone)),
                                "  ");
    text += in_full(*results.at(problem.cases.front()));
    const size_t shown = problem.cases.size() <= most_cases_of_a_problem ? problem.cases.size() : 1;
    for (const std::string& name : std::span(problem.cases).first(shown).subspan(1))
        text += heading(*results.at(name));
    if (shown < problem.cases.size())
        text += fmt::format("and {} more, which --verbose and --output list\n", problem.cases.size() - shown);
    return text;
}

std::string failures(const Report& report, Target subject) {
    std::vector<const Problem*> problems;
    for (const Problem& problem : report.problems)
        if (problem.severity == Problem::Severity::failure && problem.subject == subject)
            problems.push_back(&problem);
    if (problems.empty())
        return "";
    std::map<std::string_view, const Result*> results;
    for (const Result& result : report.cases)
        results[result.name] = &result;
    std::string text = fmt::format("\n{} in the {}\n", counted(problems.size(), "problem"), name_of(subject));
    for (size_t number = 1; const Problem* problem : problems) {
        const std::string title =
            fmt::format("{}. {} ({})", number, one_line(problem->title), counted(problem->count, "case"));
        if (number++ <= most_problems_in_full)
            text += "\n" + title + "\n" + problem_in_full(*problem, results);
        else
            text += title + ", such as " + problem->cases.front() + "\n";
    }
    return text;
}

std::string warnings(const Report& report, Target subject) {
    std::string text;
    size_t count = 0;
    for (const Problem& problem : report.problems)
        if (problem.severity == Problem::Severity::warning && problem.subject == subject && ++count <= most_warnings)
            text +=
                fmt::format("{:8}  {}, such as {}\n", problem.count, one_line(problem.title), problem.cases.front());
    if (count > most_warnings)
        text += fmt::format("{:8}  and {}\n", "", counted(count - most_warnings, "other kind"));
    return text.empty() ? "" : fmt::format("\nwarnings about the {}\n{}", name_of(subject), text);
}

std::string table_by_suite(const Report& report) {
    std::map<std::string_view, Tally> suites;
    Tally total;
    size_t width = std::string_view("total").size();
    for (const Result& result : report.cases) {
        ++suites[suite_of(result.name)][result.status];
        ++total[result.status];
        width = std::max(width, suite_of(result.name).size());
    }
    const auto row = [&](std::string_view label, const auto& cell) {
        std::string line = fmt::format("{:{}}", label, width);
        for (const auto& [status, count] : total)
            line += fmt::format("  {:>{}}", cell(status), std::max<size_t>(6, name_of(status).size()));
        return line + "\n";
    };
    std::string text = row("suite", [](Status status) { return name_of(status); });
    for (auto& [suite, tally] : suites)
        text += row(suite, [&tally](Status status) { return tally[status]; });
    return suites.size() > 1 ? text + row("total", [&](Status status) { return total[status]; }) : text;
}

std::string reasons_for_skips(const Report& report) {
    std::map<std::string, uint64_t> counts;
    for (const Result& result : report.cases)
        if (result.status == Status::skip)
            ++counts[result.reason];
    std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    std::string text;
    for (size_t rank = 0; rank < std::min(ranked.size(), most_reasons); ++rank)
        text += fmt::format("{:8}  {}\n", ranked[rank].second, one_line(ranked[rank].first));
    if (ranked.size() > most_reasons)
        text += fmt::format("{:8}  and {}\n", "", counted(ranked.size() - most_reasons, "other reason"));
    return text.empty() ? "" : "\nskipped\n" + text;
}

std::string sharpness(const Report& report) {
    uint64_t controls = 0, shown = 0, races_in_order = 0, cases_in_order = 0;
    for (const Result& result : report.cases) {
        controls += result.control != Control::none ? 1 : 0;
        shown += result.control == Control::shown ? 1 : 0;
        races_in_order += result.kept_in_order;
        cases_in_order += result.kept_in_order != 0 ? 1 : 0;
    }
    std::string text;
    if (controls != 0 && report.generated.empty())
        text += fmt::format("control: shown in {} of the {} with one\n", shown, counted(controls, "case"));
    if (races_in_order != 0)
        text += fmt::format("adversary: {} in {} could not be reordered, and ran in order\n",
                            counted(races_in_order, "race"), counted(cases_in_order, "case"));
    return text;
}

std::string closing_lines(const Report& report) {
    Tally tally = report.generated;
    if (tally.empty())
        for (const Result& result : report.cases)
            ++tally[result.status];
    uint64_t total = 0, failed = 0;
    std::vector<std::string> parts;
    for (const auto& [status, count] : tally) {
        total += count;
        failed += fails_run(status) ? count : 0;
        parts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
    const uint64_t could_not_fail = std::ranges::count_if(
        report.cases, [](const Result& result) { return result.status == Status::pass && result.cannot_fail; });
    std::string counts = fmt::format("{} {}, {} failed, {} skipped", tally[Status::pass] - could_not_fail,
                                     report.record_only ? "recorded" : "passed", failed, tally[Status::skip]);
    for (const auto& [count, words] : {std::pair(tally[Status::warn], "warned"),
                                       {could_not_fail, "could not fail"},
                                       {tally[Status::expected_fail] + tally[Status::known_flake], "known to fail"}})
        if (count != 0)
            counts += fmt::format(", {} {}", count, words);
    return fmt::format("{} in {:.2f} s: {}\n{}\n", counted(total, "case"), report.seconds, joined(parts, ", "), counts);
}

} // namespace

std::string in_full(const Result& result) {
    return heading(result) + indented(details(result), "  ");
}

void complain(std::string_view problem) {
    std::cerr << "vksubpass: " + printable(problem) + "\n";
}

Console::Console(bool verbose) : verbose_(verbose), terminal_(is_terminal(stderr)) {}

void Console::show(const Result& result) {
    if (verbose_) {
        clear_progress();
        std::cout << (std::exchange(shown_any_, true) ? "" : "\n") << in_full(result) << std::flush;
    } else if (fails_run(result.status) && failures_shown_++ < most_failures_as_they_come) {
        clear_progress();
        std::cerr << heading(result);
    }
}

bool Console::wants_progress() const {
    return std::chrono::steady_clock::now() - last_progress_ > (terminal_ ? 200ms : 5s);
}

void Console::progress(const std::string& text) {
    last_progress_ = std::chrono::steady_clock::now();
    clear_progress();
    std::cerr << text + (terminal_ ? "" : "\n");
    progress_width_ = terminal_ ? text.size() : 0;
}

void Console::clear_progress() {
    if (progress_width_ != 0)
        std::cerr << "\r" + std::string(progress_width_, ' ') + "\r";
    progress_width_ = 0;
}

void Console::summarise(const Report& report) {
    clear_progress();
    const bool is_shown_already = verbose_ && report.cases.size() == 1;
    if (!is_shown_already)
        std::cout << failures(report, Target::driver) << failures(report, Target::layer)
                  << warnings(report, Target::driver) << warnings(report, Target::layer);
    if (report.generated.empty() && report.cases.size() > 1)
        std::cout << "\n" << table_by_suite(report) << reasons_for_skips(report);
    std::cout << "\n" << sharpness(report);
    for (const std::string& note : report.notes)
        std::cout << one_line(note) << "\n";
    if (report.record_only)
        std::cout << record_only_notice << "\n";
    std::cout << closing_lines(report) << std::flush;
}

} // namespace vksubpass
