// The least synchronised legal way to run a timeline, as a list of steps. Pure: no device is involved.
//
// The schedule does not know which addresses a shader touches, so each of its means is harmless where the addresses of
// two accesses turn out to be disjoint. Only a real race can change a result.
#pragma once

#include "spec/timeline.hpp"

#include <compare>
#include <set>

namespace vksubpass::adversary {

constexpr uint32_t tile_count = 4;
constexpr uint32_t whole_frame = tile_count;

// A resource's memory, or the copy of an attachment on which one render pass instance works.
struct Place {
    uint32_t resource = 0;
    uint32_t pass = spec::nowhere;

    auto operator<=>(const Place&) const = default;
};

Place place_of(const spec::Event& event);
// A load operation that clears or discards writes the pass's copy, although its event speaks of the image.
Place place_changed_by(const spec::Event& event);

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
    std::set<Change> hidden;   // undone while the step runs
    std::set<Change> foreseen; // of later steps: a rehearsal finds them, and they are made while the step runs
    std::set<Change> landing;  // they win wherever this step changes the same byte
    std::set<Place> watched;   // a later step refers to what this one changes here
};

// An attachment whose contents are undefined when a subpass begins.
struct Loss {
    Place place;
    uint32_t subpass = 0;
};

// What a timeline does not tell.
struct Constraints {
    std::set<uint32_t> untileable;                  // positions with an effect that must happen once
    std::set<uint32_t> pinned;                      // positions that must not be raced
    std::set<std::pair<uint32_t, uint32_t>> atomic; // a position and a resource that it writes only where it reads
    std::set<uint32_t> opaque;                      // resources whose bytes cannot be read back: multisampled images
    std::vector<Loss> losses;
};

struct Plan {
    std::vector<Step> steps;
    uint32_t kept_in_order = 0; // racing pairs of commands that, wholly or in part, run as if they were synchronised
};

Plan schedule(const spec::Timeline& timeline, const Constraints& constraints);

// Whether every chain of dependencies that brings an attachment to a subpass leads through one that drops it.
bool is_lost(const spec::RenderPass& pass, uint32_t attachment, uint32_t subpass);

} // namespace vksubpass::adversary
