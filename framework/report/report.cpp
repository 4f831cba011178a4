#include "report/report.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace vksubpass {
namespace {

// Each selection needs all its own shards.
std::vector<std::string> absent_shards(const std::vector<Part>& parts) {
    struct Division {
        std::string selection;
        std::set<uint32_t> present;
    };
    std::map<std::pair<std::string, uint32_t>, Division> divisions;
    for (const Part& part : parts) {
        Division& division = divisions[{part.digest.empty() ? part.selection : part.digest, part.shard.count}];
        division.selection = part.selection;
        division.present.insert(part.shard.index);
    }
    constexpr size_t most_named = 20;
    std::vector<std::string> absent;
    for (const auto& [key, division] : divisions) {
        const uint32_t count = key.second;
        const std::string of = divisions.size() > 1 ? " of (" + division.selection + ")" : "";
        for (uint32_t index = 1; index <= count && absent.size() <= most_named; ++index)
            if (!division.present.contains(index))
                absent.push_back(absent.size() < most_named ? fmt::format("{}/{}{}", index, count, of) : "and more");
    }
    return absent;
}

} // namespace

std::string describe(const Report& report) {
    const Subjects& subjects = report.subjects;
    const Subjects::Device& device = subjects.device;
    std::string text;
    const auto row = [&](std::string_view label, std::string_view value) {
        if (!value.empty())
            text += fmt::format("{:12}{}\n", label, one_line(value));
    };
    if (subjects.has_driver) {
        row("device", device.name);
        row("driver", device.driver + ", Vulkan " + device.api_version);
        row("validation", subjects.validation ? "on" : "off");
    } else {
        row("device", "none: layer cases run on the null driver");
    }
    if (subjects.layer) {
        row("layer", subjects.layer->version + ", " + subjects.layer->library);
        row("ignored", joined(subjects.layer->ignored_settings, ", "));
    }
    row("also on", joined(device.other_layers, ", "));
    row("loader", joined(device.loader_settings, ", "));
    if (device.choices > 1)
        row("devices", fmt::format("there are {}; see --list-devices and --device", device.choices));
    if (!device.quarantined.empty())
        row("quarantine", joined(device.quarantined, ", ") + " cases are skipped on this driver; see --no-quarantine");
    if (report.record_only)
        row("mode", record_only_notice);
    return text;
}

std::string details(const Result& result) {
    std::string text;
    for (const Finding& finding : result.findings)
        text += indented(finding.message, "");
    text += indented(result.details, "");
    text += two_columns("source", result.source) + two_columns("again", result.again);
    return printable(text);
}

std::string circumstances(const Problem& problem) {
    if (problem.only.empty())
        return "";
    std::string text = joined(problem.only, "; ");
    text += problem.passing == 0
                ? " (no such case passes)"
                : fmt::format(" ({} of the {} such cases)", problem.count, problem.count + problem.passing);
    return problem.whatever.empty() ? text : text + ", whatever the " + joined(problem.whatever, ", ");
}

std::string incompleteness(const Report& report) {
    if (const std::vector<std::string> absent = absent_shards(report.parts); report.merged && !absent.empty())
        return "incomplete: there are no results of shard " + joined(absent, ", ");
    const auto is_tested = [](Status status) { return status != Status::skip; };
    if (std::ranges::any_of(report.cases, is_tested, &Result::status) ||
        std::ranges::any_of(report.generated, is_tested, &Tally::value_type::first))
        return "";
    if (report.cases.empty())
        return "nothing was tested: no case could run";
    return "nothing was tested: every case was skipped, the first because: " + report.cases.front().reason;
}

std::string csv_head(const Report& report) {
    return report.record_only ? fmt::format("# {}\n", record_only_notice) : "";
}

std::string csv_line(const Result& result) {
    return fmt::format("{},{},{:.6f}\n", result.name, name_of(result.status), result.seconds);
}

std::string results_csv(const Report& report) {
    std::string text = csv_head(report);
    for (const Result& result : report.cases)
        text += csv_line(result);
    if (!incompleteness(report).empty())
        text += csv_line({.name = "run.incomplete", .status = Status::missing});
    return text;
}

std::string failures_csv(const Report& report) {
    std::string text = csv_head(report);
    for (const Result& result : report.cases)
        if (is_defect(observed_status(result)) && result.status != Status::known_flake)
            text += fmt::format("{},{}\n", result.name, name_of(observed_status(result)));
    return text;
}

} // namespace vksubpass
