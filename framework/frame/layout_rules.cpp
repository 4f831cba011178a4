#include "frame/layout_rules.hpp"

namespace vksubpass {
namespace {

bool is_universal(VkImageLayout layout) {
    return is_among(layout, {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT});
}

bool is_attachment_layout(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return spec::layout_for_aspect(layout, aspect) ==
           spec::layout_for_aspect(VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, aspect);
}

bool is_read_only_attachment_layout(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return spec::layout_for_aspect(layout, aspect) ==
           spec::layout_for_aspect(VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, aspect);
}

bool suits(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return shaders_can_read(layout, aspect) || is_attachment_layout(layout, aspect) ||
           is_among(layout, {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}) ||
           (aspect == VK_IMAGE_ASPECT_COLOR_BIT &&
            is_among(layout, {VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR,
                              VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT}));
}

} // namespace

bool is_among(VkImageLayout layout, std::initializer_list<VkImageLayout> layouts) {
    return std::ranges::find(layouts, layout) != layouts.end();
}

bool can_be_drawn_to(VkImageLayout layout, VkImageAspectFlagBits aspect, bool may_be_read_only) {
    return is_universal(layout) || is_attachment_layout(layout, aspect) ||
           (may_be_read_only && is_read_only_attachment_layout(layout, aspect));
}

bool shaders_can_read(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return is_universal(layout) || layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
           is_read_only_attachment_layout(layout, aspect);
}

bool layout_allows(const PlaneAccess& access, VkImageAspectFlagBits aspect) {
    const VkImageLayout layout = access.layout;
    if (layout == VK_IMAGE_LAYOUT_GENERAL)
        return true;
    if ((access.scope.accesses & (memory::transfer_read | memory::transfer_write)) != 0)
        return layout == (access.writes ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    if (access.usage == VK_IMAGE_USAGE_STORAGE_BIT)
        return false;
    if ((access.scope.accesses & (memory::shader_sampled_read | memory::input_attachment_read)) != 0)
        return shaders_can_read(layout, aspect);
    return !access.writes || !spec::is_read_only(layout, aspect);
}

void check_layout(const Complainer& complainer, VkImageLayout layout, VkFormat format, VkImageAspectFlags aspect) {
    if (!suits(layout, as_bit(aspect)))
        complainer.complain(
            fmt::format("an image of {} cannot be put in {}", spec::name_of(format), spec::name_of(layout)));
}

} // namespace vksubpass
