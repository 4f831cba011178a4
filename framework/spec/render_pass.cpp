#include "spec/render_pass.hpp"

#include <format>
#include <tuple>

namespace vksubpass::spec {
namespace {

std::string subpass_name(uint32_t subpass) {
    return subpass == external ? "EXTERNAL" : std::to_string(subpass);
}

std::string describe_masks(const Masks& masks) {
    return describe(masks.src) + " -> " + describe(masks.dst);
}

std::string describe_references(std::string_view role, std::span<const Reference> references) {
    std::string text;
    for (const Reference& reference : references) {
        if (reference.used())
            text += std::format("\n    {} attachment {} in {}", role, reference.attachment, name_of(reference.layout));
    }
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
                        own.depth_stencil_resolve, own.shading_rate, own.shading_rate_texel.width,
                        own.shading_rate_texel.height, own.preserves);
    };
    return fields(*this) == fields(other);
}

std::optional<MultiviewCounts> RenderPass::multiview_info() const {
    if (multiview_counts)
        return multiview_counts;
    if (correlation_masks.empty() && std::ranges::none_of(subpasses, &Subpass::view_mask) &&
        std::ranges::none_of(dependencies, &Dependency::view_offset))
        return std::nullopt;
    return MultiviewCounts{static_cast<uint32_t>(subpasses.size()), static_cast<uint32_t>(dependencies.size())};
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

std::string describe(const Dependency& dependency) {
    std::string text = std::format("{} -> {}   {}", subpass_name(dependency.src), subpass_name(dependency.dst),
                                   describe_masks(dependency.effective()));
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
        text += ", ignored masks " + describe_masks(dependency.masks);
    return text;
}

std::string describe(const RenderPass& pass) {
    std::string text = pass.legacy ? "vkCreateRenderPass" : "vkCreateRenderPass2";
    for (size_t index = 0; const Attachment& attachment : pass.attachments) {
        text += std::format("\n  attachment {}: {}, {} sample(s), {}, {}, from {} to {}", index++,
                            name_of(attachment.format), +attachment.samples, name_of(attachment.load),
                            name_of(attachment.store), name_of(attachment.initial_layout),
                            name_of(attachment.final_layout));
    }
    text += describe_references("density map", {&pass.density_map, 1});
    for (size_t index = 0; const Subpass& subpass : pass.subpasses) {
        text += std::format("\n  subpass {}: viewMask {:#x}", index++, subpass.view_mask);
        text += describe_references("input", subpass.inputs) + describe_references("colour", subpass.colors) +
                describe_references("resolve", subpass.resolves) +
                describe_references("depth/stencil", {&subpass.depth_stencil, 1}) +
                describe_references("depth/stencil resolve", {&subpass.depth_stencil_resolve, 1}) +
                describe_references("shading rate", {&subpass.shading_rate, 1});
        for (const uint32_t attachment : subpass.preserves)
            text += std::format("\n    preserves attachment {}", attachment);
    }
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
