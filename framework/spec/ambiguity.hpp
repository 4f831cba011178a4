// The points on which the specification can be read in two ways.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace vksubpass::spec {

enum class Ambiguity {
    external_all_commands,
    fragment_test_stage,
    optional_access,
    two_atomics,
    write_visibility,
    chain_through_idle_subpass,
    semaphore_in_chain,
    by_region_chain,
    by_region_mixed_stages,
    view_offset,
    attachment_copy,
    clear_before_input_read,
    clear_across_subpasses,
    store_across_subpasses,
    external_load_store,
    input_read_before_write,
    resolve_before_store,
    resolve_target_read,
    other_aspect,
    idle_transition,
    automatic_transition_order,
    implicit_dependency_scope,
    unused_attachment,
    barrier_on_alias,
    count
};

struct AmbiguityInfo {
    Ambiguity point;
    std::string_view name;
    std::string_view anchor;   // of the passage in the specification
    std::string_view question; // one sentence; the generous answer is yes
};

// In the order of Ambiguity.
std::span<const AmbiguityInfo> ambiguity_table();
const AmbiguityInfo& info_of(Ambiguity point);

// An answer to each question. `strict` orders only what every reading orders, and `generous` what any does. A case is
// sound if it has no race read strictly, and a race is certain if it is one read generously.
class Reading {
public:
    static const Reading strict;
    static const Reading generous;

    [[nodiscard]] constexpr bool grants(Ambiguity point) const { return (granted_ & bit(point)) != 0; }
    [[nodiscard]] constexpr Reading with(Ambiguity point) const { return Reading(granted_ | bit(point)); }
    [[nodiscard]] constexpr Reading without(Ambiguity point) const { return Reading(granted_ & ~bit(point)); }
    bool operator==(const Reading&) const = default;

private:
    constexpr explicit Reading(uint32_t granted) : granted_(granted) {}
    static constexpr uint32_t bit(Ambiguity point) { return 1U << static_cast<uint32_t>(point); }

    uint32_t granted_;
};

inline constexpr Reading Reading::strict = Reading(0);
inline constexpr Reading Reading::generous = Reading(bit(Ambiguity::count) - 1);

} // namespace vksubpass::spec
