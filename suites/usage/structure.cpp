// The rules on a dependency's own fields: which subpasses it joins, its flags, its chain, and values that are no flags.
// Each invalid case breaks one rule where that can be done, and its valid neighbours differ from it in one field.
#include "judges/usage_suite.hpp"

namespace vksubpass::usage {
namespace {

constexpr VkStructureType barrier_type = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2;
constexpr VkStructureType flags3_type = VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR;

void subpass_indices(Cases& cases) {
    cases.invalid("backward", {.dependencies = {between(1, 0)}})
        .valid("forward", {.dependencies = {between(0, 1)}})
        .valid("to_itself", {.dependencies = {between(1, 1, by_region)}})
        .valid("from_external", {.dependencies = {between(external, 0)}});
    cases.invalid("backward_after_forward", {.dependencies = {between(0, 1), between(1, 0)}})
        .valid("forward_twice", {.dependencies = {between(0, 1), between(0, 1)}});
    cases.invalid("external_to_external", {.dependencies = {between(external, external)}})
        .valid("to_external", {.dependencies = {between(0, external)}});
    for (const auto& [name, index] : {std::pair{"past_last_subpass", 2U}, {"just_below_external", external - 1}}) {
        cases.invalid(std::string("src_") + name, {.dependencies = {between(index, external)}});
        cases.invalid(std::string("dst_") + name, {.dependencies = {between(external, index)}});
        cases.invalid(std::string("both_") + name, {.dependencies = {between(index, index)}});
    }
    cases.valid("src_last_subpass", {.dependencies = {between(1, external)}})
        .valid("dst_last_subpass", {.dependencies = {between(external, 1)}});
}

void empty_stage_masks(Cases& cases) {
    for (const Side& side : sides) {
        for (const auto& [place, dependency] :
             {std::pair{"_inside", side.inside({})}, {"_outside", side.outside({})}}) {
            const std::string name = side.name + "_no_stage" + place;
            cases
                .invalid(name + "_feature_off",
                         {.dependencies = {dependency}, .off = {synchronization2}, .spellings = rp1 | rp2})
                .valid(name + "_feature_on", {.dependencies = {dependency}})
                .unclear(name + "_feature_off",
                         {.dependencies = {dependency}, .off = {synchronization2}, .spellings = barrier2});
        }
    }
}

void undefined_bits(Cases& cases) {
    constexpr uint64_t narrow = uint64_t{1} << 30, wide = uint64_t{1} << 62;
    for (const Side& side : sides) {
        for (const auto& [bit, spellings] : {std::pair<uint64_t, unsigned>{narrow, rp1 | rp2}, {wide, barrier2}}) {
            cases
                .invalid(side.name + "_undefined_stage",
                         {.dependencies = {side.outside({plain.stages | bit})}, .spellings = spellings})
                .valid(side.name + "_defined_stage",
                       {.dependencies = {side.outside({plain.stages | stage::host})}, .spellings = spellings});
            cases
                .invalid(side.name + "_undefined_access",
                         {.dependencies = {side.outside({plain.stages, bit})}, .spellings = spellings})
                .valid(side.name + "_defined_access",
                       {.dependencies = {side.outside({plain.stages, memory::memory_read})}, .spellings = spellings});
        }
    }
    cases.invalid("undefined_flag", {.dependencies = {between(0, 1, narrow)}})
        .valid("by_region_flag", {.dependencies = {between(0, 1, by_region)}})
        .valid("device_group_flag", {.dependencies = {between(0, 1, VK_DEPENDENCY_DEVICE_GROUP_BIT)}});
}

void extension_flags(Cases& cases) {
    const Dependency feedback = between(0, 0, by_region | VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT);
    cases
        .invalid("feedback_loop_flag_extension_off",
                 {.dependencies = {feedback}, .off = {attachmentFeedbackLoopLayout}})
        .valid("feedback_loop_flag_feature_off", {.dependencies = {feedback},
                                                  .on = {EXT_attachment_feedback_loop_layout},
                                                  .off = {attachmentFeedbackLoopLayout}})
        .valid("feedback_loop_flag_feature_on", {.dependencies = {feedback}});
    const Dependency all_stages = between(0, 1, VK_DEPENDENCY_QUEUE_FAMILY_OWNERSHIP_TRANSFER_USE_ALL_STAGES_BIT_KHR);
    cases.invalid("ownership_transfer_flag_extension_off", {.dependencies = {all_stages}, .off = {maintenance8}})
        .invalid("ownership_transfer_flag_feature_off",
                 {.dependencies = {all_stages}, .on = {KHR_maintenance8}, .off = {maintenance8}})
        .invalid("ownership_transfer_flag_feature_on", {.dependencies = {all_stages}})
        .valid("no_ownership_transfer_flag_feature_on", {.dependencies = {between(0, 1)}, .on = {maintenance8}});
}

Dependency with_chain(std::vector<VkStructureType> chain, uint64_t src_access3 = 0, uint64_t dst_access3 = 0) {
    return {.src = 0,
            .dst = 1,
            .masks = {plain, plain},
            .chain = std::move(chain),
            .barrier = {plain, plain},
            .src_access3 = src_access3,
            .dst_access3 = dst_access3};
}

void chains(Cases& cases) {
    Dependency mistyped = between(0, 1);
    mistyped.type = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2;
    cases.invalid("wrong_structure_type", {.dependencies = {mistyped}})
        .valid("right_structure_type", {.dependencies = {between(0, 1)}, .spellings = rp2 | barrier2});
    cases.invalid("chain_of_legacy_barrier", {.dependencies = {with_chain({VK_STRUCTURE_TYPE_MEMORY_BARRIER})}})
        .invalid("chain_of_barrier_then_legacy_barrier",
                 {.dependencies = {with_chain({barrier_type, VK_STRUCTURE_TYPE_MEMORY_BARRIER})}})
        .valid("chain_of_barrier", {.dependencies = {with_chain({barrier_type})}})
        .valid("chain_of_barrier_feature_off",
               {.dependencies = {with_chain({barrier_type})}, .off = {synchronization2}});
    cases.unclear("chain_of_flags3_extension_off", {.dependencies = {with_chain({flags3_type})}, .off = {maintenance8}})
        .valid("chain_of_flags3", {.dependencies = {with_chain({flags3_type})}})
        .valid("chain_of_barrier_then_flags3", {.dependencies = {with_chain({barrier_type, flags3_type})}});
    cases.invalid("chain_of_two_barriers", {.dependencies = {with_chain({barrier_type, barrier_type})}})
        .invalid("chain_of_two_flags3", {.dependencies = {with_chain({flags3_type, flags3_type})}})
        .invalid("chain_of_barriers_around_flags3",
                 {.dependencies = {with_chain({barrier_type, flags3_type, barrier_type})}})
        .valid("barrier_in_each_of_two_chains",
               {.dependencies = {with_chain({barrier_type}), with_chain({barrier_type})}});
    cases.invalid("src_undefined_access3", {.dependencies = {with_chain({flags3_type}, uint64_t{1} << 62, 0)}})
        .invalid("dst_undefined_access3", {.dependencies = {with_chain({flags3_type}, 0, uint64_t{1} << 62)}});
}

// Beside a chained barrier the dependency's own masks are ignored, and may or may not have to be valid.
void ignored_masks(Cases& cases) {
    const std::pair<const char*, Scope> decoys[] = {
        {"geometry_stage", {stage::geometry_shader}},
        {"compute_stage", {stage::compute_shader}},
        {"unsupported_access", {plain.stages, memory::color_attachment_write}},
        {"undefined_access", {plain.stages, 1 << 30}}};
    for (const Side& side : sides) {
        for (const auto& [name, decoy] : decoys) {
            Dependency dependency = with_chain({barrier_type});
            dependency.masks = side.masks(decoy);
            cases.about({.dependencies = {side.inside(decoy)}, .off = {geometryShader}})
                .unclear(side.name + "_ignored_" + name, {.dependencies = {dependency}, .off = {geometryShader}});
            std::swap(dependency.masks, dependency.barrier);
            cases.invalid(side.name + "_chained_" + name + "_beside_valid_masks",
                          {.dependencies = {dependency}, .off = {geometryShader}});
        }
    }
}

} // namespace

USAGE_SUITE(
    usage,
    "The layer reports each broken rule on a dependency's subpasses, flags and chain, and nothing on its valid twin.") {
    subpass_indices(cases);
    empty_stage_masks(cases);
    undefined_bits(cases);
    extension_flags(cases);
    chains(cases);
    ignored_masks(cases);
}

} // namespace vksubpass::usage
