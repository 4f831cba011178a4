#include "frame/soundness.hpp"

#include "frame/describe.hpp"
#include "frame/validity.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

using spec::Origin;
using Points = std::vector<spec::Ambiguity>;

void merge(Points& into, const Points& more) {
    for (const spec::Ambiguity point : more) {
        if (std::ranges::count(into, point) == 0)
            into.push_back(point);
    }
}

// What a race may change: what one command reads of a plane, or the plane itself from some position on.
struct Doubt {
    uint32_t plane = 0;
    uint32_t layers = 0;
    spec::Span positions;
    Points points;
};

// Follows undefined values, and values that races can reach, from step to step.
class Tracker {
public:
    Tracker(const Program& program, const FrameTimeline& timeline, std::span<const spec::UnclearRace> races)
        : program_(program), frame_(program.frame()), timeline_(timeline),
          planes_(program.plane_count(), {.undefined = {.inside = ~0U, .outside = ~0U}}) {
        for (const spec::UnclearRace& race : races)
            add_doubts(timeline.events()[race.first], timeline.events()[race.second], race.points);
    }

    std::string problem;

    std::vector<Certainty> follow() {
        auto event = timeline_.events().begin();
        for (size_t index = 0; index < program_.steps().size(); ++index) {
            const uint32_t position = timeline_.position_of(index);
            for (; event != timeline_.events().end() && event->position <= position; ++event)
                take_event(*event);
            take_step(program_.steps()[index], position);
        }
        return std::move(planes_);
    }

private:
    void add_doubts(const spec::Event& first, const spec::Event& second, const Points& points) {
        const bool one_plane = first.resource == second.resource;
        const uint32_t layers = one_plane ? first.layers & second.layers : ~0U;
        const spec::Event& reader = first.writes ? second : first;
        if (!reader.writes && reader.origin == Origin::command) {
            doubts_.push_back({.plane = reader.resource,
                               .layers = layers,
                               .positions = {.begin = reader.position, .end = reader.position + 1},
                               .points = points});
            return;
        }
        doubts_.push_back(
            {.plane = first.resource, .layers = layers, .positions = {.begin = first.position}, .points = points});
        if (!one_plane)
            doubts_.push_back(
                {.plane = second.resource, .layers = layers, .positions = {.begin = first.position}, .points = points});
    }

    [[nodiscard]] Certainty as_read(uint32_t plane, uint32_t position) const {
        Certainty seen = planes_[plane];
        for (const Doubt& doubt : doubts_) {
            if (doubt.plane == plane && doubt.positions.contains(position)) {
                seen.unclear = {.inside = seen.unclear.inside | doubt.layers,
                                .outside = seen.unclear.outside | doubt.layers};
                merge(seen.points, doubt.points);
            }
        }
        return seen;
    }

    static void assign(uint32_t& set, uint32_t layers, uint32_t from) { set = (set & ~layers) | (from & layers); }

    void take_event(const spec::Event& event) {
        Certainty& plane = planes_[event.resource];
        if (event.writes) {
            for (const uint32_t alias : timeline_.aliases_of(event.resource))
                planes_[alias].undefined = {.inside = ~0U, .outside = ~0U};
        }
        if (event.discards) {
            plane.undefined.inside |= event.layers;
            plane.undefined.outside |= event.origin == Origin::transition ? event.layers : 0;
        } else if (event.origin == Origin::load && event.writes) {
            plane.undefined.inside &= ~event.layers;
            plane.unclear.inside &= ~event.layers;
        } else if (event.origin == Origin::resolve && event.writes) {
            take_resolve(event);
        }
    }

    void take_resolve(const spec::Event& write) {
        const auto step = std::ranges::find_if(program_.steps(), [&](const Step& one) {
            return one.as<Resolve>() != nullptr && one.instance == write.pass && one.subpass == write.subpass &&
                   one.accesses[1].plane == write.resource;
        });
        const Certainty source = as_read(step->accesses[0].plane, write.position);
        Certainty& target = planes_[write.resource];
        assign(target.undefined.inside, write.layers, source.undefined.inside);
        assign(target.unclear.inside, write.layers, source.unclear.inside);
        merge(target.points, source.points);
    }

    void take_step(const Step& step, uint32_t position) {
        if (step.as<BeginRenderPass>() != nullptr)
            lose_unloaded(step);
        else if (step.as<NextSubpass>() != nullptr)
            lose_unpreserved(step);
        else if (step.as<ReadBack>() != nullptr)
            planes_[step.accesses[0].plane] = as_read(step.accesses[0].plane, position);
        else if (step.as<ClearOnLoad>() == nullptr && step.as<Resolve>() == nullptr)
            take_command(step, position);
    }

    // LOAD_OP_NONE leaves an attachment undefined within the pass, and as it was only if the pass leaves it alone.
    void lose_unloaded(const Step& begin) {
        for (uint32_t index = 0; index < begin.pass->attachments.size(); ++index) {
            const spec::Attachment& attachment = begin.pass->attachments[index];
            const uint32_t resource = begin.begun->attachments[index];
            for (const VkImageAspectFlags aspect : each_aspect(frame_.resources[resource].aspects)) {
                const uint32_t plane = plane_of(resource, aspect);
                const auto touches = [&](const Step& step) { return step.access_to(plane) != nullptr; };
                if (attachment.load_op_of(as_bit(aspect)) == VK_ATTACHMENT_LOAD_OP_NONE &&
                    (attachment.store_op_of(as_bit(aspect)) != VK_ATTACHMENT_STORE_OP_NONE ||
                     std::ranges::any_of(program_.steps_of_pass(begin), touches)))
                    planes_[plane].undefined.inside = ~0U;
            }
        }
    }

    // [renderpass-attachment-contents]
    void lose_unpreserved(const Step& next) {
        const auto held_by = [&](uint32_t subpass) {
            std::vector<uint32_t> held = next.pass->subpasses[subpass].preserves;
            for (const spec::Reference& reference : next.pass->subpasses[subpass].references())
                held.push_back(reference.attachment);
            return held;
        };
        const std::vector<uint32_t> kept = held_by(next.subpass);
        for (const spec::Dependency& dependency : next.pass->dependencies) {
            if (dependency.dst != next.subpass || dependency.src >= next.subpass)
                continue;
            for (const uint32_t attachment : held_by(dependency.src)) {
                const uint32_t resource = next.begun->attachments[attachment];
                const auto is_it = [&](uint32_t other) { return next.begun->attachments[other] == resource; };
                if (std::ranges::none_of(kept, is_it))
                    planes_[2 * resource].undefined.inside = planes_[2 * resource + 1].undefined.inside = ~0U;
            }
        }
    }

    template <class Visit>
    void each_layer(const Step& step, const PlaneAccess& access, Visit visit) const {
        for (uint32_t views = step.views; views != 0; views &= views - 1) {
            const auto view = static_cast<uint32_t>(std::countr_zero(views));
            if (const uint32_t layer = program_.layer_reached(access, view); layer != nowhere)
                visit(1U << view, 1U << layer);
        }
    }

    void take_command(const Step& step, uint32_t position) {
        const bool beyond_area = step.pass == nullptr && frame_.margin != 0;
        uint32_t unclear_views = 0;
        Points points;
        for (const PlaneAccess& access : step.accesses) {
            if (!access.reads)
                continue;
            const Certainty seen = as_read(access.plane, position);
            each_layer(step, access, [&](uint32_t view, uint32_t layer) {
                if (((seen.undefined.inside | (beyond_area ? seen.undefined.outside : 0)) & layer) != 0 &&
                    problem.empty())
                    problem = fmt::format("{} reads {} while its contents are undefined: not filled, discarded, not "
                                          "preserved, or overwritten through shared memory",
                                          describe(program_, step), describe_plane(frame_, access.plane));
                if (((seen.unclear.inside | (beyond_area ? seen.unclear.outside : 0)) & layer) != 0) {
                    unclear_views |= view;
                    merge(points, seen.points);
                }
            });
        }
        for (const PlaneAccess& access : step.accesses) {
            if (!access.writes)
                continue;
            Certainty& plane = planes_[access.plane];
            merge(plane.points, points);
            each_layer(step, access, [&](uint32_t view, uint32_t layer) {
                const auto write = [&](uint32_t& undefined, uint32_t& unclear) {
                    undefined &= access.partial ? ~0U : ~layer;
                    unclear &= access.partial ? ~0U : ~layer;
                    unclear |= (unclear_views & view) != 0 ? layer : 0;
                };
                write(plane.undefined.inside, plane.unclear.inside);
                if (step.pass == nullptr)
                    write(plane.undefined.outside, plane.unclear.outside);
            });
        }
    }

    const Program& program_;
    const Frame& frame_;
    const FrameTimeline& timeline_;
    std::vector<Certainty> planes_;
    std::vector<Doubt> doubts_;
};

// Whether a checked plane has defined cells in the render area that a race reaches or, without `reached`, that none
// does.
bool checks_any(const Program& program, std::span<const Certainty> planes, bool reached) {
    return std::ranges::any_of(program.steps(), [&](const Step& step) {
        if (step.as<ReadBack>() == nullptr)
            return false;
        const Certainty& plane = planes[step.accesses[0].plane];
        const uint32_t wanted = reached ? plane.unclear.inside : ~plane.unclear.inside;
        return (wanted & ~plane.undefined.inside & program.frame().all_layers()) != 0;
    });
}

} // namespace

Soundness soundness(const Program& program) {
    const FrameTimeline timeline(program);
    std::vector<spec::UnclearRace> unclear;
    if (!spec::races(timeline, spec::Reading::strict).empty()) {
        if (const auto certain = spec::races(timeline, spec::Reading::generous); !certain.empty())
            return {.problem = timeline.describe(certain.front())};
        unclear = spec::unclear_races(timeline);
    }
    Tracker tracker(program, timeline, unclear);
    Soundness result = {.planes = tracker.follow()};
    result.has_certain_check = checks_any(program, result.planes, false);
    result.problem = !tracker.problem.empty() ? tracker.problem : missing_path(program);
    if (result.problem.empty() && !result.has_certain_check && !checks_any(program, result.planes, true))
        result.problem = "no resource that is checked has defined contents in the end";
    return result;
}

bool is_sound(const Program& program) {
    const FrameTimeline timeline(program);
    if (!spec::races(timeline, spec::Reading::strict).empty())
        return false;
    Tracker tracker(program, timeline, {});
    return checks_any(program, tracker.follow(), false) && tracker.problem.empty() && missing_path(program).empty();
}

bool has_visible_race(const Program& program) {
    const FrameTimeline timeline(program);
    std::vector<spec::UnclearRace> races;
    for (const spec::Race& race : spec::races(timeline, spec::Reading::generous))
        races.push_back({race});
    return !races.empty() && checks_any(program, Tracker(program, timeline, races).follow(), true);
}

} // namespace vksubpass
