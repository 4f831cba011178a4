#include "report/defects.hpp"

#include "base/text.hpp"
#include "cases/known_defects.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace vksubpass {
namespace {

using Defects = std::vector<const KnownDefect*>;

// Whether the layer has each defect whose case ran.
std::map<const KnownDefect*, bool> presence_in(const Report& report) {
    std::map<const KnownDefect*, bool> present;
    for (const Result& result : report.cases) {
        const Status status = observed_status(result);
        if (suite_of(result.name) != defect_suite || status == Status::skip || status == Status::missing)
            continue;
        const auto defect = std::ranges::find(known_defects(), result.name, &KnownDefect::case_name);
        if (defect != known_defects().end())
            present[&*defect] = is_defect(status);
    }
    return present;
}

// "25 wrong answers, 3 missing features, 4 documented limits"
std::string count_by_kind(const Defects& defects) {
    using enum KnownDefect::Kind;
    std::vector<std::string> counts;
    for (const KnownDefect::Kind kind : {wrong_answer, missing_feature, documented_limit})
        counts.push_back(counted(std::ranges::count(defects, kind, &KnownDefect::kind), name_of(kind)));
    return joined(counts, ", ");
}

std::string heading(std::string_view title, const Defects& defects) {
    return fmt::format("\n{}: {}\n", title, defects.empty() ? "none" : count_by_kind(defects));
}

std::string with_titles(const Defects& defects) {
    std::string text;
    for (const KnownDefect* defect : defects)
        text += fmt::format("  {}: {}\n", defect->name, defect->title);
    return text;
}

std::string names_only(const Defects& defects) {
    constexpr size_t width = 118;
    std::string text, line;
    for (const KnownDefect* defect : defects) {
        if (line.size() + defect->name.size() + 2 > width)
            text += std::exchange(line, "") + "\n";
        line += "  " + defect->name;
    }
    return line.empty() ? text : text + line + "\n";
}

} // namespace

std::vector<std::string> notes_on_defects(const Report& report) {
    const std::map<const KnownDefect*, bool> tried = presence_in(report);
    if (tried.size() <= 1)
        return {};
    Defects present;
    for (const auto& [defect, has] : tried) {
        if (has)
            present.push_back(defect);
    }
    const auto is_unexplained = [](const Result& result) {
        return result.target == Target::layer && is_defect(observed_status(result)) && result.defect.empty() &&
               suite_of(result.name) != defect_suite;
    };
    std::vector<std::string> notes = {
        fmt::format("the layer has {} of {} known defects: {}", present.size(), tried.size(), count_by_kind(present))};
    if (const size_t count = std::ranges::count_if(report.cases, is_unexplained); count != 0)
        notes.push_back(fmt::format("{} of the layer {} the signs of no known defect", counted(count, "failure"),
                                    count == 1 ? "has" : "have"));
    return notes;
}

std::string compare_defects(const Report& before, const Report& after) {
    const std::map<const KnownDefect*, bool> earlier = presence_in(before), later = presence_in(after);
    if (earlier.empty() || later.empty())
        return "";
    Defects added, fixed, remaining;
    for (const auto& [defect, has] : later) {
        const auto found = earlier.find(defect);
        const bool had = found != earlier.end() && found->second;
        if (has)
            (had ? remaining : added).push_back(defect);
        else if (had)
            fixed.push_back(defect);
    }
    return heading("new defects", added) + with_titles(added) + heading("defects that were fixed", fixed) +
           with_titles(fixed) + heading("defects that remain", remaining) + names_only(remaining);
}

} // namespace vksubpass
