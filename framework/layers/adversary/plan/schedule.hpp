// The least synchronised legal way to run a timeline, as a list of steps. Pure: no device is involved.
//
// The schedule does not know which addresses a shader touches. So whatever it does about a race leaves the result
// alone where the addresses of the two accesses turn out to be disjoint. Only a real race can change a result.
#pragma once

#include "layers/adversary/plan/footprint.hpp"
#include "spec/timeline.hpp"

#include <compare>
#include <set>

namespace vksubpass::adversary {

constexpr uint32_t tile_count = 4;
constexpr uint32_t whole_frame = tile_count;

// What is done with two racing commands that nothing orders.
enum class Schedule {
    reverse, // the second runs first
    stale,   // they keep their order, and each is shown the bytes that it would have seen otherwise
};

// A resource's memory, or the copy of an attachment on which one render pass instance works.
struct Place {
    uint32_t resource = 0;
    uint32_t pass = spec::nowhere;

    auto operator<=>(const Place&) const = default;
};

Place place_of(const spec::Event& event);

// Layers that are overwritten with a value that no program expects.
struct Poison {
    Place place;
    uint32_t layers = spec::all_layers;

    auto operator<=>(const Poison&) const = default;
};

// The bytes that a step changes in a place.
struct Change {
    Place place;
    uint32_t step = 0; // an index into the plan

    auto operator<=>(const Change&) const = default;
};

// One command, or one operation of a render pass, for some of its views and one tile or all.
struct Step {
    uint32_t position = 0;
    uint32_t views = ~0U;
    uint32_t tile = whole_frame;
    std::vector<uint32_t> events; // indices into the timeline's

    std::set<Poison> poison_before;
    std::set<Poison> poison_after;
    std::set<Change> hidden;       // earlier writes that are undone while the step runs
    std::set<Change> early_writes; // later writes that are made while it runs; a trial run finds their bytes
    std::set<Change> late_writes;  // earlier writes that are made again wherever this step changes the same byte
    std::set<Place> watched;       // a later step refers to what this one changes here
};

// An attachment whose contents are undefined when a subpass begins.
struct Loss {
    Place place;
    uint32_t layers = spec::all_layers;
    uint32_t subpass = 0;
};

// What a timeline does not tell.
struct Constraints {
    Schedule schedule = Schedule::reverse;
    std::vector<Footprint> footprints;                   // by event; one that is missing is the default
    std::set<uint32_t> untileable;                       // positions with an effect that must happen once
    std::set<uint32_t> pinned;                           // positions that must not be raced
    std::set<uint32_t> multisampled;                     // resources, whose bytes cannot be read back
    std::vector<std::pair<uint32_t, uint32_t>> in_order; // positions that must keep their order all the same
    std::vector<Loss> losses;
};

struct FoundRace {
    uint32_t first = 0; // indices into the timeline's events
    uint32_t second = 0;
    bool certain = false; // the two meet, whichever addresses the shaders choose
};

struct Plan {
    std::vector<Step> steps;
    uint32_t kept_in_order = 0; // racing pairs of commands that, wholly or in part, run as if they were synchronised
};

Plan schedule(const spec::Timeline& timeline, const Constraints& constraints);
// Without those that merely follow from a nearer one.
std::vector<FoundRace> find_races(const spec::Timeline& timeline, const Constraints& constraints);

// Whether every chain of dependencies that brings an attachment to a subpass leads through one that drops it.
bool is_lost(const spec::RenderPass& pass, uint32_t attachment, uint32_t subpass);

} // namespace vksubpass::adversary
