#include "spec/order.hpp"

#include <cstdlib>
#include <utility>

namespace vksubpass::spec {
namespace {

bool in_framebuffer_space(Stages stages) {
    return (stages & ~stage::framebuffer_space) == 0;
}

// An access whose stage is one of several is inside a scope strictly if all are, and generously if any is.
bool inside(uint64_t flags, uint64_t scope, Reading reading) {
    return reading == Reading::strict ? (flags & ~scope) == 0 : (flags & scope) != 0;
}

// ALL_COMMANDS means ALL_GRAPHICS in a subpass dependency. Whether it does on the external side is unclear, and
// likewise for the `everything` bit: BOTTOM_OF_PIPE as a source, TOP_OF_PIPE as a destination.
bool narrows(const Edge& edge, bool external_side, Reading reading) {
    return edge.kind != Edge::Kind::barrier && (!external_side || reading == Reading::strict);
}

// One side of an edge.
struct Side {
    Stages executed; // the synchronization scope
    Stages accessed; // the stages of the access scope
    Accesses accesses;
    bool everything; // it takes in layout transitions, which have no stage
};

Side side(Scope scope, bool source, bool narrow) {
    const Stages everything = stage::all_commands | (source ? stage::bottom_of_pipe : stage::top_of_pipe);
    Side result = {source ? first_scope(scope.stages) : second_scope(scope.stages), expand_stages(scope.stages),
                   expand_accesses(scope.accesses), (scope.stages & everything) != 0 && !narrow};
    if (narrow) {
        const Stages kept = expand_stages(stage::all_graphics | (scope.stages & ~everything));
        // The registry puts transfers logically after a stage of ALL_GRAPHICS, but only for indirect copies.
        const Stages transfers = expand_stages(stage::transfer) & ~kept;
        result.executed &= (source ? first_scope(kept) : second_scope(kept)) & ~transfers;
        result.accessed &= kept;
    }
    return result;
}

Side source_side(const Edge& edge, Reading reading) {
    return side(edge.masks.src, true, narrows(edge, edge.first.begin == 0, reading));
}

Side destination_side(const Edge& edge, Reading reading) {
    return side(edge.masks.dst, false, narrows(edge, edge.second.end == nowhere, reading));
}

bool in_access_scope(const Event& event, const Edge& edge, const Side& side, Reading reading) {
    return (edge.resource == nowhere || edge.resource == event.resource) &&
           inside(event.scope.stages, side.accessed, reading) && (event.scope.accesses & side.accesses) != 0;
}

// The stages through which one edge chains to the next. Strictly, some operation must really lie in both scopes.
Stages joint(const Timeline& timeline, const Edge& earlier, const Edge& later, Reading reading) {
    const Span shared = {std::max(earlier.second.begin, later.first.begin),
                         std::min(earlier.second.end, later.first.end)};
    if (shared.begin >= shared.end)
        return 0;
    const Stages stages = destination_side(earlier, reading).executed & source_side(later, reading).executed;
    if (reading == Reading::generous)
        return stages;
    Stages executed = 0;
    for (const Work& work : timeline.work())
        executed |= shared.contains(work.position) ? work.stages : 0;
    return stages & executed;
}

// Destination view v depends on source view v + offset.
uint32_t shift_views(uint32_t views, int64_t offset) {
    if (std::abs(offset) >= 32)
        return 0;
    return offset >= 0 ? views >> offset : views << -offset;
}

// Whether a transition takes its place within an edge. An implicit one may serve its own attachment alone.
bool is_anchored(const Event& transition, std::span<const uint32_t> anchors, const Timeline& timeline, uint32_t index,
                 Reading reading) {
    const Edge& edge = timeline.edges()[index];
    return std::ranges::find(anchors, index) != anchors.end() &&
           (reading == Reading::generous || edge.kind != Edge::Kind::implicit ||
            edge.index == transition.attachment_index);
}

bool is_load_or_store(const Event& event) {
    return event.origin == Origin::load || event.origin == Origin::store;
}

// What a render pass orders without any dependency.
bool implicitly_ordered(const Event& first, const Event& second, Reading reading) {
    if (first.origin == Origin::transition && second.origin == Origin::transition)
        return true;
    const auto of_framebuffer = [](const Event& event) { return event.attachment || is_load_or_store(event); };
    if (first.pass != second.pass || !of_framebuffer(first) || !of_framebuffer(second))
        return false;
    // Loads come first and stores last. Whether that reaches across subpasses without a dependency is unclear.
    if (reading == Reading::generous && (is_load_or_store(first) || is_load_or_store(second)))
        return true;
    if (first.subpass != second.subpass || first.origin == Origin::transition || second.origin == Origin::transition)
        return false;
    // A load is said to happen-before a read as an input attachment, but what it wrote is not said to be visible there.
    if (first.origin == Origin::load && first.writes && second.scope.stages == stage::fragment_shader)
        return false;
    if (first.origin != Origin::command || second.origin != Origin::command)
        return true;
    // Rasterization order. It names fragment shading too, so it may hold a write back until an earlier read is done.
    const bool first_in_shader = first.scope.stages == stage::fragment_shader;
    return second.scope.stages != stage::fragment_shader && (!first_in_shader || reading == Reading::generous);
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

} // namespace

bool conflict(const Event& first, const Event& second, Reading reading) {
    if (first.resource != second.resource || (first.layers & second.layers) == 0 || first.position == second.position)
        return false;
    if (reading == Reading::generous) {
        if (first.doubtful || second.doubtful || (first.atomic && second.atomic))
            return false;
        if (first.attachment || second.attachment) {
            if (first.pass != second.pass)
                return false;
            if (!first.attachment || !second.attachment)
                return is_load_or_store(first) || is_load_or_store(second);
        }
        // What follows a pass needs to wait for its store operations only.
        if (first.origin == Origin::load && (first.pass != second.pass || second.origin == Origin::transition))
            return false;
    }
    return first.writes || second.writes;
}

Successors::Successors(const Timeline& timeline, const Event& first, Reading reading)
    : timeline_(timeline), first_(first), reading_(reading) {
    const std::vector<Edge>& edges = timeline.edges();
    for (uint32_t index = 0; index < edges.size(); ++index) {
        const Edge& edge = edges[index];
        const size_t earlier_links = links_.size();
        if (const auto link = start(index))
            enter(*link);
        for (size_t i = 0; i < earlier_links; ++i) {
            if (const Stages stages = joint(timeline, edges[links_[i].edge], edge, reading)) {
                Link link = leave(links_[i], stages);
                link.edge = index;
                link.views &= edge.first_views;
                link.framebuffer_space = in_framebuffer_space(stages);
                enter(link);
            }
        }
    }
}

// Literally, an external dependency covers the load and store of each attachment that its subpass uses, even where
// another subpass makes them.
bool Successors::spans(const Edge& edge, Span side, const Event& event) const {
    if (side.contains(event.position))
        return true;
    const bool outwards = event.origin == Origin::store && edge.second.end == nowhere;
    const bool inwards = event.origin == Origin::load && edge.first.begin == 0;
    return reading_ == Reading::generous && edge.kind == Edge::Kind::dependency && (outwards || inwards) &&
           side.begin != 0 && side.end != nowhere && std::ranges::any_of(timeline_.events(), [&](const Event& use) {
               return use.attachment && use.pass == event.pass && use.resource == event.resource &&
                      side.contains(use.position);
           });
}

std::optional<Successors::Link> Successors::start(uint32_t index) const {
    const Edge& edge = timeline_.edges()[index];
    // Strictly a chain is local once any link is, and generously only while all are.
    Link link = {.edge = index, .views = ~0U, .local = reading_ == Reading::generous, .available = true};
    if (is_anchored(first_, first_.precedes, timeline_, index, reading_))
        return link;
    if (!spans(edge, edge.first, first_))
        return std::nullopt;
    const Side source = source_side(edge, reading_);
    if (first_.origin == Origin::transition)
        return source.everything ? std::optional(link) : std::nullopt;
    if (!inside(first_.scope.stages, source.executed, reading_))
        return std::nullopt;
    link.views = 1U << first_.view;
    link.framebuffer_space = in_framebuffer_space(first_.scope.stages);
    link.available = in_access_scope(first_, edge, source, reading_);
    return link;
}

void Successors::enter(const Link& link) {
    // Links come edge by edge, so those of this edge are the last.
    for (auto other = links_.rbegin(); other != links_.rend() && other->edge == link.edge; ++other) {
        if (other->framebuffer_space == link.framebuffer_space && other->local == link.local &&
            other->available == link.available) {
            other->views |= link.views;
            return;
        }
    }
    if (link.views != 0)
        links_.push_back(link);
}

// The link as it leaves its edge towards some stages: with the destination's views, and local if it now is.
Successors::Link Successors::leave(Link link, Stages stages) const {
    const Edge& edge = timeline_.edges()[link.edge];
    const bool strict = reading_ == Reading::strict;
    const bool from_framebuffer =
        link.framebuffer_space || (strict && first_.origin != Origin::transition && edge.masks.src.stages != 0 &&
                                   in_framebuffer_space(edge.masks.src.stages));
    const bool partitioned = from_framebuffer && in_framebuffer_space(stages);
    const bool local = partitioned && (edge.flags & by_region) != 0;
    link.local = strict ? link.local || local : link.local && local;
    if ((edge.flags & view_local) == 0) {
        link.views = ~0U;
    } else if (partitioned && edge.view_offset != 0) {
        // The render pass chapter applies the offset; the synchronization chapter pairs only equal views.
        link.views = strict ? 0 : link.views | shift_views(link.views, edge.view_offset);
    } else {
        link.views = shift_views(link.views, edge.view_offset);
    }
    link.views &= edge.second_views;
    return link;
}

Order Successors::by_edges(const Event& second) const {
    Order order;
    for (const Link& entered : links_) {
        const Edge& edge = timeline_.edges()[entered.edge];
        if (!spans(edge, edge.second, second))
            continue;
        const Side destination = destination_side(edge, reading_);
        if (!inside(second.scope.stages, destination.executed, reading_))
            continue;
        // Generously, a destination scope that begins before the framebuffer holds all later stages back.
        const Link link = leave(entered, reading_ == Reading::strict ? second.scope.stages : destination.executed);
        if ((link.views & (1U << second.view)) == 0)
            continue;
        const Extent extent = link.local ? Extent::same_region : Extent::everywhere;
        order.execution = std::max(order.execution, extent);
        // The memory model lets a write follow one that is merely available; the synchronization chapter asks for more.
        const bool visible =
            in_access_scope(second, edge, destination, reading_) || (second.writes && reading_ == Reading::generous);
        if (!first_.writes || (link.available && visible))
            order.memory = std::max(order.memory, extent);
    }
    return order;
}

Order Successors::to_transition(const Event& transition) const {
    Order order;
    for (const Link& link : links_) {
        const Edge& edge = timeline_.edges()[link.edge];
        if (is_anchored(transition, transition.follows, timeline_, link.edge, reading_) ||
            (edge.second.contains(transition.position) && destination_side(edge, reading_).everything)) {
            order.execution = Extent::everywhere;
            if (!first_.writes || link.available)
                order.memory = Extent::everywhere;
        }
    }
    return order;
}

Order Successors::order(const Event& second) const {
    if (implicitly_ordered(first_, second, reading_))
        return {Extent::everywhere, Extent::everywhere};
    if (second.origin == Origin::transition)
        return to_transition(second);
    Order order = by_edges(second);
    if (reading_ == Reading::generous && second.origin == Origin::store) {
        // A store follows the load and every other use in its pass, and so whatever is ordered before one of those.
        for (const Event& use : timeline_.events()) {
            if ((use.origin == Origin::load || use.attachment) && use.pass == second.pass &&
                use.resource == second.resource && use.view == second.view) {
                const Order via_use = by_edges(use);
                order = {std::max(order.execution, via_use.execution), std::max(order.memory, via_use.memory)};
            }
        }
    }
    return order;
}

std::vector<Race> conflicts(const Timeline& timeline, Reading reading) {
    const std::vector<Event>& events = timeline.events();
    std::vector<Race> pairs;
    for (uint32_t first = 0; first < events.size(); ++first) {
        uint32_t layers = events[first].layers;
        uint32_t overwritten = 0;
        for (uint32_t second = first + 1; second < events.size() && layers != 0; ++second) {
            if (events[second].position != events[second - 1].position)
                layers &= ~overwritten;
            if ((events[second].layers & layers) == 0 || !conflict(events[first], events[second], reading))
                continue;
            pairs.push_back({first, second, false});
            // A store follows the recorded commands; that it follows a resolve too is not said.
            const bool past_resolve = events[first].origin == Origin::resolve && events[second].origin == Origin::store;
            // A transition may do nothing at all, and then orders nothing through itself.
            const bool in_doubt = past_resolve || events[second].origin == Origin::transition;
            if (events[second].writes && !(in_doubt && reading == Reading::strict))
                overwritten |= events[second].layers;
        }
    }
    return pairs;
}

std::vector<Race> races(const Timeline& timeline, Reading reading) {
    std::vector<Race> found;
    std::optional<Successors> successors;
    uint32_t current = nowhere;
    for (const Race& pair : conflicts(timeline, reading)) {
        const Event& first = timeline.events()[pair.first];
        const Event& second = timeline.events()[pair.second];
        if (std::exchange(current, pair.first) != pair.first)
            successors.emplace(timeline, first, reading);
        const Order order = successors->order(second);
        const bool same_region =
            in_framebuffer_space(first.scope.stages | second.scope.stages) && first.addressing == second.addressing;
        if (order.memory < (same_region ? Extent::same_region : Extent::everywhere))
            found.push_back({pair.first, pair.second, depends_on_addresses(timeline, first, second, order)});
    }
    return found;
}

} // namespace vksubpass::spec
