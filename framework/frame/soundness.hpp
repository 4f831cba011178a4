// Whether every legal driver must pass a frame, and which of its cells can be held against one.
#pragma once

#include "frame/timeline.hpp"

namespace vksubpass {

// A set of layers for each of the two parts of a plane.
struct Zones {
    uint32_t inside = 0; // the render area
    uint32_t outside = 0;

    [[nodiscard]] bool has(uint32_t layer, bool in_area) const {
        return ((in_area ? inside : outside) >> layer & 1) != 0;
    }
};

// What is known of a plane's last contents.
struct Certainty {
    Zones undefined;
    Zones unclear; // reached by an order on which readings of the specification differ
    std::vector<spec::Ambiguity> points;
};

struct Soundness {
    std::string problem;            // why it races, reads undefined values or checks nothing; empty if it does not
    bool has_certain_check = false; // some checked cell is defined, and beyond the reach of every unclear order
    std::vector<Certainty> planes;
};

// The program must be valid.
Soundness soundness(const Program& program);

// Free of races under every reading, and without any other problem.
bool is_sound(const Program& program);

// Whether it has a race under every reading, and one that can reach a checked cell.
bool has_visible_race(const Program& program);

} // namespace vksubpass
