#include "judges/render_check.hpp"

#include "gpu/layer_chain.hpp"
#include "gpu/render/renderer.hpp"
#include "gpu/session.hpp"
#include "scenario/soundness.hpp"
#include "scenario/weakening.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

constexpr size_t max_pictures = 8;
constexpr size_t kept_pipelines = 48;

// How hard to try for a race. docs/coverage.md says how the figures were chosen.
struct Provocation {
    uint32_t submissions;
    uint32_t spin;
};

Provocation provocation(const Settings& settings, const gpu::DeviceIdentity& device) {
    Provocation usual = device.software ? Provocation{2, 0} : Provocation{4, 2000};
    if (settings.adversary)
        usual = {1, 0};
    return {settings.repeat != 0 ? settings.repeat : usual.submissions, usual.spin};
}

Rendering render(const Plan& plan, gpu::Session& session, bool stop_when_wrong, uint32_t& kept_in_order) {
    const Settings& settings = session.settings();
    gpu::Instance& driver = session.driver();
    const auto [submissions, spin] = provocation(settings, driver.identity());
    Rendering rendering;
    driver.take_messages();
    {
        // A fault can make two render passes differ that are compatible as written.
        gpu::Renderer renderer(driver, plan, {spin, settings.timeout, settings.fault.empty() ? kept_pipelines : 0});
        for (Round round = {settings.seed, 0};
             round.number < submissions && !(stop_when_wrong && rendering.first_wrong); ++round.number) {
            const Contents initial = initial_contents(plan, round);
            rendering.record(plan, round, final_contents(plan, round, initial), renderer.run(round, initial));
        }
        kept_in_order += gpu::take_kept_in_order(renderer.device());
    }
    rendering.messages = driver.take_messages();
    return rendering;
}

// A torn acceleration structure can hang a GPU.
bool is_safe_to_race(const Plan& plan, const gpu::DeviceIdentity& device) {
    return device.software || std::ranges::count(plan.stores, Medium::structure, &Store::medium) == 0;
}

uint32_t place_of(const Step& step) {
    return step.phase == Phase::pass ? step.subpass : external;
}

// A dependency that starts or ends the way between two steps; any, where no steps are known.
bool is_suspect(const Plan& plan, const spec::Dependency& dependency, uint32_t first_step, uint32_t second_step) {
    if (first_step == nowhere)
        return true;
    const uint32_t from = place_of(plan.steps[first_step]);
    const uint32_t to = place_of(plan.steps[second_step]);
    const auto is_direct = [&](const spec::Dependency& one) { return one.src == from && one.dst == to; };
    if (std::ranges::any_of(plan.passes.front().info.dependencies, is_direct))
        return is_direct(dependency);
    return dependency.src == from || dependency.dst == to;
}

// "READ_AFTER_WRITE FRAGMENT_SHADER -> VERTEX_SHADER between subpasses"
std::string hazard_name(const Plan& plan, const WrongData& wrong) {
    if (wrong.first_step == nowhere)
        return "";
    const Step& first = plan.steps[wrong.first_step];
    const Step& second = plan.steps[wrong.second_step];
    const auto access = [](const Step& step) { return step.kind().writes() ? "WRITE" : "READ"; };
    const auto stage = [](const Step& step) {
        return step.kind().scope.stages != 0 ? spec::stage_names(step.kind().scope.stages) : step.kind().name;
    };
    const std::string_view where = first.phase == Phase::before      ? "into the pass"
                                   : second.phase == Phase::after    ? "out of the pass"
                                   : first.subpass == second.subpass ? "within a subpass"
                                                                     : "between subpasses";
    return fmt::format("{}_AFTER_{} {} -> {} {}", access(second), access(first), stage(first), stage(second), where);
}

Finding finding_for(const Plan& plan, const WrongData& wrong) {
    std::string text;
    size_t lines = 0;
    for (const spec::Dependency& dependency : plan.passes.front().info.dependencies) {
        if (is_suspect(plan, dependency, wrong.first_step, wrong.second_step) && ++lines <= 4)
            text += "dependency " + spec::describe(dependency) + "\n";
    }
    const uint32_t width = plan.scenario.size.width;
    const uint32_t within = wrong.cell % plan.cells_per_layer();
    const std::string layer = plan.layers > 1 ? fmt::format(", {}", wrong.cell / plan.cells_per_layer()) : "";
    text += fmt::format("{:<19} {}\n", "in", describe_store(plan, wrong.store));
    text += fmt::format("{:<19} expected {:#010x}, got {:#010x}: {} ({} of {} elements)",
                        fmt::format("element ({}, {}{})", within % width, within / width, layer),
                        wrong.expected[wrong.cell], wrong.actual[wrong.cell], wrong.cause, wrong.count, plan.cells());
    return {Finding::Kind::wrong_data, hazard_name(plan, wrong), text};
}

std::vector<Picture> pictures_of(const Plan& plan, const WrongData& wrong) {
    std::vector<Picture> pictures;
    for (uint32_t layer = 0; layer < plan.layers && pictures.size() < max_pictures; ++layer) {
        const auto slice = [&](const Cells& cells) {
            const auto begin = cells.begin() + layer * plan.cells_per_layer();
            return Cells(begin, begin + plan.cells_per_layer());
        };
        Picture picture = {
            fmt::format("{}, {} {}", describe_store(plan, wrong.store), plan.is_multiview() ? "view" : "layer", layer),
            plan.scenario.size.width, plan.scenario.size.height, slice(wrong.expected), slice(wrong.actual)};
        if (picture.expected != picture.actual)
            pictures.push_back(std::move(picture));
    }
    return pictures;
}

std::string names_of(std::span<const Operation> operations) {
    std::string text;
    for (const Operation& operation : operations)
        text += (text.empty() ? "" : ", ") + operation.kind->name;
    return text;
}

} // namespace

void Rendering::record(const Plan& plan, Round round, const Contents& expected, const Contents& actual) {
    ++submissions;
    if (!matches(plan, expected, actual) && wrong_submissions++ == 0)
        first_wrong = diagnose(plan, round, expected, actual);
}

PassGraph graph_of(const Plan& plan, uint32_t first_step, uint32_t second_step) {
    PassGraph graph = {.before = names_of(plan.scenario.before), .after = names_of(plan.scenario.after)};
    for (const std::vector<Operation>& subpass : plan.scenario.subpasses)
        graph.subpasses.push_back(names_of(subpass));
    for (const spec::Dependency& dependency : plan.passes.front().info.dependencies)
        graph.dependencies.push_back({dependency.src, dependency.dst, spec::describe(dependency),
                                      is_suspect(plan, dependency, first_step, second_step)});
    return graph;
}

Result judge_rendering(const Plan& plan, const Rendering& rendering) {
    Result result;
    if (const std::optional<WrongData>& wrong = rendering.first_wrong) {
        const bool unclear = soundness(plan).unclear;
        result.status = unclear ? Status::warn : Status::fail;
        result.reason =
            fmt::format("{}: wrong data in {} of {} submissions", unclear ? "the specification is unclear" : "driver",
                        rendering.wrong_submissions, rendering.submissions);
        result.findings.push_back(finding_for(plan, *wrong));
        result.pictures = pictures_of(plan, *wrong);
        result.graph = graph_of(plan, wrong->first_step, wrong->second_step);
    } else if (!rendering.messages.empty()) {
        result.status = Status::warn;
        result.reason = "layer: " + rendering.messages.front().id + " on a valid case";
        result.graph = graph_of(plan, nowhere, nowhere);
    }
    for (const gpu::Message& message : rendering.messages) {
        if (std::ranges::count(result.findings, message.id, &Finding::id) == 0 || message.id.empty())
            result.findings.push_back({Finding::Kind::false_positive, message.id, message.text});
    }
    return result;
}

Result run_on_driver(const Plan& plan, gpu::Session& session) {
    const Settings& settings = session.settings();
    const bool may_race = is_safe_to_race(plan, session.driver().identity());
    if (!settings.fault.empty() && !may_race)
        throw Unsupported("needs a software driver, since a fault could tear an acceleration structure");
    uint32_t kept_in_order = 0;
    Result result = judge_rendering(plan, render(plan, session, false, kept_in_order));
    for (const Plan& control : settings.control&& may_race ? controls(plan.scenario) : std::vector<Plan>()) {
        const bool shown = render(control, session, true, kept_in_order).first_wrong.has_value();
        result.control = shown && result.control != Control::hidden ? Control::shown : Control::hidden;
    }
    result.kept_in_order = kept_in_order;
    return result;
}

} // namespace vksubpass
