// A render pass and a pipeline barrier as plain values, field for field as Vulkan receives them.
#pragma once

#include "spec/scope.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace vksubpass::spec {

// The scopes of one VkMemoryBarrier2, or the four masks of a dependency.
struct Masks {
    Scope src;
    Scope dst;

    bool operator==(const Masks&) const = default;
};

Masks to_legacy(const Masks& masks);

struct Dependency {
    uint32_t src = 0;
    uint32_t dst = 0;
    Masks masks; // the structure's own
    VkDependencyFlags flags = 0;
    int32_t view_offset = 0;
    std::vector<VkStructureType> chain; // what pNext leads to, in order
    Masks barrier;                      // of the VkMemoryBarrier2 in the chain
    uint64_t src_access3 = 0;           // of the VkMemoryBarrierAccessFlags3KHR in the chain
    uint64_t dst_access3 = 0;
    VkStructureType type = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2;

    [[nodiscard]] bool is_chained() const {
        return std::ranges::find(chain, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2) != chain.end();
    }
    [[nodiscard]] const Masks& effective() const { return is_chained() ? barrier : masks; }
    // Chains a VkMemoryBarrier2 with the masks, and leaves the structure's own zero.
    void move_masks_to_barrier();
    bool operator==(const Dependency&) const = default;
};

struct Attachment {
    VkFormat format = VK_FORMAT_R32_UINT;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    VkAttachmentLoadOp load_op = VK_ATTACHMENT_LOAD_OP_LOAD; // of colour or depth
    VkAttachmentStoreOp store_op = VK_ATTACHMENT_STORE_OP_STORE;
    // Vulkan is given DONT_CARE for these two where the format has no stencil.
    VkAttachmentLoadOp stencil_load_op = VK_ATTACHMENT_LOAD_OP_LOAD;
    VkAttachmentStoreOp stencil_store_op = VK_ATTACHMENT_STORE_OP_STORE;
    VkImageLayout initial_layout = VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout final_layout = VK_IMAGE_LAYOUT_GENERAL;
    // Either of these chains a VkAttachmentDescriptionStencilLayout, which a legacy pass cannot have.
    std::optional<VkImageLayout> stencil_initial_layout;
    std::optional<VkImageLayout> stencil_final_layout;
    VkAttachmentDescriptionFlags flags = 0;

    // What applies to one aspect.
    [[nodiscard]] VkAttachmentLoadOp load_op_of(VkImageAspectFlagBits aspect) const;
    [[nodiscard]] VkAttachmentStoreOp store_op_of(VkImageAspectFlagBits aspect) const;
    [[nodiscard]] VkImageLayout initial_layout_of(VkImageAspectFlagBits aspect) const;
    [[nodiscard]] VkImageLayout final_layout_of(VkImageAspectFlagBits aspect) const;
    // [VkAttachmentLoadOp] CLEAR and DONT_CARE are writes.
    [[nodiscard]] bool load_writes(VkImageAspectFlagBits aspect) const;
    bool operator==(const Attachment&) const = default;
};

struct Reference {
    uint32_t attachment = VK_ATTACHMENT_UNUSED;
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    VkImageAspectFlags aspects = 0;              // of an input attachment; 0 for all that its format has
    std::optional<VkImageLayout> stencil_layout; // chains a VkAttachmentReferenceStencilLayout

    [[nodiscard]] bool used() const { return attachment != VK_ATTACHMENT_UNUSED; }
    [[nodiscard]] VkImageLayout layout_of(VkImageAspectFlagBits aspect) const;
    bool operator==(const Reference&) const = default;
};

// VK_SUBPASS_DESCRIPTION_CUSTOM_RESOLVE_BIT_EXT, under the name that older headers have too.
constexpr VkSubpassDescriptionFlags custom_resolve = VK_SUBPASS_DESCRIPTION_SHADER_RESOLVE_BIT_QCOM;

// The flag that gives a subpass rasterization-order access to one aspect.
constexpr VkSubpassDescriptionFlags rasterization_order_flag(VkImageAspectFlags aspect) {
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        return VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT;
    return aspect == VK_IMAGE_ASPECT_DEPTH_BIT
               ? VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT
               : VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT;
}

struct Subpass {
    uint32_t view_mask = 0;
    std::vector<Reference> inputs;
    std::vector<Reference> colors;
    std::vector<Reference> resolves; // none, or one for each colour attachment
    Reference depth_stencil;
    Reference depth_stencil_resolve;
    VkResolveModeFlagBits depth_resolve_mode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    VkResolveModeFlagBits stencil_resolve_mode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    Reference shading_rate;
    VkExtent2D shading_rate_texel = {};
    std::vector<uint32_t> preserves;
    VkSubpassDescriptionFlags flags = 0;

    // Every attachment that the subpass uses; one that has two roles comes twice.
    [[nodiscard]] std::vector<Reference> references() const;
    bool operator==(const Subpass& other) const;
};

// The lengths of the arrays in VkRenderPassMultiviewCreateInfo.
struct MultiviewCounts {
    uint32_t subpasses = 0;
    uint32_t dependencies = 0;

    bool operator==(const MultiviewCounts&) const = default;
};

struct RenderPass {
    bool legacy = false; // made by vkCreateRenderPass, not vkCreateRenderPass2
    std::vector<Attachment> attachments;
    std::vector<Subpass> subpasses;
    std::vector<Dependency> dependencies;
    std::vector<uint32_t> correlation_masks;
    Reference density_map;
    // By default a legacy pass chains that structure, at full length, only where it has something to say.
    std::optional<MultiviewCounts> multiview_counts;

    // Those of any subpass; 0 without multiview.
    [[nodiscard]] uint32_t all_views() const;
    // What a legacy pass chains.
    [[nodiscard]] std::optional<MultiviewCounts> multiview_info() const;
    bool operator==(const RenderPass&) const = default;
};

// The aspects that images of a format have.
VkImageAspectFlags aspects_of(VkFormat format);
// What a layout means for one aspect, so that equivalent layouts compare equal:
// DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL is DEPTH_READ_ONLY_OPTIMAL for depth, and ATTACHMENT_OPTIMAL is
// COLOR_ATTACHMENT_OPTIMAL for colour.
VkImageLayout layout_for_aspect(VkImageLayout layout, VkImageAspectFlagBits aspect);
bool is_read_only(VkImageLayout layout, VkImageAspectFlagBits aspect);

// "FRAGMENT_SHADER/SHADER_WRITE -> VERTEX_SHADER/SHADER_READ"
std::string describe(const Masks& masks);
// "0 -> 1   FRAGMENT_SHADER/SHADER_WRITE -> VERTEX_SHADER/SHADER_READ, BY_REGION"
std::string describe(const Dependency& dependency);
// Every create-info value, a line for each attachment, subpass and dependency.
std::string describe(const RenderPass& pass);

} // namespace vksubpass::spec
