// The narrowest dependency or barrier that orders a race.
#include "spec/races.hpp"

namespace vksubpass::spec {
namespace {

// What one subpass does to the resource of a transition. An explicit external dependency displaces the implicit one,
// and so has to order this as well.
Scope uses_in(const Timeline& timeline, const Event& transition, uint32_t subpass, bool only_writes) {
    Scope scope;
    for (const Event& event : timeline.events_of_pass(transition.pass)) {
        if (event.resource == transition.resource && event.subpass == subpass)
            scope = scope | Scope{event.scope.stages, event.writes || !only_writes ? event.scope.accesses : 0};
    }
    return scope;
}

// An empty stage mask is valid only with synchronization2.
Remedy make_remedy(Remedy::Kind kind, uint32_t pass, Dependency dependency) {
    Masks& masks = dependency.masks;
    masks.src.stages = masks.src.stages != 0 ? masks.src.stages : stage::top_of_pipe;
    masks.dst.stages = masks.dst.stages != 0 ? masks.dst.stages : stage::bottom_of_pipe;
    return {.kind = kind, .pass = pass, .dependency = dependency};
}

Remedy subpass_dependency(uint32_t pass, uint32_t src, uint32_t dst, const Masks& masks) {
    return make_remedy(Remedy::Kind::dependency, pass, {.src = src, .dst = dst, .masks = masks});
}

// Only ALL_COMMANDS takes in a transition that the barrier does not make itself.
Remedy pipeline_barrier(const Event& first, const Event& second) {
    Masks masks = masks_between(first, second);
    masks.src.stages = first.origin == Origin::transition ? stage::all_commands : masks.src.stages;
    masks.dst.stages = second.origin == Origin::transition ? stage::all_commands : masks.dst.stages;
    return make_remedy(Remedy::Kind::barrier, nowhere, {.masks = masks});
}

Remedy within_pass(const Timeline& timeline, const Event& first, const Event& second) {
    Masks masks = masks_between(first, second);
    // A transition is ordered by the dependencies out of the old layout's subpass and into the new one's.
    static_assert(nowhere == external);
    if (first.origin == Origin::transition && second.origin == Origin::store && first.from_subpass == nowhere &&
        first.subpass != second.subpass) {
        // The store of a later subpass follows the first subpass's uses, so those are what to order.
        masks.dst = uses_in(timeline, first, first.subpass, false);
        return subpass_dependency(first.pass, external, first.subpass, masks);
    }
    if (first.origin == Origin::transition)
        return subpass_dependency(first.pass, first.from_subpass, second.subpass, masks);
    if (second.origin == Origin::transition)
        return subpass_dependency(first.pass, first.subpass, second.subpass, masks);

    Dependency dependency = {.src = first.subpass, .dst = second.subpass, .masks = masks};
    dependency.flags |= share_region(timeline, first, second) ? by_region : 0;
    dependency.flags |= timeline.passes()[first.pass].multiview && first.view == second.view ? view_local : 0;
    if (first.subpass != second.subpass)
        return make_remedy(Remedy::Kind::dependency, first.pass, dependency);
    // [VkSubpassDependency] A barrier in a subpass keeps to regions and views once it starts in framebuffer space.
    const bool regional = (first.scope.stages & stage::framebuffer_space) != 0;
    if (first.origin != Origin::command || second.origin != Origin::command || first.view != second.view ||
        (regional && (dependency.flags & by_region) == 0))
        return {};
    return make_remedy(Remedy::Kind::self_dependency, first.pass, dependency);
}

} // namespace

Masks masks_between(const Event& first, const Event& second) {
    return {.src = {first.scope.stages, first.writes ? first.scope.accesses : 0},
            .dst = {second.scope.stages, first.writes ? second.scope.accesses : 0}};
}

Remedy remedy_for(const Timeline& timeline, const Race& race) {
    return remedy_for(timeline, timeline.events()[race.first], timeline.events()[race.second]);
}

Remedy remedy_for(const Timeline& timeline, const Event& first, const Event& second) {
    if (first.pass != nowhere && first.pass == second.pass)
        return within_pass(timeline, first, second);

    Masks masks = masks_between(first, second);
    const bool first_moves = first.origin == Origin::transition;
    const bool second_moves = second.origin == Origin::transition;
    if (first_moves != second_moves && (first_moves ? first : second).pass == nowhere)
        return {.kind = Remedy::Kind::wider_barrier, .dependency = {.masks = masks}};
    // A subpass dependency cannot name the host.
    const bool on_device = ((first.scope.stages | second.scope.stages) & stage::host) == 0;
    if (on_device && !first_moves && second.subpass != nowhere && second.from_subpass == nowhere) {
        if (second_moves)
            masks.dst = uses_in(timeline, second, second.subpass, false);
        return subpass_dependency(second.pass, external, second.subpass, masks);
    }
    if (on_device && !first_moves && !second_moves && first.pass != nowhere)
        return subpass_dependency(first.pass, first.subpass, external, masks);
    if (on_device && first_moves && !second_moves && first.subpass == nowhere && first.from_subpass != nowhere) {
        masks.src = uses_in(timeline, first, first.from_subpass, true);
        return subpass_dependency(first.pass, first.from_subpass, external, masks);
    }
    return pipeline_barrier(first, second);
}

std::string describe(const Remedy& remedy) {
    switch (remedy.kind) {
    case Remedy::Kind::dependency:
        return "the subpass dependency " + describe(remedy.dependency);
    case Remedy::Kind::self_dependency:
        return "the subpass dependency " + describe(remedy.dependency) + ", with that pipeline barrier between the two";
    case Remedy::Kind::barrier:
        return "a pipeline barrier " + describe(remedy.dependency.masks);
    case Remedy::Kind::wider_barrier:
        return "adding " + describe(remedy.dependency.masks) + " to the barrier that changes the layout";
    case Remedy::Kind::none:
        break;
    }
    return "moving one of the two to another subpass, since no barrier within a subpass can order them";
}

} // namespace vksubpass::spec
