// Happens-before between two accesses of a timeline.
#pragma once

#include "spec/ambiguity.hpp"
#include "spec/timeline.hpp"

namespace vksubpass::spec {

// How much of the framebuffer an order holds for.
enum class Extent { none, same_region, everywhere };

struct Order {
    Extent execution = Extent::none;
    // What the hazard needs: execution after a read; availability and visibility as well after a write.
    Extent memory = Extent::none;
};

// What holds between two conflicting events without any dependency. Successors::order includes it.
Order implicit_order(const Timeline& timeline, const Event& first, const Event& second, Reading reading);

// Everything that is ordered after one event. It follows dependencies only as far as it is asked.
class Successors {
public:
    Successors(const Timeline& timeline, const Event& first, Reading reading);

    // For a conflicting event at a later position.
    [[nodiscard]] Order order(const Event& second) const;

private:
    // The end of a chain from the first event, as it enters an edge.
    struct Link {
        uint32_t edge = 0;
        uint32_t views = 0;
        uint32_t available = 0;         // the layers whose writes have been made available
        bool visible = false;           // to every access, as by a semaphore
        bool framebuffer_space = false; // it enters through such stages alone
        bool local = false;             // it holds only within a region

        [[nodiscard]] bool has_state_of(const Link& other) const;
    };
    struct Reach;

    void follow_edge() const;
    void enter(Link link, size_t first_of_edge) const;
    void drop_redundant_sources() const;
    [[nodiscard]] bool spans(const Edge& edge, Span side, const Event& event) const;
    [[nodiscard]] std::optional<Link> start(uint32_t index) const;
    [[nodiscard]] Link leave(Link link, Stages stages) const;
    [[nodiscard]] bool leads_on(const Link& link) const;
    void reach_access(const Link& entered, const Event& second, Reach& reach) const;
    void reach_transition(const Link& link, const Event& transition, Reach& reach) const;
    [[nodiscard]] Order by_edges(const Event& second) const;

    const Timeline& timeline_;
    const Event& first_;
    Reading reading_;
    mutable uint32_t next_edge_;
    mutable std::vector<Link> links_;
    mutable std::vector<Link> sources_; // the links that later edges may chain to
    mutable size_t source_limit_ = 16;
};

} // namespace vksubpass::spec
