// The rules of the commands that depend on a render pass's dependencies.
#include "spec/flag_rules.hpp"

#include <bit>

namespace vksubpass::spec {
namespace {

// Whether a barrier lies inside a self-dependency is asked twice: with the benefit of each doubt, and without.
struct Leniency {
    bool lenient;
    Stages existing;     // the stages that count
    Accesses told_apart; // and the accesses
};

bool scope_covers(const Leniency& reading, Scope outer, Scope inner, Stages (*logical_scope)(Stages)) {
    // ALL_COMMANDS narrows on the side that favours the reading.
    if (reading.lenient)
        inner.stages = as_graphics(inner.stages);
    else
        outer.stages = as_graphics(outer.stages);
    // The order of other pipelines, which share DRAW_INDIRECT, plays no part in a subpass.
    const auto in_subpass = [&](Stages stages) {
        return logical_scope(stages) & expand_stages(stages | stage::all_graphics);
    };
    if ((in_subpass(inner.stages) & reading.existing & ~in_subpass(outer.stages)) != 0)
        return false;
    for (Accesses left = expand_accesses(inner.accesses) & reading.told_apart; left != 0; left &= left - 1) {
        const Accesses access = Accesses{1} << std::countr_zero(left);
        // The strict reading also counts an access that the stage cannot perform.
        const Stages performing =
            expand_stages(inner.stages) & (reading.lenient ? supporting_stages(access) : ~Stages{0}) & reading.existing;
        // MEMORY_READ and MEMORY_WRITE stand only for the accesses that are valid beside their stages.
        const bool misplaced = !reading.lenient && (inner.accesses & ~outer.accesses & access) != 0 &&
                               (certain_stages(outer.stages) & supporting_stages(access)) == 0;
        const Stages covered =
            (expand_accesses(outer.accesses) & access) != 0 && !misplaced ? expand_stages(outer.stages) : 0;
        if ((performing & ~covered) != 0 || (!reading.lenient && covered == 0))
            return false;
    }
    return true;
}

bool covers(const Leniency& reading, const Dependency& dependency, const Masks& barrier) {
    const Masks& outer = dependency.effective();
    return scope_covers(reading, outer.src, barrier.src, first_scope) &&
           scope_covers(reading, outer.dst, barrier.dst, second_scope);
}

// Counts only the stages and accesses that the device has.
Leniency lenient_reading(const Vocabulary& device, std::span<const Masks> barriers) {
    Leniency reading{.lenient = true,
                     .existing = certain_stages(stage::all_graphics) & ~device.disabled_stages(),
                     .told_apart = device.wide.accesses & ~memory::shader_read};

    for (const Masks& masks : barriers)
        reading.existing |=
            certain_stages(as_graphics(masks.src.stages | masks.dst.stages)) & ~expand_stages(stage::all_graphics);
    return reading;
}

// It is unclear whether one self-dependency must cover the whole command, or one each barrier in it.
Answer permitted(const RenderPass& pass, const SubpassBarrier& command, const Vocabulary& device,
                 const std::vector<Masks>& barriers) {
    std::vector<const Dependency*> candidates;
    for (const Dependency& dependency : pass.dependencies)
        if (dependency.src == command.subpass && dependency.dst == command.subpass &&
            (dependency.flags & ~command.flags & (by_region | view_local)) == 0)
            candidates.push_back(&dependency);
    const Leniency strict{.lenient = false, .existing = ~Stages{0}, .told_apart = ~Accesses{0}};
    const Leniency lenient = lenient_reading(device, barriers);
    const bool whole = std::ranges::any_of(candidates, [&](const Dependency* dependency) {
        // The rule does not name DEVICE_GROUP, but with it the barrier's scopes take in other devices' work.
        return (command.flags & ~dependency->flags & VK_DEPENDENCY_DEVICE_GROUP_BIT) == 0 &&
               std::ranges::all_of(barriers,
                                   [&](const Masks& barrier) { return covers(strict, *dependency, barrier); });
    });
    const bool each = !candidates.empty() && std::ranges::all_of(barriers, [&](const Masks& barrier) {
        return std::ranges::any_of(candidates,
                                   [&](const Dependency* dependency) { return covers(lenient, *dependency, barrier); });
    });
    // A stage or access that the device lacks has no scope to speak of.
    const bool named = std::ranges::all_of(barriers, [&](const Masks& barrier) {
        const Scope both = barrier.src | barrier.dst;
        return (both.stages & (device.disabled_stages() | ~device.wide.stages)) == 0 &&
               (both.accesses & ~device.wide.accesses) == 0;
    });
    return whole && named ? Answer::yes : answer(each) & Answer::maybe;
}

void check_barrier_masks(Ruling& ruling, const SubpassBarrier& command, const Vocabulary& device, const Masks& masks) {
    struct Names {
        std::string_view legacy, wide, source_rule, destination_rule;
    };
    constexpr Names by_kind[] = {
        {"VkMemoryBarrier", "VkMemoryBarrier2", "srcAccessMask-02815", "dstAccessMask-02816"},
        {"VkBufferMemoryBarrier", "VkBufferMemoryBarrier2", "pBufferMemoryBarriers-02817",
         "pBufferMemoryBarriers-02818"},
        {"VkImageMemoryBarrier", "VkImageMemoryBarrier2", "pImageMemoryBarriers-02819", "pImageMemoryBarriers-02820"},
    };
    const Names& names = by_kind[static_cast<size_t>(command.kind)];
    const auto check_side = [&](std::string_view side, Scope scope, std::string_view support_rule) {
        const MaskSite site{.side = side, .narrows = Answer::maybe};
        if (!command.legacy)
            return check_wide_masks(ruling, device, scope, site, names.wide);
        check_legacy_masks(ruling, device, scope, site,
                           {.stages = "vkCmdPipelineBarrier",
                            .accesses = names.legacy,
                            .support_rule = "vkCmdPipelineBarrier-" + std::string(support_rule)});
        ruling.add(needs_ray_query(scope, ruling.release()) & answer(!device.features.has(Feature::rayQuery)),
                   "vkCmdPipelineBarrier-", side, "AccessMask-06257");
    };
    check_side("src", masks.src, names.source_rule);
    check_side("dst", masks.dst, names.destination_rule);
}

void check_image_barrier(Ruling& ruling, const Subpass& subpass, const SubpassBarrier& command, std::string_view name) {
    const auto names_it = [&](const Reference& reference) { return reference.attachment == command.attachment; };
    const bool feeds_back = std::ranges::any_of(subpass.inputs, names_it) &&
                            (std::ranges::any_of(subpass.colors, names_it) || names_it(subpass.depth_stencil));
    ruling.add(!feeds_back, name, "-image-04073");
    ruling.add(command.old_layout != command.new_layout, name, "-oldLayout-01181");
    for (const Reference& reference : subpass.references())
        ruling.add(command.legacy && names_it(reference) && reference.layout != command.old_layout, name,
                   "-oldLayout-10758");
}

// What a dependency orders, however it is spelled.
Dependency meaning_of(const Dependency& dependency) {
    const auto plain = [](Scope scope, Stages (*logical_scope)(Stages)) {
        const Stages stages = as_graphics(scope.stages);
        return scope.accesses == 0 ? Scope{logical_scope(stages), 0}
                                   : Scope{expand_stages(stages), expand_accesses(scope.accesses)};
    };
    const Masks& masks = dependency.effective();
    return {.src = dependency.src,
            .dst = dependency.dst,
            .masks = {.src = plain(masks.src, first_scope), .dst = plain(masks.dst, second_scope)},
            .flags = dependency.flags,
            .view_offset = dependency.view_offset};
}

bool means_no_more(const RenderPass& pass, const RenderPass& other) {
    return std::ranges::all_of(pass.dependencies, [&](const Dependency& dependency) {
        return std::ranges::count(other.dependencies, meaning_of(dependency), meaning_of) != 0;
    });
}

} // namespace

std::vector<Masks> SubpassBarrier::effective() const {
    std::vector<Masks> all = barriers;
    if (legacy) {
        if (all.empty())
            all.emplace_back();
        for (Masks& masks : all) {
            for (const Masks& other : barriers) {
                masks.src.stages |= other.src.stages;
                masks.dst.stages |= other.dst.stages;
            }
        }
    }
    return all;
}

Validity check(const RenderPass& pass, const SubpassBarrier& barrier, const Features& features, uint32_t release) {
    const std::string_view name = barrier.legacy ? "vkCmdPipelineBarrier" : "vkCmdPipelineBarrier2";
    const Vocabulary device(features);
    const Subpass& subpass = pass.subpasses.at(barrier.subpass);
    const std::vector<Masks> barriers = barrier.effective();
    Ruling ruling(release);
    Stages sources = 0, destinations = 0;
    for (const Masks& masks : barriers) {
        check_barrier_masks(ruling, barrier, device, masks);
        sources |= masks.src.stages;
        destinations |= masks.dst.stages;
    }
    ruling.add(!barrier.legacy && !features.has(Feature::synchronization2), name, "-synchronization2-03848");
    ruling.add((barrier.flags & ~device.dependency_flags) != 0, barrier.legacy ? name : "VkDependencyInfo",
               "-dependencyFlags-parameter");
    ruling.add(!permitted(pass, barrier, device, barriers), name, "-None-07889");
    ruling.add(has_framebuffer_stage(sources) & has_other_than_framebuffer_stages(destinations), name, "-None-07890");
    ruling.add(has_framebuffer_stage(sources) & answer((barrier.flags & by_region) == 0), name,
               "-dependencyFlags-07891");
    // Only in a dependency is ALL_COMMANDS said to mean ALL_GRAPHICS.
    const bool all_commands = (sources & (stage::all_commands | stage::bottom_of_pipe)) != 0 ||
                              (destinations & (stage::all_commands | stage::top_of_pipe)) != 0;
    ruling.add(leaves_graphics(sources | destinations) | (answer(all_commands) & Answer::maybe), name, "-None-07892");
    ruling.add(std::popcount(subpass.view_mask) > 1 && (barrier.flags & view_local) == 0, name, "-None-07893");
    if (barrier.kind != SubpassBarrier::Kind::memory && !barrier.barriers.empty()) {
        ruling.add(barrier.kind == SubpassBarrier::Kind::buffer, name, "-bufferMemoryBarrierCount-01178");
        ruling.add(barrier.changes_queue_family, name, "-srcQueueFamilyIndex-01182");
        if (barrier.kind == SubpassBarrier::Kind::image)
            check_image_barrier(ruling, subpass, barrier, name);
    }
    return ruling.take();
}

Validity check_begin(const RenderPass& pass, const Begin& begin) {
    const Stages unsupported = unsupported_on(begin.queue);
    Ruling ruling;
    const auto check_masks = [&](const Masks& masks) {
        ruling.add((masks.src.stages & unsupported) != 0, begin.legacy ? "vkCmdBeginRenderPass-srcStageMask-06451"
                                                                       : "vkCmdBeginRenderPass2-srcStageMask-06453");
        ruling.add((masks.dst.stages & unsupported) != 0, begin.legacy ? "vkCmdBeginRenderPass-dstStageMask-06452"
                                                                       : "vkCmdBeginRenderPass2-dstStageMask-06454");
    };
    for (const Dependency& dependency : pass.dependencies) {
        check_masks(dependency.effective());
        ruling.doubting([&] { check_masks(dependency.masks); });
    }
    return ruling.take();
}

// Compatible passes are "identical" but for some attachment fields, which may or may not go by meaning.
Validity check_reuse(const RenderPass& pass, const Reuse& reuse) {
    constexpr std::string_view rules[] = {"VkRenderPassBeginInfo-renderPass-00904",
                                          "vkCmdExecuteCommands-pBeginInfo-06020", "vkCmdDraw-renderPass-02684"};
    const RenderPass& other = reuse.made_for;
    const bool same_views =
        pass.correlation_masks == other.correlation_masks &&
        std::ranges::equal(pass.subpasses, other.subpasses, {}, &Subpass::view_mask, &Subpass::view_mask);
    const Answer same_dependencies =
        agreement(pass.dependencies == other.dependencies, means_no_more(pass, other) && means_no_more(other, pass));
    Ruling ruling;
    ruling.add(!(answer(same_views) & same_dependencies), rules[static_cast<size_t>(reuse.object)]);
    return ruling.take();
}

} // namespace vksubpass::spec
