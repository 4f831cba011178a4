#include "layers/plumbing/decode.hpp"

#include "layers/plumbing/chain.hpp"
#include "layers/plumbing/refusal.hpp"

namespace vksubpass::layer {
namespace {

constexpr auto density_type = VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT;

template <typename Description>
spec::Attachment decode_attachment(const Description& in) {
    spec::Attachment attachment = {.format = in.format,
                                   .samples = in.samples,
                                   .load_op = in.loadOp,
                                   .store_op = in.storeOp,
                                   .initial_layout = in.initialLayout,
                                   .final_layout = in.finalLayout,
                                   .flags = in.flags};
    if ((spec::aspects_of(in.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0) {
        attachment.stencil_load_op = in.stencilLoadOp;
        attachment.stencil_store_op = in.stencilStoreOp;
    }
    return attachment;
}

void decode_attachment_chain(const void* chain, spec::Attachment& attachment) {
    constexpr auto stencil_type = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT;
    allow_only(chain, {stencil_type});
    if (const auto* stencil = find_in_chain<VkAttachmentDescriptionStencilLayout>(chain, stencil_type)) {
        attachment.stencil_initial_layout = stencil->stencilInitialLayout;
        attachment.stencil_final_layout = stencil->stencilFinalLayout;
    }
}

spec::Reference decode_reference(const VkAttachmentReference* in) {
    if (in == nullptr || in->attachment == VK_ATTACHMENT_UNUSED)
        return {};
    return {.attachment = in->attachment, .layout = in->layout};
}

spec::Reference decode_reference(const VkAttachmentReference2* in) {
    if (in == nullptr || in->attachment == VK_ATTACHMENT_UNUSED)
        return {};
    constexpr auto stencil_type = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT;
    allow_only(in->pNext, {stencil_type});
    spec::Reference reference = {.attachment = in->attachment, .layout = in->layout};
    if (const auto* stencil = find_in_chain<VkAttachmentReferenceStencilLayout>(in->pNext, stencil_type))
        reference.stencil_layout = stencil->stencilLayout;
    return reference;
}

template <typename Reference>
std::vector<spec::Reference> decode_references(const Reference* in, uint32_t count) {
    std::vector<spec::Reference> references;
    for (uint32_t index = 0; in != nullptr && index < count; ++index)
        references.push_back(decode_reference(in + index));
    return references;
}

template <typename Description>
spec::Subpass decode_subpass(const Description& in) {
    constexpr VkSubpassDescriptionFlags known =
        VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT |
        VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT |
        VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT |
        VK_SUBPASS_DESCRIPTION_ENABLE_LEGACY_DITHERING_BIT_EXT;
    if ((in.flags & ~known) != 0)
        throw Refusal(Unmodelled::subpass_flag, "VkSubpassDescriptionFlagBits", in.flags & ~known);
    return {.inputs = decode_references(in.pInputAttachments, in.inputAttachmentCount),
            .colors = decode_references(in.pColorAttachments, in.colorAttachmentCount),
            .resolves = decode_references(in.pResolveAttachments, in.colorAttachmentCount),
            .depth_stencil = decode_reference(in.pDepthStencilAttachment),
            .preserves = copy_of(in.pPreserveAttachments, in.preserveAttachmentCount),
            .flags = in.flags};
}

template <typename Info>
spec::RenderPass decode_common(const Info& info) {
    spec::RenderPass pass;
    for (const auto& in : std::span(info.pAttachments, info.attachmentCount))
        pass.attachments.push_back(decode_attachment(in));
    for (const auto& in : std::span(info.pSubpasses, info.subpassCount))
        pass.subpasses.push_back(decode_subpass(in));
    for (const auto& in : std::span(info.pDependencies, info.dependencyCount)) {
        pass.dependencies.push_back(
            {.src = in.srcSubpass, .dst = in.dstSubpass, .masks = masks_of(in), .flags = in.dependencyFlags});
    }
    if (const auto* density = find_in_chain<VkRenderPassFragmentDensityMapCreateInfoEXT>(info.pNext, density_type))
        pass.density_map = decode_reference(&density->fragmentDensityMapAttachment);
    return pass;
}

void decode_subpass_chain(const void* chain, spec::Subpass& subpass) {
    constexpr auto resolve_type = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE;
    constexpr auto rate_type = VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR;
    allow_only(chain, {resolve_type, rate_type});
    if (const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(chain, resolve_type)) {
        subpass.depth_stencil_resolve = decode_reference(resolve->pDepthStencilResolveAttachment);
        subpass.depth_resolve_mode = resolve->depthResolveMode;
        subpass.stencil_resolve_mode = resolve->stencilResolveMode;
    }
    if (const auto* rate = find_in_chain<VkFragmentShadingRateAttachmentInfoKHR>(chain, rate_type)) {
        subpass.shading_rate = decode_reference(rate->pFragmentShadingRateAttachment);
        subpass.shading_rate_texel = rate->shadingRateAttachmentTexelSize;
    }
}

void decode_dependency_chain(const void* chain, spec::Dependency& dependency) {
    allow_only(chain, {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR});
    for (const VkBaseInStructure* link : links_of(chain))
        dependency.chain.push_back(link->sType);
    if (const auto* barrier = find_in_chain<VkMemoryBarrier2>(chain, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2))
        dependency.barrier = masks_of(*barrier);
}

// Copies what a legacy barrier and its successor share. Access masks must fit.
template <typename To, typename From>
To convert(const From& in, VkStructureType type) {
    To out = {.sType = type, .pNext = in.pNext};
    out.srcAccessMask = static_cast<decltype(out.srcAccessMask)>(in.srcAccessMask);
    out.dstAccessMask = static_cast<decltype(out.dstAccessMask)>(in.dstAccessMask);
    if constexpr (requires { in.srcQueueFamilyIndex; }) {
        out.srcQueueFamilyIndex = in.srcQueueFamilyIndex;
        out.dstQueueFamilyIndex = in.dstQueueFamilyIndex;
    }
    if constexpr (requires { in.buffer; }) {
        out.buffer = in.buffer;
        out.offset = in.offset;
        out.size = in.size;
    }
    if constexpr (requires { in.image; }) {
        out.oldLayout = in.oldLayout;
        out.newLayout = in.newLayout;
        out.image = in.image;
        out.subresourceRange = in.subresourceRange;
    }
    return out;
}

} // namespace

spec::RenderPass decode(const VkRenderPassCreateInfo& info) {
    constexpr auto multiview_type = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO;
    constexpr auto aspect_type = VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO;
    allow_only(info.pNext, {multiview_type, aspect_type, density_type});
    spec::RenderPass pass = decode_common(info);
    pass.legacy = true;
    if (const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext, multiview_type)) {
        for (uint32_t index = 0; index < views->subpassCount; ++index)
            pass.subpasses.at(index).view_mask = views->pViewMasks[index];
        for (uint32_t index = 0; index < views->dependencyCount; ++index)
            pass.dependencies.at(index).view_offset = views->pViewOffsets[index];
        pass.correlation_masks = copy_of(views->pCorrelationMasks, views->correlationMaskCount);
    }
    if (const auto* aspects = find_in_chain<VkRenderPassInputAttachmentAspectCreateInfo>(info.pNext, aspect_type)) {
        for (const auto& in : std::span(aspects->pAspectReferences, aspects->aspectReferenceCount))
            pass.subpasses.at(in.subpass).inputs.at(in.inputAttachmentIndex).aspects = in.aspectMask;
    }
    return pass;
}

spec::RenderPass decode(const VkRenderPassCreateInfo2& info) {
    allow_only(info.pNext, {density_type});
    spec::RenderPass pass = decode_common(info);
    for (uint32_t index = 0; index < info.attachmentCount; ++index)
        decode_attachment_chain(info.pAttachments[index].pNext, pass.attachments[index]);
    for (uint32_t index = 0; index < info.subpassCount; ++index) {
        const VkSubpassDescription2& in = info.pSubpasses[index];
        spec::Subpass& subpass = pass.subpasses[index];
        subpass.view_mask = in.viewMask;
        for (size_t input = 0; input < subpass.inputs.size(); ++input)
            subpass.inputs[input].aspects = in.pInputAttachments[input].aspectMask;
        decode_subpass_chain(in.pNext, subpass);
    }
    for (uint32_t index = 0; index < info.dependencyCount; ++index) {
        pass.dependencies[index].view_offset = info.pDependencies[index].viewOffset;
        decode_dependency_chain(info.pDependencies[index].pNext, pass.dependencies[index]);
    }
    pass.correlation_masks = copy_of(info.pCorrelatedViewMasks, info.correlatedViewMaskCount);
    return pass;
}

VkDependencyInfo Barriers::info() const {
    return {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
            .dependencyFlags = flags,
            .memoryBarrierCount = count_of(memory),
            .pMemoryBarriers = memory.data(),
            .bufferMemoryBarrierCount = count_of(buffers),
            .pBufferMemoryBarriers = buffers.data(),
            .imageMemoryBarrierCount = count_of(images),
            .pImageMemoryBarriers = images.data()};
}

Barriers decode(const VkDependencyInfo& info) {
    allow_only(info.pNext, {});
    return {.flags = info.dependencyFlags,
            .memory = copy_of(info.pMemoryBarriers, info.memoryBarrierCount),
            .buffers = copy_of(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount),
            .images = copy_of(info.pImageMemoryBarriers, info.imageMemoryBarrierCount)};
}

Barriers decode(const LegacyBarriers& given) {
    Barriers out = {.legacy = true, .flags = given.flags};
    const auto add = [&]<typename Barrier>(std::vector<Barrier>& barriers, const auto& in, VkStructureType type) {
        Barrier& barrier = barriers.emplace_back(convert<Barrier>(in, type));
        barrier.srcStageMask = given.source;
        barrier.dstStageMask = given.destination;
    };
    for (const VkMemoryBarrier& in : given.memory)
        add(out.memory, in, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
    if (given.memory.empty())
        add(out.memory, VkMemoryBarrier{}, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
    for (const VkBufferMemoryBarrier& in : given.buffers)
        add(out.buffers, in, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2);
    for (const VkImageMemoryBarrier& in : given.images)
        add(out.images, in, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2);
    return out;
}

LegacyBarriers encode_legacy(const Barriers& barriers) {
    LegacyBarriers out = {.source = static_cast<VkPipelineStageFlags>(barriers.memory.front().srcStageMask),
                          .destination = static_cast<VkPipelineStageFlags>(barriers.memory.front().dstStageMask),
                          .flags = barriers.flags};
    for (const VkMemoryBarrier2& in : barriers.memory) {
        // One without accesses says no more than the command's own stage masks.
        if ((in.srcAccessMask | in.dstAccessMask) != 0)
            out.memory.push_back(convert<VkMemoryBarrier>(in, VK_STRUCTURE_TYPE_MEMORY_BARRIER));
    }
    for (const VkBufferMemoryBarrier2& in : barriers.buffers)
        out.buffers.push_back(convert<VkBufferMemoryBarrier>(in, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER));
    for (const VkImageMemoryBarrier2& in : barriers.images)
        out.images.push_back(convert<VkImageMemoryBarrier>(in, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER));
    return out;
}

std::vector<VkImageView> imageless_views(const VkRenderPassBeginInfo& info) {
    const auto* views =
        find_in_chain<VkRenderPassAttachmentBeginInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    return views != nullptr ? copy_of(views->pAttachments, views->attachmentCount) : std::vector<VkImageView>();
}

} // namespace vksubpass::layer
