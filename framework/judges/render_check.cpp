#include "judges/render_check.hpp"

#include "frame/describe.hpp"
#include "frame/structure.hpp"
#include "frame/validity.hpp"
#include "frame/weakening.hpp"
#include "gpu/layer_chain.hpp"
#include "gpu/render/executor.hpp"
#include "gpu/session.hpp"

#include <fmt/format.h>
#include <ranges>

namespace vksubpass {
namespace {

constexpr size_t most_pictures = 8;
constexpr uint32_t longest_picture_side = 256;
constexpr size_t most_dependency_lines = 4;
constexpr size_t kept_pipelines = 48;

Provocation provocation(const Settings& settings, const gpu::DeviceIdentity& device) {
    Provocation usual = device.software ? on_software : on_gpu;
    if (settings.adversary)
        usual = {.submissions = 1, .spin = 0};
    if (settings.record_only)
        return {.submissions = 1, .spin = usual.spin};
    return {.submissions = settings.repeat != 0 ? settings.repeat : usual.submissions, .spin = usual.spin};
}

Rendering render(const Program& program, const Soundness& known, gpu::Session& session, bool stop_when_wrong,
                 uint32_t& kept_in_order) {
    const Settings& settings = session.settings();
    gpu::Instance& driver = session.driver();
    const auto [submissions, spin] = provocation(settings, driver.identity());
    Rendering rendering;
    driver.take_messages();
    {
        // A fault can make two render passes differ that are compatible as written.
        gpu::Executor executor(driver, program,
                               {.spin = spin,
                                .timeout = settings.timeout,
                                .kept_pipelines = settings.fault.empty() && !settings.isolate ? kept_pipelines : 0,
                                .submits = !settings.record_only});
        for (Round round = {.seed = settings.seed}; round.number < submissions && !(stop_when_wrong && rendering.wrong);
             ++round.number) {
            const Contents actual = executor.run(round);
            if (!settings.record_only)
                rendering.record(program, known, round, actual);
        }
        kept_in_order += gpu::take_kept_in_order(executor.device());
    }
    rendering.messages = driver.take_messages();
    return rendering;
}

// A torn acceleration structure can hang a GPU.
bool is_safe_to_race(const Frame& frame, const gpu::DeviceIdentity& device) {
    return device.software ||
           std::ranges::count(frame.resources, Resource::Type::acceleration_structure, &Resource::type) == 0;
}

// A dependency that starts or ends the way between two steps; any, where no steps are known.
bool is_suspect(const spec::RenderPass& pass, const spec::Dependency& dependency, const Step* first,
                const Step* second) {
    if (first == nullptr)
        return true;
    const uint32_t from = subpass_of(*first), to = subpass_of(*second);
    const auto is_direct = [&](const spec::Dependency& one) { return one.src == from && one.dst == to; };
    if (std::ranges::any_of(pass.dependencies, is_direct))
        return is_direct(dependency);
    return dependency.src == from || dependency.dst == to;
}

// "READ_AFTER_WRITE FRAGMENT_SHADER -> VERTEX_SHADER between subpasses"
std::string hazard_name(const Diagnosis& diagnosis) {
    if (diagnosis.first == nullptr)
        return "";
    const PlaneAccess& first = *diagnosis.first->access_to(diagnosis.plane);
    const PlaneAccess& second = *diagnosis.second->access_to(diagnosis.plane);
    return fmt::format("{} {} -> {} {}", hazard_between(first, second), spec::stage_names(first.scope.stages),
                       spec::stage_names(second.scope.stages), boundary_between(*diagnosis.first, *diagnosis.second));
}

// Without a pair to blame, what the last step that wrote the wrong plane did.
std::string last_writer(const Program& program, uint32_t plane) {
    for (const Step& step : std::views::reverse(program.steps())) {
        const PlaneAccess* access = step.access_to(plane);
        if (access == nullptr || !access->writes)
            continue;
        const std::string read = step.accesses[0].reads ? " from " + spec::describe(step.accesses[0].scope) : "";
        return spec::describe(access->scope) + read;
    }
    return "nothing";
}

Finding finding_for(const Program& program, const WrongData& wrong, const Diagnosis& diagnosis) {
    const Frame& frame = program.frame();
    const spec::RenderPass& pass = frame.render_passes.front();
    std::string text;
    size_t lines = 0;
    for (const spec::Dependency& dependency : pass.dependencies) {
        if (is_suspect(pass, dependency, diagnosis.first, diagnosis.second) && ++lines <= most_dependency_lines)
            text += "dependency " + spec::describe(dependency) + "\n";
    }
    const uint32_t within = wrong.cell % frame.cells_per_layer();
    const std::string layer = frame.layers > 1 ? fmt::format(", {}", wrong.cell / frame.cells_per_layer()) : "";
    text += fmt::format("{:<19} {}\n", "in", describe_plane(frame, wrong.plane));
    text +=
        fmt::format("{:<19} expected {:#010x}, got {:#010x}: {} ({} of {} elements)",
                    fmt::format("element ({}, {}{})", within % frame.size.width, within / frame.size.width, layer),
                    wrong.expected[wrong.cell], wrong.actual[wrong.cell], diagnosis.cause, wrong.count, frame.cells());
    return {.kind = Finding::Kind::wrong_data, .id = hazard_name(diagnosis), .message = text};
}

// Of a large frame, only the part around the first wrong cell.
std::vector<Picture> pictures_of(const Frame& frame, const WrongData& wrong) {
    const uint32_t within = wrong.cell % frame.cells_per_layer();
    const uint32_t width = std::min(frame.size.width, longest_picture_side),
                   height = std::min(frame.size.height, longest_picture_side);
    const uint32_t left = std::min(within % frame.size.width, frame.size.width - width);
    const uint32_t top = std::min(within / frame.size.width, frame.size.height - height);
    const std::string_view unit = frame.render_passes[0].subpasses[0].view_mask != 0 ? "view" : "layer";
    const std::string part = width * height < frame.cells_per_layer() ? fmt::format(", from ({}, {})", left, top) : "";
    std::vector<Picture> pictures;
    for (uint32_t layer = 0; layer < frame.layers && pictures.size() < most_pictures; ++layer) {
        const auto cut = [&](const Cells& cells) {
            Cells window;
            for (uint32_t y = top; y < top + height; ++y) {
                const auto row = cells.begin() + layer * frame.cells_per_layer() + y * frame.size.width + left;
                window.insert(window.end(), row, row + width);
            }
            return window;
        };
        Picture picture = {.label = fmt::format("{}, {} {}{}", describe_plane(frame, wrong.plane), unit, layer, part),
                           .width = width,
                           .height = height,
                           .expected = cut(wrong.expected),
                           .actual = cut(wrong.actual)};
        if (picture.expected != picture.actual)
            pictures.push_back(std::move(picture));
    }
    return pictures;
}

void judge_wrong_data(const Program& program, const Soundness& known, const Rendering& rendering, Result& result) {
    const WrongData& wrong = *rendering.wrong;
    const Diagnosis diagnosis = diagnose(program, rendering.round, wrong);
    Finding finding = finding_for(program, wrong, diagnosis);
    std::string points;
    for (const spec::Ambiguity point :
         wrong.unclear ? known.planes[wrong.plane].points : std::vector<spec::Ambiguity>()) {
        const spec::AmbiguityInfo& info = spec::info_of(point);
        points += (points.empty() ? "" : ", ") + std::string(info.name);
        finding.message += fmt::format("\n{:<19} {} [{}]", "unclear", info.question, info.anchor);
    }
    result.status = wrong.unclear ? Status::warn : Status::fail;
    result.reason = fmt::format("{}: wrong data in {} of {} submissions",
                                wrong.unclear ? "the specification is unclear (" + points + ")" : "driver",
                                rendering.wrong_submissions, rendering.submissions);
    result.signature = wrong.unclear        ? "unclear order: " + points
                       : finding.id.empty() ? "wrong data: in what is written at " + last_writer(program, wrong.plane)
                                            : "wrong data: " + finding.id;
    result.findings.push_back(std::move(finding));
    result.pictures = pictures_of(program.frame(), wrong);
    result.graph = graph_of(program, diagnosis.first, diagnosis.second);
}

// A slip in a new case would otherwise be charged to the driver.
Soundness checked_soundness(const Program& program) {
    Soundness known = {.problem = malformation(program.frame())};
    for (const auto check : {invalidity, beyond_the_tool})
        known.problem = known.problem.empty() ? check(program) : known.problem;
    if (known.problem.empty())
        known = soundness(program);
    if (!known.problem.empty())
        throw std::logic_error("the case is not fit to run: " + known.problem);
    return known;
}

} // namespace

void Rendering::record(const Program& program, const Soundness& known, Round now, const Contents& actual) {
    ++submissions;
    std::optional<WrongData> found = find_wrong_data(program, known.planes, final_contents(program, now), actual);
    if (!found || (wrong && found->unclear && !wrong->unclear))
        return;
    if (wrong && found->unclear == wrong->unclear) {
        ++wrong_submissions;
        return;
    }
    wrong = std::move(found);
    wrong_submissions = 1;
    round = now;
}

PassGraph graph_of(const Program& program, const Step* first, const Step* second) {
    const spec::RenderPass& pass = program.frame().render_passes.front();
    PassGraph graph = {.subpasses = std::vector<std::string>(pass.subpasses.size())};
    bool begun = false;
    for (const Step& step : program.steps()) {
        const uint32_t subpass = subpass_of(step);
        begun = begun || subpass != external;
        if (!Program::is_under_test(step) || (step.accesses.empty() && step.command.label.empty()))
            continue;
        std::string& text = subpass != external ? graph.subpasses[subpass] : begun ? graph.after : graph.before;
        text += (text.empty() ? "" : ", ") + name_of(step);
    }
    for (const spec::Dependency& dependency : pass.dependencies)
        graph.dependencies.push_back({.src = dependency.src,
                                      .dst = dependency.dst,
                                      .label = spec::describe(dependency),
                                      .suspect = is_suspect(pass, dependency, first, second)});
    return graph;
}

Result judge_rendering(const Program& program, const Soundness& known, const Rendering& rendering) {
    Result result;
    if (rendering.wrong) {
        judge_wrong_data(program, known, rendering, result);
    } else if (!rendering.messages.empty()) {
        result.status = Status::warn;
        result.reason = "layer: " + rendering.messages.front().id + " on a valid case";
        result.graph = graph_of(program);
    }
    for (const gpu::Message& message : rendering.messages) {
        if (std::ranges::count(result.findings, message.id, &Finding::id) == 0 || message.id.empty())
            result.findings.push_back(
                {.kind = Finding::Kind::false_positive, .id = message.id, .message = message.text});
    }
    return result;
}

Program with_barriers(const Program& program) {
    Frame frame = with_barriers_for_external_dependencies(program.frame());
    if (frame == program.frame())
        throw Unsupported("needs an external dependency for a barrier to replace");
    std::optional<Program> changed = program_if_valid(std::move(frame));
    if (!changed || !is_sound(*changed))
        throw Unsupported("needs its external dependency: a barrier of the same masks does not order all that it does");
    return std::move(*changed);
}

Result run_on_driver(const Program& given, gpu::Session& session) {
    const Settings& settings = session.settings();
    const std::optional<Program> changed =
        settings.external_barriers ? std::optional(with_barriers(given)) : std::nullopt;
    const Program& program = changed ? *changed : given;
    const Soundness known = checked_soundness(program);
    const bool may_race = is_safe_to_race(program.frame(), session.driver().identity());
    if (!settings.fault.empty() && !may_race)
        throw Unsupported("needs a software driver, since a fault could tear an acceleration structure");
    uint32_t kept_in_order = 0;
    Result result = judge_rendering(program, known, render(program, known, session, false, kept_in_order));
    const bool controlled = settings.control && may_race && !settings.record_only;
    // A control differs in its order alone, so the same cells are defined in it.
    for (const Program& control : controlled ? controls(program.frame()) : std::vector<Program>()) {
        const bool shown = render(control, known, session, true, kept_in_order).wrong.has_value();
        result.control = shown && result.control != Control::hidden ? Control::shown : Control::hidden;
    }
    result.kept_in_order = kept_in_order;
    return result;
}

} // namespace vksubpass
