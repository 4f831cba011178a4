// Happens-before between two accesses of a timeline.
#pragma once

#include "spec/timeline.hpp"

namespace vksubpass::spec {

// Where the specification can be read in two ways, `strict` orders only what both order, and `generous` what either
// does. A case is sound if it has no race read strictly, and a race is certain if it is one read generously.
enum class Reading { strict, generous };

enum class Extent { none, same_region, everywhere };

struct Order {
    Extent execution = Extent::none;
    // What the hazard needs: execution after a read; availability and visibility as well after a write.
    Extent memory = Extent::none;
};

// Whether the two touch the same layer of one resource, from different commands, and one of them writes.
// Read generously, a pass works on a copy of each attachment, which only its load and store operations connect to the
// image: an access with `attachment` set meets those and its own kind in the same pass, and nothing else.
bool conflict(const Event& first, const Event& second, Reading reading);

// Everything that is ordered after one event.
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
        bool framebuffer_space = false; // it enters through such stages alone
        bool local = false;             // it holds only within a region
        bool available = false;
    };

    void enter(const Link& link);
    [[nodiscard]] bool spans(const Edge& edge, Span side, const Event& event) const;
    [[nodiscard]] std::optional<Link> start(uint32_t index) const;
    [[nodiscard]] Link leave(Link link, Stages stages) const;
    [[nodiscard]] Order by_edges(const Event& second) const;
    [[nodiscard]] Order to_transition(const Event& transition) const;

    const Timeline& timeline_;
    const Event& first_;
    Reading reading_;
    std::vector<Link> links_;
};

struct Race {
    uint32_t first; // indices into the timeline's events
    uint32_t second;
    // Other addresses or another view would have been ordered, so only a shader's addresses make this a race.
    bool by_address;
};

// Each access against the last write before it, and each write against the reads since. Older pairs are ordered
// through these, though Successors may find no dependency of their own.
std::vector<Race> conflicts(const Timeline& timeline, Reading reading);
// Those of the conflicts that are not ordered.
std::vector<Race> races(const Timeline& timeline, Reading reading);

} // namespace vksubpass::spec
