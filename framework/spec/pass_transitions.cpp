// The automatic layout transitions of a render pass, and the implicit dependencies that come with them.
#include "spec/pass_recorder.hpp"

namespace vksubpass::spec {
namespace {

// [renderpass-implicit-dependencies]
constexpr Masks implicit_incoming = {
    .dst = {stage::all_commands, memory::input_attachment_read | memory::color_attachment_read |
                                     memory::color_attachment_write | memory::depth_stencil_attachment_read |
                                     memory::depth_stencil_attachment_write}};
constexpr Masks implicit_outgoing = {
    .src = {stage::all_commands, memory::color_attachment_write | memory::depth_stencil_attachment_write}};
// [renderpass-layout-transitions]
constexpr Stages reading_stages = stage::fragment_shader | stage::early_fragment_tests | stage::late_fragment_tests;
constexpr Masks implicit_read_only = {
    .src = {reading_stages},
    .dst = {reading_stages, memory::input_attachment_read | memory::depth_stencil_attachment_read}};

} // namespace

const PassRecorder::Aspect& PassRecorder::aspect_of(const Event& event) const {
    return *std::ranges::find_if(open_.aspects, [&](const Aspect& aspect) {
        return aspect.attachment == event.attachment_index && aspect.resource == event.resource;
    });
}

// [renderpass-aliasing] The subpasses that use another attachment in the same memory.
std::vector<uint32_t> PassRecorder::users_of_aliases(const Aspect& aspect) const {
    std::vector<uint32_t> users;
    if ((attachment_of(aspect).flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) == 0)
        return users;
    for (const Aspect& other : open_.aspects) {
        const bool overlaps = other.resource == aspect.resource
                                  ? (layers_of(other) & layers_of(aspect)) != 0
                                  : timeline_.are_aliases(other.resource, aspect.resource);
        if (overlaps && other.attachment != aspect.attachment)
            std::ranges::transform(other.uses, std::back_inserter(users), &Use::subpass);
    }
    return users;
}

// Its final transition must then come before the alias is used, and not at the end of the pass.
bool PassRecorder::gives_way_to_alias(const Aspect& aspect) const {
    return !aspect.uses.empty() && std::ranges::any_of(users_of_aliases(aspect), [&](uint32_t subpass) {
        return subpass > aspect.uses.back().subpass;
    });
}

VkImageLayout PassRecorder::layout_before(const Aspect& aspect, size_t use) const {
    return use == 0 ? attachment_of(aspect).initial_layout_of(aspect.bit) : aspect.uses[use - 1].layout;
}

bool PassRecorder::is_between_read_only(const Aspect& aspect, size_t use) {
    return use > 0 && use < aspect.uses.size() && is_read_only(aspect.uses[use - 1].layout, aspect.bit) &&
           is_read_only(aspect.uses[use].layout, aspect.bit);
}

// [renderpass-layout-transitions] Into the layout of a use, or for the one past the last into the final layout.
// [VkAttachmentDescription] An attachment that no subpass uses has that one too.
void PassRecorder::add_transition(const Aspect& aspect, size_t use) {
    const bool is_final = use == aspect.uses.size();
    const VkImageLayout from = layout_before(aspect, use);
    const VkImageLayout to = is_final ? attachment_of(aspect).final_layout_of(aspect.bit) : aspect.uses[use].layout;
    if (from == to)
        return;
    const bool equivalent = layout_for_aspect(from, aspect.bit) == layout_for_aspect(to, aspect.bit);
    Event& event = timeline_.add_event({.resource = aspect.resource,
                                        .layers = layers_of(aspect),
                                        .attachment = use > 0 && !is_final,
                                        .doubtful = equivalent || is_between_read_only(aspect, use)},
                                       Origin::transition, timeline_.advance());
    event.subpass = is_final ? nowhere : aspect.uses[use].subpass;
    event.from_subpass = use == 0 ? nowhere : aspect.uses[use - 1].subpass;
    event.attachment_index = aspect.attachment;
    event.discards = from == VK_IMAGE_LAYOUT_UNDEFINED;
}

// The subpasses of the unbroken run of uses in one layout that ends just before a use, or begins with it.
std::vector<uint32_t> PassRecorder::run_before(const Aspect& aspect, size_t use) {
    std::vector<uint32_t> run;
    for (size_t index = use; index > 0 && aspect.uses[index - 1].layout == aspect.uses[use - 1].layout; --index)
        run.push_back(aspect.uses[index - 1].subpass);
    return run;
}

std::vector<uint32_t> PassRecorder::run_from(const Aspect& aspect, size_t use) {
    std::vector<uint32_t> run;
    for (size_t index = use; index < aspect.uses.size() && aspect.uses[index].layout == aspect.uses[use].layout;
         ++index)
        run.push_back(aspect.uses[index].subpass);
    return run;
}

void PassRecorder::add_implicit_dependencies(const Event& transition) {
    const Aspect& aspect = aspect_of(transition);
    const size_t use = use_in(aspect, transition.subpass);
    if (is_between_read_only(aspect, use)) {
        for (const uint32_t src : run_before(aspect, use)) {
            for (const uint32_t dst : run_from(aspect, use))
                add_edge(Edge::Kind::read_only, {.src = src, .dst = dst, .masks = implicit_read_only}).resource =
                    aspect.resource;
        }
    }
    // Only the first and the final transition have an implicit external dependency.
    if (transition.attachment || aspect.uses.empty())
        return;
    const Dependency implicit =
        use == 0 ? Dependency{.src = external, .dst = transition.subpass, .masks = implicit_incoming}
                 : Dependency{.src = transition.from_subpass, .dst = external, .masks = implicit_outgoing};
    if (std::ranges::none_of(pass_.dependencies, [&](const Dependency& given) {
            return given.src == implicit.src && given.dst == implicit.dst;
        }))
        add_edge(Edge::Kind::implicit, implicit).attachment_index = aspect.attachment;
}

// [renderpass-layout-transitions] [renderpass-aliasing] Lists the dependencies within which the transition happens.
void PassRecorder::anchor(Event& transition) {
    const Aspect& aspect = aspect_of(transition);
    const size_t use = use_in(aspect, transition.subpass);
    const std::vector<uint32_t> leaving = run_before(aspect, use);
    const std::vector<uint32_t> entering = run_from(aspect, use);
    std::vector<uint32_t> users = users_of_aliases(aspect);
    std::ranges::transform(aspect.uses, std::back_inserter(users), &Use::subpass);
    const auto among = [&](std::span<const uint32_t> subpasses, Span span) {
        return std::ranges::any_of(subpasses,
                                   [&](uint32_t subpass) { return open_.subpasses[subpass].begin == span.begin; });
    };
    const auto follows = [&](const Edge& edge) {
        if (!leaving.empty())
            return among(leaving, edge.first);
        if (edge.starts_outside())
            return aspect.uses.empty() || among(users, edge.second);
        // The dependency that separates it from an alias.
        return edge.first.end < transition.position && among(users, edge.first) && among(entering, edge.second);
    };
    const auto precedes = [&](const Edge& edge) {
        if (!entering.empty())
            return among(entering, edge.second);
        if (edge.ends_outside())
            return aspect.uses.empty() || among(users, edge.first);
        return edge.second.begin > transition.position && among(leaving, edge.first) && among(users, edge.second);
    };
    for (auto index = static_cast<uint32_t>(open_.first_edge); index < timeline_.edges_.size(); ++index) {
        const Edge& edge = timeline_.edges_[index];
        const bool applies = edge.kind == Edge::Kind::dependency || edge.kind == Edge::Kind::implicit ||
                             (edge.kind == Edge::Kind::read_only && edge.resource == aspect.resource);
        if (applies && follows(edge))
            transition.follows.push_back(index);
        if (applies && precedes(edge))
            transition.precedes.push_back(index);
    }
}

} // namespace vksubpass::spec
