#include "layers/adversary/plan/schedule.hpp"

#include "layers/adversary/plan/graph.hpp"
#include "spec/races.hpp"

#include <map>

namespace vksubpass::adversary {
namespace {

using spec::Event;
using spec::Extent;
using spec::Origin;

constexpr spec::Reading reading = spec::Reading::generous;

// As opposed to an access whose address a shader or a buffer's contents decide.
bool on_own_pixel(const Event& event) {
    return (event.scope.accesses &
            (memory::color_attachment_read | memory::color_attachment_write | memory::depth_stencil_attachment_read |
             memory::depth_stencil_attachment_write | memory::input_attachment_read)) != 0;
}

// One event as one step makes it.
struct Touch {
    uint32_t event;
    uint32_t step;
};

struct Hazard {
    bool racy = false;    // some pair of accesses of this kind is unordered
    bool ordered = false; // some pair is ordered, and so must not be disturbed
};

// Everything that two steps do to each other in one place.
struct Encounter {
    Hazard read_after_write;
    Hazard write_after_write;
    Hazard write_after_read;
    bool reads_elsewhere = false; // the second step may read addresses that it does not write, or the reverse
};

class Scheduler {
public:
    Scheduler(const spec::Timeline& timeline, const Constraints& constraints)
        : timeline_(timeline), events_(timeline.events()), constraints_(constraints), successors_(events_.size()) {}

    Plan plan() {
        choose_splits();
        make_steps();
        PartialOrder order(steps_.size());
        for (const auto& [resource, touches] : touches_)
            relate(touches, order);
        for (const auto& [write, load] : ahead_of_load_)
            order.add(write, load);
        // Writes after reads go first, since they are the hardest to show by other means.
        for (const bool after_read : {true, false}) {
            for (const auto& [pair, encounter] : encounters_) {
                if (after_read ? encounter.write_after_read.racy
                               : encounter.read_after_write.racy || encounter.write_after_write.racy)
                    order.add(pair.second, pair.first);
            }
        }
        return finish(order.linearise());
    }

private:
    struct StepPair {
        uint32_t first;
        uint32_t second;
        Place place;

        auto operator<=>(const StepPair&) const = default;
    };

    spec::Order order_of(uint32_t first, uint32_t second) {
        if (!successors_[first])
            successors_[first].emplace(timeline_, events_[first], reading);
        return successors_[first]->order(events_[second]);
    }

    [[nodiscard]] bool can_tile(const Event& event) const {
        return event.origin == Origin::store ||
               (event.origin == Origin::command && !constraints_.untileable.contains(event.position));
    }

    // Splitting costs time, so commands are split only where their views or tiles are ordered differently.
    void choose_splits() {
        using Kind = std::tuple<uint32_t, uint32_t, uint32_t, spec::Stages, spec::Stages, bool, bool>;
        std::map<Kind, Extent> seen;
        for (const spec::Race& pair : spec::conflicts(timeline_, reading)) {
            const Event& first = events_[pair.first];
            const Event& second = events_[pair.second];
            const Extent extent = order_of(pair.first, pair.second).memory;
            const Kind kind = {first.position,      second.position, first.resource, first.scope.stages,
                               second.scope.stages, first.writes,    second.writes};
            if (seen.emplace(kind, extent).first->second != extent)
                by_view_.insert({first.position, second.position});
            if (extent != Extent::same_region || (on_own_pixel(first) && on_own_pixel(second)))
                continue;
            if (can_tile(first) && can_tile(second))
                by_tile_.insert({first.position, second.position});
            else
                kept_.emplace(first.position, second.position);
        }
    }

    void make_steps() {
        // For each position, its events by group of views.
        std::map<uint32_t, std::map<uint32_t, std::vector<uint32_t>>> groups;
        for (uint32_t index = 0; index < events_.size(); ++index) {
            const Event& event = events_[index];
            groups[event.position][by_view_.contains(event.position) ? 1U << event.view : ~0U].push_back(index);
        }
        for (const spec::Work& work : timeline_.work())
            groups.insert({work.position, {{~0U, {}}}});
        for (const auto& [position, by_views] : groups) {
            for (const auto& [views, events] : by_views) {
                const bool tiled = by_tile_.contains(position);
                for (uint32_t tile = 0; tile < (tiled ? tile_count : 1); ++tile)
                    add_step({position, views, tiled ? tile : whole_frame, events});
            }
        }
    }

    void add_step(Step step) {
        for (const uint32_t index : step.events) {
            const Event& event = events_[index];
            touches_[event.resource].push_back({index, static_cast<uint32_t>(steps_.size())});
            if (event.origin == Origin::transition && event.discards)
                step.poison_after.insert({place_of(event), event.layers});
        }
        steps_.push_back(std::move(step));
    }

    // Judges every conflicting pair on one resource. A pair also counts as ordered if it is so by way of accesses in
    // between, which is why the nearest are judged first.
    void relate(const std::vector<Touch>& touches, PartialOrder& order) {
        PartialOrder ordered(touches.size());
        for (size_t j = 0; j < touches.size(); ++j) {
            for (size_t i = j; i-- > 0;) {
                const Touch first = touches[i];
                const Touch second = touches[j];
                const uint32_t tiles[] = {steps_[first.step].tile, steps_[second.step].tile};
                const bool apart = tiles[0] != tiles[1] && tiles[0] != whole_frame && tiles[1] != whole_frame;
                if (!spec::conflict(timeline_, events_[first.event], events_[second.event], reading) ||
                    (apart && on_own_pixel(events_[first.event]) && on_own_pixel(events_[second.event])))
                    continue;
                if (!ordered.precedes(i, j)) {
                    const Extent needed = apart ? Extent::everywhere : Extent::same_region;
                    const spec::Order found = order_of(first.event, second.event);
                    if (found.memory < needed && race(first, second, found.execution >= needed, order))
                        continue;
                    ordered.append(i, j);
                    order.add(first.step, second.step);
                }
                hazard(first, second).ordered = true;
                if (!events_[second.event].writes)
                    inputs_[second.step].insert(first.step);
            }
        }
    }

    // Notes an unordered pair. Returns false if it has to be treated as an ordered one.
    bool race(Touch first, Touch second, bool executed_in_order, PartialOrder& order) {
        const Event& earlier = events_[first.event];
        const Event& later = events_[second.event];
        if (constraints_.pinned.contains(earlier.position) || constraints_.pinned.contains(later.position)) {
            kept_.emplace(earlier.position, later.position);
            return false;
        }
        // The load races with that write as well. Reversing both would put the right contents back.
        if (earlier.origin != Origin::transition && earlier.writes && writes_back_unchanged(later))
            return false;
        const bool transition = earlier.origin == Origin::transition || later.origin == Origin::transition;
        if (transition)
            poison(later.origin == Origin::transition ? first : second, earlier.layers & later.layers);
        else
            hazard(first, second).racy = true;
        if (earlier.origin == Origin::store && later.writes && !transition && !executed_in_order)
            overtake_pass(earlier, second);
        // A write whose bytes cannot be told apart can be withheld only by running its step late. The accesses that
        // could tell that from a late cache flush are ordered, and so still hold the step back.
        const bool runs_late =
            !transition && (constraints_.opaque.contains(earlier.resource) || writes_back_unchanged(earlier));
        if ((executed_in_order && !runs_late) || later.scope.stages == stage::host)
            order.add(first.step, second.step);
        return true;
    }

    // A write that need not wait for a pass's store, nor for anything else that the pass does with the image, can come
    // before its load. That is how the pass's reads get to see it.
    void overtake_pass(const Event& store, Touch write) {
        std::vector<uint32_t> loads;
        bool is_read = false;
        for (const Touch touch : touches_.at(store.resource)) {
            const Event& event = events_[touch.event];
            if (event.pass != store.pass || event.origin == Origin::transition)
                continue;
            if (order_of(touch.event, write.event).execution != Extent::none)
                return;
            is_read |= event.attachment && !event.writes;
            if (event.origin == Origin::load && !event.writes)
                loads.push_back(touch.step);
        }
        for (const uint32_t load : is_read ? loads : std::vector<uint32_t>())
            ahead_of_load_.emplace(write.step, load);
    }

    [[nodiscard]] bool writes_back_unchanged(const Event& store) const {
        return store.origin == Origin::store && std::ranges::none_of(events_, [&](const Event& event) {
                   return event.pass == store.pass && event.resource == store.resource && event.writes &&
                          event.origin != Origin::store && event.origin != Origin::transition;
               });
    }

    // An access that races a layout transition reads garbage, or has its write destroyed.
    void poison(Touch victim, uint32_t layers) {
        const Event& event = events_[victim.event];
        Step& step = steps_[victim.step];
        if (event.writes)
            step.poison_after.insert({place_changed_by(event), layers});
        else
            step.poison_before.insert({place_of(event), layers});
    }

    Hazard& hazard(Touch first, Touch second) {
        const Event& later = events_[second.event];
        Encounter& encounter = encounters_[{first.step, second.step, place_of(later)}];
        encounter.reads_elsewhere |=
            !on_own_pixel(later) && !constraints_.atomic.contains({later.position, later.resource});
        if (!events_[first.event].writes)
            return encounter.write_after_read;
        return later.writes ? encounter.write_after_write : encounter.read_after_write;
    }

    Plan finish(const std::vector<uint32_t>& sequence) {
        std::vector<uint32_t> rank(sequence.size());
        for (uint32_t index = 0; index < sequence.size(); ++index)
            rank[sequence[index]] = index;
        for (const auto& [pair, encounter] : encounters_) {
            if (rank[pair.first] < rank[pair.second] && !deceive(pair, encounter, rank))
                kept_.emplace(steps_[pair.first].position, steps_[pair.second].position);
        }
        Plan plan = {.kept_in_order = static_cast<uint32_t>(kept_.size())};
        for (const uint32_t step : sequence)
            plan.steps.push_back(std::move(steps_[step]));
        for (const Loss& loss : constraints_.losses)
            place_loss(loss, plan.steps);
        return plan;
    }

    // For two steps that run in their recorded order. Returns whether each race between them can show all the same.
    bool deceive(const StepPair& pair, const Encounter& encounter, const std::vector<uint32_t>& rank) {
        const auto& [raw, waw, war, reads_elsewhere] = encounter;
        const bool readable = !constraints_.opaque.contains(pair.place.resource);
        // Putting a hidden change back could undo an ordered write that happened to restore the old byte.
        const bool hide = readable && raw.racy && !raw.ordered && !(waw.ordered && reads_elsewhere);
        const bool land = readable && waw.racy && !waw.ordered;
        if (hide)
            steps_[pair.second].hidden.insert({pair.place, rank[pair.first]});
        if (land)
            steps_[pair.second].landing.insert({pair.place, rank[pair.first]});
        if (hide || land)
            steps_[pair.first].watched.insert(pair.place);
        const bool foresee = war.racy && !war.ordered && !waw.ordered && can_rehearse(pair.second, pair.first, rank);
        if (foresee)
            steps_[pair.first].foreseen.insert({pair.place, rank[pair.second]});
        return hide == raw.racy && land == waw.racy && foresee == war.racy;
    }

    // Whether a step can run ahead of another and then be taken back.
    bool can_rehearse(uint32_t step, uint32_t ahead_of, const std::vector<uint32_t>& rank) {
        const auto reversible = [&](uint32_t index) {
            const Event& event = events_[index];
            return event.origin == Origin::command && !(event.writes && constraints_.opaque.contains(event.resource));
        };
        return std::ranges::all_of(steps_[step].events, reversible) &&
               std::ranges::all_of(inputs_[step], [&](uint32_t input) { return rank[input] < rank[ahead_of]; });
    }

    // The poison needs a moment when all earlier subpasses are done with the attachment and no other has begun.
    void place_loss(const Loss& loss, std::vector<Step>& steps) const {
        Step* victim = nullptr;
        uint32_t layers = 0;
        for (Step& step : steps) {
            for (const uint32_t index : step.events) {
                const Event& event = events_[index];
                if (event.resource != loss.place.resource || event.pass != loss.place.pass ||
                    event.origin == Origin::transition)
                    continue;
                if (victim == nullptr && event.subpass == loss.subpass)
                    victim = &step;
                if ((event.subpass < loss.subpass) == (victim != nullptr))
                    return;
                layers |= event.subpass == loss.subpass ? event.layers : 0;
            }
        }
        if (victim != nullptr)
            victim->poison_before.insert({loss.place, layers});
    }

    const spec::Timeline& timeline_;
    const std::vector<Event>& events_;
    const Constraints& constraints_;
    std::vector<std::optional<spec::Successors>> successors_;
    std::set<uint32_t> by_view_;
    std::set<uint32_t> by_tile_;
    std::vector<Step> steps_;
    std::map<uint32_t, std::vector<Touch>> touches_; // by resource
    std::map<StepPair, Encounter> encounters_;
    std::map<uint32_t, std::set<uint32_t>> inputs_;         // for a step, those whose results it may rely on
    std::set<std::pair<uint32_t, uint32_t>> ahead_of_load_; // steps
    std::set<std::pair<uint32_t, uint32_t>> kept_;          // positions
};

} // namespace

Place place_of(const Event& event) {
    return {event.resource, event.attachment ? event.pass : spec::nowhere};
}

Place place_changed_by(const Event& event) {
    return event.origin == Origin::load ? Place{event.resource, event.pass} : place_of(event);
}

Plan schedule(const spec::Timeline& timeline, const Constraints& constraints) {
    return Scheduler(timeline, constraints).plan();
}

bool is_lost(const spec::RenderPass& pass, uint32_t attachment, uint32_t subpass) {
    // In rising order of what a successor may rely on.
    enum class Contents { untouched, dropped, kept };
    std::vector<Contents> leaving;
    for (uint32_t index = 0;; ++index) {
        Contents arriving = Contents::untouched;
        for (const spec::Dependency& dependency : pass.dependencies) {
            if (dependency.dst == index && dependency.src < index)
                arriving = std::max(arriving, leaving[dependency.src]);
        }
        if (index == subpass)
            return arriving == Contents::dropped;
        const spec::Subpass& description = pass.subpasses[index];
        const std::vector<spec::Reference> uses = description.references();
        if (std::ranges::count(uses, attachment, &spec::Reference::attachment) != 0)
            leaving.push_back(Contents::kept);
        else if (std::ranges::count(description.preserves, attachment) != 0)
            leaving.push_back(arriving);
        else
            leaving.push_back(std::min(arriving, Contents::dropped));
    }
}

} // namespace vksubpass::adversary
