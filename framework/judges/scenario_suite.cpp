#include "judges/scenario_suite.hpp"

#include "base/errors.hpp"
#include "base/json.hpp"
#include "frame/json.hpp"
#include "judges/frame_check.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

// The JSON files under suites/render, which the build embeds.
struct SuiteFile {
    std::string_view folder;
    std::string_view name;
    std::string_view text;
};

constexpr SuiteFile suite_files[] = {
#include "suite_files.inc"
};

std::vector<ScenarioSuite>& registered() {
    static std::vector<ScenarioSuite> all;
    return all;
}

// A hash of what decides the features, which saves making the frame. It only groups cases, so a collision is harmless.
uint64_t device_key(const Scenario& scenario, Spelling spelling) {
    Features features;
    scenario.each_operation(
        [&](const Operation& operation, bool /*in_pass*/) { features |= operation.type->features; });
    const bool has_op_none = std::ranges::any_of(scenario.attachments, [](const Attachment& one) {
        return one.load_op == load_op::none || one.store_op == store_op::none;
    });
    uint64_t key = 1;
    for (const bool trait :
         {spelling == Spelling::barrier2, scenario.view_masks.empty(), scenario.layers > 1, scenario.imageless,
          scenario.layouts == Layouts::separate, scenario.density_map, has_op_none})
        key = 2 * key + (trait ? 1 : 0);
    for (const Feature feature : features.list())
        key = key * 97 + static_cast<uint64_t>(feature) + 6;
    return key;
}

std::vector<Case> cases_of(const ScenarioSuite& suite) {
    std::vector<Case> cases;
    for (FrameCase& one : frame_cases(suite)) {
        cases.push_back(
            {.name = fmt::format("{}.{}", suite.name, one.name),
             .build = [frame = std::move(one.frame),
                       target = suite.target] { return std::make_unique<FrameCheck>(Program(frame()), target); },
             .device_key = one.device_key,
             .source = one.source});
    }
    return cases;
}

} // namespace

Frame NamedScenario::frame_in_file() const {
    return frame_from_json(parse_json(json).at("case"));
}

void ScenarioList::add_if_possible(std::string name, Scenario scenario, std::source_location source) {
    if (flaw(scenario).empty())
        add(std::move(name), std::move(scenario), source);
}

void ScenarioList::add_files(std::string_view folder, std::source_location source) {
    for (const SuiteFile& file : suite_files) {
        if (file.folder == folder)
            scenarios.push_back({.name = std::string(file.name), .source = source, .json = file.text});
    }
}

bool register_scenarios(ScenarioSuite suite, std::string_view purpose) {
    if (suite.target == Target::driver)
        registered().insert(std::ranges::upper_bound(registered(), suite.name, {}, &ScenarioSuite::name), suite);
    return register_suite(
        {.name = suite.name, .target = suite.target, .purpose = purpose, .cases = [suite] { return cases_of(suite); }});
}

std::span<const ScenarioSuite> scenario_suites() {
    return registered();
}

std::vector<FrameCase> frame_cases(const ScenarioSuite& suite) {
    const auto scenarios = std::make_shared<const std::vector<NamedScenario>>(suite.list());
    std::vector<FrameCase> cases;
    for (const NamedScenario& named : *scenarios) {
        if (!named.json.empty()) {
            cases.push_back({.name = named.name,
                             .frame = [scenarios, &named] { return named.frame_in_file(); },
                             .source = named.source});
            continue;
        }
        for (const Spelling spelling : spellings_of(named.scenario))
            cases.push_back({.name = fmt::format("{}_{}", named.name, name_of(spelling)),
                             .frame = [scenarios, &named, spelling] { return lower_as(named.scenario, spelling); },
                             .device_key = device_key(named.scenario, spelling),
                             .source = named.source});
    }
    return cases;
}

std::vector<Spelling> spellings_of(const Scenario& scenario) {
    if (scenario.spelling)
        return {*scenario.spelling};
    std::vector<Spelling> spellings = {Spelling::rp1, Spelling::rp2, Spelling::barrier2};
    std::erase_if(spellings, [&](Spelling spelling) { return !can_spell(scenario, spelling); });
    return spellings;
}

Frame lower_as(Scenario scenario, Spelling spelling) {
    if (const std::string_view reason = flaw(scenario); !reason.empty())
        throw SetupError("the scenario cannot be run: " + std::string(reason));
    scenario.spelling = spelling;
    return lower(complete(std::move(scenario)));
}

void each_driver_case(const std::function<void(const std::string&, const Program&)>& visit) {
    for (const ScenarioSuite& suite : scenario_suites()) {
        for (const FrameCase& one : frame_cases(suite))
            visit(fmt::format("{}.{}", suite.name, one.name), Program(one.frame()));
    }
}

} // namespace vksubpass
