#include "report/compare.hpp"

#include "base/text.hpp"
#include "report/defects.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace vksubpass {
namespace {

constexpr size_t most_lines = 20;

enum class Change { same, broke, fixed, other };

bool has_new_finding(const Result& before, const Result& after) {
    return std::ranges::any_of(after.findings, [&](const Finding& finding) {
        return std::ranges::none_of(before.findings, [&](const Finding& old) {
            return old.kind == finding.kind && (old.id == finding.id || old.kind == Finding::Kind::wrong_data);
        });
    });
}

Change change_of(const Result& before, const Result& after) {
    const Status was = observed_status(before);
    const Status is = observed_status(after);
    if (was == is)
        return is == Status::warn && has_new_finding(before, after) ? Change::broke : Change::same;
    if (is_defect(is))
        return is == Status::fail && is_defect(was) ? Change::other : Change::broke;
    if (is == Status::skip)
        return was == Status::pass || was == Status::warn ? Change::broke : Change::other;
    if (is == Status::warn && was == Status::pass)
        return Change::broke;
    return is == Status::pass && (is_defect(was) || was == Status::warn) ? Change::fixed : Change::other;
}

std::string section(std::string_view title, std::vector<std::string> lines, bool whole) {
    if (const size_t count = lines.size(); !whole && count > most_lines) {
        lines.resize(most_lines);
        lines.push_back(fmt::format("and {} more, which --verbose lists", count - most_lines));
    }
    return lines.empty() ? "" : fmt::format("\n{}\n{}", title, printable(indented(joined(lines, "\n"), "  ")));
}

// A line for each problem that has cases in the set.
std::vector<std::string> problems_with(const Report& report, const std::set<std::string_view>& names) {
    std::vector<std::string> lines;
    for (const Problem& problem : report.problems) {
        const auto is_named = [&](const std::string& name) { return names.contains(name); };
        const size_t count = std::ranges::count_if(problem.cases, is_named);
        if (count == 0)
            continue;
        const std::string share = count == problem.cases.size() ? "" : fmt::format("{} of ", count);
        lines.push_back(fmt::format("{}: {}{}; {}{}, such as {}", name_of(problem.subject), one_line(problem.title),
                                    problem.only.empty() ? "" : "; only " + one_line(joined(problem.only, "; ")), share,
                                    counted(problem.cases.size(), "case"),
                                    *std::ranges::find_if(problem.cases, is_named)));
    }
    return lines;
}

bool has_run(const Report& report, Target target) {
    if (target == Target::driver)
        return report.subjects.has_driver;
    return !report.subjects.has_driver || std::ranges::count(report.cases, Target::layer, &Result::target) != 0;
}

bool is_shard(const Report& report) {
    return !report.merged && report.parts[0].shard.count > 1;
}

std::string obstacle_of(const Report& before, const Report& after, size_t only_before) {
    if (before.record_only != after.record_only)
        return "one run was made with --record-only, and the other was not";
    for (const auto& [which, report] : {std::pair("first", &before), {"second", &after}})
        if (const std::string gap = incompleteness(*report); !gap.empty())
            return fmt::format("in the {} run, {}", which, gap);
    if (std::ranges::count(after.cases, Status::missing, &Result::status) != 0)
        return "the second run did not finish";
    if (is_shard(after) && only_before != 0)
        return "the second run is one shard, and lacks cases of the first; merge its shards";
    if (!before.cases.empty() && only_before == before.cases.size() && after.generated.empty())
        return "the runs have no case in common";
    return "";
}

} // namespace

Comparison compare(const Report& before, const Report& after, bool verbose) {
    std::map<std::string_view, const Result*> earlier;
    for (const Result& result : before.cases)
        earlier[result.name] = &result;
    std::map<Change, std::set<std::string_view>> names;
    std::map<Change, std::vector<std::string>> lines;
    size_t added = 0;
    for (const Result& result : after.cases) {
        const auto old = earlier.extract(result.name);
        if (!old && !is_defect(observed_status(result))) {
            ++added;
            continue;
        }
        const Change change = old ? change_of(*old.mapped(), result) : Change::broke;
        names[change].insert(result.name);
        if (change != Change::same)
            lines[change].push_back(fmt::format(
                "{}  {} -> {}{}{}", result.name, old ? name_of(observed_status(*old.mapped())) : "absent",
                name_of(observed_status(result)), result.reason.empty() ? "" : "  ", one_line(result.reason)));
    }
    // A teardown has a result only where it went wrong, so a run of the same target that has none has fixed it.
    for (const Result& result : before.cases) {
        if (suite_of(result.name) == teardown_suite && earlier.contains(result.name) && has_run(after, result.target)) {
            earlier.erase(result.name);
            names[Change::fixed].insert(result.name);
        }
    }
    std::string text = "before\n" + indented(describe(before), "  ") + "after\n" + indented(describe(after), "  ");
    const std::string defects = compare_defects(before, after);
    text += defects + section("new problems", problems_with(after, names[Change::broke]), verbose);
    // The defects already say what was fixed and what remains, in far fewer lines.
    if (defects.empty() || verbose) {
        text += section("problems that were fixed", problems_with(before, names[Change::fixed]), verbose);
        text += section("problems that remain", problems_with(after, names[Change::same]), verbose);
        text += section("broke", lines[Change::broke], verbose);
        text += section("fixed", lines[Change::fixed], verbose);
        text += section("changed otherwise", lines[Change::other], verbose);
    } else {
        text += "\n--verbose lists the other problems, and each case that changed\n";
    }
    text += fmt::format("\n{} broke, {} fixed, {} changed otherwise, {} the same, {} only before, {} only after\n",
                        names[Change::broke].size(), names[Change::fixed].size(), names[Change::other].size(),
                        names[Change::same].size(), earlier.size(), added);
    return {.text = text,
            .anything_broke = !names[Change::broke].empty(),
            .obstacle = obstacle_of(before, after, earlier.size())};
}

} // namespace vksubpass
