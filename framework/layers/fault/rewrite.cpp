#include "layers/fault/rewrite.hpp"

#include <utility>

namespace vksubpass::fault {
namespace {

using layer::FaultInfo;
using layer::Site;
using layer::Slip;
using spec::Dependency;
using spec::RenderPass;

constexpr spec::Masks no_order = {{stage::top_of_pipe}, {stage::bottom_of_pipe}};

std::optional<VkImageLayout> layout_in(const spec::Subpass& subpass, uint32_t attachment) {
    const std::vector<spec::Reference> uses = subpass.references();
    const auto use = std::ranges::find(uses, attachment, &spec::Reference::attachment);
    return use != uses.end() ? std::optional(use->layout) : std::nullopt;
}

bool is_internal(const Dependency& dependency) {
    return dependency.src != external && dependency.dst != external && dependency.src != dependency.dst;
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
        return !source_uses([&](spec::Reference use) { return layout_in(destination, use.attachment).has_value(); });
    case Site::multiview:
        return source.view_mask != 0;
    case Site::different_views:
        return source.view_mask != destination.view_mask;
    case Site::multisampled:
        return source_uses([&](spec::Reference use) { return pass.attachments[use.attachment].samples > 1; });
    case Site::before_resolve:
        return destination.depth_stencil_resolve.used() ||
               std::ranges::any_of(destination.resolves, &spec::Reference::used);
    default:
        return false;
    }
}

bool is_site(Site site, const RenderPass& pass, size_t index) {
    const Dependency& it = pass.dependencies[index];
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

// Not every spelling allows an empty stage mask, and none an access that no stage makes.
void make_valid(spec::Scope& scope, spec::Stages no_stage, bool graphics_only) {
    scope.stages = scope.stages != 0 ? scope.stages : no_stage;
    const spec::Stages stages =
        spec::expand_stages(scope.stages) & (graphics_only ? spec::expand_stages(stage::all_graphics) : ~0ULL);
    for (const spec::FlagInfo& access : spec::access_table()) {
        if (access.supported_by != 0 && (access.supported_by & stages) == 0)
            scope.accesses &= ~access.bit;
    }
}

spec::Masks weaken(const FaultInfo& fault, spec::Masks masks, const spec::Masks& own) {
    auto& [before, after] = masks;
    const auto lowest = [](uint64_t bits) { return bits & ~(bits - 1); };
    const auto low_word = [](spec::Scope scope) { return spec::Scope{scope.stages & ~0U, scope.accesses & ~0U}; };
    // A barrier may pair a shader stage with reads of acceleration structures only where ray queries are on.
    const auto mix = [](spec::Scope stages, spec::Scope accesses) {
        return spec::Scope{stages.stages, accesses.accesses & ~memory::acceleration_structure_read};
    };
    switch (fault.slip) {
    case Slip::ignore:
        return no_order;
    case Slip::lose_source_stages:
        return {{before.stages & ~fault.bits, before.accesses}, after};
    case Slip::lose_destination_stages:
        return {before, {after.stages & ~fault.bits, after.accesses}};
    case Slip::lose_source_accesses:
        return {{before.stages, before.accesses & ~fault.bits}, after};
    case Slip::lose_destination_accesses:
        return {before, {after.stages, after.accesses & ~fault.bits}};
    case Slip::keep_lowest_stage:
        return {{lowest(before.stages), before.accesses}, {lowest(after.stages), after.accesses}};
    case Slip::keep_lowest_access:
        return {{before.stages, lowest(before.accesses)}, {after.stages, lowest(after.accesses)}};
    case Slip::swap_scopes:
        return {after, before};
    case Slip::truncate:
        return {low_word(before), low_word(after)};
    case Slip::use_own_stages:
        return {mix(own.src, before), mix(own.dst, after)};
    case Slip::use_own_accesses:
        return {mix(before, own.src), mix(after, own.dst)};
    default:
        return masks;
    }
}

void weaken(const FaultInfo& fault, Dependency& dependency) {
    spec::Masks masks = weaken(fault, dependency.effective(), dependency.masks);
    if (masks != dependency.effective()) {
        make_valid(masks.src, no_order.src.stages, dependency.src != external);
        make_valid(masks.dst, no_order.dst.stages, dependency.dst != external);
        (dependency.is_chained() ? dependency.barrier : dependency.masks) = masks;
    }
    int32_t& offset = dependency.view_offset;
    if (fault.slip == Slip::use_own_masks)
        dependency.chain.clear();
    else if (fault.slip == Slip::add_flags)
        dependency.flags |= fault.bits;
    else if (fault.slip == Slip::zero_offset)
        offset = 0;
    else if (fault.slip == Slip::negate_offset)
        offset = -std::max(offset, -INT32_MAX);
    else if (fault.slip == Slip::clamp_offset)
        offset = std::clamp(offset, -1, 1);
}

// An explicit dependency takes the place of the implicit one. With depth left out it still covers colour.
void displace_implicit(RenderPass& pass, uint32_t src, uint32_t dst, bool keep_color) {
    if (std::ranges::any_of(pass.dependencies, [&](const Dependency& it) { return it.src == src && it.dst == dst; }))
        return;
    spec::Masks masks = no_order;
    if (keep_color && src == external)
        masks.dst = {stage::fragment_shader | stage::color_attachment_output,
                     memory::input_attachment_read | memory::color_attachment_read | memory::color_attachment_write};
    else if (keep_color)
        masks.src = {stage::color_attachment_output, memory::color_attachment_write};
    pass.dependencies.push_back({src, dst, masks});
}

void mishandle_attachment(const FaultInfo& fault, uint32_t index, FaultyPass& faulty) {
    RenderPass& pass = faulty.pass;
    spec::Attachment& attachment = pass.attachments[index];
    const VkImageAspectFlags aspects = spec::aspects_of(attachment.format);
    std::vector<uint32_t> users;
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        if (layout_in(pass.subpasses[subpass], index))
            users.push_back(subpass);
    }
    const bool depth = fault.site == Site::depth_attachments && aspects != VK_IMAGE_ASPECT_COLOR_BIT;
    if (users.empty() ||
        !(fault.site == Site::attachments || depth || (fault.site == Site::late_attachments && users.front() != 0)))
        return;
    const VkImageLayout first = *layout_in(pass.subpasses[users.front()], index);
    const VkImageLayout last = *layout_in(pass.subpasses[users.back()], index);
    const bool enters = first != attachment.initial_layout;
    const bool leaves = last != attachment.final_layout;
    if (fault.slip == Slip::no_implicit_incoming && enters)
        displace_implicit(pass, external, users.front(), depth);
    if (fault.slip == Slip::no_implicit_outgoing && leaves)
        displace_implicit(pass, users.back(), external, depth);
    if (fault.slip == Slip::unordered_initial_transition && enters)
        faulty.before.push_back({index, std::exchange(attachment.initial_layout, first), first, aspects});
    if (fault.slip == Slip::unordered_final_transition && leaves)
        faulty.after.push_back({index, last, std::exchange(attachment.final_layout, last), aspects});
    if (fault.slip == Slip::no_preserve) {
        for (spec::Subpass& subpass : pass.subpasses)
            std::erase(subpass.preserves, index);
    }
}

bool is_site(Site site, const layer::PipelineBarrier& barrier, BarrierContext context) {
    switch (site) {
    case Site::barrier:
        return true;
    case Site::legacy_barrier:
        return barrier.legacy;
    case Site::barrier2:
        return !barrier.legacy;
    case Site::image_barrier:
        return !barrier.images.empty();
    case Site::feedback_barrier:
        return (barrier.flags & VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT) != 0;
    case Site::view_local_barrier:
        return (barrier.flags & view_local) != 0;
    case Site::secondary_barrier:
        return context.secondary;
    case Site::barrier_after_blending:
        return context.blending;
    default:
        return false;
    }
}

// Subpasses that share an attachment or a transform feedback buffer must have a dependency, whatever its masks.
bool may_be_required(const RenderPass& pass, const Dependency& dependency) {
    std::vector<uint32_t> last_user(pass.attachments.size(), external);
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        for (const spec::Reference& reference : pass.subpasses[subpass].references()) {
            const uint32_t earlier = std::exchange(last_user[reference.attachment], subpass);
            if (earlier != external && earlier != subpass)
                return true;
        }
    }
    const auto [before, after] = dependency.effective();
    return (spec::expand_stages(before.stages) & spec::expand_stages(after.stages) & stage::transform_feedback) != 0;
}

// A subpass may preserve an attachment only if it depends on one that holds it.
void drop_needless_preserves(RenderPass& pass) {
    for (spec::Subpass& subpass : pass.subpasses)
        subpass.preserves.clear();
}

} // namespace

FaultyPass rewrite(const FaultInfo& fault, const RenderPass& pass) {
    FaultyPass faulty = {pass};
    faulty.pass.dependencies.clear();
    for (size_t index = 0; index < pass.dependencies.size(); ++index) {
        Dependency dependency = pass.dependencies[index];
        if (dependency.src != dependency.dst && is_site(fault.site, pass, index)) {
            // An ignored external dependency leaves the implicit one. Some between subpasses must exist to be valid.
            if (fault.slip == Slip::ignore && (!is_internal(dependency) || !may_be_required(pass, dependency)))
                continue;
            weaken(fault, dependency);
        }
        faulty.pass.dependencies.push_back(dependency);
    }
    if (std::ranges::count_if(faulty.pass.dependencies, is_internal) <
        std::ranges::count_if(pass.dependencies, is_internal))
        drop_needless_preserves(faulty.pass);
    for (uint32_t index = 0; index < pass.attachments.size(); ++index)
        mishandle_attachment(fault, index, faulty);
    return faulty;
}

std::optional<layer::PipelineBarrier> rewrite(const FaultInfo& fault, layer::PipelineBarrier barrier,
                                              BarrierContext context) {
    if (!is_site(fault.site, barrier, context))
        return barrier;
    if (fault.slip == Slip::ignore)
        return std::nullopt;
    const auto weaken_accesses = [&](auto& part) {
        const spec::Masks masks = weaken(fault, layer::masks_of(part), {});
        part.srcAccessMask = masks.src.accesses;
        part.dstAccessMask = masks.dst.accesses;
    };
    std::ranges::for_each(barrier.memory, weaken_accesses);
    std::ranges::for_each(barrier.images, weaken_accesses);
    return barrier;
}

} // namespace vksubpass::fault
