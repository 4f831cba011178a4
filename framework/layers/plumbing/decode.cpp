#include "layers/plumbing/decode.hpp"

#include "layers/plumbing/guard.hpp"

namespace vksubpass::layer {
namespace {

void require_only(const void* chain, std::initializer_list<VkStructureType> known) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext) {
        if (std::ranges::find(known, link->sType) == known.end())
            throw Failure("does not model the chained structure of type " + std::to_string(link->sType));
    }
}

template <typename Description>
spec::Attachment decode_attachment(const Description& in) {
    const VkImageAspectFlags aspects = spec::aspects_of(in.format);
    const bool stencil_only = aspects == VK_IMAGE_ASPECT_STENCIL_BIT;
    require_modelled(stencil_only || (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) == 0 ||
                         (in.loadOp == in.stencilLoadOp && in.storeOp == in.stencilStoreOp),
                     "stencil operations that differ from the depth ones");
    return {.format = in.format,
            .samples = in.samples,
            .load_op = stencil_only ? in.stencilLoadOp : in.loadOp,
            .store_op = stencil_only ? in.stencilStoreOp : in.storeOp,
            .stencil_load_op = in.stencilLoadOp,
            .stencil_store_op = in.stencilStoreOp,
            .initial_layout = in.initialLayout,
            .final_layout = in.finalLayout};
}

spec::Reference decode_reference(const VkAttachmentReference* in) {
    return in != nullptr ? spec::Reference{in->attachment, in->layout} : spec::Reference{};
}

spec::Reference decode_reference(const VkAttachmentReference2* in) {
    if (in == nullptr)
        return {};
    require_only(in->pNext, {});
    return {in->attachment, in->layout, in->aspectMask};
}

template <typename Reference>
std::vector<spec::Reference> decode_references(const Reference* in, uint32_t count) {
    std::vector<spec::Reference> references;
    for (uint32_t index = 0; in != nullptr && index < count; ++index)
        references.push_back(decode_reference(in + index));
    return references;
}

template <typename Info>
spec::RenderPass decode_common(const Info& info) {
    spec::RenderPass pass;
    for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount))
        pass.attachments.push_back(decode_attachment(attachment));
    for (const auto& in : std::span(info.pSubpasses, info.subpassCount)) {
        pass.subpasses.push_back(
            {.inputs = decode_references(in.pInputAttachments, in.inputAttachmentCount),
             .colors = decode_references(in.pColorAttachments, in.colorAttachmentCount),
             .resolves = decode_references(in.pResolveAttachments, in.colorAttachmentCount),
             .depth_stencil = decode_reference(in.pDepthStencilAttachment),
             .preserves = {in.pPreserveAttachments, in.pPreserveAttachments + in.preserveAttachmentCount}});
    }
    for (const auto& in : std::span(info.pDependencies, info.dependencyCount))
        pass.dependencies.push_back({in.srcSubpass, in.dstSubpass, masks_of(in), in.dependencyFlags});
    if (const auto* density = find_in_chain<VkRenderPassFragmentDensityMapCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT))
        pass.density_map = decode_reference(&density->fragmentDensityMapAttachment);
    return pass;
}

void decode_subpass_chain(const void* chain, spec::Subpass& subpass) {
    constexpr auto resolve_type = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE;
    constexpr auto rate_type = VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR;
    require_only(chain, {resolve_type, rate_type});
    if (const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(chain, resolve_type)) {
        subpass.depth_stencil_resolve = decode_reference(resolve->pDepthStencilResolveAttachment);
        require_modelled(!subpass.depth_stencil_resolve.used() ||
                             (resolve->depthResolveMode | resolve->stencilResolveMode) ==
                                 VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                         "depth and stencil resolve modes other than sample zero");
    }
    if (const auto* rate = find_in_chain<VkFragmentShadingRateAttachmentInfoKHR>(chain, rate_type)) {
        subpass.shading_rate = decode_reference(rate->pFragmentShadingRateAttachment);
        subpass.shading_rate_texel = rate->shadingRateAttachmentTexelSize;
    }
}

void decode_dependency_chain(const void* chain, spec::Dependency& dependency) {
    require_only(chain, {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR});
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext)
        dependency.chain.push_back(link->sType);
    if (const auto* barrier = find_in_chain<VkMemoryBarrier2>(chain, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2))
        dependency.barrier = masks_of(*barrier);
}

} // namespace

spec::RenderPass decode(const VkRenderPassCreateInfo& info) {
    constexpr auto multiview_type = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO;
    constexpr auto aspect_type = VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO;
    require_only(info.pNext,
                 {multiview_type, aspect_type, VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT});
    spec::RenderPass pass = decode_common(info);
    pass.legacy = true;
    if (const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext, multiview_type)) {
        for (uint32_t index = 0; index < views->subpassCount; ++index)
            pass.subpasses[index].view_mask = views->pViewMasks[index];
        for (uint32_t index = 0; index < views->dependencyCount; ++index)
            pass.dependencies[index].view_offset = views->pViewOffsets[index];
        pass.correlation_masks.assign(views->pCorrelationMasks, views->pCorrelationMasks + views->correlationMaskCount);
    }
    if (const auto* aspects = find_in_chain<VkRenderPassInputAttachmentAspectCreateInfo>(info.pNext, aspect_type)) {
        for (const auto& in : std::span(aspects->pAspectReferences, aspects->aspectReferenceCount))
            pass.subpasses[in.subpass].inputs[in.inputAttachmentIndex].aspects = in.aspectMask;
    }
    return pass;
}

spec::RenderPass decode(const VkRenderPassCreateInfo2& info) {
    require_only(info.pNext, {VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT});
    spec::RenderPass pass = decode_common(info);
    for (const VkAttachmentDescription2& attachment : std::span(info.pAttachments, info.attachmentCount))
        require_only(attachment.pNext, {});
    for (uint32_t index = 0; index < info.subpassCount; ++index) {
        pass.subpasses[index].view_mask = info.pSubpasses[index].viewMask;
        decode_subpass_chain(info.pSubpasses[index].pNext, pass.subpasses[index]);
    }
    for (uint32_t index = 0; index < info.dependencyCount; ++index) {
        pass.dependencies[index].view_offset = info.pDependencies[index].viewOffset;
        decode_dependency_chain(info.pDependencies[index].pNext, pass.dependencies[index]);
    }
    pass.correlation_masks.assign(info.pCorrelatedViewMasks, info.pCorrelatedViewMasks + info.correlatedViewMaskCount);
    return pass;
}

PipelineBarrier decode(const VkDependencyInfo& info) {
    return {false,
            info.dependencyFlags,
            {info.pMemoryBarriers, info.pMemoryBarriers + info.memoryBarrierCount},
            {info.pBufferMemoryBarriers, info.pBufferMemoryBarriers + info.bufferMemoryBarrierCount},
            {info.pImageMemoryBarriers, info.pImageMemoryBarriers + info.imageMemoryBarrierCount}};
}

PipelineBarrier decode(VkPipelineStageFlags source, VkPipelineStageFlags destination, VkDependencyFlags flags,
                       std::span<const VkMemoryBarrier> memory, std::span<const VkBufferMemoryBarrier> buffers,
                       std::span<const VkImageMemoryBarrier> images) {
    PipelineBarrier out = {true, flags};
    for (const VkMemoryBarrier& in : memory) {
        out.memory.push_back(
            {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, in.pNext, source, in.srcAccessMask, destination, in.dstAccessMask});
    }
    if (memory.empty())
        out.memory.push_back({VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, source, 0, destination, 0});
    for (const VkBufferMemoryBarrier& in : buffers) {
        out.buffers.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2, in.pNext, source, in.srcAccessMask,
                               destination, in.dstAccessMask, in.srcQueueFamilyIndex, in.dstQueueFamilyIndex, in.buffer,
                               in.offset, in.size});
    }
    for (const VkImageMemoryBarrier& in : images) {
        out.images.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, in.pNext, source, in.srcAccessMask, destination,
                              in.dstAccessMask, in.oldLayout, in.newLayout, in.srcQueueFamilyIndex,
                              in.dstQueueFamilyIndex, in.image, in.subresourceRange});
    }
    return out;
}

} // namespace vksubpass::layer
