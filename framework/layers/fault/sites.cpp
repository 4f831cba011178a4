#include "layers/fault/sites.hpp"

namespace vksubpass::fault {
namespace {

using layer::Site;
using spec::Dependency;
using spec::RenderPass;

constexpr VkImageAspectFlagBits depth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlagBits stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

bool resolves(const spec::Subpass& subpass) {
    return subpass.depth_stencil_resolve.used() || std::ranges::any_of(subpass.resolves, &spec::Reference::used);
}

bool format_has(Site site, VkFormat format) {
    const auto is_one_of = [&](std::initializer_list<VkFormat> some) { return std::ranges::count(some, format) != 0; };
    switch (site) {
    case Site::normalized_format:
        return is_one_of(
            {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM});
    case Site::srgb_format:
        return is_one_of({VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB});
    case Site::bgra_format:
        return format >= VK_FORMAT_B8G8R8A8_UNORM && format <= VK_FORMAT_B8G8R8A8_SRGB;
    case Site::packed_format:
        return (format >= VK_FORMAT_A2R10G10B10_UNORM_PACK32 && format <= VK_FORMAT_A2B10G10R10_SINT_PACK32) ||
               format == VK_FORMAT_B10G11R11_UFLOAT_PACK32;
    case Site::wide_format:
        return (format >= VK_FORMAT_R16G16B16_UNORM && format <= VK_FORMAT_R16G16B16A16_SFLOAT) ||
               (format >= VK_FORMAT_R32G32_UINT && format <= VK_FORMAT_R64G64B64A64_SFLOAT);
    default:
        return false;
    }
}

bool attachment_has(Site site, const spec::Attachment& attachment, const spec::Reference& use) {
    const VkImageAspectFlags aspects = spec::aspects_of(attachment.format);
    const auto any_aspect = [&](auto test) {
        return std::ranges::any_of(
            std::array{VK_IMAGE_ASPECT_COLOR_BIT, depth, stencil},
            [&](VkImageAspectFlagBits aspect) { return (aspects & aspect) != 0 && test(aspect); });
    };
    const auto loads = [&](VkAttachmentLoadOp op) {
        return any_aspect([&](VkImageAspectFlagBits aspect) { return attachment.load_op_of(aspect) == op; });
    };
    const auto stores = [&](VkAttachmentStoreOp op) {
        return any_aspect([&](VkImageAspectFlagBits aspect) { return attachment.store_op_of(aspect) == op; });
    };
    const bool both = aspects == (depth | stencil);
    switch (site) {
    case Site::load_clear:
        return loads(VK_ATTACHMENT_LOAD_OP_CLEAR);
    case Site::load_dont_care:
        return loads(VK_ATTACHMENT_LOAD_OP_DONT_CARE);
    case Site::load_none:
        return loads(VK_ATTACHMENT_LOAD_OP_NONE);
    case Site::store_dont_care:
        return stores(VK_ATTACHMENT_STORE_OP_DONT_CARE);
    case Site::store_none:
        return stores(VK_ATTACHMENT_STORE_OP_NONE);
    case Site::separate_stencil_ops:
        return both &&
               (attachment.load_op != attachment.stencil_load_op || attachment.store_op != attachment.stencil_store_op);
    case Site::separate_stencil_layout:
        return both &&
               (use.stencil_layout || spec::is_read_only(use.layout, depth) != spec::is_read_only(use.layout, stencil));
    case Site::from_undefined:
        return attachment.initial_layout == VK_IMAGE_LAYOUT_UNDEFINED;
    case Site::may_alias:
        return (attachment.flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) != 0;
    case Site::other_sample_count:
        return attachment.samples != VK_SAMPLE_COUNT_1_BIT && attachment.samples != VK_SAMPLE_COUNT_4_BIT;
    default:
        return format_has(site, attachment.format);
    }
}

bool has_read_only_depth(const RenderPass& pass, const spec::Subpass& subpass) {
    const spec::Reference& use = subpass.depth_stencil;
    return use.used() && (spec::aspects_of(pass.attachments[use.attachment].format) & depth) != 0 &&
           spec::is_read_only(use.layout, depth);
}

bool has_unused_attachment(const RenderPass& pass) {
    for (uint32_t attachment = 0; attachment < pass.attachments.size(); ++attachment) {
        const auto uses_it = [&](const spec::Subpass& subpass) { return use_in(subpass, attachment).has_value(); };
        if (attachment != pass.density_map.attachment && std::ranges::none_of(pass.subpasses, uses_it))
            return true;
    }
    return false;
}

bool subpass_has(Site site, const RenderPass& pass, uint32_t index) {
    if (index == external)
        return false;
    const spec::Subpass& subpass = pass.subpasses[index];
    switch (site) {
    case Site::unused_attachment:
        return has_unused_attachment(pass);
    case Site::read_only_depth:
        return has_read_only_depth(pass, subpass);
    case Site::many_colors:
        return std::ranges::count_if(subpass.colors, &spec::Reference::used) > 2;
    case Site::many_inputs:
        return std::ranges::count_if(subpass.inputs, &spec::Reference::used) > 2;
    case Site::resolve_with_depth:
        return subpass.depth_stencil.used() && std::ranges::any_of(subpass.resolves, &spec::Reference::used);
    default:
        return std::ranges::any_of(subpass.references(), [&](const spec::Reference& use) {
            return attachment_has(site, pass.attachments[use.attachment], use);
        });
    }
}

bool is_site_between(Site site, const RenderPass& pass, const Dependency& dependency) {
    const spec::Subpass& source = pass.subpasses[dependency.src];
    const spec::Subpass& destination = pass.subpasses[dependency.dst];
    const auto source_uses = [&](auto test) { return std::ranges::any_of(source.references(), test); };
    switch (site) {
    case Site::internal:
        return true;
    case Site::beyond_32_subpasses:
        return dependency.dst >= 32;
    case Site::skipping:
        return dependency.dst > dependency.src + 1;
    case Site::no_shared_attachment:
        return !source_uses([&](spec::Reference use) { return use_in(destination, use.attachment).has_value(); });
    case Site::multiview:
        return source.view_mask != 0;
    case Site::different_views:
        return source.view_mask != destination.view_mask;
    case Site::multisampled:
        return source_uses([&](spec::Reference use) { return pass.attachments[use.attachment].samples > 1; });
    case Site::before_resolve:
        return resolves(destination);
    case Site::after_resolve:
        return resolves(source);
    case Site::beyond_8_views:
        return (source.view_mask & destination.view_mask) >> 8 != 0;
    default:
        return false;
    }
}

} // namespace

std::optional<spec::Reference> use_in(const spec::Subpass& subpass, uint32_t attachment) {
    const std::vector<spec::Reference> uses = subpass.references();
    const auto use = std::ranges::find(uses, attachment, &spec::Reference::attachment);
    return use != uses.end() ? std::optional(*use) : std::nullopt;
}

bool is_internal(const Dependency& dependency) {
    return dependency.src != external && dependency.dst != external && dependency.src != dependency.dst;
}

bool is_site(Site site, const RenderPass& pass, size_t index) {
    const Dependency& it = pass.dependencies[index];
    if (layer::is_among(site, Site::load_clear, Site::unused_attachment))
        return subpass_has(site, pass, it.src) || subpass_has(site, pass, it.dst);
    if (depends_on_instance(site))
        return true;
    const auto earlier = std::span(pass.dependencies).first(index);
    const auto later = std::span(pass.dependencies).subspan(index + 1);
    const auto same_pair = [&](const Dependency& other) { return other.src == it.src && other.dst == it.dst; };
    const auto fans = [&](uint32_t Dependency::* shared) {
        return is_internal(it) && std::ranges::any_of(earlier, [&](const Dependency& other) {
                   return is_internal(other) && other.*shared == it.*shared && !same_pair(other);
               });
    };
    switch (site) {
    case Site::any:
        return true;
    case Site::incoming:
        return it.src == external;
    case Site::outgoing:
        return it.dst == external;
    case Site::incoming_to_later:
        return it.src == external && it.dst != 0;
    case Site::outgoing_from_earlier:
        return it.dst == external && it.src + 1 != pass.subpasses.size();
    case Site::legacy:
        return pass.legacy;
    case Site::unchained:
        return !pass.legacy && !it.is_chained();
    case Site::chained:
        return it.is_chained();
    case Site::chained_second:
        return it.is_chained() && it.chain.front() != VK_STRUCTURE_TYPE_MEMORY_BARRIER_2;
    case Site::first:
        return earlier.empty() && !later.empty();
    case Site::last:
        return later.empty() && !earlier.empty();
    case Site::pair_repeated:
        return std::ranges::any_of(earlier, same_pair);
    case Site::pair_superseded:
        return std::ranges::any_of(later, same_pair);
    case Site::fan_in:
        return fans(&Dependency::dst);
    case Site::fan_out:
        return fans(&Dependency::src);
    case Site::execution_only:
        return !spec::has_write(it.effective().src.accesses);
    case Site::by_region_flag:
        return (it.flags & by_region) != 0;
    case Site::view_local_flag:
        return (it.flags & view_local) != 0;
    case Site::device_group_flag:
        return (it.flags & VK_DEPENDENCY_DEVICE_GROUP_BIT) != 0;
    case Site::negative_offset:
        return it.view_offset < 0;
    case Site::positive_offset:
        return it.view_offset > 0;
    case Site::legacy_offset:
        return pass.legacy && it.view_offset != 0;
    default:
        return is_internal(it) && is_site_between(site, pass, it);
    }
}

bool depends_on_instance(Site site) {
    return layer::is_among(site, Site::transient, Site::depth_comparison);
}

bool is_site(Site site, const RenderPass& pass, const PassInstance& instance) {
    using View = PassInstance::View;
    const auto any_view = [&](auto test) { return std::ranges::any_of(instance.views, test); };
    const auto any_subpass = [&](auto test) { return std::ranges::any_of(pass.subpasses, test); };
    switch (site) {
    case Site::transient:
        return any_view([](View view) { return (view.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0; });
    case Site::shared_memory:
        return any_view(&View::shares_memory);
    case Site::sampled_depth:
        return !instance.views.empty() && any_subpass([&](const spec::Subpass& subpass) {
            return has_read_only_depth(pass, subpass) &&
                   (instance.views[subpass.depth_stencil.attachment].usage & VK_IMAGE_USAGE_SAMPLED_BIT) != 0;
        });
    case Site::mip_level:
        return any_view(&View::mip_level);
    case Site::base_layer:
        return any_view(&View::base_layer);
    case Site::imageless:
        return instance.imageless;
    case Site::layered_input:
        return instance.layers > 1 && any_subpass([](const spec::Subpass& subpass) { return !subpass.inputs.empty(); });
    case Site::several_bins:
        return std::max(instance.width, instance.height) > 1024;
    case Site::megapixel:
        return uint64_t{instance.width} * instance.height >= 1'000'000;
    case Site::depth_comparison:
        return instance.writes_compared_depth;
    default:
        return false;
    }
}

bool is_site(Site site, const layer::Barriers& barriers, BarrierContext context) {
    spec::Masks all;
    const auto add = [&](const auto& part) {
        const spec::Masks masks = layer::masks_of(part);
        all = {.src = all.src | masks.src, .dst = all.dst | masks.dst};
    };
    std::ranges::for_each(barriers.memory, add);
    std::ranges::for_each(barriers.buffers, add);
    std::ranges::for_each(barriers.images, add);
    if (context.event)
        return site == Site::event || site == (barriers.legacy ? Site::legacy_event : Site::event2);
    if (!context.in_pass) {
        // One with a layout transition is more than a link.
        const auto keeps_layout = [](const VkImageMemoryBarrier2& it) { return it.oldLayout == it.newLayout; };
        return std::ranges::all_of(barriers.images, keeps_layout) &&
               ((site == Site::barrier_without_source && all.src.accesses == 0) ||
                (site == Site::barrier_without_destination && all.dst.accesses == 0));
    }
    const bool feedback = (barriers.flags & VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT) != 0;
    switch (site) {
    case Site::barrier:
        return true;
    case Site::legacy_barrier:
        return barriers.legacy;
    case Site::barrier2:
        return !barriers.legacy;
    case Site::image_barrier:
        return !barriers.images.empty();
    case Site::feedback_barrier:
        return feedback;
    case Site::depth_feedback_barrier:
        return feedback && (all.src.accesses & memory::depth_stencil_attachment_write) != 0;
    case Site::view_local_barrier:
        return (barriers.flags & view_local) != 0;
    case Site::secondary_barrier:
        return context.secondary;
    case Site::barrier_after_blending:
        return context.blending;
    case Site::multisampled_barrier:
        return context.multisampled;
    default:
        return false;
    }
}

} // namespace vksubpass::fault
