#include "scenario/pass_builder.hpp"

#include "frame/repair.hpp"
#include "scenario/layouts.hpp"

#include <utility>

namespace vksubpass {
namespace {

constexpr VkImageAspectFlagBits depth = VK_IMAGE_ASPECT_DEPTH_BIT, stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

// vkCmdPipelineBarrier has 32-bit masks, and its self-dependency must cover them.
bool permits_legacy_barrier(const Scenario& scenario, const Dependency& dependency) {
    if (dependency.src != dependency.dst)
        return false;
    auto earlier = std::count_if(scenario.dependencies.data(), &dependency, [&](const Dependency& other) {
        return other.src == dependency.src && other.dst == dependency.dst;
    });
    for (const Operation& operation : scenario.subpasses[dependency.src]) {
        if (operation.type->place == Place::barrier && earlier-- == 0)
            return !operation.type->features.has(Feature::synchronization2);
    }
    return false;
}

spec::Dependency spell(const Scenario& scenario, const Dependency& dependency) {
    spec::Dependency spelled = {.src = dependency.src,
                                .dst = dependency.dst,
                                .masks = {.src = dependency.src_scope, .dst = dependency.dst_scope},
                                .flags = dependency.flags,
                                .view_offset = dependency.view_offset};
    const bool chained = scenario.spelling == Spelling::barrier2 && dependency.chain != Chain::nothing;
    if (!chained || permits_legacy_barrier(scenario, dependency))
        spelled.masks = spec::to_legacy(spelled.masks);
    if (chained) {
        spelled.move_masks_to_barrier();
        spelled.masks = dependency.ignored_masks;
        if (dependency.chain != Chain::barrier)
            spelled.chain.insert(dependency.chain == Chain::flags3_then_barrier ? spelled.chain.begin()
                                                                                : spelled.chain.end(),
                                 VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR);
    }
    return spelled;
}

uint32_t add_once(std::vector<spec::Reference>& references, const spec::Reference& reference) {
    const auto index = static_cast<uint32_t>(std::ranges::find(references, reference) - references.begin());
    if (index == references.size())
        references.push_back(reference);
    return index;
}

void order_by_rasterization(spec::Subpass& subpass) {
    for (const spec::Reference& input : subpass.inputs) {
        if (subpass.depth_stencil.attachment == input.attachment ||
            std::ranges::count(subpass.colors, input.attachment, &spec::Reference::attachment) != 0)
            subpass.flags |= spec::rasterization_order_flag(input.aspects);
    }
}

} // namespace

PassBuilder::PassBuilder(const Scenario& scenario, const Frame& frame, uint32_t scenario_resources, bool under_test)
    : scenario_(scenario), frame_(frame), scenario_resources_(scenario_resources), under_test_(under_test),
      pass_{.legacy = scenario.spelling == Spelling::rp1} {
    for (const Dependency& dependency : under_test ? std::span(scenario.dependencies) : std::span<const Dependency>())
        pass_.dependencies.push_back(spell(scenario, dependency));
}

void PassBuilder::begin_subpass(std::span<const Operation> operations) {
    const size_t number = pass_.subpasses.size();
    pass_.subpasses.emplace_back();
    if (!scenario_.view_masks.empty())
        subpass().view_mask = under_test_ ? scenario_.view_masks[number] : frame_.all_layers();
    operations_ = operations;
    barriers_ = 0;
}

uint32_t PassBuilder::color(uint32_t resource) {
    return add_once(subpass().colors, refer(resource));
}

uint32_t PassBuilder::input(uint32_t resource, VkImageAspectFlags aspect) {
    spec::Reference reference = refer(resource);
    reference.aspects = aspect;
    return add_once(subpass().inputs, reference);
}

bool PassBuilder::has_input(uint32_t resource) const {
    return std::ranges::any_of(pass_.subpasses.back().inputs,
                               [&](const spec::Reference& input) { return resources_[input.attachment] == resource; });
}

void PassBuilder::depth_stencil(uint32_t resource) {
    subpass().depth_stencil = refer(resource);
}

void PassBuilder::target(uint32_t resource, VkImageAspectFlags aspect) {
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        color(resource);
    else
        depth_stencil(resource);
}

void PassBuilder::resolve(uint32_t source, uint32_t destination, VkImageAspectFlags aspect) {
    if (aspect != VK_IMAGE_ASPECT_COLOR_BIT) {
        depth_stencil(source);
        subpass().depth_stencil_resolve = refer(destination);
        return;
    }
    const uint32_t index = color(source);
    subpass().resolves.resize(subpass().colors.size());
    subpass().resolves[index] = refer(destination);
}

void PassBuilder::shading_rate(uint32_t resource) {
    subpass().shading_rate = refer(resource);
}

void PassBuilder::density_map(uint32_t resource) {
    pass_.density_map = {.attachment = attach(resource, VK_IMAGE_LAYOUT_GENERAL), .layout = VK_IMAGE_LAYOUT_GENERAL};
    pass_.attachments[pass_.density_map.attachment].store_op = store_op::dont_care;
}

void PassBuilder::clear_on_load(uint32_t resource, VkImageAspectFlags aspect) {
    target(resource, aspect);
    spec::Attachment& description = pass_.attachments[refer(resource).attachment];
    // An aspect that holds no cells goes with the one that does.
    const bool whole = frame_.resources[resource].aspects == aspect;
    if (aspect != stencil || whole)
        description.load_op = load_op::clear;
    if ((spec::aspects_of(description.format) & stencil) != 0 && (aspect == stencil || whole))
        description.stencil_load_op = load_op::clear;
    // The usual way to clear, where no pixel has to survive.
    const bool every_layer = subpass().view_mask == 0 || subpass().view_mask == frame_.all_layers();
    if (under_test_ && scenario_.layouts == Layouts::transitioned && whole && frame_.margin == 0 && every_layer)
        description.initial_layout = VK_IMAGE_LAYOUT_UNDEFINED;
}

const spec::Dependency& PassBuilder::next_self_dependency() {
    const auto number = static_cast<uint32_t>(pass_.subpasses.size()) - 1;
    uint32_t earlier = barriers_++;
    return *std::ranges::find_if(pass_.dependencies, [&](const spec::Dependency& one) {
        return one.src == number && one.dst == number && earlier-- == 0;
    });
}

spec::Reference PassBuilder::refer(uint32_t resource) {
    const VkImageLayout layout = resource < scenario_resources_ ? layout_during(scenario_, operations_, resource)
                                                                : frame_.resources[resource].layout;
    return {.attachment = attach(resource, layout), .layout = layout};
}

uint32_t PassBuilder::attach(uint32_t resource, VkImageLayout layout) {
    const auto index = static_cast<uint32_t>(std::ranges::find(resources_, resource) - resources_.begin());
    if (index < resources_.size())
        return index;
    const Image& image = frame_.image_of(resource);
    spec::Attachment description = {
        .format = image.format, .samples = image.samples, .initial_layout = layout, .final_layout = layout};
    if (under_test_ && resource < scenario_resources_)
        apply_options(description, resource);
    resources_.push_back(resource);
    pass_.attachments.push_back(description);
    return index;
}

void PassBuilder::apply_options(spec::Attachment& description, uint32_t resource) const {
    const Attachment& given = scenario_.attachment(resource);
    const bool undefined = given.from_undefined || given.transient || given.memory_of != nowhere;
    description.initial_layout = undefined ? VK_IMAGE_LAYOUT_UNDEFINED : layout_before(scenario_, resource);
    description.final_layout = layout_after(scenario_, resource);
    description.load_op = given.load_op.value_or(undefined ? load_op::dont_care : load_op::load);
    description.store_op = given.store_op.value_or(given.transient ? store_op::dont_care : store_op::store);
    if ((spec::aspects_of(description.format) & stencil) != 0) {
        description.stencil_load_op = given.stencil_load_op.value_or(description.load_op);
        description.stencil_store_op = given.stencil_store_op.value_or(description.store_op);
    }
}

void PassBuilder::separate_layouts() {
    const auto split = [&](uint32_t attachment, VkImageLayout& layout, std::optional<VkImageLayout>& stencil_layout) {
        const VkImageAspectFlags aspects = spec::aspects_of(pass_.attachments[attachment].format);
        if (aspects == (depth | stencil))
            stencil_layout = spec::layout_for_aspect(layout, stencil);
        if (aspects != VK_IMAGE_ASPECT_COLOR_BIT)
            layout = spec::layout_for_aspect(layout, aspects == stencil ? stencil : depth);
    };
    const auto split_reference = [&](spec::Reference& reference) {
        if (reference.used())
            split(reference.attachment, reference.layout, reference.stencil_layout);
    };
    for (uint32_t index = 0; index < pass_.attachments.size(); ++index) {
        spec::Attachment& attachment = pass_.attachments[index];
        split(index, attachment.initial_layout, attachment.stencil_initial_layout);
        split(index, attachment.final_layout, attachment.stencil_final_layout);
    }
    for (spec::Subpass& one : pass_.subpasses) {
        std::ranges::for_each(one.inputs, split_reference);
        split_reference(one.depth_stencil);
        split_reference(one.depth_stencil_resolve);
        // An input cannot have this layout, even one of which only the stencil is read.
        for (spec::Reference& input : one.inputs) {
            if (input.layout == VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL)
                input.layout = one.depth_stencil.layout = VK_IMAGE_LAYOUT_GENERAL;
        }
    }
}

void PassBuilder::mark_aliases() {
    for (size_t index = 0; index < resources_.size(); ++index) {
        if (std::ranges::any_of(resources_,
                                [&](uint32_t other) { return frame_.are_aliases(resources_[index], other); }))
            pass_.attachments[index].flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT;
    }
}

std::pair<spec::RenderPass, std::vector<uint32_t>> PassBuilder::finish() {
    for (uint32_t resource = 0; under_test_ && resource < scenario_resources_; ++resource) {
        if (scenario_.attachment(resource).unused)
            attach(resource, VK_IMAGE_LAYOUT_GENERAL);
    }
    for (spec::Subpass& one : pass_.subpasses) {
        if (under_test_ && scenario_.unused_color && one.colors.empty())
            one.colors.emplace_back();
        if (!one.resolves.empty())
            one.resolves.resize(one.colors.size());
        if (scenario_.rasterization_order)
            order_by_rasterization(one);
    }
    if (under_test_ && scenario_.layouts == Layouts::separate)
        separate_layouts();
    mark_aliases();
    preserve_attachments(pass_);
    return {std::move(pass_), std::move(resources_)};
}

} // namespace vksubpass
