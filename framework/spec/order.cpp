// What chains of dependencies order.
#include "spec/order.hpp"

#include <cstdlib>

namespace vksubpass::spec {
namespace {

// Whether an access, which may name several stages of which it uses one, is inside a scope.
bool inside(Stages stages, Stages scope, Reading reading) {
    return reading.grants(Ambiguity::fragment_test_stage) ? (stages & scope) != 0 : (stages & ~scope) == 0;
}

// One side of an edge.
struct Side {
    Stages executed; // the synchronization scope
    Stages accessed; // the stages of the access scope
    Accesses accesses;
    bool everything; // it takes in layout transitions, which have no stage
};

// [synchronization-pipeline-stages-masks]
Side side_of(const Edge& edge, bool source, Reading reading) {
    const Scope scope = source ? edge.masks.src : edge.masks.dst;
    const Stages everything = stage::all_commands | (source ? stage::bottom_of_pipe : stage::top_of_pipe);
    Side side = {.executed = source ? first_scope(scope.stages) : second_scope(scope.stages),
                 .accessed = expand_stages(scope.stages),
                 .accesses = expand_accesses(scope.accesses),
                 .everything = (scope.stages & everything) != 0};
    if (edge.kind == Edge::Kind::semaphore)
        side.accessed = side.executed;
    const bool of_pass =
        edge.kind == Edge::Kind::dependency || edge.kind == Edge::Kind::implicit || edge.kind == Edge::Kind::read_only;
    const bool outside = source ? edge.starts_outside() : edge.ends_outside();
    if (of_pass && !(outside && reading.grants(Ambiguity::external_all_commands))) {
        // In a subpass dependency, ALL_COMMANDS means ALL_GRAPHICS.
        const Stages kept = expand_stages(stage::all_graphics | (scope.stages & ~everything));
        // The registry puts transfers logically after a stage of ALL_GRAPHICS, but only for indirect copies.
        const Stages transfers = expand_stages(stage::transfer) & ~kept;
        side.executed &= (source ? first_scope(kept) : second_scope(kept)) & ~transfers;
        side.accessed &= kept;
        side.everything = false;
    }
    return side;
}

Side source_side(const Edge& edge, Reading reading) {
    return side_of(edge, true, reading);
}

Side destination_side(const Edge& edge, Reading reading) {
    return side_of(edge, false, reading);
}

// [synchronization-dependencies-access-scopes] The layers of an event that lie in one access scope of an edge.
uint32_t layers_in_scope(const Timeline& timeline, const Event& event, const Edge& edge, const Side& side,
                         Reading reading) {
    if (!inside(event.scope.stages, side.accessed, reading) || (event.scope.accesses & side.accesses) == 0)
        return 0;
    if (edge.resource == nowhere || edge.resource == event.resource || edge.resource == event.other_aspect)
        return edge.layers;
    return reading.grants(Ambiguity::barrier_on_alias) && timeline.are_aliases(edge.resource, event.resource)
               ? all_layers
               : 0;
}

// The stages through which a chain may run inside a subpass.
Stages stages_run_in(const Timeline& timeline, Span span, Reading reading) {
    if (reading.grants(Ambiguity::chain_through_idle_subpass))
        return ~Stages{0};
    Stages stages = 0;
    auto work = std::ranges::lower_bound(timeline.work(), span.begin, {}, &Work::position);
    for (; work != timeline.work().end() && work->position < span.end; ++work)
        stages |= work->stages;
    return stages;
}

// [synchronization-dependencies-chains] The stages through which one edge chains to the next. The text asks for an
// operation in both scopes, but outside a pass the masks alone decide: in Khronos's swapchain example, nothing runs
// between the semaphore wait and the external dependency that chains to it.
Stages joint(const Timeline& timeline, const Edge& earlier, const Edge& later, Stages later_source, Reading reading) {
    const Span shared = {.begin = std::max(earlier.second.begin, later.first.begin),
                         .end = std::min(earlier.second.end, later.first.end)};
    if (shared.begin >= shared.end)
        return 0;
    const Stages stages = destination_side(earlier, reading).executed & later_source;
    if (stages == 0 || (earlier.ends_outside() && later.starts_outside()))
        return stages;
    return stages & stages_run_in(timeline, shared, reading);
}

// [renderpass-multiview-view-local] Destination view v depends on source view v + offset.
uint32_t shift_views(uint32_t views, int64_t offset) {
    if (std::abs(offset) >= 32)
        return 0;
    return offset >= 0 ? views >> offset : views << -offset;
}

// Whether a transition takes its place within an edge.
bool is_anchored(const Event& transition, std::span<const uint32_t> anchors, const Timeline& timeline, uint32_t index,
                 Reading reading) {
    if (std::ranges::find(anchors, index) == anchors.end())
        return false;
    if (transition.is_of_unused_attachment() && !reading.grants(Ambiguity::unused_attachment))
        return false;
    const Edge& edge = timeline.edges()[index];
    return edge.kind != Edge::Kind::implicit || edge.attachment_index == transition.attachment_index ||
           reading.grants(Ambiguity::implicit_dependency_scope);
}

Order either(Order one, Order other) {
    return {.execution = std::max(one.execution, other.execution), .memory = std::max(one.memory, other.memory)};
}

} // namespace

// How far the chains seen so far order a second event. Barriers on different layers may each do a part.
struct Successors::Reach {
    uint32_t needed = 0; // layers of the first event
    Extent execution = Extent::none;
    uint32_t in_region = 0;
    uint32_t everywhere = 0;

    void add(Extent extent, uint32_t layers) {
        execution = std::max(execution, extent);
        in_region |= layers;
        everywhere |= extent == Extent::everywhere ? layers : 0;
    }
    [[nodiscard]] Extent memory() const {
        if ((needed & ~in_region) != 0)
            return Extent::none;
        return (needed & ~everywhere) == 0 ? Extent::everywhere : Extent::same_region;
    }
};

bool Successors::Link::has_state_of(const Link& other) const {
    return available == other.available && visible == other.visible && framebuffer_space == other.framebuffer_space &&
           local == other.local;
}

Successors::Successors(const Timeline& timeline, const Event& first, Reading reading)
    : timeline_(timeline), first_(first), reading_(reading) {
    const auto next = std::ranges::upper_bound(timeline.edges(), first.position, {},
                                               [](const Edge& edge) { return edge.second.begin; });
    next_edge_ = static_cast<uint32_t>(next - timeline.edges().begin());
}

// Adds the links that enter the next edge: from the first event itself, and along each chain so far.
void Successors::follow_edge() const {
    if (sources_.size() > source_limit_)
        drop_redundant_sources();
    const uint32_t index = next_edge_++;
    const Edge& edge = timeline_.edges()[index];
    const size_t first_of_edge = links_.size();
    if (const auto link = start(index))
        enter(*link, first_of_edge);
    const Stages executed = sources_.empty() ? 0 : source_side(edge, reading_).executed;
    for (const Link& source : sources_) {
        const Stages stages = joint(timeline_, timeline_.edges()[source.edge], edge, executed, reading_);
        if (stages == 0 || !(leads_on(source) || edge.kind == Edge::Kind::read_only))
            continue;
        Link link = leave(source, stages);
        link.edge = index;
        link.views &= edge.first_views;
        link.framebuffer_space = in_framebuffer_space(stages);
        enter(link, first_of_edge);
    }
    sources_.insert(sources_.end(), links_.begin() + static_cast<ptrdiff_t>(first_of_edge), links_.end());
}

void Successors::enter(Link link, size_t first_of_edge) const {
    if (timeline_.edges()[link.edge].kind == Edge::Kind::semaphore && reading_.grants(Ambiguity::semaphore_in_chain)) {
        link.available = all_layers;
        link.visible = true;
    }
    for (Link& other : std::span(links_).subspan(first_of_edge)) {
        if (other.has_state_of(link)) {
            other.views |= link.views;
            return;
        }
    }
    if (link.views != 0)
        links_.push_back(link);
}

// A long timeline repeats the same few dependencies. A link can go if an earlier one starts every chain that it would.
void Successors::drop_redundant_sources() const {
    const Edge& next = timeline_.edges()[next_edge_];
    const auto is_over = [&](const Edge& edge) { return !edge.ends_outside() && edge.pass != next.pass; };
    const auto onward = [&](const Edge& edge) {
        const Stages stages = destination_side(edge, reading_).executed;
        return edge.ends_outside() ? stages : stages & stages_run_in(timeline_, edge.second, reading_);
    };
    std::vector<Link> kept;
    for (const Link& link : sources_) {
        const Edge& edge = timeline_.edges()[link.edge];
        const auto replaces = [&](const Link& earlier) {
            const Edge& other = timeline_.edges()[earlier.edge];
            return (other.ends_outside() || (is_over(other) && is_over(edge))) && earlier.has_state_of(link) &&
                   earlier.views == link.views && leads_on(earlier) && other.flags == edge.flags &&
                   other.view_offset == edge.view_offset && other.second_views == edge.second_views &&
                   other.masks.src.stages == edge.masks.src.stages && (onward(edge) & ~onward(other)) == 0;
        };
        if (std::ranges::none_of(kept, replaces))
            kept.push_back(link);
    }
    sources_ = std::move(kept);
    source_limit_ = 2 * sources_.size() + 4;
}

// The dependency between two read-only layouts exists only where their transition does, so nothing else can rely on it.
bool Successors::leads_on(const Link& link) const {
    const Edge& edge = timeline_.edges()[link.edge];
    return edge.kind != Edge::Kind::read_only ||
           (first_.origin == Origin::transition && first_.resource == edge.resource);
}

bool Successors::spans(const Edge& edge, Span side, const Event& event) const {
    if (side.contains(event.position))
        return true;
    const bool outwards = event.origin == Origin::store && edge.ends_outside();
    const bool inwards = event.origin == Origin::load && edge.starts_outside();
    if (!reading_.grants(Ambiguity::external_load_store) || edge.kind != Edge::Kind::dependency ||
        edge.pass != event.pass || !(outwards || inwards) || side.begin == 0 || side.end == nowhere)
        return false;
    return std::ranges::any_of(timeline_.events_of_pass(event.pass), [&](const Event& use) {
        return use.attachment && use.resource == event.resource && side.contains(use.position);
    });
}

std::optional<Successors::Link> Successors::start(uint32_t index) const {
    const Edge& edge = timeline_.edges()[index];
    // A chain is local either once any link is, or only while all are.
    Link link = {
        .edge = index, .views = ~0U, .available = all_layers, .local = reading_.grants(Ambiguity::by_region_chain)};
    if (is_anchored(first_, first_.precedes, timeline_, index, reading_))
        return link;
    if (!spans(edge, edge.first, first_))
        return std::nullopt;
    const Side source = source_side(edge, reading_);
    // [synchronization-image-layout-transitions] What a transition writes is available at once.
    if (first_.origin == Origin::transition)
        return source.everything ? std::optional(link) : std::nullopt;
    if (!inside(first_.scope.stages, source.executed, reading_))
        return std::nullopt;
    link.views = 1U << first_.view;
    link.framebuffer_space = in_framebuffer_space(first_.scope.stages);
    if (first_.writes)
        link.available = layers_in_scope(timeline_, first_, edge, source, reading_);
    return link;
}

// [synchronization-framebuffer-regions] The link as it leaves its edge towards some stages: with the destination's
// views, and local if it now is.
Successors::Link Successors::leave(Link link, Stages stages) const {
    const Edge& edge = timeline_.edges()[link.edge];
    const bool by_mask = !reading_.grants(Ambiguity::by_region_mixed_stages) && first_.origin != Origin::transition &&
                         edge.masks.src.stages != 0 && in_framebuffer_space(edge.masks.src.stages);
    const bool partitioned = (link.framebuffer_space || by_mask) && in_framebuffer_space(stages);
    const bool local = partitioned && (edge.flags & by_region) != 0;
    link.local = reading_.grants(Ambiguity::by_region_chain) ? link.local && local : link.local || local;
    if ((edge.flags & view_local) == 0)
        link.views = ~0U;
    else if (!partitioned || edge.view_offset == 0)
        link.views = shift_views(link.views, edge.view_offset);
    else if (reading_.grants(Ambiguity::view_offset))
        link.views |= shift_views(link.views, edge.view_offset);
    else
        link.views = 0;
    link.views &= edge.second_views;
    return link;
}

// [synchronization-dependencies-memory]
void Successors::reach_access(const Link& entered, const Event& second, Reach& reach) const {
    const Edge& edge = timeline_.edges()[entered.edge];
    if (!spans(edge, edge.second, second) || !leads_on(entered))
        return;
    const Side destination = destination_side(edge, reading_);
    if (!inside(second.scope.stages, destination.executed, reading_))
        return;
    const Link link =
        leave(entered, reading_.grants(Ambiguity::by_region_mixed_stages) ? destination.executed : second.scope.stages);
    if ((link.views & (1U << second.view)) == 0)
        return;
    // Khronos's examples of a dependency for an input attachment name no access for the store that follows the read.
    const bool own_store = second.origin == Origin::store && first_.pass == second.pass && first_.through_framebuffer();
    uint32_t visible = all_layers;
    if (first_.writes && !link.visible && !own_store &&
        !(second.writes && reading_.grants(Ambiguity::write_visibility))) {
        visible = layers_in_scope(timeline_, second, edge, destination, reading_);
        if (edge.resource == second.other_aspect && edge.resource != nowhere && first_.resource == second.resource)
            visible = 0;
        else if (timeline_.are_aliases(first_.resource, second.resource))
            visible = (second.layers & ~visible) == 0 ? all_layers : 0;
    }
    reach.add(link.local ? Extent::same_region : Extent::everywhere, link.available & visible);
}

// [synchronization-image-layout-transitions] Available memory is visible to a transition.
void Successors::reach_transition(const Link& link, const Event& transition, Reach& reach) const {
    const Edge& edge = timeline_.edges()[link.edge];
    if (is_anchored(transition, transition.follows, timeline_, link.edge, reading_) ||
        (edge.second.contains(transition.position) && destination_side(edge, reading_).everything))
        reach.add(Extent::everywhere, link.available);
}

Order Successors::by_edges(const Event& second) const {
    // The dependencies of a pass may bear on an event that comes before their second scopes.
    const uint32_t horizon =
        second.pass == nowhere ? second.position + 1 : timeline_.passes()[second.pass].positions.end;
    const std::vector<Edge>& edges = timeline_.edges();
    Reach reach = {.needed = timeline_.are_aliases(first_.resource, second.resource) ? first_.layers
                                                                                     : first_.layers & second.layers};
    if (reach.needed == 0)
        reach.needed = first_.layers;
    for (size_t index = 0; reach.memory() != Extent::everywhere; ++index) {
        while (index == links_.size() && next_edge_ < edges.size() && edges[next_edge_].second.begin <= horizon)
            follow_edge();
        if (index == links_.size())
            break;
        if (second.origin == Origin::transition)
            reach_transition(links_[index], second, reach);
        else
            reach_access(links_[index], second, reach);
    }
    return {.execution = reach.execution, .memory = reach.memory()};
}

Order Successors::order(const Event& second) const {
    Order order = implicit_order(timeline_, first_, second, reading_);
    if (order.memory != Extent::everywhere)
        order = either(order, by_edges(second));
    if (order.memory == Extent::everywhere || second.origin != Origin::store ||
        !reading_.grants(Ambiguity::attachment_copy))
        return order;
    // A store follows the load and every other use in its pass, and so whatever is ordered before one of those.
    for (const Event& use : timeline_.events_of_pass(second.pass)) {
        if ((use.origin == Origin::load || use.attachment) && use.resource == second.resource &&
            use.view == second.view && use.position < second.position)
            order = either(order, by_edges(use));
    }
    return order;
}

} // namespace vksubpass::spec
