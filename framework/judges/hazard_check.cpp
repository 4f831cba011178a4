#include "judges/hazard_check.hpp"

#include "frame/weakening.hpp"
#include "gpu/render/executor.hpp"
#include "gpu/session.hpp"
#include "judges/render_check.hpp"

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

std::string dependency_lines(const Program& program) {
    const std::span all = program.frame().render_passes[0].dependencies;
    std::string text;
    for (const spec::Dependency& dependency : all.first(std::min<size_t>(4, all.size())))
        text += "dependency " + spec::describe(dependency) + "\n";
    return text;
}

struct Expectation {
    explicit Expectation(const Program& program)
        : timeline(program), possible(spec::races(timeline, Reading::strict)),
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

    [[nodiscard]] std::string describe(const spec::Race& race) const {
        return fmt::format("{} against {}", spec::describe(event(race.second)), spec::describe(event(race.first)));
    }

    FrameTimeline timeline;
    std::vector<spec::Race> possible;
    std::vector<spec::Race> certain;
};

// A layer takes a shader to access all that is bound, so it may see views collide that stay apart.
bool would_race_in_one_view(const Program& program, const std::string& id) {
    if (program.frame().render_passes[0].subpasses[0].view_mask == 0)
        return false;
    const Program flat(without_views(program.frame()));
    Expectation seen(flat);
    const auto bypasses_framebuffer = [](const spec::Event& event) {
        return event.origin == spec::Origin::command && !event.attachment;
    };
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

Result judge_race(const Program& program, const Expectation& expected, std::span<const gpu::Message> messages) {
    if (std::ranges::any_of(messages,
                            [&](const gpu::Message& one) { return is_hazard(one) && expected.allows(one.id); }))
        return {};
    const auto plain = std::ranges::find_if_not(
        expected.certain, [&](const spec::Race& race) { return expected.is_beyond_layers(race); });
    const bool excused = plain == expected.certain.end();
    const spec::Race& race = excused ? expected.certain.front() : *plain;
    const std::string name = expected.hazard_name(race);
    const std::string text = fmt::format("{}{:<19} {}", dependency_lines(program), "race", expected.describe(race));
    const Status status = excused ? Status::warn : Status::fail;
    if (const auto other = std::ranges::find_if(messages, is_hazard); other != messages.end()) {
        // The command that draws a hazard is not recorded, so a doubtful hazard can hide the certain one.
        return verdict(would_race_in_one_view(program, other->id) ? Status::warn : status,
                       fmt::format("layer: {} in place of {}", other->id, name),
                       {Finding::Kind::wrong_id, name, text + quoted(*other)});
    }
    return verdict(status, "layer: missed " + name + (excused ? ", which rests on what a layer cannot see" : ""),
                   {Finding::Kind::missed, name, text});
}

} // namespace

Result judge_hazards(const Program& program, std::span<const gpu::Message> messages) {
    const Expectation expected(program);
    Result result;
    if (!expected.certain.empty()) {
        result = judge_race(program, expected, messages);
    } else if (const auto hazard = std::ranges::find_if(messages, is_hazard); hazard != messages.end()) {
        const bool excused = !expected.possible.empty() || would_race_in_one_view(program, hazard->id);
        result = verdict(
            excused ? Status::warn : Status::fail,
            fmt::format("layer: {} {}", hazard->id, excused ? "where it cannot be sure" : "on correct synchronization"),
            {Finding::Kind::false_positive, hazard->id,
             fmt::format("{}{:<19} {}{}", dependency_lines(program), "expected", "no hazard", quoted(*hazard))});
    }
    // Other messages are wrong too, but the usage suites are the judges of those.
    if (const auto other = std::ranges::find_if_not(messages, is_hazard); other != messages.end()) {
        result.findings.push_back({Finding::Kind::false_positive, other->id, other->text});
        if (result.status == Status::pass) {
            result.status = Status::warn;
            result.reason = "layer: " + other->id + " on valid calls";
        }
    }
    if (result.status != Status::pass)
        result.graph = graph_of(program);
    return result;
}

Result run_on_layer(const Program& program, gpu::Session& session) {
    gpu::Instance& checker = session.hazard_checker();
    checker.take_messages();
    std::optional<ZeroedHeap> heap;
    if (std::ranges::any_of(program.steps(),
                            [](const Step& step) { return step.begun != nullptr && step.begun->secondary; }))
        heap.emplace();
    // The null driver executes nothing, so the data does not matter.
    gpu::Executor(checker, program, {.timeout = session.settings().timeout, .with_data = false}).run({});
    return judge_hazards(program, checker.take_messages());
}

std::string explain_races(const Program& program) {
    const Expectation expected(program);
    if (expected.certain.empty())
        return expected.possible.empty() ? "expected: no message\n"
                                         : "expected: either; the specification is unclear\n";
    const spec::Race& race = expected.certain.front();
    return fmt::format("expected: {}, for {}\n", expected.hazard_name(race), expected.describe(race));
}

} // namespace vksubpass
