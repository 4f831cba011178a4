// What each image layout allows.
#pragma once

#include "frame/complaint.hpp"
#include "frame/program.hpp"

namespace vksubpass {

bool is_among(VkImageLayout layout, std::initializer_list<VkImageLayout> layouts);

// As a colour, depth/stencil or resolve attachment. Only depth and stencil that are tested may be read-only.
bool can_be_drawn_to(VkImageLayout layout, VkImageAspectFlagBits aspect, bool may_be_read_only);
// As a sampled image or an input attachment.
bool shaders_can_read(VkImageLayout layout, VkImageAspectFlagBits aspect);
bool layout_allows(const PlaneAccess& access, VkImageAspectFlagBits aspect);

// Complains unless that aspect of an image can be in the layout at all.
void check_layout(const Complainer& complainer, VkImageLayout layout, VkFormat format, VkImageAspectFlags aspect);

} // namespace vksubpass
