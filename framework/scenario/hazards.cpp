#include "scenario/hazards.hpp"

#include <stdexcept>

namespace vksubpass {
namespace {

bool is_named(const OperationType& type, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, type.name) != names.end();
}

bool only_loads(const OperationType& type) {
    return type.use == Use::attachment && type.effect == Effect::none;
}

// Why a wrong order would leave no trace, or none that the specification rules out.
std::string_view why_invisible(const Hazard& pair) {
    const OperationType& first = *pair.first.type;
    const OperationType& second = *pair.second.type;
    if (!first.writes() && !second.writes())
        return "neither writes";
    if (first.effect == Effect::atomic && second.effect == Effect::atomic)
        return "atomics do not race";
    if ((only_loads(first) && pair.boundary != Boundary::outgoing) ||
        (only_loads(second) && pair.boundary != Boundary::incoming))
        return "a load and store alone matter only to work outside the pass";
    if (first.role == PassRole::clears && pair.boundary == Boundary::subpasses)
        return "a load operation precedes every other use in the pass, dependency or none";
    if (first.use == Use::density_map)
        return "a stale density map need not coarsen anything";
    if (first.medium == Medium::structure && first.writes() && second.writes())
        return "nothing reads the last build";
    return {};
}

std::string_view why_not_in_one_subpass(const OperationType& first, const OperationType& second) {
    if (first.place == Place::render_pass || second.place == Place::render_pass)
        return "the render pass orders its own operations";
    if (first.is_attachment() && second.use == Use::attachment)
        return "rasterization order holds already";
    if (first.in_framebuffer_space() && !second.in_framebuffer_space())
        return "a barrier in a subpass cannot leave framebuffer space";
    return {};
}

// Any draw can run in another render pass. Those that can also run in another subpass add little there.
bool is_worth_running_outside(const Hazard& pair) {
    const OperationType& outside = *(pair.boundary == Boundary::incoming ? pair.first : pair.second).type;
    if (!outside.needs_pass())
        return true;
    if (is_named(outside, {"color_write", "depth_late_write", "stencil_late_write", "color_input_read",
                           "fragment_buffer_write", "vertex_buffer_read"}))
        return true;
    // Each pair that no subpass dependency can join is covered once: with the attachment in the pass under test.
    const OperationType& inside = *(pair.boundary == Boundary::incoming ? pair.second : pair.first).type;
    const bool covered_incoming = outside.is_attachment() && pair.boundary == Boundary::outgoing;
    return inside.is_attachment() && !covered_incoming &&
           !obstacle({.first = pair.first, .second = pair.second, .boundary = Boundary::subpasses}).empty();
}

} // namespace

std::string Hazard::name_with_boundary() const {
    constexpr std::string_view prefixes[] = {"", "incoming_", "outgoing_", "barrier_"};
    return std::string(prefixes[static_cast<size_t>(boundary)]) + name();
}

Scenario Hazard::across(Dependency dependency) const {
    dependency.src = boundary == Boundary::incoming ? external : 0;
    dependency.dst = boundary == Boundary::outgoing ? external : boundary == Boundary::subpasses ? 1 : 0;
    switch (boundary) {
    case Boundary::incoming:
        return {.before = {first}, .subpasses = {{second}}, .dependencies = {dependency}};
    case Boundary::outgoing:
        return {.subpasses = {{first}}, .after = {second}, .dependencies = {dependency}};
    case Boundary::barrier:
        dependency.flags |= first.type->in_framebuffer_space() ? by_region : 0;
        return {.subpasses = {{first, op("barrier"), second}}, .dependencies = {dependency}};
    default:
        return {.subpasses = {{first}, {second}}, .dependencies = {dependency}};
    }
}

Hazard hazard(std::string_view first, std::string_view second, Boundary boundary) {
    const Hazard pair = {.first = op(first), .second = op(second), .boundary = boundary};
    if (const std::string_view reason = obstacle(pair); !reason.empty())
        throw std::invalid_argument(pair.name() + ": " + std::string(reason));
    return pair;
}

std::string_view obstacle(const Hazard& pair) {
    const OperationType& first = *pair.first.type;
    const OperationType& second = *pair.second.type;
    if (first.medium != second.medium || first.synchronizes())
        return "they use different kinds of resource";
    if (const std::string_view reason = why_invisible(pair); !reason.empty())
        return reason;
    if ((pair.boundary != Boundary::incoming && !first.needs_pass()) ||
        (pair.boundary != Boundary::outgoing && !second.needs_pass()))
        return "the command is not allowed there";
    if ((first.use == Use::feedback_loop || second.use == Use::feedback_loop) && pair.boundary != Boundary::barrier)
        return "a feedback loop lies within one subpass";
    if (const std::string_view reason = pair.boundary == Boundary::barrier ? why_not_in_one_subpass(first, second) : "";
        !reason.empty())
        return reason;
    return flaw(pair.across());
}

std::vector<Hazard> hazards(Boundary boundary) {
    const bool crosses = boundary == Boundary::incoming || boundary == Boundary::outgoing;
    std::vector<Hazard> pairs;
    for (const OperationType& first : operation_types()) {
        for (const OperationType& second : operation_types()) {
            const Hazard pair = {.first = {.type = &first}, .second = {.type = &second}, .boundary = boundary};
            if (obstacle(pair).empty() && (!crosses || is_worth_running_outside(pair)))
                pairs.push_back(pair);
        }
    }
    return pairs;
}

std::vector<Hazard> each_operation(Boundary boundary) {
    std::vector<Hazard> pairs = hazards(boundary);
    std::erase_if(pairs, [&](const Hazard& pair) {
        const OperationType& first = *pair.first.type;
        const OperationType& second = *pair.second.type;
        if (boundary == Boundary::incoming)
            return !is_named(first,
                             {"compute_buffer_write", "color_copy_write", "depth_copy_write", "structure_build"});
        if (boundary == Boundary::outgoing)
            return !is_named(second, {"compute_buffer_read", "color_copy_read", "depth_copy_read"});
        // Any reader after a plain writer, any writer before a plain reader, and all pairs of plain ones.
        const auto is_plain = [](const OperationType& type) {
            return is_named(type, {"fragment_buffer_write", "vertex_buffer_read", "vertex_image_write",
                                   "fragment_sampled_read", "color_write", "color_input_read", "depth_early_write",
                                   "depth_input_read", "stencil_late_write", "stencil_input_read"});
        };
        const bool read_after_write = first.writes() && !second.writes();
        return read_after_write ? !is_plain(first) && !is_plain(second) : !is_plain(first) || !is_plain(second);
    });
    return pairs;
}

} // namespace vksubpass
