#include "spec/timeline.hpp"

#include <format>

namespace vksubpass::spec {

std::string describe(const Event& event) {
    constexpr std::string_view origins[] = {"a command", "a load", "a store", "a resolve"};
    const std::string place =
        event.subpass == nowhere ? "outside the subpasses" : std::format("in subpass {}", event.subpass);
    if (event.origin != Origin::transition)
        return std::format("{} ({}) {}", origins[static_cast<int>(event.origin)], describe(event.scope), place);
    if (!event.is_automatic_transition())
        return "the layout transition of a barrier";
    return event.subpass == nowhere ? "the transition into the final layout"
                                    : std::format("the layout transition into subpass {}", event.subpass);
}

// Positions are two apart, so that the scopes of barriers in a row overlap.
uint32_t Timeline::advance() {
    return position_ += 2;
}

void Timeline::alias(uint32_t one, uint32_t other) {
    if (one != other && !are_aliases(one, other)) {
        aliases_[one].push_back(other);
        aliases_[other].push_back(one);
    }
}

std::span<const uint32_t> Timeline::aliases_of(uint32_t resource) const {
    const auto found = aliases_.find(resource);
    return found == aliases_.end() ? std::span<const uint32_t>() : found->second;
}

bool Timeline::are_aliases(uint32_t one, uint32_t other) const {
    return std::ranges::count(aliases_of(one), other) != 0;
}

std::span<const Event> Timeline::events_of_pass(uint32_t pass) const {
    const PassInstance& instance = passes_[pass];
    return std::span(events_).subspan(instance.first_event, instance.end_event - instance.first_event);
}

Event& Timeline::add_event(const Access& access, Origin origin, uint32_t position) {
    Event& event = events_.emplace_back(Event{access});
    event.origin = origin;
    event.writes = origin == Origin::transition || has_write(access.scope.accesses);
    event.position = position;
    if (open_.pass != nullptr) {
        event.pass = static_cast<uint32_t>(passes_.size()) - 1;
        event.subpass = static_cast<uint32_t>(open_.subpasses.size()) - 1;
    }
    return event;
}

uint32_t Timeline::command(std::span<const Access> accesses, Stages executed) {
    const uint32_t position = advance();
    for (const Access& access : accesses)
        add_event(access, Origin::command, position);
    work_.push_back({.position = position, .stages = executed});
    return position;
}

// Its second scope begins after the current position.
Edge& Timeline::add_barrier(Edge::Kind kind, const Barrier& barrier, Span first) {
    return edges_.emplace_back(
        Edge{.kind = kind,
             .masks = barrier.masks,
             .flags = barrier.flags,
             .first = first,
             .second = {.begin = position_ + 1},
             .resource = barrier.resource,
             .layers = barrier.layers,
             .pass = open_.pass != nullptr ? static_cast<uint32_t>(passes_.size()) - 1 : nowhere});
}

// [synchronization-image-layout-transitions] It lies between the availability and the visibility operations.
void Timeline::add_transition(const Barrier& barrier, size_t first_edge) {
    if (!barrier.changes_layout)
        return;
    Event& transition =
        add_event({.resource = barrier.resource, .layers = barrier.layers}, Origin::transition, position_);
    transition.discards = barrier.discards;
    for (size_t index = first_edge; index < edges_.size(); ++index)
        transition.follows.push_back(static_cast<uint32_t>(index));
    transition.precedes = transition.follows;
}

// [synchronization-pipeline-barriers] Inside a pass, both scopes keep to the subpass.
uint32_t Timeline::barrier(std::span<const Barrier> barriers) {
    const uint32_t position = advance();
    const uint32_t begin = open_.pass != nullptr ? open_.subpasses.back().begin : 0;
    for (const Barrier& one : barriers) {
        add_barrier(Edge::Kind::barrier, one, {.begin = begin, .end = position});
        add_transition(one, edges_.size() - 1);
    }
    return position;
}

uint32_t Timeline::set_event(Stages stages) {
    signals_[advance()] = stages;
    return position_;
}

// [synchronization-events-waiting-device] The first scope is what came before each signal, in the signal's stages.
uint32_t Timeline::wait_events(std::span<const uint32_t> sets, std::span<const Barrier> barriers) {
    const uint32_t position = advance();
    for (const Barrier& one : barriers) {
        const size_t first_edge = edges_.size();
        for (const uint32_t set : sets) {
            Stages& source = add_barrier(Edge::Kind::event, one, {.end = set}).masks.src.stages;
            const Stages signalled = signals_.at(set);
            if ((first_scope(source) & ~first_scope(signalled)) != 0)
                source = signalled | (expand_stages(source) & first_scope(signalled));
        }
        add_transition(one, first_edge);
    }
    return position;
}

uint32_t Timeline::signal_semaphore(Stages stages) {
    return set_event(stages);
}

// [synchronization-semaphores-signaling] [synchronization-semaphores-waiting] The access scopes hold every access, and
// the synchronization scopes reach beyond the batches to all that is earlier or later in submission order.
uint32_t Timeline::wait_semaphore(uint32_t signal, Stages stages) {
    const uint32_t position = advance();
    const Masks masks = {.src = {signals_.at(signal), memory::memory_write},
                         .dst = {stages, memory::memory_read | memory::memory_write}};
    add_barrier(Edge::Kind::semaphore, {.masks = masks}, {.end = signal});
    return position;
}

} // namespace vksubpass::spec
