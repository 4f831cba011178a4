#include "scenario/passes.hpp"

#include <utility>

namespace vksubpass {
namespace {

VkImageLayout attachment_layout(const Store& store) {
    return store.medium == Medium::color ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                         : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
}

VkImageLayout optimal_layout(const Kind& kind, const Store& store) {
    switch (kind.use) {
    case Use::attachment:
        return attachment_layout(store);
    case Use::input_attachment:
    case Use::sampled_image:
        return store.medium == Medium::color ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
                                             : VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    case Use::rate_attachment:
        return VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR;
    case Use::transfer:
        return kind.writes() ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    default:
        return VK_IMAGE_LAYOUT_GENERAL;
    }
}

bool is_attachment_under_test(const Plan& plan, uint32_t resource) {
    return std::ranges::any_of(plan.steps, [&](const Step& step) {
        return step.phase == Phase::pass && step.operation.resource == resource && step.kind().is_attachment() &&
               step.kind().use != Use::density_map;
    });
}

// Only the pass under test makes transitions, so the steps of one subpass, or of one side of it, share a layout.
VkImageLayout layout_during(const Plan& plan, const Step& step) {
    const uint32_t resource = step.operation.resource;
    const Store& store = plan.stores[resource];
    if (store.used_as(Use::feedback_loop))
        return VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
    if (plan.scenario.layouts == Layouts::general || !is_attachment_under_test(plan, resource))
        return VK_IMAGE_LAYOUT_GENERAL;
    std::optional<VkImageLayout> shared;
    for (const Step& other : plan.steps) {
        if (other.phase != step.phase || other.subpass != step.subpass || other.operation.resource != resource ||
            other.kind().is_barrier())
            continue;
        const VkImageLayout own = optimal_layout(other.kind(), store);
        shared = shared.value_or(own) == own ? own : VK_IMAGE_LAYOUT_GENERAL;
    }
    return shared.value_or(VK_IMAGE_LAYOUT_GENERAL);
}

void choose_layouts(Plan& plan) {
    for (Step& step : plan.steps)
        step.layout = layout_during(plan, step);
    for (uint32_t index = 0; index < plan.stores.size(); ++index) {
        Store& store = plan.stores[index];
        if (store.owner != nowhere && store.used_as(Use::attachment))
            store.layout_before = store.layout_after = attachment_layout(store);
        const auto uses = [&](const Step& step) {
            return step.operation.resource == index && !step.kind().is_barrier();
        };
        const auto first = std::ranges::find_if(plan.steps, uses);
        const auto last = std::find_if(plan.steps.rbegin(), plan.steps.rend(), uses);
        if (first == plan.steps.end())
            continue;
        const bool transitioned =
            plan.scenario.layouts == Layouts::transitioned && is_attachment_under_test(plan, index);
        store.layout_before =
            transitioned && first->phase == Phase::pass ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : first->layout;
        store.layout_after =
            transitioned && last->phase == Phase::pass ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL : last->layout;
    }
}

class PassBuilder {
public:
    PassBuilder(Plan& plan, uint32_t index) : plan_(plan), pass_(plan.passes[index]), under_test_(index == 0) {
        pass_.info.legacy = plan.scenario.spelling == Spelling::rp1;
        pass_.info.subpasses.resize(under_test_ ? plan.scenario.subpasses.size() : 1);
        for (uint32_t subpass = 0; plan.is_multiview() && subpass < pass_.info.subpasses.size(); ++subpass)
            pass_.info.subpasses[subpass].view_mask =
                under_test_ ? plan.scenario.view_masks[subpass] : plan.all_layers();
    }

    void add(const Step& step) {
        spec::Subpass& subpass = pass_.info.subpasses[step.subpass];
        const Kind& kind = step.kind();
        if (kind.role == PassRole::resolves_into || kind.role == PassRole::resolves_from) {
            add_resolve(subpass, step);
            return;
        }
        if (kind.is_attachment()) {
            const spec::Reference reference = refer(step.operation.resource, step);
            if (kind.use == Use::input_attachment)
                add_once(subpass.inputs, {reference.attachment, reference.layout, store(step).aspect()});
            else if (kind.use == Use::rate_attachment)
                subpass.shading_rate = reference;
            else if (kind.use == Use::density_map)
                pass_.info.density_map = reference;
            else if (kind.medium == Medium::color)
                add_once(subpass.colors, reference);
            else
                subpass.depth_stencil = reference;
        }
        if (step.witness != nowhere && plan_.color_target(step) == step.witness)
            add_once(subpass.colors, refer(step.witness, step));
    }

private:
    [[nodiscard]] const Store& store(const Step& step) const { return plan_.stores[step.operation.resource]; }

    static void add_once(std::vector<spec::Reference>& references, const spec::Reference& reference) {
        if (std::ranges::find(references, reference) == references.end())
            references.push_back(reference);
    }

    void add_resolve(spec::Subpass& subpass, const Step& step) {
        const bool into = step.kind().role == PassRole::resolves_into;
        const spec::Reference source = refer(step.accessed(), step);
        const spec::Reference target = refer(into ? step.operation.resource : step.witness, step);
        if (step.kind().medium == Medium::color) {
            subpass.colors = {source};
            subpass.resolves = {target};
        } else {
            subpass.depth_stencil = source;
            subpass.depth_stencil_resolve = target;
        }
    }

    spec::Reference refer(uint32_t index, const Step& step) {
        const Store& store = plan_.stores[index];
        const VkImageLayout layout = index == step.operation.resource ? step.layout : store.layout_before;
        const auto attachment = static_cast<uint32_t>(std::ranges::find(pass_.stores, index) - pass_.stores.begin());
        if (attachment < pass_.stores.size())
            return {attachment, layout};
        spec::Attachment description = {.format = store.format->vulkan,
                                        .samples = store.multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
                                        .initial_layout = under_test_ ? store.layout_before : layout,
                                        .final_layout = under_test_ ? store.layout_after : layout};
        if (step.kind().role == PassRole::clears) {
            description.load_op = description.stencil_load_op = VK_ATTACHMENT_LOAD_OP_CLEAR;
            // The usual way to clear, where no pixel has to survive.
            if (under_test_ && plan_.scenario.layouts == Layouts::transitioned && plan_.scenario.margin == 0 &&
                plan_.views(step) == plan_.all_layers())
                description.initial_layout = VK_IMAGE_LAYOUT_UNDEFINED;
        }
        if (store.used_as(Use::density_map))
            description.store_op = VK_ATTACHMENT_STORE_OP_DONT_CARE;
        pass_.stores.push_back(index);
        pass_.info.attachments.push_back(description);
        return {attachment, layout};
    }

    Plan& plan_;
    Pass& pass_;
    bool under_test_;
};

spec::Dependency spell(const Dependency& dependency, Spelling spelling, bool legacy_masks) {
    spec::Dependency spelled = {dependency.src,
                                dependency.dst,
                                {dependency.src_scope, dependency.dst_scope},
                                dependency.flags,
                                dependency.view_offset};
    const bool chained = spelling == Spelling::barrier2 && dependency.chain != Chain::nothing;
    if (!chained || legacy_masks)
        spelled.masks = {spec::to_legacy(dependency.src_scope), spec::to_legacy(dependency.dst_scope)};
    if (chained) {
        spelled.barrier = std::exchange(spelled.masks, dependency.decoy);
        spelled.chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
        if (dependency.chain != Chain::barrier) {
            spelled.chain.insert(dependency.chain == Chain::flags3_then_barrier ? spelled.chain.begin()
                                                                                : spelled.chain.end(),
                                 VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR);
        }
    }
    return spelled;
}

// An attachment is lost in a subpass that depends on one holding it, unless that subpass holds it too.
// The text makes no exception for one that has already been stored.
void preserve_attachments(spec::RenderPass& pass) {
    for (uint32_t attachment = 0; attachment < pass.attachments.size(); ++attachment) {
        std::vector<bool> holds;
        for (const spec::Subpass& subpass : pass.subpasses) {
            const std::vector<spec::Reference> uses = subpass.references();
            holds.push_back(std::ranges::find(uses, attachment, &spec::Reference::attachment) != uses.end());
        }
        for (uint32_t subpass = 0; subpass < holds.size(); ++subpass) {
            if (!holds[subpass] && std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& dependency) {
                    return dependency.dst == subpass && dependency.src != external && holds[dependency.src];
                })) {
                holds[subpass] = true;
                pass.subpasses[subpass].preserves.push_back(attachment);
            }
        }
    }
}

// In lavapipe a pipeline without colour attachments turns independent write masks off for all later ones. That is no
// matter of dependencies, so a plan that needs such masks gives every subpass a colour attachment, if only an unused
// one.
void keep_write_masks_independent(Plan& plan) {
    const auto has_several = [](const spec::Subpass& subpass) { return subpass.colors.size() > 1; };
    if (std::ranges::none_of(plan.passes.front().info.subpasses, has_several))
        return;
    for (Pass& pass : plan.passes) {
        for (spec::Subpass& subpass : pass.info.subpasses)
            subpass.colors.resize(std::max<size_t>(1, subpass.colors.size()));
    }
}

} // namespace

void describe_passes(Plan& plan) {
    choose_layouts(plan);
    for (uint32_t index = 0; index < plan.passes.size(); ++index) {
        PassBuilder builder(plan, index);
        for (const Step& step : plan.steps) {
            if (step.pass == index)
                builder.add(step);
        }
    }
    spec::RenderPass& pass = plan.passes.front().info;
    for (uint32_t index = 0; index < plan.scenario.dependencies.size(); ++index) {
        // vkCmdPipelineBarrier has 32-bit masks, and its self-dependency must cover them.
        const bool legacy_masks = std::ranges::any_of(plan.steps, [&](const Step& step) {
            return step.dependency == index && step.kind().command == Command::barrier;
        });
        pass.dependencies.push_back(spell(plan.scenario.dependencies[index], *plan.scenario.spelling, legacy_masks));
    }
    preserve_attachments(pass);
    keep_write_masks_independent(plan);
}

} // namespace vksubpass
