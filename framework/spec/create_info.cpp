#include "spec/create_info.hpp"

#include <functional>
#include <memory_resource>

namespace vksubpass::spec {
namespace {

template <class Items>
uint32_t count(const Items& items) {
    return static_cast<uint32_t>(items.size());
}

// Gives plain structures an address that lasts as long as the arena.
class Arena {
public:
    template <class Value>
    Value* keep(const Value& value) {
        return new (memory_.allocate(sizeof(Value), alignof(Value))) Value(value);
    }

    // An array of `length` converted items, zero past the last item; null where it is empty.
    template <class Items, class Convert>
    auto* array(const Items& items, Convert convert, size_t length) {
        using Value = std::remove_cvref_t<std::invoke_result_t<Convert, typename Items::const_reference>>;
        auto* values = length == 0 ? nullptr : std::pmr::polymorphic_allocator<Value>(&memory_).allocate(length);
        for (size_t index = 0; index < length; ++index)
            new (values + index) Value(index < items.size() ? std::invoke(convert, items[index]) : Value{});
        return values;
    }
    template <class Items, class Convert = std::identity>
    auto* array(const Items& items, Convert convert = {}) {
        return array(items, convert, items.size());
    }

    // Puts a structure at the head of a pNext chain.
    template <class Structure>
    void chain(const void*& head, Structure structure) {
        structure.pNext = const_cast<void*>(head); // some structures declare it without const
        head = keep(structure);
    }

private:
    std::pmr::monotonic_buffer_resource memory_;
};

// The two APIs give most fields the same names, so each of these fills either structure.

template <class Structure>
Structure with_type(VkStructureType type) {
    Structure structure{};
    if constexpr (requires { structure.sType; })
        structure.sType = type;
    return structure;
}

template <class Out>
Out spell_attachment(Arena& arena, const Attachment& attachment) {
    auto out = with_type<Out>(VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2);
    const bool stencil = (aspects_of(attachment.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
    out.flags = attachment.flags;
    out.format = attachment.format;
    out.samples = attachment.samples;
    out.loadOp = attachment.load_op;
    out.storeOp = attachment.store_op;
    out.stencilLoadOp = stencil ? attachment.stencil_load_op : VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    out.stencilStoreOp = stencil ? attachment.stencil_store_op : VK_ATTACHMENT_STORE_OP_DONT_CARE;
    out.initialLayout = attachment.initial_layout;
    out.finalLayout = attachment.final_layout;
    if constexpr (requires { out.pNext; }) {
        if (attachment.stencil_initial_layout || attachment.stencil_final_layout)
            arena.chain(out.pNext,
                        VkAttachmentDescriptionStencilLayout{
                            .sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT,
                            .stencilInitialLayout = attachment.initial_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT),
                            .stencilFinalLayout = attachment.final_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT)});
    }
    return out;
}

template <class Out>
Out spell_reference(Arena& arena, const Reference& reference) {
    auto out = with_type<Out>(VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2);
    out.attachment = reference.attachment;
    out.layout = reference.layout;
    if constexpr (requires { out.pNext; }) {
        if (reference.stencil_layout)
            arena.chain(out.pNext, VkAttachmentReferenceStencilLayout{
                                       .sType = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT,
                                       .stencilLayout = *reference.stencil_layout});
    }
    return out;
}

template <class Out>
const Out* spell_attachments(Arena& arena, const std::vector<Attachment>& attachments) {
    return arena.array(attachments, [&](const Attachment& one) { return spell_attachment<Out>(arena, one); });
}

template <class Out>
const Out* spell_references(Arena& arena, const std::vector<Reference>& references) {
    return arena.array(references, [&](const Reference& one) { return spell_reference<Out>(arena, one); });
}

template <class Out, class OutReference>
Out spell_subpass(Arena& arena, const Subpass& subpass, const OutReference* inputs) {
    auto out = with_type<Out>(VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2);
    out.flags = subpass.flags;
    out.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS;
    out.inputAttachmentCount = count(subpass.inputs);
    out.pInputAttachments = inputs;
    out.colorAttachmentCount = count(subpass.colors);
    out.pColorAttachments = spell_references<OutReference>(arena, subpass.colors);
    out.pResolveAttachments = spell_references<OutReference>(arena, subpass.resolves);
    if (subpass.depth_stencil.used())
        out.pDepthStencilAttachment = arena.keep(spell_reference<OutReference>(arena, subpass.depth_stencil));
    out.preserveAttachmentCount = count(subpass.preserves);
    out.pPreserveAttachments = arena.array(subpass.preserves);
    return out;
}

template <class Out>
Out spell_dependency(const Dependency& dependency) {
    auto out = with_type<Out>(dependency.type);
    out.srcSubpass = dependency.src;
    out.dstSubpass = dependency.dst;
    out.srcStageMask = static_cast<VkPipelineStageFlags>(dependency.masks.src.stages);
    out.dstStageMask = static_cast<VkPipelineStageFlags>(dependency.masks.dst.stages);
    out.srcAccessMask = static_cast<VkAccessFlags>(dependency.masks.src.accesses);
    out.dstAccessMask = static_cast<VkAccessFlags>(dependency.masks.dst.accesses);
    out.dependencyFlags = dependency.flags;
    return out;
}

template <class Out>
Out spell_counts(Arena& arena, const RenderPass& pass, VkStructureType type) {
    auto out = with_type<Out>(type);
    out.attachmentCount = count(pass.attachments);
    out.subpassCount = count(pass.subpasses);
    out.dependencyCount = count(pass.dependencies);
    if (pass.density_map.used())
        arena.chain(out.pNext, VkRenderPassFragmentDensityMapCreateInfoEXT{
                                   .sType = VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT,
                                   .fragmentDensityMapAttachment =
                                       spell_reference<VkAttachmentReference>(arena, pass.density_map)});
    return out;
}

VkImageAspectFlags all_aspects(const RenderPass& pass, const Reference& reference) {
    return reference.attachment < pass.attachments.size() ? aspects_of(pass.attachments[reference.attachment].format)
                                                          : 0;
}

// Only inputs that read less than their whole attachment need to say so.
void chain_input_aspects(Arena& arena, const RenderPass& pass, const void*& head) {
    std::vector<VkInputAttachmentAspectReference> partial;
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        for (uint32_t index = 0; const Reference& input : pass.subpasses[subpass].inputs) {
            if (input.used() && input.aspects != 0 && input.aspects != all_aspects(pass, input))
                partial.push_back({.subpass = subpass, .inputAttachmentIndex = index, .aspectMask = input.aspects});
            ++index;
        }
    }
    if (!partial.empty())
        arena.chain(head, VkRenderPassInputAttachmentAspectCreateInfo{
                              .sType = VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO,
                              .aspectReferenceCount = count(partial),
                              .pAspectReferences = arena.array(partial)});
}

VkRenderPassCreateInfo spell_legacy(Arena& arena, const RenderPass& pass) {
    auto info = spell_counts<VkRenderPassCreateInfo>(arena, pass, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO);
    info.pAttachments = spell_attachments<VkAttachmentDescription>(arena, pass.attachments);
    info.pSubpasses = arena.array(pass.subpasses, [&](const Subpass& subpass) {
        return spell_subpass<VkSubpassDescription>(arena, subpass,
                                                   spell_references<VkAttachmentReference>(arena, subpass.inputs));
    });
    info.pDependencies = arena.array(pass.dependencies, spell_dependency<VkSubpassDependency>);
    chain_input_aspects(arena, pass, info.pNext);
    if (const auto counts = pass.multiview_info())
        arena.chain(info.pNext,
                    VkRenderPassMultiviewCreateInfo{
                        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                        .subpassCount = counts->subpasses,
                        .pViewMasks = arena.array(pass.subpasses, &Subpass::view_mask, counts->subpasses),
                        .dependencyCount = counts->dependencies,
                        .pViewOffsets = arena.array(pass.dependencies, &Dependency::view_offset, counts->dependencies),
                        .correlationMaskCount = count(pass.correlation_masks),
                        .pCorrelationMasks = arena.array(pass.correlation_masks)});
    return info;
}

VkSubpassDescription2 spell_subpass2(Arena& arena, const RenderPass& pass, const Subpass& subpass) {
    const auto keep = [&](const Reference& reference) {
        return arena.keep(spell_reference<VkAttachmentReference2>(arena, reference));
    };
    const auto* inputs = arena.array(subpass.inputs, [&](const Reference& input) {
        auto reference = spell_reference<VkAttachmentReference2>(arena, input);
        reference.aspectMask = input.aspects != 0 ? input.aspects : all_aspects(pass, input);
        return reference;
    });
    auto out = spell_subpass<VkSubpassDescription2>(arena, subpass, inputs);
    out.viewMask = subpass.view_mask;
    if (subpass.depth_stencil_resolve.used())
        arena.chain(out.pNext, VkSubpassDescriptionDepthStencilResolve{
                                   .sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE,
                                   .depthResolveMode = subpass.depth_resolve_mode,
                                   .stencilResolveMode = subpass.stencil_resolve_mode,
                                   .pDepthStencilResolveAttachment = keep(subpass.depth_stencil_resolve)});
    if (subpass.shading_rate.used())
        arena.chain(out.pNext, VkFragmentShadingRateAttachmentInfoKHR{
                                   .sType = VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR,
                                   .pFragmentShadingRateAttachment = keep(subpass.shading_rate),
                                   .shadingRateAttachmentTexelSize = subpass.shading_rate_texel});
    return out;
}

VkSubpassDependency2 spell_dependency2(Arena& arena, const Dependency& dependency) {
    auto out = spell_dependency<VkSubpassDependency2>(dependency);
    out.viewOffset = dependency.view_offset;
    for (auto link = dependency.chain.rbegin(); link != dependency.chain.rend(); ++link) {
        if (*link == VK_STRUCTURE_TYPE_MEMORY_BARRIER_2)
            arena.chain(out.pNext, memory_barrier2(dependency.barrier));
        else if (*link == VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR)
            arena.chain(out.pNext, VkMemoryBarrierAccessFlags3KHR{.sType = *link,
                                                                  .srcAccessMask3 = dependency.src_access3,
                                                                  .dstAccessMask3 = dependency.dst_access3});
        else // a structure that does not belong here: zeros, and no larger than this one
            arena.chain(out.pNext, VkMemoryBarrier2{.sType = *link});
    }
    return out;
}

VkRenderPassCreateInfo2 spell_current(Arena& arena, const RenderPass& pass) {
    auto info = spell_counts<VkRenderPassCreateInfo2>(arena, pass, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2);
    info.pAttachments = spell_attachments<VkAttachmentDescription2>(arena, pass.attachments);
    info.pSubpasses =
        arena.array(pass.subpasses, [&](const Subpass& subpass) { return spell_subpass2(arena, pass, subpass); });
    info.pDependencies = arena.array(
        pass.dependencies, [&](const Dependency& dependency) { return spell_dependency2(arena, dependency); });
    info.correlatedViewMaskCount = count(pass.correlation_masks);
    info.pCorrelatedViewMasks = arena.array(pass.correlation_masks);
    return info;
}

} // namespace

struct RenderPassInfo::Storage {
    Arena arena;
    const VkRenderPassCreateInfo* legacy = nullptr;
    const VkRenderPassCreateInfo2* current = nullptr;
};

RenderPassInfo::RenderPassInfo(const RenderPass& pass) : storage_(std::make_unique<Storage>()) {
    Arena& arena = storage_->arena;
    if (pass.legacy)
        storage_->legacy = arena.keep(spell_legacy(arena, pass));
    else
        storage_->current = arena.keep(spell_current(arena, pass));
}

RenderPassInfo::~RenderPassInfo() = default;

VkResult RenderPassInfo::create(VkDevice device, PFN_vkCreateRenderPass create1, PFN_vkCreateRenderPass2 create2,
                                VkRenderPass* handle) const {
    return storage_->legacy != nullptr ? create1(device, storage_->legacy, nullptr, handle)
                                       : create2(device, storage_->current, nullptr, handle);
}

VkMemoryBarrier2 memory_barrier2(const Masks& masks) {
    return {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
            .srcStageMask = masks.src.stages,
            .srcAccessMask = masks.src.accesses,
            .dstStageMask = masks.dst.stages,
            .dstAccessMask = masks.dst.accesses};
}

} // namespace vksubpass::spec
