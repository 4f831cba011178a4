#include "judges/hazard_check.hpp"

#include "gpu/render/renderer.hpp"
#include "gpu/session.hpp"
#include "judges/hazard_cause.hpp"
#include "judges/render_check.hpp"
#include "scenario/model.hpp"

#include <fmt/format.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace vksubpass {
namespace {

using spec::Reading;

// The layer reads a secondary command buffer's render area, which it never sets. While one of these lives, glibc
// zeroes what it allocates, so that a verdict does not depend on what the heap held before.
class ZeroedHeap {
public:
    ZeroedHeap() { perturb(0xff); } // new memory gets the complement
    ~ZeroedHeap() { perturb(0); }
    ZeroedHeap(const ZeroedHeap&) = delete;
    ZeroedHeap& operator=(const ZeroedHeap&) = delete;

private:
    static void perturb([[maybe_unused]] int byte) {
#ifdef __GLIBC__
        mallopt(M_PERTURB, byte);
#endif
    }
};

bool is_hazard(const gpu::Message& message) {
    return message.id.starts_with("SYNC-HAZARD-");
}

std::string dependency_lines(const Plan& plan) {
    std::string text;
    for (const spec::Dependency& dependency :
         std::span(plan.passes.front().info.dependencies).first(std::min<size_t>(4, plan.scenario.dependencies.size())))
        text += "dependency " + spec::describe(dependency) + "\n";
    return text;
}

struct Expectation {
    explicit Expectation(const Plan& plan)
        : timeline(timeline_of(plan)), possible(spec::races(timeline, Reading::strict)),
          certain(possible.empty() ? possible : spec::races(timeline, Reading::generous)) {}

    [[nodiscard]] const spec::Event& event(uint32_t index) const { return timeline.events()[index]; }

    [[nodiscard]] std::string hazard_name(const spec::Race& race) const {
        return fmt::format("SYNC-HAZARD-{}-AFTER-{}", event(race.second).writes ? "WRITE" : "READ",
                           event(race.first).writes ? "WRITE" : "READ");
    }

    // Between subpasses that nothing orders, the layer speaks of one access racing another.
    [[nodiscard]] bool allows(std::string id) const {
        if (const size_t racing = id.find("RACING"); racing != std::string::npos)
            id.replace(racing, 6, "AFTER");
        // Once a resource is raced for, the layer may also name an access from before or after the pair.
        const auto named = [&](const spec::Race& race) {
            for (uint32_t other = 0; other < timeline.events().size(); ++other)
                for (const spec::Race pair : {spec::Race{other, race.second}, spec::Race{race.first, other}})
                    if (pair.first < pair.second &&
                        conflict(timeline, event(pair.first), event(pair.second), Reading::strict) &&
                        hazard_name(pair) == id)
                        return true;
            return false;
        };
        return std::ranges::any_of(possible, named) || std::ranges::any_of(certain, named);
    }

    // A layer sees neither the addresses that shaders compute nor what the host and indirect commands read.
    [[nodiscard]] bool is_beyond_layers(const spec::Race& race) const {
        const spec::Scope scope = event(race.first).scope | event(race.second).scope;
        const bool by_device_address =
            (scope.stages & stage::acceleration_structure_build) != 0 && (scope.accesses & memory::shader_read) != 0;
        // Two shaders of one stage that both store may well keep to different elements.
        const bool stores_twice =
            event(race.first).scope == event(race.second).scope && scope.accesses == memory::shader_storage_write;
        return race.by_address || stores_twice || by_device_address || (scope.stages & stage::host) != 0;
    }

    [[nodiscard]] std::string cause(const Plan& plan, const Finding& finding) const {
        // A hazard in the place of the right one is a false one, whose command the layer then leaves out.
        if (const size_t line = finding.message.find("\ngot "); line != std::string::npos) {
            const std::string said = finding.message.substr(finding.message.find_first_not_of(' ', line + 4));
            const std::string id = said.substr(0, said.find(':'));
            return "false " + cause_of_false_hazard(plan, timeline, id, said);
        }
        if (finding.kind == Finding::Kind::false_positive)
            return "false " + finding.id;
        std::vector<spec::Race> plain = certain;
        std::erase_if(plain, [&](const spec::Race& race) { return is_beyond_layers(race); });
        return plain.empty() ? "beyond layers" : "missed " + cause_of_miss(plan, timeline, plain);
    }

    [[nodiscard]] std::string describe(const spec::Race& race) const {
        return fmt::format("{} against {}", spec::describe(event(race.second)), spec::describe(event(race.first)));
    }

    spec::Timeline timeline;
    std::vector<spec::Race> possible;
    std::vector<spec::Race> certain;
};

// A layer takes a shader to access all that is bound, so it may see views collide that stay apart.
bool would_race_in_one_view(const Plan& plan, const std::string& id) {
    if (!plan.is_multiview())
        return false;
    Scenario flat = plan.scenario;
    flat.view_masks.clear();
    flat.layers = 1;
    Scenario::each_operation(flat, [](Operation& operation, bool /*in_pass*/) { operation.shift = 0; });
    for (Dependency& dependency : flat.dependencies) {
        dependency.flags &= ~view_local;
        dependency.view_offset = 0;
    }
    Expectation seen(make_plan(std::move(flat)));
    for (std::vector<spec::Race>* races : {&seen.possible, &seen.certain})
        std::erase_if(*races, [&](const spec::Race& race) {
            return !bypasses_framebuffer(seen.event(race.first)) && !bypasses_framebuffer(seen.event(race.second));
        });
    return seen.allows(id);
}

std::string quoted(const gpu::Message& hazard) {
    return fmt::format("\n{:<19} {}: {}", "got", hazard.id, hazard.text);
}

Result verdict(Status status, std::string reason, Finding finding) {
    return {.status = status, .reason = std::move(reason), .findings = {std::move(finding)}};
}

Result judge_race(const Plan& plan, const Expectation& expected, std::span<const gpu::Message> messages) {
    if (std::ranges::any_of(messages,
                            [&](const gpu::Message& one) { return is_hazard(one) && expected.allows(one.id); }))
        return {};
    const auto plain = std::ranges::find_if_not(
        expected.certain, [&](const spec::Race& race) { return expected.is_beyond_layers(race); });
    const bool excused = plain == expected.certain.end();
    const spec::Race& race = excused ? expected.certain.front() : *plain;
    const std::string name = expected.hazard_name(race);
    const std::string text = fmt::format("{}{:<19} {}", dependency_lines(plan), "race", expected.describe(race));
    const Status status = excused ? Status::warn : Status::fail;
    if (const auto other = std::ranges::find_if(messages, is_hazard); other != messages.end()) {
        // The command that draws a hazard is not recorded, so a doubtful hazard can hide the certain one.
        return verdict(would_race_in_one_view(plan, other->id) ? Status::warn : status,
                       fmt::format("layer: {} in place of {}", other->id, name),
                       {Finding::Kind::wrong_id, name, text + quoted(*other)});
    }
    return verdict(status, "layer: missed " + name + (excused ? ", which rests on what a layer cannot see" : ""),
                   {Finding::Kind::missed, name, text});
}

} // namespace

Result judge_hazards(const Plan& plan, std::span<const gpu::Message> messages) {
    const Expectation expected(plan);
    Result result;
    if (!expected.certain.empty()) {
        result = judge_race(plan, expected, messages);
    } else if (const auto hazard = std::ranges::find_if(messages, is_hazard); hazard != messages.end()) {
        const bool excused = !expected.possible.empty() || would_race_in_one_view(plan, hazard->id);
        result = verdict(
            excused ? Status::warn : Status::fail,
            fmt::format("layer: {} {}", hazard->id, excused ? "where it cannot be sure" : "on correct synchronization"),
            {Finding::Kind::false_positive, hazard->id,
             fmt::format("{}{:<19} {}{}", dependency_lines(plan), "expected", "no hazard", quoted(*hazard))});
    }
    // Other messages are wrong too, but the usage suites are the judges of those.
    if (const auto other = std::ranges::find_if_not(messages, is_hazard); other != messages.end()) {
        result.findings.push_back({Finding::Kind::false_positive, other->id, other->text});
        if (result.status == Status::pass) {
            result.status = Status::warn;
            result.reason = "layer: " + other->id + " on valid calls";
        }
    }
    if (result.status == Status::fail)
        result.reason += " [" + expected.cause(plan, result.findings.front()) + "]";
    if (result.status != Status::pass)
        result.graph = graph_of(plan, nowhere, nowhere);
    return result;
}

std::string hazard_cause(const Plan& plan, const Finding& finding) {
    return Expectation(plan).cause(plan, finding);
}

Result run_on_layer(const Plan& plan, gpu::Session& session) {
    gpu::Instance& checker = session.hazard_checker();
    checker.take_messages();
    std::optional<ZeroedHeap> heap;
    if (plan.scenario.recording == Recording::secondary)
        heap.emplace();
    // The null driver executes nothing, so the data does not matter.
    gpu::Renderer(checker, plan, {.timeout = session.settings().timeout})
        .run({}, Contents(plan.stores.size(), Cells(1)));
    return judge_hazards(plan, checker.take_messages());
}

std::string explain_races(const Plan& plan) {
    const Expectation expected(plan);
    if (expected.certain.empty())
        return expected.possible.empty() ? "expected: no message\n"
                                         : "expected: either; the specification is unclear\n";
    const spec::Race& race = expected.certain.front();
    return fmt::format("expected: {}, for {}\n", expected.hazard_name(race), expected.describe(race));
}

} // namespace vksubpass
