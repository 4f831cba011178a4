// Keeps the application's render passes and framebuffers from the driver, which gets isolated ones in their place.
#include "layers/adversary/passes.hpp"

#include "layers/plumbing/decode.hpp"
#include "spec/create_info.hpp"

namespace vksubpass::adversary {
namespace {

template <typename Info>
VkResult create_pass(Adversary& device, VkDevice, const Info* info, Allocator, VkRenderPass* pass) {
    *pass = add_own_object(device.passes, std::make_shared<Pass>(Pass{.info = layer::decode(*info)}));
    return VK_SUCCESS;
}

void get_granularity(Adversary&, VkDevice, VkRenderPass, VkExtent2D* granularity) {
    *granularity = {.width = 1, .height = 1};
}

VkResult create_framebuffer(Adversary& device, VkDevice, const VkFramebufferCreateInfo* info, Allocator,
                            VkFramebuffer* handle) {
    const bool imageless = (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0;
    const Framebuffer framebuffer = {.views = copy_of(info->pAttachments, imageless ? 0 : info->attachmentCount),
                                     .width = info->width,
                                     .height = info->height,
                                     .layers = info->layers};
    *handle = add_own_object(device.framebuffers, std::make_shared<const Framebuffer>(framebuffer));
    return VK_SUCCESS;
}

// A store would race with a shader that samples a read-only aspect. It is left out where the application shows that the
// device can do so.
spec::Attachment isolated_attachment(const spec::Attachment& given, const spec::Reference& use) {
    const auto store_op = [&](VkImageAspectFlagBits aspect) {
        const bool idle = given.store_op_of(aspect) == VK_ATTACHMENT_STORE_OP_NONE &&
                          spec::is_read_only(use.layout_of(aspect), aspect);
        return idle ? VK_ATTACHMENT_STORE_OP_NONE : VK_ATTACHMENT_STORE_OP_STORE;
    };
    if (spec::aspects_of(given.format) == VK_IMAGE_ASPECT_COLOR_BIT)
        return {.format = given.format, .samples = given.samples, .store_op = store_op(VK_IMAGE_ASPECT_COLOR_BIT)};
    return {.format = given.format,
            .samples = given.samples,
            .store_op = store_op(VK_IMAGE_ASPECT_DEPTH_BIT),
            .stencil_store_op = store_op(VK_IMAGE_ASPECT_STENCIL_BIT)};
}

} // namespace

std::string IsolatedPass::key() const {
    const spec::Subpass& subpass = pass.subpasses.front();
    std::string key;
    add_to_key(key, pass.legacy, pass.attachments.size(), subpass.inputs.size(), subpass.colors.size(),
               subpass.resolves.size(), subpass.view_mask, subpass.flags, subpass.depth_resolve_mode,
               subpass.stencil_resolve_mode, subpass.shading_rate_texel);
    for (const spec::Attachment& it : pass.attachments)
        add_to_key(key, it.format, it.samples, it.store_op, it.stencil_store_op);
    const std::vector singles = {subpass.depth_stencil, subpass.depth_stencil_resolve, subpass.shading_rate,
                                 pass.density_map};
    for (const auto* references : {&subpass.inputs, &subpass.colors, &subpass.resolves, &singles}) {
        for (const spec::Reference& it : *references)
            add_to_key(key, it.attachment, it.layout, it.aspects);
    }
    return key;
}

IsolatedPass isolate(const spec::RenderPass& pass, uint32_t subpass, uint32_t resolved) {
    IsolatedPass isolated;
    const auto renumber = [&](spec::Reference& reference) {
        if (!reference.used()) {
            reference = {};
            return;
        }
        const auto index = std::ranges::find(isolated.attachments, reference.attachment) - isolated.attachments.begin();
        if (index == std::ssize(isolated.attachments)) {
            isolated.attachments.push_back(reference.attachment);
            isolated.pass.attachments.push_back(isolated_attachment(pass.attachments[reference.attachment], reference));
        }
        reference = {.attachment = static_cast<uint32_t>(index),
                     .layout = feeds_back(reference) ? feedback_loop : general,
                     .aspects = reference.aspects};
    };
    const auto renumber_resolve = [&](spec::Reference& reference) {
        reference.attachment = reference.attachment == resolved ? resolved : VK_ATTACHMENT_UNUSED;
        renumber(reference);
    };
    spec::Subpass only = pass.subpasses[subpass];
    only.preserves.clear();
    // The references that can write come first, and so decide the store operation.
    std::ranges::for_each(only.colors, renumber);
    renumber(only.depth_stencil);
    std::ranges::for_each(only.resolves, renumber_resolve);
    if (std::ranges::none_of(only.resolves, &spec::Reference::used))
        only.resolves.clear();
    // After a pipeline with no colour attachment, lavapipe 26 gives every later one a single write mask.
    if (only.colors.empty())
        only.colors.emplace_back();
    renumber_resolve(only.depth_stencil_resolve);
    std::ranges::for_each(only.inputs, renumber);
    renumber(only.shading_rate);
    isolated.pass.density_map = pass.density_map;
    renumber(isolated.pass.density_map);

    constexpr spec::Accesses any_access = memory::memory_read | memory::memory_write;
    constexpr spec::Scope outside = {.stages = stage::all_commands, .accesses = any_access};
    constexpr spec::Scope inside = {.stages = stage::all_graphics, .accesses = any_access};
    isolated.pass.legacy = pass.legacy;
    isolated.pass.subpasses = {std::move(only)};
    isolated.pass.dependencies = {{.src = external, .dst = 0, .masks = {.src = outside, .dst = inside}},
                                  {.src = 0, .dst = external, .masks = {.src = inside, .dst = outside}}};
    return isolated;
}

PassCache::~PassCache() {
    for (const auto& [key, pass] : passes_)
        device_.next.vkDestroyRenderPass(device_.handle, pass, nullptr);
}

VkRenderPass PassCache::get(IsolatedPass isolated, uint32_t views) {
    isolated.pass.subpasses.front().view_mask &= views;
    VkRenderPass& pass = passes_[isolated.key()];
    if (pass == VK_NULL_HANDLE) {
        check(spec::RenderPassInfo(isolated.pass)
                  .create(device_.handle, device_.next.vkCreateRenderPass, device_.next.vkCreateRenderPass2, &pass));
    }
    return pass;
}

Hooks pass_hooks() {
    return {GUARDED_HOOK(vkCreateRenderPass, create_pass<VkRenderPassCreateInfo>),
            GUARDED_HOOK(vkCreateRenderPass2, create_pass<VkRenderPassCreateInfo2>),
            RELEASE_HOOK(RenderPass, passes),
            GUARDED_HOOK(vkGetRenderAreaGranularity, get_granularity),
            GUARDED_HOOK(vkCreateFramebuffer, create_framebuffer),
            RELEASE_HOOK(Framebuffer, framebuffers)};
}

} // namespace vksubpass::adversary
