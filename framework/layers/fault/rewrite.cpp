#include "layers/fault/rewrite.hpp"

#include <utility>

namespace vksubpass::fault {
namespace {

using layer::FaultInfo;
using layer::Mistake;
using layer::Site;
using spec::Dependency;
using spec::RenderPass;
using spec::Scope;

constexpr spec::Masks no_order = {.src = {.stages = stage::top_of_pipe}, .dst = {.stages = stage::bottom_of_pipe}};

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
    const auto on_each_side = [&](auto change) {
        change(masks.src, own.src);
        change(masks.dst, own.dst);
    };
    // A barrier may pair a shader stage with reads of acceleration structures only where ray queries are on.
    constexpr spec::Accesses portable = ~memory::acceleration_structure_read;
    switch (fault.mistake) {
    case Mistake::ignore:
        return no_order;
    case Mistake::lose_source_stages:
        masks.src.stages &= ~fault.bits;
        break;
    case Mistake::lose_destination_stages:
        masks.dst.stages &= ~fault.bits;
        break;
    case Mistake::lose_source_accesses:
        masks.src.accesses &= ~fault.bits;
        break;
    case Mistake::lose_destination_accesses:
        masks.dst.accesses &= ~fault.bits;
        break;
    case Mistake::keep_lowest_stage:
        on_each_side([](Scope& scope, Scope) { scope.stages &= ~(scope.stages - 1); });
        break;
    case Mistake::keep_lowest_access:
        on_each_side([](Scope& scope, Scope) { scope.accesses &= ~(scope.accesses - 1); });
        break;
    case Mistake::swap_scopes:
        std::swap(masks.src, masks.dst);
        break;
    case Mistake::truncate:
        on_each_side([](Scope& scope, Scope) {
            scope = {.stages = scope.stages & UINT32_MAX, .accesses = scope.accesses & UINT32_MAX};
        });
        break;
    case Mistake::use_own_stages:
        on_each_side(
            [](Scope& scope, Scope its) { scope = {.stages = its.stages, .accesses = scope.accesses & portable}; });
        break;
    case Mistake::use_own_accesses:
        on_each_side([](Scope& scope, Scope its) { scope.accesses = its.accesses & portable; });
        break;
    default:
        break;
    }
    return masks;
}

void weaken(const FaultInfo& fault, Dependency& dependency) {
    spec::Masks masks = weaken(fault, dependency.effective(), dependency.masks);
    if (masks != dependency.effective()) {
        make_valid(masks.src, no_order.src.stages, dependency.src != external);
        make_valid(masks.dst, no_order.dst.stages, dependency.dst != external);
        (dependency.is_chained() ? dependency.barrier : dependency.masks) = masks;
    }
    int32_t& offset = dependency.view_offset;
    if (fault.mistake == Mistake::use_own_masks)
        dependency.chain.clear();
    else if (fault.mistake == Mistake::add_flags)
        dependency.flags |= fault.bits;
    else if (fault.mistake == Mistake::zero_offset)
        offset = 0;
    else if (fault.mistake == Mistake::negate_offset)
        offset = -std::max(offset, -INT32_MAX);
    else if (fault.mistake == Mistake::clamp_offset)
        offset = std::clamp(offset, -1, 1);
}

// An explicit dependency takes the place of the implicit one. With depth left out it still covers colour.
void displace_implicit(RenderPass& pass, uint32_t src, uint32_t dst, bool keep_color) {
    if (std::ranges::any_of(pass.dependencies, [&](const Dependency& it) { return it.src == src && it.dst == dst; }))
        return;
    spec::Masks masks = no_order;
    if (keep_color && src == external)
        masks.dst = {.stages = stage::fragment_shader | stage::color_attachment_output,
                     .accesses = memory::input_attachment_read | memory::color_attachment_read |
                                 memory::color_attachment_write};
    else if (keep_color)
        masks.src = {.stages = stage::color_attachment_output, .accesses = memory::color_attachment_write};
    pass.dependencies.push_back({.src = src, .dst = dst, .masks = masks});
}

void mishandle_attachment(const FaultInfo& fault, uint32_t index, FaultyPass& faulty) {
    RenderPass& pass = faulty.pass;
    spec::Attachment& attachment = pass.attachments[index];
    const VkImageAspectFlags aspects = spec::aspects_of(attachment.format);
    std::vector<uint32_t> users;
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        if (use_in(pass.subpasses[subpass], index))
            users.push_back(subpass);
    }
    const bool depth = fault.site == Site::depth_attachments && aspects != VK_IMAGE_ASPECT_COLOR_BIT;
    if (users.empty() ||
        !(fault.site == Site::attachments || depth || (fault.site == Site::late_attachments && users.front() != 0)))
        return;
    const VkImageLayout first = use_in(pass.subpasses[users.front()], index)->layout;
    const VkImageLayout last = use_in(pass.subpasses[users.back()], index)->layout;
    const bool enters = first != attachment.initial_layout;
    const bool leaves = last != attachment.final_layout;
    if (fault.mistake == Mistake::no_implicit_incoming && enters)
        displace_implicit(pass, external, users.front(), depth);
    if (fault.mistake == Mistake::no_implicit_outgoing && leaves)
        displace_implicit(pass, users.back(), external, depth);
    // A barrier in the place of a transition would have to know of aliases, and of the stencil aspect's own layouts.
    const auto has_stencil_layout = [&](uint32_t user) { return use_in(pass.subpasses[user], index)->stencil_layout; };
    const bool movable = attachment.flags == 0 && !attachment.stencil_initial_layout &&
                         !attachment.stencil_final_layout && !has_stencil_layout(users.front()) &&
                         !has_stencil_layout(users.back());
    if (fault.mistake == Mistake::unordered_initial_transition && enters && movable) {
        faulty.before.push_back({.attachment = index,
                                 .from = std::exchange(attachment.initial_layout, first),
                                 .to = first,
                                 .aspects = aspects});
    }
    if (fault.mistake == Mistake::unordered_final_transition && leaves && movable) {
        faulty.after.push_back({.attachment = index,
                                .from = last,
                                .to = std::exchange(attachment.final_layout, last),
                                .aspects = aspects});
    }
    if (fault.mistake == Mistake::no_preserve) {
        for (spec::Subpass& subpass : pass.subpasses)
            std::erase(subpass.preserves, index);
    }
}

// Subpasses that share an attachment, memory or a transform feedback buffer must have a dependency, whatever its masks.
bool may_be_required(const RenderPass& pass, const Dependency& dependency) {
    if (std::ranges::any_of(pass.attachments, &spec::Attachment::flags))
        return true;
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

// A subpass may preserve an attachment only if it depends on one that holds it. Where a dependency could be removed,
// no two subpasses share an attachment, so none needs preserving.
void drop_needless_preserves(RenderPass& pass) {
    for (spec::Subpass& subpass : pass.subpasses)
        subpass.preserves.clear();
}

} // namespace

FaultyPass rewrite(const FaultInfo& fault, const RenderPass& pass) {
    FaultyPass faulty = {.pass = pass};
    faulty.pass.dependencies.clear();
    for (size_t index = 0; index < pass.dependencies.size(); ++index) {
        Dependency dependency = pass.dependencies[index];
        if (dependency.src != dependency.dst && is_site(fault.site, pass, index)) {
            // An ignored external dependency leaves the implicit one. Some between subpasses must exist to be valid.
            if (fault.mistake == Mistake::ignore && (!is_internal(dependency) || !may_be_required(pass, dependency)))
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

std::optional<layer::Barriers> rewrite(const FaultInfo& fault, layer::Barriers barriers, BarrierContext context) {
    if (!is_site(fault.site, barriers, context))
        return barriers;
    if (fault.mistake == Mistake::ignore && context.in_pass && !context.event)
        return std::nullopt;
    // Layout transitions have to stay, and the source stages of a wait must be those of its events.
    const auto weaken_part = [&](auto& part) {
        if (fault.mistake == Mistake::ignore) {
            part.dstStageMask = no_order.dst.stages;
            part.dstAccessMask = 0;
            return;
        }
        const spec::Masks masks = weaken(fault, layer::masks_of(part), {});
        part.srcAccessMask = masks.src.accesses;
        part.dstAccessMask = masks.dst.accesses;
    };
    std::ranges::for_each(barriers.memory, weaken_part);
    std::ranges::for_each(barriers.buffers, weaken_part);
    std::ranges::for_each(barriers.images, weaken_part);
    return barriers;
}

} // namespace vksubpass::fault
