// What a render pass adds to a timeline by itself.
#include "spec/timeline.hpp"

#include <bit>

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

constexpr Scope color_read = {stage::color_attachment_output, memory::color_attachment_read};
constexpr Scope color_write = {stage::color_attachment_output, memory::color_attachment_write};

// [renderpass-load-operations]
Scope load_scope(VkImageAspectFlagBits aspect, bool writes) {
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        return writes ? color_write : color_read;
    return {stage::early_fragment_tests,
            writes ? memory::depth_stencil_attachment_write : memory::depth_stencil_attachment_read};
}

// [renderpass-store-operations]
Scope store_scope(VkImageAspectFlagBits aspect) {
    return aspect == VK_IMAGE_ASPECT_COLOR_BIT
               ? color_write
               : Scope{stage::late_fragment_tests, memory::depth_stencil_attachment_write};
}

} // namespace

class PassRecorder {
public:
    explicit PassRecorder(Timeline& timeline) : timeline_(timeline), open_(timeline.open_), pass_(*open_.pass) {}

    void find_aspects() {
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

    void open_subpass() {
        const auto subpass = static_cast<uint32_t>(open_.subpasses.size());
        for (const Aspect& aspect : open_.aspects) {
            if (const size_t use = use_in(aspect, subpass); use < aspect.uses.size())
                add_transition(aspect, use);
        }
        open_.subpasses.push_back({.begin = timeline_.advance()});
        for (const Aspect& aspect : open_.aspects)
            add_load(aspect, subpass);
    }

    void close_subpass() {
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

    void close_pass() {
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

private:
    using Aspect = Timeline::Aspect;
    using Use = Timeline::Use;

    PassInstance& instance() { return timeline_.passes_.back(); }
    std::span<Event> events() { return std::span(timeline_.events_).subspan(instance().first_event); }
    std::span<Edge> edges() { return std::span(timeline_.edges_).subspan(open_.first_edge); }
    [[nodiscard]] const Attachment& attachment_of(const Aspect& aspect) const {
        return pass_.attachments[aspect.attachment];
    }
    [[nodiscard]] uint32_t views_of(uint32_t subpass) const {
        return subpass == external ? ~0U : std::max(pass_.subpasses[subpass].view_mask, 1U);
    }

    // The number of uses where the subpass has none.
    static size_t use_in(const Aspect& aspect, uint32_t subpass) {
        return std::ranges::find(aspect.uses, subpass, &Use::subpass) - aspect.uses.begin();
    }

    [[nodiscard]] const Aspect* find_aspect(uint32_t attachment, VkImageAspectFlags bits) const {
        const auto found = std::ranges::find_if(open_.aspects, [&](const Aspect& aspect) {
            return aspect.attachment == attachment && (aspect.bit & bits) != 0;
        });
        return found == open_.aspects.end() ? nullptr : &*found;
    }

    [[nodiscard]] const Aspect& aspect_of(const Event& event) const {
        return *std::ranges::find_if(open_.aspects, [&](const Aspect& aspect) {
            return aspect.attachment == event.attachment_index && aspect.resource == event.resource;
        });
    }

    // [renderpass-layout-transitions] With multiview, those of every view that some subpass has.
    [[nodiscard]] uint32_t layers_of(const Aspect& aspect) const {
        const uint32_t views = pass_.all_views();
        const Binding& binding = open_.bindings[aspect.attachment];
        return views != 0 ? views << binding.base_layer : binding.layers;
    }

    // [renderpass-aliasing] The subpasses that use another attachment in the same memory.
    [[nodiscard]] std::vector<uint32_t> users_of_aliases(const Aspect& aspect) const {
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
    [[nodiscard]] bool gives_way_to_alias(const Aspect& aspect) const {
        return !aspect.uses.empty() && std::ranges::any_of(users_of_aliases(aspect), [&](uint32_t subpass) {
            return subpass > aspect.uses.back().subpass;
        });
    }

    // [renderpass-multiview] Each view is loaded at its own first use and stored at its last. The operations of a
    // shading-rate attachment are ignored.
    [[nodiscard]] uint32_t views_to_load_or_store(const Aspect& aspect, uint32_t subpass, Origin origin) const {
        if (use_in(aspect, subpass) == aspect.uses.size() ||
            pass_.subpasses[subpass].shading_rate.attachment == aspect.attachment)
            return 0;
        uint32_t views = views_of(subpass);
        for (const Use& use : aspect.uses) {
            if (origin == Origin::load ? use.subpass < subpass : use.subpass > subpass)
                views &= ~views_of(use.subpass);
        }
        return views;
    }

    [[nodiscard]] bool load_writes(const Aspect& aspect) const { return attachment_of(aspect).load_writes(aspect.bit); }

    // [renderpass-store-operations] NONE is DONT_CARE once the pass has written the attachment, and no access
    // otherwise.
    bool store_writes(const Aspect& aspect) {
        if (attachment_of(aspect).store_op_of(aspect.bit) != VK_ATTACHMENT_STORE_OP_NONE)
            return true;
        return std::ranges::any_of(events(), [&](const Event& event) {
            return is_use_of(aspect, event) && event.writes && event.origin != Origin::transition;
        });
    }

    [[nodiscard]] bool is_use_of(const Aspect& aspect, const Event& event) const {
        return event.resource == aspect.resource && (event.layers & layers_of(aspect)) != 0 &&
               use_in(aspect, event.subpass) < aspect.uses.size();
    }

    // [limits-separateDepthStencilAttachmentAccess] It matters only where the other aspect has no such write itself.
    template <class Writes>
    uint32_t rewritten_with(const Aspect& aspect, Writes writes) {
        const Aspect* other = find_aspect(aspect.attachment, ~VkImageAspectFlags{aspect.bit});
        return other != nullptr && writes(aspect) && !writes(*other) ? other->resource : nowhere;
    }

    // Adds a copy of the event for each view.
    void add_operation(const Aspect& aspect, const Event& model, uint32_t views) {
        const Binding& binding = open_.bindings[aspect.attachment];
        timeline_.work_.push_back({.position = model.position, .stages = model.scope.stages});
        for (; views != 0; views &= views - 1) {
            Event& event = timeline_.add_event(model, model.origin, model.position);
            event.resource = aspect.resource;
            event.view = std::countr_zero(views);
            event.layers = instance().multiview ? 1U << event.view << binding.base_layer : binding.layers;
            event.attachment_index = aspect.attachment;
            event.discards = model.discards;
            event.other_aspect = model.other_aspect;
        }
    }

    void add_load(const Aspect& aspect, uint32_t subpass) {
        const VkAttachmentLoadOp operation = attachment_of(aspect).load_op_of(aspect.bit);
        const uint32_t views = views_to_load_or_store(aspect, subpass, Origin::load);
        if (views == 0 || operation == VK_ATTACHMENT_LOAD_OP_NONE)
            return;
        Event load = {{.scope = load_scope(aspect.bit, load_writes(aspect))}};
        load.origin = Origin::load;
        load.position = timeline_.advance();
        load.discards = operation == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        load.other_aspect = rewritten_with(aspect, [&](const Aspect& one) { return load_writes(one); });
        add_operation(aspect, load, views);
    }

    void add_store(const Aspect& aspect, uint32_t subpass) {
        const uint32_t views = views_to_load_or_store(aspect, subpass, Origin::store);
        if (views == 0 || !store_writes(aspect))
            return;
        Event store = {{.scope = store_scope(aspect.bit)}};
        store.origin = Origin::store;
        store.position = timeline_.advance();
        store.discards = attachment_of(aspect).store_op_of(aspect.bit) != VK_ATTACHMENT_STORE_OP_STORE;
        store.other_aspect = rewritten_with(aspect, [&](const Aspect& one) { return store_writes(one); });
        add_operation(aspect, store, views);
    }

    // [renderpass-resolve-operations] Depth and stencil too are resolved with colour attachment accesses. The events of
    // one resolve are the read of its source, the read of its target, and the write.
    void add_resolve(const Reference& source, const Reference& target, uint32_t subpass) {
        const Subpass& description = pass_.subpasses[subpass];
        const auto is_resolved = [&](const Aspect& aspect) {
            const VkResolveModeFlagBits mode = aspect.bit == VK_IMAGE_ASPECT_DEPTH_BIT
                                                   ? description.depth_resolve_mode
                                                   : description.stencil_resolve_mode;
            return aspect.bit == VK_IMAGE_ASPECT_COLOR_BIT || mode != VK_RESOLVE_MODE_NONE;
        };
        for (const Aspect& into : open_.aspects) {
            const Aspect* from =
                into.attachment == target.attachment ? find_aspect(source.attachment, into.bit) : nullptr;
            if (from == nullptr || !is_resolved(into))
                continue;
            Event access = {{.scope = color_read, .attachment = true}};
            access.origin = Origin::resolve;
            access.position = timeline_.advance();
            add_operation(*from, access, views_of(subpass));
            access.doubtful = true;
            add_operation(into, access, views_of(subpass));
            access.doubtful = false;
            access.scope = color_write;
            access.other_aspect = rewritten_with(into, is_resolved);
            add_operation(into, access, views_of(subpass));
        }
    }

    [[nodiscard]] VkImageLayout layout_before(const Aspect& aspect, size_t use) const {
        return use == 0 ? attachment_of(aspect).initial_layout_of(aspect.bit) : aspect.uses[use - 1].layout;
    }

    [[nodiscard]] static bool is_between_read_only(const Aspect& aspect, size_t use) {
        return use > 0 && use < aspect.uses.size() && is_read_only(aspect.uses[use - 1].layout, aspect.bit) &&
               is_read_only(aspect.uses[use].layout, aspect.bit);
    }

    // [renderpass-layout-transitions] Into the layout of a use, or for the one past the last into the final layout.
    // [VkAttachmentDescription] An attachment that no subpass uses has that one too.
    void add_transition(const Aspect& aspect, size_t use) {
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

    // [VkSubpassDependency]
    Edge& add_edge(Edge::Kind kind, const Dependency& dependency) {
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
    void extend_event_waits() {
        for (size_t index = open_.first_edge, end = timeline_.edges_.size(); index < end; ++index) {
            if (Edge wait = timeline_.edges_[index]; wait.kind == Edge::Kind::event) {
                wait.second = {.begin = instance().positions.end};
                timeline_.edges_.push_back(wait);
            }
        }
    }

    // The subpasses of the unbroken run of uses in one layout that ends just before a use, or begins with it.
    static std::vector<uint32_t> run_before(const Aspect& aspect, size_t use) {
        std::vector<uint32_t> run;
        for (size_t index = use; index > 0 && aspect.uses[index - 1].layout == aspect.uses[use - 1].layout; --index)
            run.push_back(aspect.uses[index - 1].subpass);
        return run;
    }
    static std::vector<uint32_t> run_from(const Aspect& aspect, size_t use) {
        std::vector<uint32_t> run;
        for (size_t index = use; index < aspect.uses.size() && aspect.uses[index].layout == aspect.uses[use].layout;
             ++index)
            run.push_back(aspect.uses[index].subpass);
        return run;
    }

    void add_implicit_dependencies(const Event& transition) {
        const Aspect& aspect = aspect_of(transition);
        const size_t use = use_in(aspect, transition.subpass);
        if (is_between_read_only(aspect, use)) {
            for (const uint32_t src : run_before(aspect, use)) {
                for (const uint32_t dst : run_from(aspect, use))
                    add_edge(Edge::Kind::read_only, {.src = src, .dst = dst, .masks = implicit_read_only}).resource =
                        aspect.resource;
            }
        }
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

    // [renderpass-layout-transitions] [renderpass-aliasing]
    void anchor(Event& transition) {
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

    void mark_missing_operations(const Aspect& aspect) {
        const bool without_load = attachment_of(aspect).load_op_of(aspect.bit) == VK_ATTACHMENT_LOAD_OP_NONE;
        const bool without_store = !store_writes(aspect);
        if (!without_load && !without_store)
            return;
        for (Event& event : events()) {
            if (event.attachment && is_use_of(aspect, event)) {
                event.without_load = without_load;
                event.without_store = without_store;
            }
        }
    }

    Timeline& timeline_;
    Timeline::OpenPass& open_;
    const RenderPass& pass_;
};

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
