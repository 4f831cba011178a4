#include "layers/adversary/plan/conflicts.hpp"

#include "layers/adversary/plan/partial_order.hpp"

namespace vksubpass::adversary {
namespace {

using spec::Event;
using spec::Extent;
using spec::Origin;

constexpr spec::Reading reading = spec::Reading::generous;

} // namespace

bool on_own_pixel(const Event& event) {
    return (event.scope.accesses &
            (memory::color_attachment_read | memory::color_attachment_write | memory::depth_stencil_attachment_read |
             memory::depth_stencil_attachment_write | memory::input_attachment_read)) != 0;
}

Conflicts::Conflicts(const spec::Timeline& timeline, const Constraints& constraints)
    : timeline_(timeline), events_(timeline.events()), constraints_(constraints), successors_(events_.size()),
      steps_of_(events_.size()) {
    const std::vector<spec::Race> neighbours = spec::conflicts(timeline, reading);
    join_aspects();
    survey(neighbours);
    make_steps();
    if (racy_groups_.empty())
        return;
    for (const spec::Race& pair : neighbours) {
        if (racy_groups_.contains(group_of(events_[pair.first].resource)))
            continue;
        for (const uint32_t earlier : steps_of_[pair.first]) {
            for (const uint32_t later : steps_of_[pair.second]) {
                const Conflict conflict = {.first = {.event = pair.first, .step = earlier},
                                           .second = {.event = pair.second, .step = later}};
                if (!in_different_tiles(conflict.first, conflict.second) || !keep_to_one_pixel(pair.first, pair.second))
                    pairs.push_back(conflict);
            }
        }
    }
    std::map<uint32_t, std::vector<Touch>> touches;
    for (uint32_t step = 0; step < steps.size(); ++step) {
        for (const uint32_t event : steps[step].events)
            touches[group_of(events_[event].resource)].push_back({.event = event, .step = step});
    }
    for (const uint32_t group : racy_groups_)
        judge(touches.at(group));
    doubt_races_on_some_layers();
}

spec::Order Conflicts::order_of(uint32_t first, uint32_t second) {
    if (!successors_[first])
        successors_[first].emplace(timeline_, events_[first], reading);
    return successors_[first]->order(events_[second]);
}

Footprint Conflicts::footprint(uint32_t event) const {
    return event < constraints_.footprints.size() ? constraints_.footprints[event] : Footprint();
}

// The depth and stencil of an attachment are loaded, stored and resolved in one step, as drivers do it.
void Conflicts::join_aspects() {
    const auto operation = [](const Event& it) {
        return std::tuple(it.origin, it.pass, it.subpass, it.attachment_index);
    };
    const Event* previous = nullptr;
    for (size_t index = 0; index < events_.size(); ++index) {
        const Event& last = events_[index];
        if (index + 1 < events_.size() && events_[index + 1].position == last.position)
            continue;
        if (previous != nullptr && last.origin != Origin::command && last.origin != Origin::transition &&
            operation(*previous) == operation(last))
            joined_[last.position] = previous->position;
        previous = &last;
    }
}

uint32_t Conflicts::step_position(const Event& event) const {
    const auto found = joined_.find(event.position);
    return found != joined_.end() ? found->second : event.position;
}

// All the resources that share memory with any other are judged together.
uint32_t Conflicts::group_of(uint32_t resource) const {
    return timeline_.aliases_of(resource).empty() ? resource : spec::nowhere;
}

bool Conflicts::in_different_tiles(Touch first, Touch second) const {
    const uint32_t one = steps[first.step].tile;
    const uint32_t other = steps[second.step].tile;
    return one != other && one != whole_frame && other != whole_frame;
}

bool Conflicts::keep_to_one_pixel(uint32_t first, uint32_t second) const {
    return events_[first].resource == events_[second].resource && on_own_pixel(events_[first]) &&
           on_own_pixel(events_[second]);
}

// Finds the resources that may have a race. Splitting costs time, so commands are split only where their views or tiles
// are ordered differently.
void Conflicts::survey(std::span<const spec::Race> neighbours) {
    const auto can_tile = [&](const Event& event) {
        return event.origin == Origin::store ||
               (event.origin == Origin::command && !constraints_.untileable.contains(event.position));
    };
    using Kind = std::tuple<uint32_t, uint32_t, uint32_t, spec::Stages, spec::Stages, bool, bool>;
    std::map<Kind, Extent> seen;
    for (const spec::Race& pair : neighbours) {
        const Event& first = events_[pair.first];
        const Event& second = events_[pair.second];
        Extent extent = order_of(pair.first, pair.second).memory;
        if (extent == Extent::same_region && keep_to_one_pixel(pair.first, pair.second))
            extent = Extent::everywhere;
        const Kind kind = {first.position,      second.position, first.resource, first.scope.stages,
                           second.scope.stages, first.writes,    second.writes};
        if (seen.emplace(kind, extent).first->second != extent)
            by_view_.insert({step_position(first), step_position(second)});
        if (extent != Extent::everywhere)
            racy_groups_.insert(group_of(first.resource));
        if (extent == Extent::same_region && can_tile(first) && can_tile(second))
            by_tile_.insert({step_position(first), step_position(second)});
        else if (extent == Extent::same_region && first.resource == second.resource)
            kept_in_order.emplace(first.position, second.position);
    }
}

void Conflicts::make_steps() {
    // For each position, its events by group of views.
    std::map<uint32_t, std::map<uint32_t, std::vector<uint32_t>>> groups;
    for (uint32_t index = 0; index < events_.size(); ++index) {
        const Event& event = events_[index];
        const uint32_t position = step_position(event);
        groups[position][by_view_.contains(position) ? 1U << event.view : ~0U].push_back(index);
    }
    for (const spec::Work& work : timeline_.work()) {
        if (!joined_.contains(work.position))
            groups.insert({work.position, {{~0U, {}}}});
    }
    for (const auto& [position, by_views] : groups) {
        const bool tiled = by_tile_.contains(position);
        for (const auto& [views, events] : by_views) {
            for (uint32_t tile = 0; tile < (tiled ? tile_count : 1); ++tile) {
                for (const uint32_t event : events)
                    steps_of_[event].push_back(static_cast<uint32_t>(steps.size()));
                steps.push_back(
                    {.position = position, .views = views, .tile = tiled ? tile : whole_frame, .events = events});
            }
        }
    }
}

bool Conflicts::meet(Touch first, Touch second) const {
    if (!spec::conflict(timeline_, events_[first.event], events_[second.event], reading) ||
        (in_different_tiles(first, second) && keep_to_one_pixel(first.event, second.event)))
        return false;
    const Footprint one = footprint(first.event);
    const Footprint other = footprint(second.event);
    return events_[first.event].resource == events_[second.event].resource ? one.overlaps(other)
                                                                           : one.bytes.overlaps(other.bytes);
}

// For a pair that meets. Layers are left to doubt_races_on_some_layers.
bool Conflicts::must_overlap(uint32_t first, uint32_t second) const {
    const Footprint one = footprint(first);
    const Footprint other = footprint(second);
    if (!one.happens || !other.happens)
        return false;
    // A write to one image leaves all of an alias undefined.
    if (events_[first].resource != events_[second].resource && !one.of_buffer && !other.of_buffer)
        return true;
    return (one.exact && other.exact) || one.covers(other) || other.covers(one);
}

// Judges every conflicting pair of one group. A pair also counts as ordered if it is so by way of accesses in between,
// which is why the nearest are judged first.
void Conflicts::judge(std::span<const Touch> touches) {
    PartialOrder ordered(touches.size());
    PartialOrder explained(touches.size()); // ordered, or would be once the races found so far are mended
    for (size_t j = 0; j < touches.size(); ++j) {
        for (size_t i = j; i-- > 0;) {
            Conflict pair = {.first = touches[i], .second = touches[j]};
            if (!meet(pair.first, pair.second))
                continue;
            const uint32_t first = pair.first.event;
            const uint32_t second = pair.second.event;
            if (!ordered.precedes(i, j)) {
                const bool apart =
                    in_different_tiles(pair.first, pair.second) || events_[first].resource != events_[second].resource;
                const Extent needed = apart ? Extent::everywhere : Extent::same_region;
                const spec::Order found = order_of(first, second);
                pair.racy = found.memory < needed;
                pair.executed_in_order = found.execution >= needed;
                const bool certain =
                    pair.racy && must_overlap(first, second) &&
                    (found.memory == Extent::none || events_[first].resource != events_[second].resource);
                if (pair.racy && !explained.precedes(i, j) && !(footprint(first).atomic && footprint(second).atomic))
                    races.push_back({.first = first, .second = second, .certain = certain});
                if (!pair.racy)
                    ordered.append(i, j);
                if (!pair.racy || certain)
                    explained.append(i, j);
            }
            pairs.push_back(pair);
        }
    }
}

// A shader picks its layer too. So its race is certain only if the other command races with it on every layer.
void Conflicts::doubt_races_on_some_layers() {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> raced_layers; // for an event and the position of the other
    for (const FoundRace& race : races) {
        raced_layers[{race.first, events_[race.second].position}] |= events_[race.second].layers;
        raced_layers[{race.second, events_[race.first].position}] |= events_[race.first].layers;
    }
    for (FoundRace& race : races) {
        const auto can_avoid = [&](uint32_t event, uint32_t other) {
            return !footprint(event).exact && events_[event].resource == events_[other].resource &&
                   (events_[event].layers & ~raced_layers.at({event, events_[other].position})) != 0;
        };
        race.certain = race.certain && !can_avoid(race.first, race.second) && !can_avoid(race.second, race.first);
    }
}

} // namespace vksubpass::adversary
