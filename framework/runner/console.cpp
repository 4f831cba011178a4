#include "runner/console.hpp"

#include "base/text.hpp"
#include "runner/platform.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>
#include <utility>

namespace vksubpass {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_failures_in_full = 100;
constexpr size_t most_warnings = 5;
constexpr size_t most_reasons = 20;

std::string heading(const Result& result) {
    constexpr const char* labels[] = {
        "PASS",       "FAIL", "SKIP", "WARN", "CRASH", "TIMEOUT", "MISSING", "EXPECTED FAIL", "UNEXPECTED PASS",
        "KNOWN FLAKE"};
    const std::string start = labels[static_cast<size_t>(result.status)] + (" " + result.name);
    return result.reason.empty() ? start + "\n" : fmt::format("{:61}  {}\n", start, one_line(result.reason));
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

std::string reasons(const Report& report, Status status, std::string_view title) {
    std::map<std::string, uint64_t> counts;
    for (const Result& result : report.cases)
        if (result.status == status)
            ++counts[result.reason];
    std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    std::string text;
    for (size_t rank = 0; rank < std::min(ranked.size(), most_reasons); ++rank)
        text += fmt::format("{:8}  {}\n", ranked[rank].second, one_line(ranked[rank].first));
    if (ranked.size() > most_reasons)
        text += fmt::format("{:8}  and {}\n", "", counted(ranked.size() - most_reasons, "other reason"));
    return text.empty() ? "" : fmt::format("\n{}\n{}", title, text);
}

std::string sharpness(const Report& report) {
    uint64_t controls = 0, shown = 0, races_in_order = 0, cases_in_order = 0;
    for (const Result& result : report.cases) {
        controls += result.control != Control::none ? 1 : 0;
        shown += result.control == Control::shown ? 1 : 0;
        races_in_order += result.kept_in_order;
        cases_in_order += result.kept_in_order != 0 ? 1 : 0;
    }
    const auto given = [&](std::string_view option) { return report.options.find(option) != std::string::npos; };
    std::string text;
    if (given(" --control") && report.generated.empty())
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
    const uint64_t passed = tally[Status::pass] + tally[Status::warn];
    const uint64_t excused = tally[Status::expected_fail] + tally[Status::known_flake];
    return fmt::format("{} in {:.2f} s: {}\n{} passed, {} failed, {} skipped{}\n", counted(total, "case"),
                       report.seconds, joined(parts, ", "), passed, failed, tally[Status::skip],
                       excused != 0 ? fmt::format(", {} known to fail", excused) : "");
}

} // namespace

Console::Console(bool verbose) : verbose_(verbose), terminal_(is_terminal(stderr)) {}

void Console::show(const Result& result) {
    const bool failure = fails_run(result.status);
    // A layer's warnings are the known limits of its method, and come by the hundred.
    const bool warning = result.status == Status::warn && result.target == Target::driver;
    if (!verbose_ && !failure && !(warning && warnings_shown_++ < most_warnings))
        return;
    clear_progress();
    if (!std::exchange(shown_any_, true))
        std::cout << "\n";
    if (!verbose_ && failure && failures_shown_++ == most_failures_in_full)
        std::cout << "Further failures get one line each; --verbose and --output give them in full.\n";
    std::cout << heading(result);
    if (verbose_ || failures_shown_ <= most_failures_in_full)
        std::cout << indented(details(result), "  ");
    std::cout << std::flush;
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
    if (report.generated.empty() && report.cases.size() > 1)
        std::cout << "\n"
                  << table_by_suite(report) << reasons(report, Status::skip, "skipped")
                  << reasons(report, Status::warn, "warnings");
    std::cout << "\n" << sharpness(report);
    for (const std::string& note : report.notes)
        std::cout << one_line(note) << "\n";
    std::cout << closing_lines(report) << std::flush;
}

} // namespace vksubpass
