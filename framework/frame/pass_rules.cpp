#include "frame/pass_rules.hpp"

#include "frame/layout_rules.hpp"

namespace vksubpass {
namespace {

constexpr VkImageAspectFlagBits color = VK_IMAGE_ASPECT_COLOR_BIT, depth = VK_IMAGE_ASPECT_DEPTH_BIT,
                                stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

// Each attachment has the format, samples and layout for its role in the subpass.
void check_roles(const Complainer& complainer, const spec::RenderPass& pass, uint32_t number) {
    const spec::Subpass& subpass = pass.subpasses[number];
    const auto check = [&](const spec::Reference& reference, VkImageAspectFlags aspects, bool resolved) {
        if (!reference.used())
            return;
        const spec::Attachment& attachment = pass.attachments[reference.attachment];
        complainer.require((spec::aspects_of(attachment.format) & aspects) != 0,
                           "in subpass {}, attachment {} has the wrong kind of format", number, reference.attachment);
        complainer.require(
            attachment.samples == (resolved ? VK_SAMPLE_COUNT_1_BIT : rasterization_samples(pass, number)),
            "in subpass {}, attachment {} has the wrong number of samples", number, reference.attachment);
        for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format))) {
            const VkImageLayout layout = reference.layout_of(as_bit(aspect));
            complainer.require(can_be_drawn_to(layout, as_bit(aspect), aspect != color && !resolved),
                               "in subpass {}, attachment {} is in a layout that cannot be drawn to", number,
                               reference.attachment);
        }
    };
    const auto check_resolve = [&](const spec::Reference& source, const spec::Reference& target,
                                   VkImageAspectFlags aspects) {
        check(source, aspects, false);
        check(target, aspects, true);
        complainer.require(
            !target.used() ||
                (source.used() && rasterization_samples(pass, number) != VK_SAMPLE_COUNT_1_BIT &&
                 pass.attachments[source.attachment].format == pass.attachments[target.attachment].format),
            "subpass {} must resolve from a multisampled attachment of the same format", number);
    };
    for (size_t index = 0; index < subpass.colors.size(); ++index)
        check_resolve(subpass.colors[index], subpass.resolves.empty() ? spec::Reference{} : subpass.resolves[index],
                      color);
    check_resolve(subpass.depth_stencil, subpass.depth_stencil_resolve, depth | stencil);
    complainer.require(!pass.legacy || !(subpass.depth_stencil_resolve.used() || subpass.shading_rate.used()),
                       "a depth/stencil resolve or a shading-rate attachment needs vkCreateRenderPass2");
    for (const spec::Reference& input : subpass.inputs) {
        if (!input.used())
            continue;
        const VkImageAspectFlags aspects = spec::aspects_of(pass.attachments[input.attachment].format);
        const VkImageAspectFlagBits read = as_bit(each_aspect(input.aspects != 0 ? input.aspects : aspects).front());
        complainer.require(
            (input.aspects & ~aspects) == 0 && shaders_can_read(input.layout_of(read), read) &&
                !is_among(input.layout, {VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL}),
            "in subpass {}, input attachment {} has an aspect or layout that cannot be read", number, input.attachment);
    }
}

// The roles of one attachment go together. `used` has those of the subpasses so far.
void check_references(const Complainer& complainer, const spec::RenderPass& pass, const spec::Subpass& subpass,
                      std::vector<bool>& used) {
    const std::vector<spec::Reference> all = subpass.references();
    const auto outputs = std::span(all).subspan(std::ranges::count_if(subpass.inputs, &spec::Reference::used));
    for (const spec::Reference& reference : all) {
        const uint32_t index = reference.attachment;
        const spec::Reference& first = *std::ranges::find(all, index, &spec::Reference::attachment);
        const auto as_output = std::ranges::count(outputs, index, &spec::Reference::attachment);
        complainer.require(first.layout == reference.layout && first.stencil_layout == reference.stencil_layout,
                           "a subpass has attachment {} in two layouts", index);
        complainer.require(as_output <= 1 && std::ranges::count(subpass.preserves, index) == 0,
                           "a subpass uses attachment {} in two ways that exclude each other", index);
        complainer.require(!pass.legacy || !reference.stencil_layout,
                           "separate stencil layouts need vkCreateRenderPass2");
        const spec::Attachment& attachment = pass.attachments[index];
        for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format)))
            complainer.require(
                used[index] || attachment.load_op_of(as_bit(aspect)) != VK_ATTACHMENT_LOAD_OP_CLEAR ||
                    (as_output != 0 && !spec::is_read_only(reference.layout_of(as_bit(aspect)), as_bit(aspect))),
                "attachment {} is cleared, but its first use only reads it", index);
    }
    for (const spec::Reference& reference : all)
        used[reference.attachment] = true;
}

} // namespace

void check_attachments(const Complainer& complainer, const spec::RenderPass& pass) {
    for (const spec::Attachment& attachment : pass.attachments) {
        for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format))) {
            const VkImageLayout initial = attachment.initial_layout_of(as_bit(aspect));
            if (initial != VK_IMAGE_LAYOUT_UNDEFINED)
                check_layout(complainer, initial, attachment.format, aspect);
            check_layout(complainer, attachment.final_layout_of(as_bit(aspect)), attachment.format, aspect);
            complainer.require(initial != VK_IMAGE_LAYOUT_UNDEFINED ||
                                   attachment.load_op_of(as_bit(aspect)) != VK_ATTACHMENT_LOAD_OP_LOAD,
                               "an attachment cannot be loaded from VK_IMAGE_LAYOUT_UNDEFINED");
        }
        complainer.require(!pass.legacy || !(attachment.stencil_initial_layout || attachment.stencil_final_layout),
                           "separate stencil layouts need vkCreateRenderPass2");
    }
    if (pass.density_map.used()) {
        const spec::Attachment& map = pass.attachments[pass.density_map.attachment];
        complainer.require(map.load_op == VK_ATTACHMENT_LOAD_OP_LOAD &&
                               map.store_op == VK_ATTACHMENT_STORE_OP_DONT_CARE &&
                               is_among(pass.density_map.layout,
                                        {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT}),
                           "a density map is loaded and not stored, in its own layout or the general one");
    }
    std::vector<bool> used(pass.attachments.size());
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        check_roles(complainer, pass, subpass);
        check_references(complainer, pass, pass.subpasses[subpass], used);
    }
}

} // namespace vksubpass
