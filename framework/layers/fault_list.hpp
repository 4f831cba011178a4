// The driver faults that the fault layer can inject. A fault is a mistake made at some sites. A new one that combines a
// known site and a known mistake is one row in fault/list.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vksubpass::layer {

enum class Site {
    // Dependencies, other than a subpass's on itself, which orders nothing.
    any,
    internal,
    incoming,
    outgoing,
    incoming_to_later,
    outgoing_from_earlier,
    legacy,
    unchained,
    chained,
    chained_second,
    first,
    last,
    beyond_32_subpasses,
    skipping,
    pair_repeated,
    pair_superseded,
    fan_in,
    fan_out,
    execution_only,
    no_shared_attachment,
    by_region_flag,
    view_local_flag,
    device_group_flag,
    multiview,
    different_views,
    negative_offset,
    positive_offset,
    legacy_offset,
    multisampled,
    before_resolve,
    after_resolve,
    beyond_8_views,
    // Dependencies from or to a subpass that has something.
    load_clear,
    load_dont_care,
    load_none,
    store_dont_care,
    store_none,
    separate_stencil_ops,
    separate_stencil_layout,
    read_only_depth,
    from_undefined,
    may_alias,
    many_colors,
    many_inputs,
    normalized_format,
    srgb_format,
    bgra_format,
    packed_format,
    wide_format,
    other_sample_count,
    resolve_with_depth,
    unused_attachment, // anywhere in the pass
    // All dependencies of a render pass instance whose framebuffer or pipelines have something.
    transient,
    shared_memory,
    sampled_depth,
    mip_level,
    base_layer,
    imageless,
    layered_input,
    several_bins,
    megapixel,
    depth_comparison,
    // Attachments.
    attachments,
    depth_attachments,
    late_attachments,
    // Pipeline barriers inside a subpass.
    barrier,
    legacy_barrier,
    barrier2,
    image_barrier,
    feedback_barrier,
    view_local_barrier,
    secondary_barrier,
    barrier_after_blending,
    multisampled_barrier,
    depth_feedback_barrier,
    // Pipeline barriers outside a pass that can only be part of a chain.
    barrier_without_source,
    barrier_without_destination,
    // Waits for events.
    event,
    legacy_event,
    event2,
    // Semaphores.
    legacy_semaphore_wait,
    semaphore_wait2,
    semaphore_signal2,
    // Pipelines with rasterization-order attachment access.
    ordered_color,
    ordered_depth_stencil,
};

// Whether a site lies in one of the groups above, given by its first and its last.
constexpr bool is_among(Site site, Site first, Site last) {
    return first <= site && site <= last;
}

enum class Mistake {
    ignore,
    lose_source_stages,
    lose_destination_stages,
    lose_source_accesses,
    lose_destination_accesses,
    keep_lowest_stage,
    keep_lowest_access,
    swap_scopes,
    truncate,
    use_own_masks,
    use_own_stages,
    use_own_accesses,
    add_flags,
    zero_offset,
    negate_offset,
    clamp_offset,
    no_implicit_incoming,
    no_implicit_outgoing,
    unordered_initial_transition,
    unordered_final_transition,
    no_preserve,
};

struct FaultInfo {
    std::string name;
    std::string description;
    Site site = Site::any;
    Mistake mistake = Mistake::ignore;
    uint64_t bits = 0;          // the stages, accesses or flags of the mistake
    std::string lavapipe_lacks; // what a device needs to show it, where lavapipe cannot
};

std::vector<FaultInfo> fault_list();

} // namespace vksubpass::layer
