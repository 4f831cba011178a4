// What is known of where an access lands, beyond the resource and the layers that the timeline has.
#pragma once

#include <algorithm>
#include <cstdint>

namespace vksubpass::adversary {

// From `begin` up to `end`. By default it is everything.
struct Range {
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;

    [[nodiscard]] bool overlaps(Range other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
    [[nodiscard]] bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
};

struct Footprint {
    Range bytes; // of the memory object; for an image, all that it is bound to
    Range x;     // texels of an image
    Range y;
    Range z;
    bool of_buffer = false;
    bool exact = true;   // it touches all that lies in these ranges, and not only what a shader or an index picks
    bool happens = true; // as opposed to an access that may well go to another resource, or not be made
    bool atomic = false; // it writes only by atomic operations, and only where it reads

    // For two accesses to one resource.
    [[nodiscard]] bool overlaps(const Footprint& other) const {
        return bytes.overlaps(other.bytes) && x.overlaps(other.x) && y.overlaps(other.y) && z.overlaps(other.z);
    }
    [[nodiscard]] bool covers(const Footprint& other) const {
        return exact && bytes.covers(other.bytes) && x.covers(other.x) && y.covers(other.y) && z.covers(other.z);
    }
};

} // namespace vksubpass::adversary
