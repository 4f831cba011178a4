// The pairs of accesses that conflict, those of them that race, and what would order them.
#pragma once

#include "spec/order.hpp"

namespace vksubpass::spec {

// Whether the two touch the same memory, from different commands, and one of them writes.
// Under Ambiguity::attachment_copy, a pass works on a copy of each attachment, which only its load and store operations
// connect to the image: an access with `attachment` set meets those and its own kind in the same pass. It meets work
// outside the pass only on a side where the operation is NONE.
bool conflict(const Timeline& timeline, const Event& first, const Event& second, Reading reading);

// Whether fragments at one coordinate make both accesses to any one element, so that BY_REGION is enough.
bool share_region(const Timeline& timeline, const Event& first, const Event& second);

struct Race {
    uint32_t first = 0; // indices into the timeline's events
    uint32_t second = 0;
    // Other addresses or another view would have been ordered, so only a shader's addresses make this a race.
    bool by_address = false;
};

// Each access against the last write before it, and each write against the reads since. Older pairs are ordered
// through these, though Successors may find no dependency of their own.
std::vector<Race> conflicts(const Timeline& timeline, Reading reading);
// Those of the conflicts that are not ordered.
std::vector<Race> races(const Timeline& timeline, Reading reading);

struct UnclearRace : Race {
    // Never empty. Each point that orders the pair by itself or, if none does, a least set that does so together.
    std::vector<Ambiguity> points;
};

// The pairs that race when read strictly, but not when read generously.
std::vector<UnclearRace> unclear_races(const Timeline& timeline);

// The masks that name the two. After a read, execution order is enough. A transition has no stage, and its accesses
// need no mask.
Masks masks_between(const Event& first, const Event& second);

// The narrowest synchronization that orders one race.
struct Remedy {
    enum class Kind {
        dependency,      // a subpass dependency of `pass`
        self_dependency, // the same, and a pipeline barrier with its masks between the two commands
        barrier,         // a pipeline barrier between the two, outside any pass
        wider_barrier,   // these masks added to the barrier whose layout transition is one of the two
        none,            // the two lie in one subpass, and no valid barrier orders them
    };

    Kind kind = Kind::none;
    uint32_t pass = nowhere;
    Dependency dependency; // of a barrier, only the masks count
};

Remedy remedy_for(const Timeline& timeline, const Race& race);
Remedy remedy_for(const Timeline& timeline, const Event& first, const Event& second);
// "the subpass dependency 0 -> 1   COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> ..., BY_REGION"
std::string describe(const Remedy& remedy);

} // namespace vksubpass::spec
