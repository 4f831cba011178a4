#include "layers/fault_list.hpp"
#include "spec/flags.hpp"

namespace vksubpass::layer {
namespace {

constexpr const char* shading_rates = "shading-rate attachments";
constexpr const char* density_maps = "density maps";

FaultInfo beside(const std::string& name, const std::string& what, Site site) {
    return {.name = "ignore_beside_" + name, .description = "dependencies are ignored beside " + what, .site = site};
}

void add_lost_bits(std::vector<FaultInfo>& faults) {
    struct Bits {
        std::string name;
        uint64_t bits;
        std::string lavapipe_lacks;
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
        {"fragment_shading_rate_attachment", stage::fragment_shading_rate_attachment, shading_rates},
        {"fragment_density_process", stage::fragment_density_process, density_maps},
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
        {"fragment_shading_rate_attachment_read", memory::fragment_shading_rate_attachment_read, shading_rates},
        {"fragment_density_map_read", memory::fragment_density_map_read, density_maps},
    };
    const auto add = [&](const std::vector<Bits>& all, const std::string& side, const char* mask, Mistake mistake) {
        for (const auto& [name, bits, lacks] : all)
            faults.push_back({.name = "lose_" + side + "_" + name,
                              .description = side + mask + " loses that bit",
                              .mistake = mistake,
                              .bits = bits,
                              .lavapipe_lacks = lacks});
    };
    add(stages, "src", "StageMask", Mistake::lose_source_stages);
    add({{"bottom_of_pipe", stage::bottom_of_pipe}}, "src", "StageMask", Mistake::lose_source_stages);
    add(stages, "dst", "StageMask", Mistake::lose_destination_stages);
    add({{"top_of_pipe", stage::top_of_pipe}, {"host", stage::host}}, "dst", "StageMask",
        Mistake::lose_destination_stages);
    add(writes, "src", "AccessMask", Mistake::lose_source_accesses);
    add(reads, "dst", "AccessMask", Mistake::lose_destination_accesses);
}

} // namespace

std::vector<FaultInfo> fault_list() {
    using enum Site;
    using enum Mistake;
    constexpr uint64_t all = ~uint64_t{0};
    // A row has the name, the description and the site, and then the mistake and its bits unless that is `ignore`.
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
        {"ignore_before_resolve", "a subpass that resolves waits for no other", before_resolve},
        {"ignore_after_resolve", "no subpass waits for one that resolves", after_resolve},
        {"ignore_beyond_8_views", "view masks are kept in 8 bits", beyond_8_views, ignore, 0, "more than 8 views"},

        beside("load_clear", "LOAD_OP_CLEAR", load_clear),
        beside("load_dont_care", "LOAD_OP_DONT_CARE", load_dont_care),
        beside("load_none", "LOAD_OP_NONE", load_none),
        beside("store_dont_care", "STORE_OP_DONT_CARE", store_dont_care),
        beside("store_none", "STORE_OP_NONE", store_none),
        beside("separate_stencil_ops", "stencil operations unlike depth's", separate_stencil_ops),
        beside("separate_stencil_layout", "a stencil layout unlike depth's", separate_stencil_layout),
        beside("read_only_depth", "a read-only depth attachment", read_only_depth),
        beside("undefined_layout", "a transition from UNDEFINED", from_undefined),
        beside("may_alias", "an attachment with MAY_ALIAS", may_alias),
        beside("many_colors", "more than two colour attachments", many_colors),
        beside("many_inputs", "more than two input attachments", many_inputs),
        beside("normalized_format", "an 8-bit normalised format", normalized_format),
        beside("srgb_format", "an sRGB format", srgb_format),
        beside("bgra_format", "a format with blue first", bgra_format),
        beside("packed_format", "a 10:10:10:2 or 11:11:10 format", packed_format),
        beside("wide_format", "a colour format of more than 32 bits", wide_format),
        beside("other_sample_count", "a sample count other than 1 and 4", other_sample_count),
        beside("resolve_with_depth", "a colour resolve and a depth attachment in one subpass", resolve_with_depth),
        beside("unused_attachment", "an attachment that no subpass uses", unused_attachment),
        beside("transient", "a transient image", transient),
        beside("shared_memory", "an image that shares memory with another", shared_memory),
        beside("sampled_depth", "read-only depth that can be sampled", sampled_depth),
        beside("mip_level", "a mip level other than 0", mip_level),
        beside("base_layer", "a base layer other than 0", base_layer),
        beside("imageless", "an imageless framebuffer", imageless),
        beside("layered_input", "a layered input attachment", layered_input),
        beside("several_bins", "a framebuffer more than 1024 pixels wide or high", several_bins),
        beside("megapixel", "a framebuffer of a million pixels or more", megapixel),
        beside("depth_comparison", "depth that is written after a comparison", depth_comparison),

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
        {"ignore_multisampled_barrier", "a barrier in a multisampled subpass does nothing", multisampled_barrier},
        {"ignore_depth_feedback_barrier", "a feedback-loop barrier on depth does nothing", depth_feedback_barrier},
        {"ignore_color_rasterization_order", "rasterization-order access to colour is ignored", ordered_color},
        {"ignore_depth_rasterization_order", "rasterization-order access to depth and stencil is ignored",
         ordered_depth_stencil},

        {"no_chain_into_barrier", "a barrier outside a pass that has no source access does nothing",
         barrier_without_source},
        {"no_chain_out_of_barrier", "a barrier outside a pass that has no destination access does nothing",
         barrier_without_destination},
        {"ignore_event1", "vkCmdWaitEvents holds nothing back", legacy_event},
        {"ignore_event2", "vkCmdWaitEvents2 holds nothing back", event2},
        {"event_without_availability", "a wait for an event ignores srcAccessMask", event, lose_source_accesses, all},
        {"ignore_semaphore1", "a semaphore wait of vkQueueSubmit holds nothing back", legacy_semaphore_wait},
        {"ignore_semaphore2", "a semaphore wait of vkQueueSubmit2 holds nothing back", semaphore_wait2},
        {"signal_semaphore_early", "vkQueueSubmit2 signals a semaphore at once", semaphore_signal2},
    };
    add_lost_bits(faults);
    for (FaultInfo& fault : faults) {
        if (!fault.lavapipe_lacks.empty())
            fault.description += "; lavapipe cannot show it, since that needs " + fault.lavapipe_lacks;
    }
    return faults;
}

} // namespace vksubpass::layer
