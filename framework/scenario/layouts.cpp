#include "scenario/layouts.hpp"

#include <ranges>

namespace vksubpass {
namespace {

constexpr VkImageLayout writable = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
constexpr VkImageLayout read_only = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;

bool uses(const Operation& operation, uint32_t resource) {
    return operation.resource == resource && !operation.type->synchronizes();
}

bool any_uses(std::span<const Operation> operations, uint32_t resource) {
    return std::ranges::any_of(operations, [&](const Operation& one) { return uses(one, resource); });
}

VkImageLayout optimal_layout(const OperationType& type, bool tests_read_only) {
    switch (type.use) {
    case Use::attachment:
        return type.effect == Effect::test && tests_read_only ? read_only : attachment_layout(type.aspect());
    case Use::input_attachment:
    case Use::sampled_image:
        return type.medium == Medium::color ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : read_only;
    case Use::rate_attachment:
        return VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR;
    case Use::transfer:
        return type.writes() ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    default:
        return VK_IMAGE_LAYOUT_GENERAL;
    }
}

// An aspect that is not used follows the one that is.
VkImageLayout combined(std::optional<VkImageLayout> depth, std::optional<VkImageLayout> stencil) {
    if (!depth || !stencil || depth == stencil)
        return depth.value_or(stencil.value_or(VK_IMAGE_LAYOUT_GENERAL));
    return depth == writable && stencil == read_only   ? VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL
           : depth == read_only && stencil == writable ? VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL
                                                       : VK_IMAGE_LAYOUT_GENERAL;
}

template <class Subpasses>
VkImageLayout layout_at_end(const Scenario& scenario, uint32_t resource, std::span<const Operation> outside,
                            const Subpasses& inwards, VkImageLayout for_transfer) {
    if (any_uses(outside, resource))
        return layout_during(scenario, outside, resource);
    const bool transient = scenario.attachment(resource).transient;
    if (scenario.layouts == Layouts::transitioned && needs_of(scenario, resource).attached && !transient)
        return for_transfer;
    for (const std::vector<Operation>& subpass : inwards) {
        if (any_uses(subpass, resource))
            return layout_during(scenario, subpass, resource);
    }
    return VK_IMAGE_LAYOUT_GENERAL;
}

} // namespace

VkImageLayout attachment_layout(VkImageAspectFlags aspects) {
    return aspects == VK_IMAGE_ASPECT_COLOR_BIT ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL : writable;
}

VkImageLayout layout_during(const Scenario& scenario, std::span<const Operation> operations, uint32_t resource) {
    const ResourceNeeds needs = needs_of(scenario, resource);
    if (needs.used_as(Use::feedback_loop))
        return VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
    if (scenario.layouts == Layouts::general || !needs.attached)
        return VK_IMAGE_LAYOUT_GENERAL;
    const bool tests_read_only =
        scenario.layouts >= Layouts::read_only || std::ranges::any_of(operations, [&](const Operation& one) {
            return uses(one, resource) && one.type->use == Use::sampled_image;
        });
    std::optional<VkImageLayout> color_or_depth, stencil;
    for (const Operation& operation : operations) {
        if (!uses(operation, resource))
            continue;
        std::optional<VkImageLayout>& shared = operation.type->medium == Medium::stencil ? stencil : color_or_depth;
        const VkImageLayout own = optimal_layout(*operation.type, tests_read_only);
        shared = shared.value_or(own) == own ? own : VK_IMAGE_LAYOUT_GENERAL;
    }
    return combined(color_or_depth, stencil);
}

VkImageLayout layout_before(const Scenario& scenario, uint32_t resource) {
    return layout_at_end(scenario, resource, scenario.before, scenario.subpasses, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
}

VkImageLayout layout_after(const Scenario& scenario, uint32_t resource) {
    return layout_at_end(scenario, resource, scenario.after, std::views::reverse(scenario.subpasses),
                         VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

} // namespace vksubpass
