#include "judges/hazard_check.hpp"

#include "base/text.hpp"
#include "frame/weakening.hpp"
#include "judges/hazard_facts.hpp"
#include "judges/render_check.hpp"

#include <fmt/format.h>
#include <set>

namespace vksubpass {
namespace {

using spec::Reading;
using Kind = Finding::Kind;

constexpr std::string_view hazard_prefix = "SYNC-HAZARD-";

// The races of a frame, which decide what a layer must say of it and what it may.
struct Expectation {
    explicit Expectation(const Program& program)
        : timeline(program), possible(spec::races(timeline, Reading::strict)),
          certain(possible.empty() ? possible : spec::races(timeline, Reading::generous)) {}

    [[nodiscard]] const spec::Event& event(uint32_t index) const { return timeline.events()[index]; }

    [[nodiscard]] std::string hazard_id(const spec::Race& race) const {
        std::string id = std::string(hazard_prefix) + hazard_of(event(race.first), event(race.second));
        std::ranges::replace(id, '_', '-');
        return id;
    }

    // Between subpasses that nothing orders, the layer speaks of one access racing another.
    [[nodiscard]] bool allows(std::string id) const {
        if (const size_t racing = id.find("RACING"); racing != std::string::npos)
            id.replace(racing, 6, "AFTER");
        const auto is_named = [&](const spec::Race& pair) {
            return pair.first < pair.second &&
                   conflict(timeline, event(pair.first), event(pair.second), Reading::strict) && hazard_id(pair) == id;
        };
        // Once a resource is raced for, the layer may also name an access from before or after the pair.
        const auto is_near = [&](const spec::Race& race) {
            for (uint32_t other = 0; other < timeline.events().size(); ++other) {
                if (is_named({.first = other, .second = race.second}) ||
                    is_named({.first = race.first, .second = other}))
                    return true;
            }
            return false;
        };
        return std::ranges::any_of(possible, is_near) || std::ranges::any_of(certain, is_near);
    }

    // The certain races that the calls show. They show neither the addresses that shaders compute nor what the host
    // reads.
    [[nodiscard]] std::vector<spec::Race> plain() const {
        std::vector<spec::Race> races = certain;
        std::erase_if(races, [&](const spec::Race& race) {
            return race.by_address || event(race.second).scope.stages == stage::host;
        });
        return races;
    }

    // The one that a report names. There must be a certain race.
    [[nodiscard]] spec::Race leading() const {
        const std::vector<spec::Race> shown = plain();
        return shown.empty() ? certain.front() : shown.front();
    }

    [[nodiscard]] std::string unclear_points() const {
        std::set<std::string> names;
        for (const spec::UnclearRace& race : spec::unclear_races(timeline)) {
            for (const spec::Ambiguity point : race.points)
                names.emplace(info_of(point).name);
        }
        return joined({names.begin(), names.end()}, ", ");
    }

    FrameTimeline timeline;
    std::vector<spec::Race> possible; // under the strict reading
    std::vector<spec::Race> certain;  // under the generous one too
};

// A layer takes a shader to access all that is bound, so it may see views collide that stay apart.
bool would_race_in_one_view(const Program& program, const std::string& id) {
    if (std::ranges::none_of(program.steps(), &Step::is_multiview))
        return false;
    const Program flat(without_views(program.frame()));
    Expectation seen(flat);
    for (std::vector<spec::Race>* races : {&seen.possible, &seen.certain}) {
        std::erase_if(*races, [&](const spec::Race& race) {
            const auto is_addressed = [](const spec::Event& event) {
                return event.origin == spec::Origin::command && !event.attachment;
            };
            return !is_addressed(seen.event(race.first)) && !is_addressed(seen.event(race.second));
        });
    }
    return seen.allows(id);
}

// [common-render-pass-data-races] A fragment shader may sample an attachment that the pass stores only at its own
// pixel, and a layer cannot see that it keeps to that.
bool samples_what_is_stored(const spec::Timeline& timeline, const std::string& id) {
    return id == "SYNC-HAZARD-WRITE-AFTER-READ" &&
           std::ranges::any_of(spec::conflicts(timeline, Reading::strict), [&](const spec::Race& pair) {
               const spec::Event& read = timeline.events()[pair.first];
               const spec::Event& write = timeline.events()[pair.second];
               return read.scope.accesses == memory::shader_sampled_read && write.origin == spec::Origin::store &&
                      read.pass == write.pass;
           });
}

// The first Vulkan command that a message names, in its core spelling: "vkCmdNextSubpass".
std::string command_in(const gpu::Message& message) {
    const size_t begin = std::min(message.text.find("vkCmd"), message.text.find("vkQueue"));
    if (begin == std::string::npos)
        return "an unnamed command";
    const auto name = message.text.begin() + static_cast<ptrdiff_t>(begin);
    return {name,
            std::find_if_not(name, message.text.end(), [](unsigned char letter) { return std::isalpha(letter) != 0; })};
}

class Judge {
public:
    Judge(const Program& program, std::span<const gpu::Message> messages)
        : program_(program), messages_(messages), expected_(program), plain_(expected_.plain()) {}

    LayerVerdict verdict() {
        const auto is_right = [&](const gpu::Message& one) { return is_hazard(one) && expected_.allows(one.id); };
        const auto right = std::ranges::find_if(messages_, is_right);
        const auto hazard = std::ranges::find_if(messages_, is_hazard);
        result_.cannot_fail = plain_.empty() && !expected_.possible.empty();
        // A layer does not record the command that draws a hazard, so only the first hazard can be held against it.
        if (right == messages_.end() && hazard != messages_.end())
            add_false_hazard(*hazard);
        else if (right == messages_.end() && !expected_.certain.empty())
            add_miss();
        else if (right != messages_.end() && expected_.certain.empty())
            add_unclear_hazard(*right);
        for (const gpu::Message& message : messages_) {
            if (!is_hazard(message))
                add_false_rule(message);
        }
        if (result_.status != Status::pass)
            result_.graph = graph_of(program_);
        return {.result = std::move(result_), .mistakes = std::move(mistakes_)};
    }

private:
    // The first failure leads, or else the first warning.
    void add(Status status, const std::string& reason, const std::string& subject, Finding finding) {
        const bool leads = result_.status == Status::pass || (status == Status::fail && result_.status != Status::fail);
        if (leads) {
            result_.status = status;
            result_.reason = "layer: " + reason;
            result_.signature = (status == Status::fail ? words_for(finding.kind) : "unclear") + ": " + subject;
        }
        result_.findings.insert(leads ? result_.findings.begin() : result_.findings.end(), std::move(finding));
    }

    [[nodiscard]] std::string expected_and_got(const std::string& expected, const std::string& got) const {
        const std::span all = program_.frame().render_passes.front().dependencies;
        std::string text;
        for (const spec::Dependency& dependency : all.first(std::min<size_t>(4, all.size())))
            text += fmt::format("{:<19} {}\n", "dependency", spec::describe(dependency));
        return text + fmt::format("{:<19} {}\n{:<19} {}", "expected", expected, "got", got);
    }

    [[nodiscard]] std::string expectation_of(const spec::Race& race) const {
        return expected_.hazard_id(race) + ": " + expected_.timeline.describe(race);
    }

    void add_miss() {
        const bool excused = plain_.empty();
        const spec::Race race = expected_.leading();
        const spec::Event& first = expected_.event(race.first);
        const spec::Event& second = expected_.event(race.second);
        const std::string id = expected_.hazard_id(race);
        add(excused ? Status::warn : Status::fail,
            "missed " + id + (excused ? ", which rests on what a layer cannot see" : ""),
            excused ? "missed a race that rests on a shader's addresses or on the host"
                    : fmt::format("{} {} -> {} {}", hazard_of(first, second), kind_of(first), kind_of(second),
                                  boundary_of(first, second)),
            {.kind = Kind::missed, .id = id, .message = expected_and_got(expectation_of(race), "no hazard")});
        for (const spec::Race& one : plain_) {
            Facts facts = facts_of_race(program_, expected_.timeline, one);
            facts.emplace(facts.begin(), "finding", "missed");
            if (std::ranges::find(mistakes_, facts) == mistakes_.end())
                mistakes_.push_back(std::move(facts));
        }
    }

    void add_false_hazard(const gpu::Message& message) {
        const std::string text = lower_case(message.text);
        const bool of_transition =
            text.find("layout transition") != std::string::npos || text.find("layout_transition") != std::string::npos;
        std::string subject =
            fmt::format("{} in {}{}", message.id, command_in(message), of_transition ? ", of a layout transition" : "");
        const bool excused =
            would_race_in_one_view(program_, message.id) || samples_what_is_stored(expected_.timeline, message.id);
        const Status status = excused ? Status::warn : Status::fail;
        if (excused)
            subject = "a hazard that only a shader's addresses rule out";
        if (expected_.certain.empty()) {
            add(status,
                message.id + (excused ? ", which only a shader's addresses rule out" : " on correct synchronization"),
                subject,
                {.kind = Kind::false_positive,
                 .id = message.id,
                 .message = expected_and_got("no hazard", shown(message))});
        } else {
            const spec::Race race = expected_.leading();
            const std::string id = expected_.hazard_id(race);
            add(status, fmt::format("{} in place of {}", message.id, id), subject,
                {.kind = Kind::wrong_id, .id = id, .message = expected_and_got(expectation_of(race), shown(message))});
        }
        if (!excused)
            add_false_message(message, {{"reported by", command_in(message)},
                                        {"reported of", of_transition ? "a layout transition" : "an access"}});
    }

    void add_unclear_hazard(const gpu::Message& message) {
        const std::string points = expected_.unclear_points();
        add(Status::warn, fmt::format("{} where the specification is unclear: {}", message.id, points),
            "a hazard that rests on " + points,
            {.kind = Kind::false_positive,
             .id = message.id,
             .message = expected_and_got("a hazard or none", shown(message))});
    }

    void add_false_rule(const gpu::Message& message) {
        if (std::ranges::count(result_.findings, message.id, &Finding::id) != 0)
            return;
        add(Status::fail, shown_id(message) + " on valid calls", shown_id(message),
            {.kind = Kind::false_positive, .id = message.id, .message = shown(message)});
        add_false_message(message, {});
    }

    void add_false_message(const gpu::Message& message, Facts facts) {
        facts.insert(facts.begin(), {{"finding", "false"}, {"rule", rule_of(shown_id(message))}});
        std::ranges::move(facts_of_accesses(program_, expected_.timeline), std::back_inserter(facts));
        mistakes_.push_back(std::move(facts));
    }

    const Program& program_;
    std::span<const gpu::Message> messages_;
    Expectation expected_;
    std::vector<spec::Race> plain_;
    Result result_;
    std::vector<Facts> mistakes_;
};

} // namespace

bool is_hazard(const gpu::Message& message) {
    return message.id.starts_with(hazard_prefix);
}

LayerVerdict judge_hazards(const Program& program, std::span<const gpu::Message> messages) {
    return Judge(program, messages).verdict();
}

std::string explain_races(const Program& program) {
    const Expectation expected(program);
    if (expected.possible.empty())
        return "expected: no message\n";
    if (expected.certain.empty())
        return "expected: a hazard or none; the specification is unclear on " + expected.unclear_points() + "\n";
    const spec::Race race = expected.leading();
    return fmt::format("expected: {}, since {}\n", expected.hazard_id(race), expected.timeline.describe(race));
}

} // namespace vksubpass
