#include "report/combine.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <tuple>

namespace vksubpass {
namespace {

void require_same(std::string_view what, const std::string& one, const std::string& other) {
    if (one != other)
        throw std::runtime_error(fmt::format("the runs differ in their {}: '{}' and '{}'", what, one, other));
}

void add_subjects(Subjects& whole, const Subjects& part) {
    if (whole.has_driver && part.has_driver) {
        require_same("device", whole.device.name, part.device.name);
        require_same("driver", whole.device.driver, part.device.driver);
        require_same("validation", whole.validation ? "on" : "off", part.validation ? "on" : "off");
    } else if (part.has_driver) {
        whole = {part.device, whole.layer, true, part.validation};
    }
    if (whole.layer && part.layer)
        require_same("layer", whole.layer->version, part.layer->version);
    else if (part.layer)
        whole.layer = part.layer;
}

// Each selection needs all its own shards.
std::vector<std::string> absent_shards(const std::vector<Report>& parts) {
    std::map<std::pair<std::string, uint32_t>, std::set<uint32_t>> present;
    for (const Report& part : parts)
        present[{part.selection, part.shard.count}].insert(part.shard.index);
    constexpr size_t most_named = 20;
    std::vector<std::string> absent;
    for (const auto& [division, indices] : present) {
        const auto& [selection, count] = division;
        const std::string of = present.size() > 1 ? " of (" + selection + ")" : "";
        for (uint32_t index = 1; index <= count && absent.size() <= most_named; ++index)
            if (!indices.contains(index))
                absent.push_back(absent.size() < most_named ? fmt::format("{}/{}{}", index, count, of) : "and more");
    }
    return absent;
}

Status observed(const Result& result) {
    return result.observed.value_or(result.status);
}

bool passed(Status status) {
    return status == Status::pass || status == Status::warn;
}

} // namespace

Merged merge(std::vector<Report> parts) {
    Report whole{.seed = parts.front().seed, .subjects = parts.front().subjects, .options = parts.front().options};
    for (Report& part : parts) {
        require_same("seed", std::to_string(whole.seed), std::to_string(part.seed));
        // No other option changes a layer case.
        if (whole.subjects.has_driver && part.subjects.has_driver)
            require_same("options", whole.options, part.options);
        else if (part.subjects.has_driver)
            whole.options = part.options;
        add_subjects(whole.subjects, part.subjects);
        whole.seconds += part.seconds;
        for (const auto& [status, count] : part.generated)
            whole.generated[status] += count;
        for (const std::string& note : part.notes)
            if (std::ranges::count(whole.notes, note) == 0)
                whole.notes.push_back(note);
        std::ranges::move(part.cases, std::back_inserter(whole.cases));
    }
    std::ranges::sort(whole.cases, {}, &Result::name);
    if (const auto twice = std::ranges::adjacent_find(whole.cases, {}, &Result::name); twice != whole.cases.end())
        throw std::runtime_error(twice->name + " is in more than one of the runs");
    const std::vector<std::string> absent = absent_shards(parts);
    if (!absent.empty())
        whole.notes.push_back("incomplete: there are no results of shard " + joined(absent, ", "));
    return {std::move(whole), absent.empty()};
}

Comparison compare(const Report& before, const Report& after) {
    std::map<std::string_view, const Result*> earlier;
    for (const Result& result : before.cases)
        earlier[result.name] = &result;
    std::vector<std::string> broke, fixed, changed;
    size_t same = 0, added = 0;
    for (const Result& result : after.cases) {
        const auto old = earlier.extract(result.name);
        const Status was = old ? observed(*old.mapped()) : Status::missing;
        const Status is = observed(result);
        const bool newly_wrong = is_defect(is) && !is_defect(was);
        if (!old && !newly_wrong)
            ++added;
        else if (was == is)
            ++same;
        else
            (newly_wrong                    ? broke
             : is_defect(was) && passed(is) ? fixed
                                            : changed)
                .push_back(fmt::format("{}  {} -> {}{}{}", result.name, old ? name_of(was) : "absent", name_of(is),
                                       result.reason.empty() ? "" : "  ", one_line(result.reason)));
    }
    std::string text = "before\n" + indented(describe(before.subjects), "  ");
    text += "after\n" + indented(describe(after.subjects), "  ");
    for (const auto& [title, lines] : {std::pair("broke", &broke), {"fixed", &fixed}, {"changed otherwise", &changed}})
        if (!lines->empty())
            text += fmt::format("\n{}\n{}", title, indented(joined(*lines, "\n"), "  "));
    text += fmt::format("\n{} broke, {} fixed, {} changed otherwise, {} the same, {} only before, {} only after\n",
                        broke.size(), fixed.size(), changed.size(), same, earlier.size(), added);
    const auto is_missing = [](const Result& result) { return result.status == Status::missing; };
    const std::string_view obstacle =
        std::ranges::any_of(after.cases, is_missing) ? "the second run did not finish"
        : !before.cases.empty() && earlier.size() == before.cases.size() && after.generated.empty()
            ? "the runs have no case in common"
            : "";
    return {text, !broke.empty(), obstacle};
}

} // namespace vksubpass
