#include "layers/adversary/passes.hpp"

#include "spec/create_info.hpp"

namespace vksubpass::adversary {

std::string IsolatedPass::key() const {
    const spec::Subpass& subpass = pass.subpasses.front();
    std::string key;
    add_all_to_key(key, pass.attachments);
    add_all_to_key(key, subpass.inputs);
    add_all_to_key(key, subpass.colors);
    add_all_to_key(key, subpass.resolves);
    add_to_key(key, subpass.view_mask, subpass.depth_stencil, subpass.depth_stencil_resolve, subpass.shading_rate,
               subpass.shading_rate_texel, pass.density_map);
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
            const spec::Attachment& attachment = pass.attachments[reference.attachment];
            isolated.attachments.push_back(reference.attachment);
            isolated.pass.attachments.push_back({attachment.format, attachment.samples});
        }
        reference.attachment = static_cast<uint32_t>(index);
        // No other layout lets a shader sample an attachment that the pass stores.
        if (reference.layout != VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT)
            reference.layout = VK_IMAGE_LAYOUT_GENERAL;
    };
    const auto renumber_resolve = [&](spec::Reference& reference) {
        reference.attachment = reference.attachment == resolved ? resolved : VK_ATTACHMENT_UNUSED;
        renumber(reference);
    };
    spec::Subpass only = pass.subpasses[subpass];
    only.preserves.clear();
    std::ranges::for_each(only.inputs, renumber);
    std::ranges::for_each(only.colors, renumber);
    std::ranges::for_each(only.resolves, renumber_resolve);
    if (std::ranges::none_of(only.resolves, &spec::Reference::used))
        only.resolves.clear();
    renumber(only.depth_stencil);
    renumber_resolve(only.depth_stencil_resolve);
    renumber(only.shading_rate);
    isolated.pass.density_map = pass.density_map;
    renumber(isolated.pass.density_map);
    // An input attachment's aspects can be left out only in the legacy spelling.
    for (spec::Reference& input : only.inputs) {
        if (input.used() && input.aspects == 0)
            input.aspects = spec::aspects_of(isolated.pass.attachments[input.attachment].format);
    }

    constexpr spec::Scope everything = {stage::all_commands, memory::memory_read | memory::memory_write};
    isolated.pass.legacy = pass.legacy;
    isolated.pass.subpasses = {std::move(only)};
    isolated.pass.dependencies = {{external, 0, {everything, everything}}, {0, external, {everything, everything}}};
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
                  .create(device_.handle, device_.next.vkCreateRenderPass, device_.next.vkCreateRenderPass2, &pass),
              "vkCreateRenderPass");
    }
    return pass;
}

} // namespace vksubpass::adversary
