#include "fuzz/calls.hpp"

#include "layers/null_driver/identity.hpp"
#include "spec/flag_rules.hpp"

#include <array>

namespace vksubpass::usage {
namespace {

using namespace spec;

constexpr size_t longest_list = 64;

bool fits_32_bits(const Masks& masks) {
    const Scope both = masks.src | masks.dst;
    return (both.stages | both.accesses) <= UINT32_MAX;
}

std::string unfitness_of(const Dependency& dependency, bool legacy) {
    if (!fits_32_bits(dependency.masks))
        return "a dependency's own masks have only 32 bits";
    if (legacy && (!dependency.chain.empty() || dependency.type != Dependency{}.type))
        return "a dependency of vkCreateRenderPass has no sType or chain";
    if (dependency.chain.size() > longest_list)
        return "a chain is longer than 64";
    for (const VkStructureType link : dependency.chain)
        if (link != VK_STRUCTURE_TYPE_MEMORY_BARRIER && link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_2 &&
            link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR)
            return "a chain holds something other than a memory barrier's structures";
    return "";
}

// The model has only the rules that concern dependencies, so attachments must be too plain to break any other.
bool has_plain_attachments(const RenderPass& pass) {
    const auto is_plain = [](const Attachment& one) {
        return one == Attachment{.load_op = one.load_op, .final_layout = one.final_layout} &&
               one.load_op <= VK_ATTACHMENT_LOAD_OP_DONT_CARE &&
               (one.final_layout == VK_IMAGE_LAYOUT_GENERAL ||
                one.final_layout == VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    };
    const auto uses_plainly = [&](const Subpass& one) {
        const auto exists = [&](uint32_t attachment) { return attachment < pass.attachments.size(); };
        const auto is_plain_use = [&](const Reference& use) {
            return exists(use.attachment) && use == Reference{.attachment = use.attachment} &&
                   std::ranges::count(one.colors, use) <= 1 && std::ranges::count(one.preserves, use.attachment) == 0;
        };
        // The first use of a cleared attachment may not be as an input alone.
        const auto is_loaded = [&](const Reference& input) {
            return pass.attachments[input.attachment].load_op != VK_ATTACHMENT_LOAD_OP_CLEAR ||
                   std::ranges::any_of(pass.subpasses, [&](const Subpass& other) {
                       return std::ranges::count(other.colors, input) != 0;
                   });
        };
        return one == Subpass{.view_mask = one.view_mask,
                              .inputs = one.inputs,
                              .colors = one.colors,
                              .preserves = one.preserves,
                              .flags = one.flags & custom_resolve} &&
               std::max({one.inputs.size(), one.colors.size(), one.preserves.size()}) <= 8 &&
               std::ranges::all_of(one.inputs, is_plain_use) && std::ranges::all_of(one.colors, is_plain_use) &&
               std::ranges::all_of(one.preserves, exists) && std::ranges::all_of(one.inputs, is_loaded);
    };
    return pass.attachments.size() <= 8 && !pass.density_map.used() &&
           std::ranges::all_of(pass.attachments, is_plain) && std::ranges::all_of(pass.subpasses, uses_plainly);
}

std::string unfitness_of(const RenderPass& pass) {
    const MultiviewCounts counts = pass.multiview_counts.value_or(MultiviewCounts{});
    if (pass.subpasses.empty() ||
        std::max({pass.subpasses.size(), pass.dependencies.size(), pass.correlation_masks.size(),
                  size_t{counts.subpasses}, size_t{counts.dependencies}}) > longest_list)
        return "a pass has 1 to 64 subpasses, and at most 64 of anything else";
    if (!has_plain_attachments(pass))
        return "a usage case has at most 8 attachments, all R32_UINT in GENERAL, as colour, input or preserved ones";
    for (const Dependency& dependency : pass.dependencies)
        if (std::string fault = unfitness_of(dependency, pass.legacy); !fault.empty())
            return fault;
    return "";
}

std::string unfitness_of(const Usage&, const Create&) {
    return "";
}

std::string unfitness_of(const Usage&, const Begin& begin) {
    return std::ranges::count(null_driver::queue_families, begin.queue) == 0
               ? "the null driver has no such queue family"
               : "";
}

std::string unfitness_of(const Usage& usage, const Reuse& reuse) {
    const auto uses = [](const Subpass& subpass) {
        return std::tie(subpass.inputs, subpass.colors, subpass.preserves, subpass.flags);
    };
    if (!std::ranges::equal(usage.pass.subpasses, reuse.made_for.subpasses, {}, uses, uses) ||
        usage.pass.attachments.size() != reuse.made_for.attachments.size() || reuse.made_for.multiview_counts)
        return "the two passes must have the same subpasses and attachments";
    return unfitness_of(reuse.made_for);
}

std::string unfitness_of(const Usage& usage, const SubpassBarrier& barrier) {
    if (barrier.subpass >= usage.pass.subpasses.size() || barrier.barriers.size() > longest_list)
        return "a command has at most 64 barriers, in a subpass that exists";
    if (barrier.kind == SubpassBarrier::Kind::image && barrier.attachment >= usage.pass.attachments.size())
        return "an image barrier needs an attachment";
    for (const VkImageLayout layout : {barrier.old_layout, barrier.new_layout}) {
        if (layout != VK_IMAGE_LAYOUT_GENERAL && layout != VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL)
            return "the layouts of an image barrier are GENERAL or COLOR_ATTACHMENT_OPTIMAL";
    }
    if (barrier.legacy && !std::ranges::all_of(barrier.barriers, fits_32_bits))
        return "the masks of vkCmdPipelineBarrier have only 32 bits";
    Stages stages = 0;
    for (const Masks& masks : barrier.barriers)
        stages |= masks.src.stages | masks.dst.stages;
    constexpr VkDependencyFlags flags =
        by_region | view_local | VK_DEPENDENCY_DEVICE_GROUP_BIT | VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT;
    if ((barrier.flags & ~flags) != 0 || (stages & unsupported_on(null_driver::universal_family)) != 0)
        return "the barrier has a flag or a stage with rules beyond those on subpasses";
    return "";
}

std::string unfitness_of(const Features& features) {
    using enum Feature;
    if (std::ranges::count_if(std::array{fragmentDensityMap, attachmentFragmentShadingRate, shadingRateImage},
                              [&](Feature feature) { return features.has(feature); }) > 1)
        return "a device may have only one of fragmentDensityMap, attachmentFragmentShadingRate and shadingRateImage";
    if (features.intersects({multiviewGeometryShader, multiviewTessellationShader, multiviewMeshShader}) &&
        !features.has(multiview))
        return "a feature needs multiview";
    return "";
}

} // namespace

void set_role(RenderPass& pass, size_t index, Role role) {
    Subpass& subpass = pass.subpasses[index];
    subpass.colors.assign(role == Role::color || role == Role::color_and_input ? 1 : 0, {.attachment = 0});
    subpass.inputs.assign(role == Role::input || role == Role::color_and_input ? 1 : 0, {.attachment = 0});
    subpass.preserves.assign(role == Role::preserve ? 1 : 0, 0);
    const bool needed = role != Role::none || std::ranges::any_of(pass.subpasses, [](const Subpass& one) {
                            return !one.colors.empty() || !one.inputs.empty() || !one.preserves.empty();
                        });
    pass.attachments.resize(needed ? std::max<size_t>(pass.attachments.size(), 1) : 0);
}

std::string unfitness(const Usage& usage) {
    for (const std::string& fault :
         {unfitness_of(usage.features), unfitness_of(usage.pass),
          std::visit([&](const auto& call) { return unfitness_of(usage, call); }, usage.call)})
        if (!fault.empty())
            return fault;
    if (usage.pass.multiview_counts && !std::holds_alternative<Create>(usage.call))
        return "multiview counts are for the creation of a pass";
    if (std::ranges::any_of(usage.pass.subpasses, &Subpass::flags) &&
        !usage.features.intersects({Feature::customResolve, Feature::QCOM_render_pass_shader_resolve}))
        return "a custom-resolve subpass needs customResolve or VK_QCOM_render_pass_shader_resolve";
    return "";
}

bool is_fit(const Usage& usage) {
    return unfitness(usage).empty() && can_be_set_up(usage);
}

} // namespace vksubpass::usage
