#include "report/merge.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <fmt/format.h>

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
        require_same("other layers", joined(whole.device.other_layers, ", "), joined(part.device.other_layers, ", "));
    } else if (part.has_driver) {
        whole = {.device = part.device, .layer = whole.layer, .has_driver = true, .validation = part.validation};
    }
    if (whole.layer && part.layer) {
        require_same("layer", whole.layer->version, part.layer->version);
        if (whole.layer->digest != part.layer->digest)
            require_same("build of the layer", whole.layer->library + ", " + whole.layer->digest,
                         part.layer->library + ", " + part.layer->digest);
    } else if (part.layer) {
        whole.layer = part.layer;
    }
}

void add_settings(Report& whole, const Report& run) {
    const auto mode = [](const Report& report) { return report.record_only ? "--record-only" : "a real run"; };
    require_same("mode", mode(whole), mode(run));
    const auto program = [](const Report& report) { return report.program.empty() ? "0.1.0" : report.program; };
    require_same("program", program(whole), program(run));
    require_same("seed", std::to_string(whole.seed), std::to_string(run.seed));
    // No other option changes a layer case.
    if (whole.subjects.has_driver && run.subjects.has_driver)
        require_same("options", whole.options, run.options);
    else if (run.subjects.has_driver)
        whole.options = run.options;
}

// A result takes the place of one that is Missing, so running those cases completes a run that was cut short.
// Returns the status of the result that was left out, if the case had one already.
std::optional<Status> add_case(std::map<std::string, Result>& cases, Result result) {
    const auto [place, is_new] = cases.try_emplace(result.name);
    Result& kept = place->second;
    if (is_new) {
        kept = std::move(result);
        return std::nullopt;
    }
    const bool is_teardown = suite_of(result.name) == teardown_suite; // any shard may have one
    if (kept.status == Status::missing || (is_teardown && !fails_run(kept.status)))
        std::swap(kept, result);
    else if (result.status != Status::missing && !is_teardown)
        throw std::runtime_error(result.name + " is in more than one of the runs");
    return result.status;
}

// Once one run has generated cases, the totals come from that tally, so it must count the listed cases too.
Tally tally_of(const std::vector<Report>& runs) {
    Tally tally;
    for (const Report& run : runs)
        for (const auto& [status, count] : run.generated)
            tally[status] += count;
    for (const Report& run : runs) {
        if (run.generated.empty() && !tally.empty())
            for (const Result& result : run.cases)
                ++tally[result.status];
    }
    return tally;
}

} // namespace

Report merge(std::vector<Report> runs) {
    const Report& first = runs.front();
    Report whole{.program = first.program,
                 .seed = first.seed,
                 .subjects = first.subjects,
                 .options = first.options,
                 .record_only = first.record_only,
                 .merged = true};
    whole.generated = tally_of(runs);
    std::map<std::string, Result> cases;
    for (Report& run : runs) {
        add_settings(whole, run);
        add_subjects(whole.subjects, run.subjects);
        whole.seconds += run.seconds;
        for (const std::string& note : run.notes)
            if (std::ranges::count(whole.notes, note) == 0)
                whole.notes.push_back(note);
        std::ranges::move(run.parts, std::back_inserter(whole.parts));
        for (Result& result : run.cases) {
            const std::optional<Status> left_out = add_case(cases, std::move(result));
            if (left_out && whole.generated.contains(*left_out) && --whole.generated[*left_out] == 0)
                whole.generated.erase(*left_out);
        }
    }
    whole.cases.reserve(cases.size());
    for (auto& [name, result] : cases)
        whole.cases.push_back(std::move(result));
    return whole;
}

} // namespace vksubpass
