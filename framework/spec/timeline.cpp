#include "spec/timeline.hpp"

#include <bit>
#include <format>

namespace vksubpass::spec {
namespace {

constexpr Masks implicit_incoming = {
    {},
    {stage::all_commands, memory::input_attachment_read | memory::color_attachment_read |
                              memory::color_attachment_write | memory::depth_stencil_attachment_read |
                              memory::depth_stencil_attachment_write}};
constexpr Masks implicit_outgoing = {
    {stage::all_commands, memory::color_attachment_write | memory::depth_stencil_attachment_write}, {}};

bool is_color(const Attachment& attachment) {
    return aspects_of(attachment.format) == VK_IMAGE_ASPECT_COLOR_BIT;
}

Scope load_scope(const Attachment& attachment) {
    const bool reads = attachment.load == VK_ATTACHMENT_LOAD_OP_LOAD;
    if (is_color(attachment))
        return {stage::color_attachment_output, reads ? memory::color_attachment_read : memory::color_attachment_write};
    return {stage::early_fragment_tests,
            reads ? memory::depth_stencil_attachment_read : memory::depth_stencil_attachment_write};
}

Scope store_scope(const Attachment& attachment) {
    return is_color(attachment) ? Scope{stage::color_attachment_output, memory::color_attachment_write}
                                : Scope{stage::late_fragment_tests, memory::depth_stencil_attachment_write};
}

std::optional<VkImageLayout> layout_in(std::span<const Reference> uses, uint32_t attachment) {
    const auto use = std::ranges::find(uses, attachment, &Reference::attachment);
    return use == uses.end() ? std::nullopt : std::optional(use->layout);
}

// The nearest subpass before (step -1) or after (step +1) the given one that uses the attachment.
uint32_t neighbouring_use(std::span<const std::vector<Reference>> uses, uint32_t attachment, uint32_t subpass,
                          int step) {
    for (subpass += step; subpass < uses.size(); subpass += step) {
        if (layout_in(uses[subpass], attachment))
            return subpass;
    }
    return nowhere;
}

// The unbroken run of uses in one layout that starts at a subpass and goes in one direction.
std::vector<uint32_t> run_in_layout(std::span<const std::vector<Reference>> uses, uint32_t attachment, uint32_t subpass,
                                    int step) {
    std::vector<uint32_t> run;
    while (subpass != nowhere &&
           (run.empty() || layout_in(uses[subpass], attachment) == layout_in(uses[run.front()], attachment))) {
        run.push_back(subpass);
        subpass = neighbouring_use(uses, attachment, subpass, step);
    }
    return run;
}

uint32_t views_of(const Subpass& subpass) {
    return std::max(subpass.view_mask, 1U);
}

// Load and store operations happen for each view on its own first and last use.
uint32_t views_without_use(const RenderPass& pass, std::span<const std::vector<Reference>> uses, uint32_t attachment,
                           uint32_t subpass, int step) {
    uint32_t views = views_of(pass.subpasses[subpass]);
    while (views != 0 && (subpass = neighbouring_use(uses, attachment, subpass, step)) != nowhere)
        views &= ~views_of(pass.subpasses[subpass]);
    return views;
}

} // namespace

std::string describe(const Event& event) {
    constexpr std::string_view origins[] = {"a command", "a load", "a store", "a resolve", "a layout transition"};
    return std::format("{} ({}) {}", origins[static_cast<int>(event.origin)], describe(event.scope),
                       event.subpass == nowhere ? "outside the subpasses"
                                                : std::format("in subpass {}", event.subpass));
}

// Positions are two apart, so that the scopes of barriers in a row overlap.
uint32_t Timeline::advance() {
    return position_ += 2;
}

Event& Timeline::add_event(const Access& access, Origin origin, uint32_t position) {
    Event& event = events_.emplace_back(Event{access});
    event.origin = origin;
    event.writes = origin == Origin::transition || has_write(access.scope.accesses);
    event.position = position;
    if (open_.pass != nullptr) {
        event.pass = passes_;
        event.subpass = static_cast<uint32_t>(open_.subpasses.size()) - 1;
    }
    return event;
}

uint32_t Timeline::command(std::span<const Access> accesses, Stages executed) {
    const uint32_t position = advance();
    for (const Access& access : accesses)
        add_event(access, Origin::command, position);
    work_.push_back({position, executed});
    return position;
}

void Timeline::barrier(std::span<const Barrier> barriers) {
    const uint32_t position = advance();
    const uint32_t begin = open_.pass != nullptr ? open_.subpasses.back().begin : 0;
    for (const Barrier& barrier : barriers) {
        if (barrier.changes_layout) {
            Event& transition = add_event({.resource = barrier.resource}, Origin::transition, position);
            transition.follows = transition.precedes = {static_cast<uint32_t>(edges_.size())};
            transition.discards = barrier.discards;
        }
        edges_.push_back({.masks = barrier.masks,
                          .flags = barrier.flags,
                          .first = {begin, position},
                          .second = {position + 1},
                          .resource = barrier.resource});
    }
}

void Timeline::begin_pass(const RenderPass& pass, std::vector<Binding> attachments) {
    open_ = {.pass = &pass,
             .bindings = std::move(attachments),
             .first_event = events_.size(),
             .first_edge = edges_.size(),
             .begin = advance()};
    for (const Subpass& subpass : pass.subpasses)
        open_.uses.push_back(subpass.references());
    open_subpass();
}

void Timeline::next_subpass() {
    close_subpass();
    open_subpass();
}

void Timeline::end_pass() {
    close_subpass();
    const auto count = static_cast<uint32_t>(open_.uses.size());
    for (uint32_t index = 0; index < open_.pass->attachments.size(); ++index) {
        const uint32_t last = neighbouring_use(open_.uses, index, count, -1);
        if (last != nowhere && layout_in(open_.uses[last], index) != open_.pass->attachments[index].final_layout)
            add_transition(index, nowhere, false);
    }
    add_dependencies();
    std::ranges::stable_sort(std::span(edges_).subspan(open_.first_edge), {},
                             [](const Edge& edge) { return edge.second.begin; });
    for (Event& event : std::span(events_).subspan(open_.first_event)) {
        if (event.origin == Origin::transition)
            anchor_transition(event);
    }
    open_ = {};
    ++passes_;
}

// Those of a shading-rate attachment are ignored.
bool Timeline::loads_and_stores(uint32_t subpass, uint32_t attachment) const {
    return layout_in(open_.uses[subpass], attachment) &&
           open_.pass->subpasses[subpass].shading_rate.attachment != attachment;
}

void Timeline::open_subpass() {
    const auto subpass = static_cast<uint32_t>(open_.subpasses.size());
    const auto& attachments = open_.pass->attachments;
    for (uint32_t index = 0; index < attachments.size(); ++index) {
        const auto layout = layout_in(open_.uses[subpass], index);
        const uint32_t previous = layout ? neighbouring_use(open_.uses, index, subpass, -1) : nowhere;
        const auto old =
            previous == nowhere ? attachments[index].initial_layout : layout_in(open_.uses[previous], index);
        if (layout && layout != old)
            add_transition(index, subpass, old == VK_IMAGE_LAYOUT_UNDEFINED);
    }
    open_.subpasses.push_back({advance()});
    for (uint32_t index = 0; index < attachments.size(); ++index) {
        if (loads_and_stores(subpass, index) && attachments[index].load != VK_ATTACHMENT_LOAD_OP_NONE) {
            add_operation(Origin::load, index, load_scope(attachments[index]),
                          views_without_use(*open_.pass, open_.uses, index, subpass, -1), advance());
        }
    }
}

void Timeline::close_subpass() {
    const auto subpass = static_cast<uint32_t>(open_.subpasses.size()) - 1;
    const Subpass& description = open_.pass->subpasses[subpass];
    const auto resolve = [&](const Reference& source, const Reference& target) {
        if (!source.used() || !target.used())
            return;
        const uint32_t position = advance();
        const uint32_t views = views_of(description);
        add_operation(Origin::resolve, source.attachment,
                      {stage::color_attachment_output, memory::color_attachment_read}, views, position);
        add_operation(Origin::resolve, target.attachment,
                      {stage::color_attachment_output, memory::color_attachment_write}, views, position);
    };
    for (size_t index = 0; index < description.resolves.size(); ++index)
        resolve(description.colors[index], description.resolves[index]);
    resolve(description.depth_stencil, description.depth_stencil_resolve);

    for (uint32_t index = 0; index < open_.pass->attachments.size(); ++index) {
        if (loads_and_stores(subpass, index)) {
            add_operation(Origin::store, index, store_scope(open_.pass->attachments[index]),
                          views_without_use(*open_.pass, open_.uses, index, subpass, +1), advance());
        }
    }
    const uint32_t end = open_.subpasses.back().end = advance();
    for (Edge& barrier : std::span(edges_).subspan(open_.first_edge))
        barrier.second.end = std::min(barrier.second.end, end);
}

void Timeline::add_operation(Origin origin, uint32_t attachment, Scope scope, uint32_t views, uint32_t position) {
    const Binding& binding = open_.bindings[attachment];
    const Attachment& description = open_.pass->attachments[attachment];
    const bool multiview = open_.pass->subpasses.front().view_mask != 0;
    if (views != 0)
        work_.push_back({position, scope.stages});
    // STORE_OP_NONE is DONT_CARE once the pass has written the attachment, and no access otherwise.
    const bool idle =
        origin == Origin::store && description.store == VK_ATTACHMENT_STORE_OP_NONE &&
        std::ranges::none_of(std::span(events_).subspan(open_.first_event), [&](const Event& event) {
            return event.resource == binding.resource && event.writes && event.origin != Origin::transition;
        });
    for (; views != 0; views &= views - 1) {
        const auto view = static_cast<uint32_t>(std::countr_zero(views));
        const uint32_t layers = multiview ? 1U << view : binding.layers;
        Event& event = add_event({binding.resource, scope, layers, view, origin == Origin::resolve}, origin, position);
        event.attachment_index = attachment;
        event.writes = event.writes && !idle;
        event.discards = (origin == Origin::load && description.load == VK_ATTACHMENT_LOAD_OP_DONT_CARE) ||
                         (origin == Origin::store && description.store != VK_ATTACHMENT_STORE_OP_STORE && !idle);
    }
}

// Into the layout of a subpass, or into the final one for `nowhere`.
void Timeline::add_transition(uint32_t attachment, uint32_t subpass, bool discards) {
    uint32_t views = 0;
    for (const Subpass& description : open_.pass->subpasses)
        views |= description.view_mask;
    const Binding& binding = open_.bindings[attachment];
    const bool inside = subpass != nowhere && neighbouring_use(open_.uses, attachment, subpass, -1) != nowhere;
    Event& event = add_event({binding.resource, {}, views != 0 ? views : binding.layers, 0, inside}, Origin::transition,
                             advance());
    event.subpass = subpass;
    event.attachment_index = attachment;
    event.discards = discards;
}

void Timeline::add_dependencies() {
    const RenderPass& pass = *open_.pass;
    const Span before = {0, open_.begin};
    const Span after = {advance()};
    const auto views = [&](uint32_t subpass) { return subpass == external ? ~0U : views_of(pass.subpasses[subpass]); };
    const auto add = [&](Edge::Kind kind, const Dependency& dependency, uint32_t index) {
        edges_.push_back({.kind = kind,
                          .masks = dependency.effective(),
                          .flags = dependency.flags,
                          .view_offset = dependency.view_offset,
                          .first = dependency.src == external ? before : open_.subpasses[dependency.src],
                          .second = dependency.dst == external ? after : open_.subpasses[dependency.dst],
                          .first_views = views(dependency.src),
                          .second_views = views(dependency.dst),
                          .index = index});
    };
    for (uint32_t index = 0; index < pass.dependencies.size(); ++index) {
        if (pass.dependencies[index].src != pass.dependencies[index].dst)
            add(Edge::Kind::dependency, pass.dependencies[index], index);
    }

    const auto count = static_cast<uint32_t>(pass.subpasses.size());
    for (const Event& event : std::span(events_).subspan(open_.first_event)) {
        if (event.origin != Origin::transition || event.attachment)
            continue;
        const Dependency implicit = event.subpass != nowhere
                                        ? Dependency{external, event.subpass, implicit_incoming}
                                        : Dependency{neighbouring_use(open_.uses, event.attachment_index, count, -1),
                                                     external, implicit_outgoing};
        if (std::ranges::none_of(pass.dependencies, [&](const Dependency& given) {
                return given.src == implicit.src && given.dst == implicit.dst;
            }))
            add(Edge::Kind::implicit, implicit, event.attachment_index);
    }
}

void Timeline::anchor_transition(Event& transition) {
    const uint32_t attachment = transition.attachment_index;
    const auto count = static_cast<uint32_t>(open_.uses.size());
    const uint32_t previous = neighbouring_use(open_.uses, attachment, std::min(transition.subpass, count), -1);
    const auto leaving = run_in_layout(open_.uses, attachment, previous, -1);
    const auto entering = run_in_layout(open_.uses, attachment, transition.subpass, +1);
    const auto among = [&](std::span<const uint32_t> subpasses, Span span) {
        return std::ranges::any_of(subpasses,
                                   [&](uint32_t subpass) { return open_.subpasses[subpass].begin == span.begin; });
    };
    std::vector<uint32_t> users;
    for (uint32_t subpass = 0; subpass < count; ++subpass) {
        if (layout_in(open_.uses[subpass], attachment))
            users.push_back(subpass);
    }
    for (auto index = static_cast<uint32_t>(open_.first_edge); index < edges_.size(); ++index) {
        const Edge& edge = edges_[index];
        if (edge.kind == Edge::Kind::barrier)
            continue;
        if (leaving.empty() ? edge.first.begin == 0 && among(users, edge.second) : among(leaving, edge.first))
            transition.follows.push_back(index);
        if (entering.empty() ? edge.second.end == nowhere && among(users, edge.first) : among(entering, edge.second))
            transition.precedes.push_back(index);
    }
}

} // namespace vksubpass::spec
