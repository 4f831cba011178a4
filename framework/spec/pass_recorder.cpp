// The course of a render pass on a timeline, and its explicit dependencies.
#include "spec/pass_recorder.hpp"

#include <bit>

namespace vksubpass::spec {

void PassRecorder::find_aspects() {
    for (uint32_t index = 0; index < pass_.attachments.size(); ++index) {
        const Binding& binding = open_.bindings[index];
        const VkImageAspectFlags bits = aspects_of(pass_.attachments[index].format);
        const auto lowest = static_cast<VkImageAspectFlagBits>(1U << std::countr_zero(bits));
        const bool has_stencil = (bits & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 && binding.stencil_resource != nowhere;
        if (binding.resource != nowhere && (lowest != VK_IMAGE_ASPECT_STENCIL_BIT || !has_stencil))
            open_.aspects.push_back({.attachment = index, .bit = lowest, .resource = binding.resource});
        if (has_stencil)
            open_.aspects.push_back(
                {.attachment = index, .bit = VK_IMAGE_ASPECT_STENCIL_BIT, .resource = binding.stencil_resource});
    }
    for (uint32_t subpass = 0; subpass < pass_.subpasses.size(); ++subpass) {
        const std::vector<Reference> references = pass_.subpasses[subpass].references();
        for (Aspect& aspect : open_.aspects) {
            const auto use = std::ranges::find(references, aspect.attachment, &Reference::attachment);
            if (use != references.end())
                aspect.uses.push_back({.subpass = subpass, .layout = use->layout_of(aspect.bit)});
        }
    }
}

void PassRecorder::open_subpass() {
    const auto subpass = static_cast<uint32_t>(open_.subpasses.size());
    for (const Aspect& aspect : open_.aspects) {
        if (const size_t use = use_in(aspect, subpass); use < aspect.uses.size())
            add_transition(aspect, use);
    }
    open_.subpasses.push_back({.begin = timeline_.advance()});
    for (const Aspect& aspect : open_.aspects)
        add_load(aspect, subpass);
}

void PassRecorder::close_subpass() {
    const auto subpass = static_cast<uint32_t>(open_.subpasses.size()) - 1;
    const Subpass& description = pass_.subpasses[subpass];
    for (size_t index = 0; index < description.resolves.size(); ++index)
        add_resolve(description.colors[index], description.resolves[index], subpass);
    add_resolve(description.depth_stencil, description.depth_stencil_resolve, subpass);
    for (const Aspect& aspect : open_.aspects)
        add_store(aspect, subpass);

    const uint32_t end = open_.subpasses.back().end = timeline_.advance();
    for (Edge& barrier : edges())
        barrier.second.end = std::min(barrier.second.end, end);
    for (const Aspect& aspect : open_.aspects) {
        if (gives_way_to_alias(aspect) && aspect.uses.back().subpass == subpass)
            add_transition(aspect, aspect.uses.size());
    }
}

void PassRecorder::close_pass() {
    for (const Aspect& aspect : open_.aspects) {
        if (!gives_way_to_alias(aspect))
            add_transition(aspect, aspect.uses.size());
    }
    instance().positions.end = timeline_.advance();
    instance().end_event = timeline_.events_.size();
    extend_event_waits();
    for (const Dependency& dependency : pass_.dependencies) {
        // A self-dependency orders nothing itself.
        if (dependency.src != dependency.dst)
            add_edge(Edge::Kind::dependency, dependency);
    }
    for (const Event& event : events()) {
        if (event.is_automatic_transition())
            add_implicit_dependencies(event);
    }
    std::ranges::stable_sort(edges(), {}, [](const Edge& edge) { return edge.second.begin; });
    for (Event& event : events()) {
        if (event.is_automatic_transition())
            anchor(event);
    }
    for (const Aspect& aspect : open_.aspects)
        mark_missing_operations(aspect);
}

// The index of the subpass among the aspect's uses, or one past the last where it does not use the aspect.
size_t PassRecorder::use_in(const Aspect& aspect, uint32_t subpass) {
    return std::ranges::find(aspect.uses, subpass, &Use::subpass) - aspect.uses.begin();
}

// [renderpass-layout-transitions] With multiview, those of every view that some subpass has.
uint32_t PassRecorder::layers_of(const Aspect& aspect) const {
    const uint32_t views = pass_.all_views();
    const Binding& binding = open_.bindings[aspect.attachment];
    return views != 0 ? views << binding.base_layer : binding.layers;
}

// [VkSubpassDependency]
Edge& PassRecorder::add_edge(Edge::Kind kind, const Dependency& dependency) {
    const Span before = {.end = instance().positions.begin};
    const Span after = {.begin = instance().positions.end};
    return timeline_.edges_.emplace_back(
        Edge{.kind = kind,
             .masks = dependency.effective(),
             .flags = dependency.flags,
             .view_offset = dependency.view_offset,
             .first = dependency.src == external ? before : open_.subpasses[dependency.src],
             .second = dependency.dst == external ? after : open_.subpasses[dependency.dst],
             .first_views = views_of(dependency.src),
             .second_views = views_of(dependency.dst),
             .pass = static_cast<uint32_t>(timeline_.passes_.size()) - 1});
}

// [synchronization-submission-order] A wait in a subpass holds back what follows the pass, but no other subpass.
void PassRecorder::extend_event_waits() {
    for (size_t index = open_.first_edge, end = timeline_.edges_.size(); index < end; ++index) {
        if (Edge wait = timeline_.edges_[index]; wait.kind == Edge::Kind::event) {
            wait.second = {.begin = instance().positions.end};
            timeline_.edges_.push_back(wait);
        }
    }
}

uint32_t Timeline::begin_pass(const RenderPass& pass, std::vector<Binding> attachments) {
    const uint32_t position = advance();
    open_ = {.pass = &pass, .bindings = std::move(attachments), .first_edge = edges_.size()};
    passes_.push_back({.positions = {.begin = position},
                       .first_event = events_.size(),
                       .end_event = events_.size(),
                       .multiview = pass.subpasses.front().view_mask != 0});
    PassRecorder recorder(*this);
    recorder.find_aspects();
    recorder.open_subpass();
    return position;
}

uint32_t Timeline::next_subpass() {
    PassRecorder recorder(*this);
    recorder.close_subpass();
    recorder.open_subpass();
    return open_.subpasses.back().begin;
}

uint32_t Timeline::end_pass() {
    PassRecorder recorder(*this);
    recorder.close_subpass();
    recorder.close_pass();
    open_ = {};
    return position_;
}

} // namespace vksubpass::spec
