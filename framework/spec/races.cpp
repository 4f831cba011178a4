#include "spec/races.hpp"

namespace vksubpass::spec {
namespace {

// Whether the reading lets an access go unordered that may or may not happen.
bool is_waived(const Event& event, Reading reading) {
    if (!event.doubtful)
        return false;
    if (event.origin == Origin::transition)
        return reading.grants(Ambiguity::idle_transition);
    return reading.grants(event.origin == Origin::resolve ? Ambiguity::resolve_target_read
                                                          : Ambiguity::optional_access);
}

bool share_memory(const Timeline& timeline, const Event& first, const Event& second, Reading reading) {
    const bool share_layer = (first.layers & second.layers) != 0;
    if (first.resource == second.resource)
        return share_layer;
    if (first.other_aspect != second.resource && second.other_aspect != first.resource)
        return timeline.are_aliases(first.resource, second.resource);
    // [common-render-pass-data-races] Through the framebuffer, a pass may read one aspect while it writes the other.
    const bool in_framebuffer =
        first.pass == second.pass && first.through_framebuffer() && second.through_framebuffer();
    return share_layer && !in_framebuffer && !reading.grants(Ambiguity::other_aspect);
}

// [renderpass-load-operations] [renderpass-store-operations] The notes there say that work outside the pass need only
// be ordered with those operations, unless they are NONE.
bool meet_despite_copy(const Event& first, const Event& second) {
    const bool one_pass = first.pass == second.pass;
    if (first.origin == Origin::load && (!one_pass || second.origin == Origin::transition))
        return false;
    if (one_pass && first.through_framebuffer() && second.through_framebuffer())
        return true;
    if (one_pass && (first.attachment || second.attachment) && first.origin != Origin::transition &&
        second.origin != Origin::transition)
        return false;
    return (!first.attachment || first.without_store) && (!second.attachment || second.without_load);
}

// Whether what follows `second` is ordered after `first` by way of it.
bool supersedes(const Event& first, const Event& second, Reading reading) {
    if (second.origin == Origin::transition)
        return reading.grants(Ambiguity::idle_transition);
    if (first.origin == Origin::resolve && second.origin == Origin::store)
        return reading.grants(Ambiguity::resolve_before_store);
    return second.writes;
}

bool depends_on_addresses(const Timeline& timeline, const Event& first, const Event& second, Order order) {
    // Only a shader reaches outside its region.
    if (order.memory == Extent::same_region && first.addressing != second.addressing)
        return true;
    if (first.origin != Origin::command || second.origin != Origin::command || (first.attachment && second.attachment))
        return false;
    return order.memory == Extent::same_region || std::ranges::any_of(timeline.edges(), [&](const Edge& edge) {
               return (edge.flags & view_local) != 0 && edge.first.end > first.position &&
                      edge.second.begin < second.position;
           });
}

// The events of a timeline by resource, so that an event is compared only with those that it can meet.
class Finder {
public:
    explicit Finder(const Timeline& timeline) : timeline_(timeline), events_(timeline.events()) {
        for (uint32_t index = 0; index < events_.size(); ++index) {
            const Event& event = events_[index];
            touches_[event.resource].add(index, event);
            if (event.other_aspect != nowhere)
                touches_[event.other_aspect].add(index, event);
        }
    }

    // The later events that an event has to be ordered with directly.
    [[nodiscard]] std::vector<uint32_t> conflicts_of(uint32_t first, Reading reading) const {
        std::vector<uint32_t> found;
        const Event& event = events_[first];
        if (is_waived(event, reading))
            return found;
        const uint32_t superseded = scan(first, event.resource, event.layers, nowhere, reading, found);
        if (event.other_aspect != nowhere)
            scan(first, event.other_aspect, event.layers, nowhere, reading, found);
        for (const uint32_t alias : timeline_.aliases_of(event.resource))
            scan(first, alias, all_layers, superseded, reading, found);
        std::ranges::sort(found);
        found.erase(std::ranges::unique(found).begin(), found.end());
        return found;
    }

    [[nodiscard]] std::vector<Race> races_of(uint32_t first, Reading reading) const {
        std::vector<Race> found;
        const std::vector<uint32_t> seconds = conflicts_of(first, reading);
        if (seconds.empty())
            return found;
        const Successors successors(timeline_, events_[first], reading);
        for (const uint32_t second : seconds) {
            const Order order = successors.order(events_[second]);
            const bool local = share_region(timeline_, events_[first], events_[second]);
            if (order.memory < (local ? Extent::same_region : Extent::everywhere))
                found.push_back(
                    {.first = first,
                     .second = second,
                     .by_address = depends_on_addresses(timeline_, events_[first], events_[second], order)});
        }
        return found;
    }

    [[nodiscard]] bool is_race(const Race& pair, Reading reading) const {
        return std::ranges::count(races_of(pair.first, reading), pair.second, &Race::second) != 0;
    }

private:
    struct Touches {
        std::vector<uint32_t> all;
        std::vector<uint32_t> writes;
        uint32_t layers = 0;

        void add(uint32_t index, const Event& event) {
            all.push_back(index);
            if (event.writes)
                writes.push_back(index);
            layers |= event.layers;
        }
    };

    // Collects the conflicts on one resource, until its layers are all written again. Returns where that is so.
    uint32_t scan(uint32_t first, uint32_t resource, uint32_t layers, uint32_t end, Reading reading,
                  std::vector<uint32_t>& found) const {
        const auto touches = touches_.find(resource);
        if (touches == touches_.end())
            return nowhere;
        const Event& event = events_[first];
        const std::vector<uint32_t>& candidates = event.writes ? touches->second.all : touches->second.writes;
        layers &= touches->second.layers;
        uint32_t written = 0;
        uint32_t position = event.position;
        for (auto next = std::ranges::upper_bound(candidates, first); next != candidates.end(); ++next) {
            const Event& second = events_[*next];
            if (second.position != position)
                layers &= ~written;
            if (layers == 0 || second.position > end)
                return position;
            position = second.position;
            const bool on_resource = second.resource == resource;
            if ((second.layers & layers) == 0 || (!on_resource && resource != event.resource) ||
                !conflict(timeline_, event, second, reading))
                continue;
            found.push_back(*next);
            if (on_resource && supersedes(event, second, reading))
                written |= second.layers;
        }
        return (layers & ~written) == 0 ? position : nowhere;
    }

    const Timeline& timeline_;
    const std::vector<Event>& events_;
    std::map<uint32_t, Touches> touches_;
};

std::vector<Ambiguity> points_of(const Finder& finder, const Race& race) {
    std::vector<Ambiguity> points;
    for (const AmbiguityInfo& row : ambiguity_table()) {
        if (!finder.is_race(race, Reading::strict.with(row.point)))
            points.push_back(row.point);
    }
    if (!points.empty())
        return points;
    Reading least = Reading::generous;
    for (const AmbiguityInfo& row : ambiguity_table()) {
        if (finder.is_race(race, least.without(row.point)))
            points.push_back(row.point);
        else
            least = least.without(row.point);
    }
    return points;
}

} // namespace

bool conflict(const Timeline& timeline, const Event& first, const Event& second, Reading reading) {
    if ((!first.writes && !second.writes) || first.position == second.position ||
        !share_memory(timeline, first, second, reading))
        return false;
    if (is_waived(first, reading) || is_waived(second, reading) ||
        (first.atomic && second.atomic && reading.grants(Ambiguity::two_atomics)))
        return false;
    return !reading.grants(Ambiguity::attachment_copy) || meet_despite_copy(first, second);
}

// [renderpass-aliasing] The pixels of two aliases need not lie at the same coordinates.
bool share_region(const Timeline& timeline, const Event& first, const Event& second) {
    return in_framebuffer_space(first.scope.stages | second.scope.stages) && first.addressing == second.addressing &&
           !timeline.are_aliases(first.resource, second.resource);
}

std::vector<Race> conflicts(const Timeline& timeline, Reading reading) {
    const Finder finder(timeline);
    std::vector<Race> pairs;
    for (uint32_t first = 0; first < timeline.events().size(); ++first) {
        for (const uint32_t second : finder.conflicts_of(first, reading))
            pairs.push_back({.first = first, .second = second});
    }
    return pairs;
}

std::vector<Race> races(const Timeline& timeline, Reading reading) {
    const Finder finder(timeline);
    std::vector<Race> found;
    for (uint32_t first = 0; first < timeline.events().size(); ++first)
        std::ranges::copy(finder.races_of(first, reading), std::back_inserter(found));
    return found;
}

std::vector<UnclearRace> unclear_races(const Timeline& timeline) {
    const Finder finder(timeline);
    std::vector<UnclearRace> found;
    for (uint32_t first = 0; first < timeline.events().size(); ++first) {
        for (const Race& race : finder.races_of(first, Reading::strict)) {
            if (!finder.is_race(race, Reading::generous))
                found.push_back({race, points_of(finder, race)});
        }
    }
    return found;
}

} // namespace vksubpass::spec
