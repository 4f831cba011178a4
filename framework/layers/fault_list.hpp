// The driver faults that the fault layer can inject. Header-only, so that the binary can list them.
// A fault is a slip made at some sites; a new one that combines a known site and slip is one row here.
#pragma once

#include "spec/flags.hpp"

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
    // Attachments.
    attachments,
    depth_attachments,
    late_attachments,
    // Pipeline barriers inside a subpass. These come last.
    barrier,
    legacy_barrier,
    barrier2,
    image_barrier,
    feedback_barrier,
    view_local_barrier,
    secondary_barrier,
    barrier_after_blending,
};

enum class Slip {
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
    Slip slip = Slip::ignore;
    uint64_t bits = 0; // the stages, accesses or flags of the slip
};

inline void add_lost_bits(std::vector<FaultInfo>& faults) {
    struct Bits {
        std::string name;
        uint64_t bits;
    };
    const std::vector<Bits> stages = {
        {"draw_indirect", stage::draw_indirect},
        {"vertex_input", stage::vertex_input},
        {"index_input", stage::index_input},
        {"vertex_attribute_input", stage::vertex_attribute_input},
        {"vertex_shader", stage::vertex_shader},
        {"tessellation_control_shader", stage::tessellation_control_shader},
        {"tessellation_evaluation_shader", stage::tessellation_evaluation_shader},
        {"geometry_shader", stage::geometry_shader},
        {"task_shader", stage::task_shader},
        {"mesh_shader", stage::mesh_shader},
        {"pre_rasterization_shaders", stage::pre_rasterization_shaders},
        {"transform_feedback", stage::transform_feedback},
        {"conditional_rendering", stage::conditional_rendering},
        {"early_fragment_tests", stage::early_fragment_tests},
        {"fragment_shader", stage::fragment_shader},
        {"late_fragment_tests", stage::late_fragment_tests},
        {"color_attachment_output", stage::color_attachment_output},
        {"compute_shader", stage::compute_shader},
        {"ray_tracing_shader", stage::ray_tracing_shader},
        {"acceleration_structure_build", stage::acceleration_structure_build},
        {"transfer", stage::transfer},
        {"copy", stage::copy},
        {"clear", stage::clear},
        {"all_graphics", stage::all_graphics},
        {"all_commands", stage::all_commands},
    };
    // A read needs no availability operation, and whether a write needs a visibility operation is unclear.
    const std::vector<Bits> writes = {
        {"shader_write", memory::shader_write},
        {"shader_storage_write", memory::shader_storage_write},
        {"color_attachment_write", memory::color_attachment_write},
        {"depth_stencil_attachment_write", memory::depth_stencil_attachment_write},
        {"transfer_write", memory::transfer_write},
        {"transform_feedback_write", memory::transform_feedback_write},
        {"transform_feedback_counter_write", memory::transform_feedback_counter_write},
        {"acceleration_structure_write", memory::acceleration_structure_write},
        {"memory_write", memory::memory_write},
    };
    const std::vector<Bits> reads = {
        {"indirect_command_read", memory::indirect_command_read},
        {"index_read", memory::index_read},
        {"vertex_attribute_read", memory::vertex_attribute_read},
        {"uniform_read", memory::uniform_read},
        {"input_attachment_read", memory::input_attachment_read},
        {"shader_read", memory::shader_read},
        {"shader_sampled_read", memory::shader_sampled_read},
        {"shader_storage_read", memory::shader_storage_read},
        {"color_attachment_read", memory::color_attachment_read},
        {"depth_stencil_attachment_read", memory::depth_stencil_attachment_read},
        {"transfer_read", memory::transfer_read},
        {"host_read", memory::host_read},
        {"transform_feedback_counter_read", memory::transform_feedback_counter_read},
        {"conditional_rendering_read", memory::conditional_rendering_read},
        {"acceleration_structure_read", memory::acceleration_structure_read},
        {"memory_read", memory::memory_read},
    };
    const auto add = [&](const std::vector<Bits>& all, const std::string& side, const char* mask, Slip slip) {
        for (const auto& [name, bits] : all)
            faults.push_back({"lose_" + side + "_" + name, side + mask + " loses that bit", Site::any, slip, bits});
    };
    add(stages, "src", "StageMask", Slip::lose_source_stages);
    add({{"bottom_of_pipe", stage::bottom_of_pipe}}, "src", "StageMask", Slip::lose_source_stages);
    add(stages, "dst", "StageMask", Slip::lose_destination_stages);
    add({{"top_of_pipe", stage::top_of_pipe}, {"host", stage::host}}, "dst", "StageMask",
        Slip::lose_destination_stages);
    add(writes, "src", "AccessMask", Slip::lose_source_accesses);
    add(reads, "dst", "AccessMask", Slip::lose_destination_accesses);
}

inline std::vector<FaultInfo> fault_list() {
    using enum Site;
    using enum Slip;
    constexpr uint64_t all = ~uint64_t{0};
    std::vector<FaultInfo> faults = {
        {"ignore_dependencies", "every subpass dependency is ignored", any},
        {"ignore_internal", "dependencies between subpasses are ignored", internal},
        {"ignore_incoming", "dependencies from VK_SUBPASS_EXTERNAL are ignored", incoming},
        {"ignore_outgoing", "dependencies to VK_SUBPASS_EXTERNAL are ignored", outgoing},
        {"ignore_incoming_to_later", "only the first subpass waits for work before the pass", incoming_to_later},
        {"ignore_outgoing_from_earlier", "work after the pass waits only for the last subpass", outgoing_from_earlier},
        {"ignore_legacy", "the dependencies of vkCreateRenderPass are ignored", legacy},
        {"ignore_unchained", "a VkSubpassDependency2 without a chained barrier is ignored", unchained},
        {"ignore_first", "the first of several dependencies is ignored", first},
        {"ignore_last", "the last of several dependencies is ignored", last},
        {"ignore_beyond_32_subpasses", "dependencies are kept in a 32-bit mask of subpasses", beyond_32_subpasses},
        {"ignore_skipping", "only dependencies between adjacent subpasses count", skipping},
        {"ignore_repeated_pair", "of two dependencies for one pair of subpasses, the first wins", pair_repeated},
        {"overwrite_repeated_pair", "of two dependencies for one pair of subpasses, the last wins", pair_superseded},
        {"ignore_fan_in", "a subpass waits for only one other", fan_in},
        {"ignore_fan_out", "only one subpass waits for a given other", fan_out},
        {"ignore_execution_only", "a dependency that makes no write available is ignored", execution_only},
        {"ignore_without_shared_attachment", "subpasses are ordered only if they share an attachment",
         no_shared_attachment},
        {"ignore_by_region", "by-region dependencies are ignored", by_region_flag},
        {"ignore_view_local", "view-local dependencies are ignored", view_local_flag},
        {"ignore_device_group", "device-group dependencies are ignored", device_group_flag},
        {"ignore_multisampled", "a dependency on a multisampled subpass is ignored", multisampled},

        {"no_availability", "srcAccessMask is ignored", any, lose_source_accesses, all},
        {"no_visibility", "dstAccessMask is ignored", any, lose_destination_accesses, all},
        {"lowest_stage_only", "only the lowest bit of each stage mask counts", any, keep_lowest_stage},
        {"lowest_access_only", "only the lowest bit of each access mask counts", any, keep_lowest_access},
        {"swap_scopes", "the source and destination masks change places", internal, swap_scopes},
        {"resolve_without_color_flush", "colour writes are not flushed for a subpass that resolves", before_resolve,
         lose_source_accesses, memory::color_attachment_write},
        {"resolve_without_depth_flush", "depth writes are not flushed for a subpass that resolves", before_resolve,
         lose_source_accesses, memory::depth_stencil_attachment_write},

        {"ignore_chained_barrier", "a chained VkMemoryBarrier2 is overlooked", chained, use_own_masks},
        {"ignore_chained_stages", "a chained barrier replaces only the access masks", chained, use_own_stages},
        {"ignore_chained_accesses", "a chained barrier replaces only the stage masks", chained, use_own_accesses},
        {"ignore_barrier_second_in_chain", "only the first chained structure is looked at", chained_second,
         use_own_masks},
        {"truncate_chained_masks", "a chained barrier's masks are cut to 32 bits", chained, truncate},

        {"force_by_region", "subpasses are merged on tile across a global dependency", internal, add_flags, by_region},
        {"force_incoming_by_region", "a tile waits only for the same tile of an earlier pass", incoming, add_flags,
         by_region},
        {"force_outgoing_by_region", "a later pass's tile waits only for the same tile", outgoing, add_flags,
         by_region},
        {"force_view_local", "a view waits only for the same view", multiview, add_flags, view_local},
        {"merge_different_view_masks", "subpasses with different view masks run view by view", different_views,
         add_flags, view_local},
        {"zero_view_offset", "viewOffset is taken as 0", view_local_flag, zero_offset},
        {"zero_negative_view_offset", "a negative viewOffset is taken as 0", negative_offset, zero_offset},
        {"zero_positive_view_offset", "a positive viewOffset is taken as 0", positive_offset, zero_offset},
        {"ignore_view_offsets_array", "pViewOffsets is overlooked", legacy_offset, zero_offset},
        {"negate_view_offset", "viewOffset is applied in the wrong direction", view_local_flag, negate_offset},
        {"clamp_view_offset", "viewOffset reaches only the next view", view_local_flag, clamp_offset},

        {"no_implicit_incoming", "the implicit dependency before a pass is missing", attachments, no_implicit_incoming},
        {"no_implicit_outgoing", "the implicit dependency after a pass is missing", attachments, no_implicit_outgoing},
        {"no_implicit_incoming_depth", "the implicit dependency before a pass leaves out depth", depth_attachments,
         no_implicit_incoming},
        {"no_implicit_outgoing_depth", "the implicit dependency after a pass leaves out depth", depth_attachments,
         no_implicit_outgoing},
        {"no_implicit_for_late_attachment", "an attachment first used after subpass 0 gets no implicit dependency",
         late_attachments, no_implicit_incoming},
        {"unordered_initial_transition", "the transition from initialLayout is not ordered", attachments,
         unordered_initial_transition},
        {"unordered_final_transition", "the transition to finalLayout is not ordered", attachments,
         unordered_final_transition},
        {"lose_preserved", "an attachment is lost across a subpass that preserves it", attachments, no_preserve},
        {"lose_preserved_depth", "depth is lost across a subpass that does not use it", depth_attachments, no_preserve},

        {"ignore_subpass_barrier", "a barrier in a subpass does nothing", barrier},
        {"ignore_subpass_barrier1", "vkCmdPipelineBarrier in a subpass does nothing", legacy_barrier},
        {"ignore_subpass_barrier2", "vkCmdPipelineBarrier2 in a subpass does nothing", barrier2},
        {"ignore_subpass_image_barrier", "an image barrier in a subpass does nothing", image_barrier},
        {"ignore_feedback_loop_barrier", "a feedback-loop barrier does nothing", feedback_barrier},
        {"ignore_view_local_barrier", "a view-local barrier does nothing", view_local_barrier},
        {"ignore_secondary_barrier", "a barrier in a subpass's secondary command buffer does nothing",
         secondary_barrier},
        {"ignore_barrier_with_blending", "a barrier in a subpass does nothing while blending is on",
         barrier_after_blending},
        {"barrier_without_availability", "a barrier in a subpass ignores srcAccessMask", barrier, lose_source_accesses,
         all},
        {"barrier_without_visibility", "a barrier in a subpass ignores dstAccessMask", barrier,
         lose_destination_accesses, all},
    };
    add_lost_bits(faults);
    return faults;
}

} // namespace vksubpass::layer
