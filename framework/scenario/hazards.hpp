// Every pair of operations that a dependency can be seen to order.
#pragma once

#include "scenario/scenario.hpp"

namespace vksubpass {

// What lies between the two: 0 -> 1, EXTERNAL -> 0, 0 -> EXTERNAL, or a barrier within subpass 0.
enum class Boundary { subpasses, incoming, outgoing, barrier };

struct Hazard {
    Operation first;
    Operation second;
    Boundary boundary;

    // "color_write_to_color_input_read"
    [[nodiscard]] std::string name() const { return first.type->name + "_to_" + second.type->name; }
    // The same after "incoming_", "outgoing_" or "barrier_", unless the two lie in different subpasses.
    [[nodiscard]] std::string name_with_boundary() const;
    [[nodiscard]] bool is_read_after_write() const { return first.type->writes() && second.type->reads(); }
    [[nodiscard]] bool in_framebuffer_space() const {
        return first.type->in_framebuffer_space() && second.type->in_framebuffer_space();
    }
    [[nodiscard]] bool on_attachment() const { return first.type->is_attachment() || second.type->is_attachment(); }
    // The same with the second operation reaching across the target, where it can.
    [[nodiscard]] Hazard distant() const { return {.first = first, .second = mirrored(second), .boundary = boundary}; }
    // The two operations on either side of the boundary, and the dependency, whose src and dst are set here.
    [[nodiscard]] Scenario across(Dependency dependency = {}) const;
};

// The pair of the operations with those names. Throws std::invalid_argument where it has an obstacle.
Hazard hazard(std::string_view first, std::string_view second, Boundary boundary = Boundary::subpasses);

// Why the pair makes no case; empty if it makes one.
std::string_view obstacle(const Hazard& pair);

// All pairs without an obstacle, in the order of the table.
std::vector<Hazard> hazards(Boundary boundary = Boundary::subpasses);

// Those in which each operation in the pass meets one of a few plain partners, for suites that vary something else.
std::vector<Hazard> each_operation(Boundary boundary = Boundary::subpasses);

} // namespace vksubpass
