#include "spec/render_pass.hpp"

#include <format>
#include <tuple>
#include <utility>

namespace vksubpass::spec {
namespace {

std::string subpass_name(uint32_t subpass) {
    return subpass == external ? "EXTERNAL" : std::to_string(subpass);
}

std::string describe_references(std::string_view role, std::span<const Reference> references) {
    std::string text;
    for (const Reference& reference : references) {
        if (!reference.used()) {
            text += std::format("\n    {} attachment VK_ATTACHMENT_UNUSED", role);
            continue;
        }
        text += std::format("\n    {} attachment {} in {}", role, reference.attachment, name_of(reference.layout));
        if (reference.stencil_layout)
            text += ", stencil in " + name_of(*reference.stencil_layout);
        if (reference.aspects != 0)
            text += ", aspects " + enum_type("VkImageAspectFlagBits").short_names(reference.aspects);
    }
    return text;
}

// Vulkan is given no reference at all for one of these that is unused.
std::string describe_optional(std::string_view role, const Reference& reference) {
    return reference.used() ? describe_references(role, {&reference, 1}) : "";
}

std::string describe_attachment(const Attachment& attachment) {
    std::string text = std::format("{}, {} sample(s), {}, {}, from {} to {}", name_of(attachment.format),
                                   +attachment.samples, name_of(attachment.load_op), name_of(attachment.store_op),
                                   name_of(attachment.initial_layout), name_of(attachment.final_layout));
    if ((aspects_of(attachment.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0)
        text +=
            std::format("; stencil {}, {}", name_of(attachment.stencil_load_op), name_of(attachment.stencil_store_op));
    if (attachment.stencil_initial_layout || attachment.stencil_final_layout)
        text +=
            std::format("; stencil from {} to {}", name_of(attachment.initial_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT)),
                        name_of(attachment.final_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT)));
    if (attachment.flags != 0)
        text += "; " + enum_type("VkAttachmentDescriptionFlagBits").short_names(attachment.flags);
    return text;
}

std::string describe_subpass(const Subpass& subpass) {
    std::string text = std::format("viewMask {:#x}", subpass.view_mask);
    if (subpass.flags != 0)
        text += ", " + enum_type("VkSubpassDescriptionFlagBits").short_names(subpass.flags);
    text += describe_references("input", subpass.inputs) + describe_references("colour", subpass.colors) +
            describe_references("resolve", subpass.resolves) +
            describe_optional("depth/stencil", subpass.depth_stencil) +
            describe_optional("depth/stencil resolve", subpass.depth_stencil_resolve);
    if (subpass.depth_stencil_resolve.used()) {
        const EnumType& modes = enum_type("VkResolveModeFlagBits");
        text += std::format(", depth by {}, stencil by {}", modes.short_names(subpass.depth_resolve_mode),
                            modes.short_names(subpass.stencil_resolve_mode));
    }
    text += describe_optional("shading rate", subpass.shading_rate);
    if (subpass.shading_rate.used())
        text += std::format(", texels of {}x{}", subpass.shading_rate_texel.width, subpass.shading_rate_texel.height);
    for (const uint32_t attachment : subpass.preserves)
        text += std::format("\n    preserves attachment {}", attachment);
    return text;
}

std::string describe_chain(const Dependency& dependency) {
    std::string text;
    for (const VkStructureType link : dependency.chain) {
        text += link == VK_STRUCTURE_TYPE_MEMORY_BARRIER_2                    ? " -> VkMemoryBarrier2"
                : link == VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR ? " -> VkMemoryBarrierAccessFlags3KHR"
                                                                              : std::format(" -> sType {}", +link);
    }
    return text.empty() ? text : ", pNext" + text;
}

} // namespace

Masks to_legacy(const Masks& masks) {
    return {.src = to_legacy(masks.src), .dst = to_legacy(masks.dst)};
}

void Dependency::move_masks_to_barrier() {
    chain.push_back(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
    barrier = std::exchange(masks, {});
}

VkAttachmentLoadOp Attachment::load_op_of(VkImageAspectFlagBits aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_load_op : load_op;
}

VkAttachmentStoreOp Attachment::store_op_of(VkImageAspectFlagBits aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_store_op : store_op;
}

VkImageLayout Attachment::initial_layout_of(VkImageAspectFlagBits aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_initial_layout.value_or(initial_layout) : initial_layout;
}

VkImageLayout Attachment::final_layout_of(VkImageAspectFlagBits aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_final_layout.value_or(final_layout) : final_layout;
}

bool Attachment::load_writes(VkImageAspectFlagBits aspect) const {
    return load_op_of(aspect) == VK_ATTACHMENT_LOAD_OP_CLEAR || load_op_of(aspect) == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
}

VkImageLayout Reference::layout_of(VkImageAspectFlagBits aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_layout.value_or(layout) : layout;
}

std::vector<Reference> Subpass::references() const {
    std::vector<Reference> all = inputs;
    all.insert(all.end(), colors.begin(), colors.end());
    all.insert(all.end(), resolves.begin(), resolves.end());
    all.insert(all.end(), {depth_stencil, depth_stencil_resolve, shading_rate});
    std::erase_if(all, [](const Reference& reference) { return !reference.used(); });
    return all;
}

bool Subpass::operator==(const Subpass& other) const {
    const auto fields = [](const Subpass& own) {
        return std::tie(own.view_mask, own.inputs, own.colors, own.resolves, own.depth_stencil,
                        own.depth_stencil_resolve, own.depth_resolve_mode, own.stencil_resolve_mode, own.flags,
                        own.shading_rate, own.shading_rate_texel.width, own.shading_rate_texel.height, own.preserves);
    };
    return fields(*this) == fields(other);
}

uint32_t RenderPass::all_views() const {
    uint32_t views = 0;
    for (const Subpass& subpass : subpasses)
        views |= subpass.view_mask;
    return views;
}

std::optional<MultiviewCounts> RenderPass::multiview_info() const {
    if (multiview_counts)
        return multiview_counts;
    if (correlation_masks.empty() && all_views() == 0 && std::ranges::none_of(dependencies, &Dependency::view_offset))
        return std::nullopt;
    return MultiviewCounts{.subpasses = static_cast<uint32_t>(subpasses.size()),
                           .dependencies = static_cast<uint32_t>(dependencies.size())};
}

VkImageAspectFlags aspects_of(VkFormat format) {
    switch (format) {
    case VK_FORMAT_D16_UNORM:
    case VK_FORMAT_X8_D24_UNORM_PACK32:
    case VK_FORMAT_D32_SFLOAT:
        return VK_IMAGE_ASPECT_DEPTH_BIT;
    case VK_FORMAT_S8_UINT:
        return VK_IMAGE_ASPECT_STENCIL_BIT;
    case VK_FORMAT_D16_UNORM_S8_UINT:
    case VK_FORMAT_D24_UNORM_S8_UINT:
    case VK_FORMAT_D32_SFLOAT_S8_UINT:
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    default:
        return VK_IMAGE_ASPECT_COLOR_BIT;
    }
}

// [VkImageLayout] [resources-image-layouts-matching-rule]
VkImageLayout layout_for_aspect(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
        if (layout == VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL)
            return VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
        return layout == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : layout;
    }
    const bool depth = aspect == VK_IMAGE_ASPECT_DEPTH_BIT;
    const VkImageLayout writable =
        depth ? VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL;
    const VkImageLayout read_only =
        depth ? VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
    switch (layout) {
    case VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL:
        return writable;
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
        return read_only;
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
        return depth ? read_only : writable;
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL:
        return depth ? writable : read_only;
    default:
        return layout;
    }
}

bool is_read_only(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    const VkImageLayout own = layout_for_aspect(layout, aspect);
    return own == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL || own == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL ||
           own == VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
}

std::string describe(const Masks& masks) {
    return describe(masks.src) + " -> " + describe(masks.dst);
}

std::string describe(const Dependency& dependency) {
    std::string text = std::format("{} -> {}   {}", subpass_name(dependency.src), subpass_name(dependency.dst),
                                   describe(dependency.effective()));
    if (dependency.flags != 0)
        text += ", " + dependency_flag_names(dependency.flags);
    if (dependency.view_offset != 0)
        text += std::format(", viewOffset {}", dependency.view_offset);
    if (dependency.type != Dependency{}.type)
        text += std::format(", sType {}", +dependency.type);
    text += describe_chain(dependency);
    if ((dependency.src_access3 | dependency.dst_access3) != 0)
        text += std::format(", access3 {:#x} -> {:#x}", dependency.src_access3, dependency.dst_access3);
    if (dependency.is_chained() && dependency.masks != Masks{})
        text += ", ignored masks " + describe(dependency.masks);
    return text;
}

std::string describe(const RenderPass& pass) {
    std::string text = pass.legacy ? "vkCreateRenderPass" : "vkCreateRenderPass2";
    for (size_t index = 0; const Attachment& attachment : pass.attachments)
        text += std::format("\n  attachment {}: {}", index++, describe_attachment(attachment));
    text += describe_optional("density map", pass.density_map);
    for (size_t index = 0; const Subpass& subpass : pass.subpasses)
        text += std::format("\n  subpass {}: {}", index++, describe_subpass(subpass));
    for (const Dependency& dependency : pass.dependencies)
        text += "\n  dependency " + describe(dependency);
    for (const uint32_t mask : pass.correlation_masks)
        text += std::format("\n  correlation mask {:#x}", mask);
    if (pass.multiview_counts)
        text += std::format("\n  VkRenderPassMultiviewCreateInfo: subpassCount {}, dependencyCount {}",
                            pass.multiview_counts->subpasses, pass.multiview_counts->dependencies);
    return text + "\n";
}

} // namespace vksubpass::spec
