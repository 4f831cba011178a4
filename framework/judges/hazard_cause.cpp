#include "judges/hazard_cause.hpp"

namespace vksubpass {
namespace {

using spec::Event;
using spec::Origin;

bool is_depth_resolve_target(const Plan& plan, uint32_t resource) {
    return std::ranges::any_of(plan.passes, [&](const Pass& pass) {
        return std::ranges::any_of(pass.info.subpasses, [&](const spec::Subpass& subpass) {
            return subpass.depth_stencil_resolve.used() &&
                   pass.stores[subpass.depth_stencil_resolve.attachment] == resource;
        });
    });
}

// Whether a step that could have made the event has some property.
template <class Property>
bool made_by(const Plan& plan, const Event& event, Property property) {
    return std::ranges::any_of(plan.steps, [&](const Step& step) {
        const bool own = step.accessed() == event.resource && step.kind().scope.stages == event.scope.stages &&
                         (step.kind().scope.accesses & event.scope.accesses) != 0;
        const bool witnessed = step.witness == event.resource && event.scope.accesses == memory::color_attachment_write;
        return (own || witnessed) && (step.phase != Phase::pass || step.subpass == event.subpass) && property(step);
    });
}

// Only the pass under test is recorded that way; each draw before it has a pass of its own.
bool in_secondary(const Plan& plan, const Event& event) {
    const auto passes_before = static_cast<uint32_t>(std::ranges::count_if(
        plan.steps, [](const Step& step) { return step.phase == Phase::before && step.pass != nowhere; }));
    return plan.scenario.recording == Recording::secondary && event.pass == passes_before;
}

std::string_view kind_of_access(const Plan& plan, const Event& event) {
    constexpr std::pair<spec::Accesses, std::string_view> by_access[] = {
        {memory::transform_feedback_write | memory::transform_feedback_counter_read |
             memory::transform_feedback_counter_write,
         "transform_feedback"},
        {memory::conditional_rendering_read, "predicate"},
        {memory::fragment_shading_rate_attachment_read, "shading_rate"},
        {memory::fragment_density_map_read, "density_map"},
    };
    const auto uses = [&](Use use) { return plan.stores[event.resource].used_as(use); };
    if (is_depth_resolve_target(plan, event.resource))
        return "depth_stencil_resolve";
    if (event.origin == Origin::transition && uses(Use::rate_attachment))
        return "shading_rate";
    if (event.origin != Origin::command)
        return {};
    if (event.attachment && in_secondary(plan, event))
        return event.scope.accesses == memory::input_attachment_read ? "secondary_input" : "secondary";
    for (const auto& [accesses, name] : by_access)
        if ((event.scope.accesses & accesses) != 0)
            return name;
    if (made_by(plan, event, [](const Step& step) { return step.kind().use == Use::counter; }) &&
        event.scope.accesses == memory::indirect_command_read)
        return "transform_feedback";
    if (made_by(plan, event, [](const Step& step) { return step.kind().features.has(Feature::meshShader); }))
        return "mesh_shader";
    if (event.scope.accesses == memory::shader_storage_write &&
        made_by(plan, event, [](const Step& step) { return step.kind().effect == Effect::combine; }))
        return "atomic";
    if (event.scope.accesses == memory::depth_stencil_attachment_write && made_by(plan, event, [](const Step& step) {
            return step.kind().command == Command::draw && step.layout == VK_IMAGE_LAYOUT_GENERAL;
        }))
        return "depth_stencil_general";

    return {};
}

bool in_raster_order(const Event& event) {
    return event.origin != Origin::transition &&
           (event.scope.stages &
            (stage::early_fragment_tests | stage::late_fragment_tests | stage::color_attachment_output)) != 0;
}

bool has_event(const spec::Timeline& timeline, const Event& like, auto property) {
    return std::ranges::any_of(timeline.events(),
                               [&](const Event& event) { return event.resource == like.resource && property(event); });
}

// A draw's shader offers a value to every colour attachment, and a layer may count that as a write whatever the mask.
bool reads_own_target(const Plan& plan, const Event& event) {
    const Pass& pass = plan.passes.front();
    return event.scope.accesses == memory::input_attachment_read && event.subpass < pass.info.subpasses.size() &&
           std::ranges::any_of(
               pass.info.subpasses[event.subpass].colors,
               [&](const spec::Reference& color) {
                   return color.used() && pass.stores[color.attachment] == event.resource;
               });
}

// Whether a dependency or a barrier in a subpass leads to the second event's scope, but leaves out one of the events.
bool reached_from_elsewhere(const spec::Timeline& timeline, const Event& first, const Event& second) {
    return std::ranges::any_of(timeline.edges(), [&](const spec::Edge& edge) {
        const bool between = first.position < edge.second.end && edge.second.begin <= second.position + 2;
        const spec::Scope after = edge.masks.dst;
        const bool visible = !first.writes || (spec::expand_accesses(after.accesses) & second.scope.accesses) != 0;
        const bool leads = second.origin == Origin::transition ||
                           (visible && (spec::second_scope(after.stages) & second.scope.stages) != 0);
        return between && leads && edge.kind != spec::Edge::Kind::implicit &&
               (first.position < edge.first.begin || second.position >= edge.second.end);
    });
}

// Whether a subpass that preserves an attachment depends on several others.
bool preserves_at_join(const spec::RenderPass& pass) {
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        const auto enters = [&](const spec::Dependency& one) { return one.dst == subpass && one.src < subpass; };
        if (!pass.subpasses[subpass].preserves.empty() && std::ranges::count_if(pass.dependencies, enters) > 1)
            return true;
    }
    return false;
}

bool views_differ(const Plan& plan) {
    const std::vector<uint32_t>& masks = plan.scenario.view_masks;
    return std::ranges::adjacent_find(masks, std::not_equal_to{}) != masks.end() ||
           std::ranges::any_of(plan.scenario.dependencies, &Dependency::view_offset);
}

std::string_view kind_of_ordering(const Plan& plan, const spec::Timeline& timeline, const Event& first,
                                  const Event& second) {
    // A store also comes after the input attachment reads of its own pass, which are in the fragment shader.
    if (in_raster_order(second) && (in_raster_order(first) || reads_own_target(plan, first) ||
                                    (second.origin == Origin::store && first.scope.stages == stage::fragment_shader)))
        return "raster_order";
    for (const Event* event : {&first, &second}) {
        if (event->origin == Origin::command && event->scope.accesses == memory::depth_stencil_attachment_read)
            return "depth_stencil_test";
        if (event->origin == Origin::command && event->scope.accesses == memory::color_attachment_read)
            return "blending";
    }
    if (!first.writes && plan.scenario.recording != Recording::primary)
        return "read_in_other_buffer";
    const spec::RenderPass& pass = plan.passes.front().info;
    const bool all_graphics = std::ranges::any_of(pass.dependencies, [](const spec::Dependency& dependency) {
        return ((dependency.effective().src | dependency.effective().dst).stages & stage::all_graphics) != 0;
    });
    if (all_graphics && ((first.scope | second.scope).stages & ~spec::expand_stages(stage::all_graphics)) != 0)
        return "all_graphics";
    if ((first.origin == Origin::transition || second.origin == Origin::transition) && preserves_at_join(pass))
        return "preserved_layout";
    if (reached_from_elsewhere(timeline, first, second))
        return "chain";
    const auto reads_between = [&](const Event& read) {
        return !read.writes && first.position < read.position && read.position < second.position;
    };
    if (has_event(timeline, first, [&](const Event& read) { return reads_between(read) && in_secondary(plan, read); }))
        return "read_in_other_buffer";
    if (!second.writes && has_event(timeline, first, reads_between))
        return "read_after_read";
    if (first.subpass != nowhere && has_event(timeline, first, [&](const Event& part) {
            return part.position < first.position && part.scope.accesses == memory::indirect_command_read;
        }))
        return "split_range";
    return views_differ(plan) && !(bypasses_framebuffer(first) && bypasses_framebuffer(second)) ? "views" : "";
}

bool chains_out(const spec::RenderPass& pass) {
    return std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& out) {
        return out.dst == external && std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& in) {
                   return in.dst == out.src && in.src != out.src;
               });
    });
}

std::string in_words(const Event& event) {
    constexpr std::string_view origins[] = {"", "load ", "store ", "resolve ", "transition"};
    return std::string(origins[static_cast<size_t>(event.origin)]) +
           (event.origin == Origin::transition ? "" : describe(event.scope));
}

} // namespace

bool bypasses_framebuffer(const Event& event) {
    return event.origin == Origin::command && !event.attachment;
}

std::string cause_of_miss(const Plan& plan, const spec::Timeline& timeline, std::span<const spec::Race> races) {
    std::string_view cause;
    for (const spec::Race& race : races) {
        const Event &first = timeline.events()[race.first], &second = timeline.events()[race.second];
        const std::string_view kinds[] = {kind_of_access(plan, first), kind_of_access(plan, second),
                                          kind_of_ordering(plan, timeline, first, second)};
        const auto* kind = std::ranges::find_if(kinds, [](std::string_view name) { return !name.empty(); });
        if (kind == std::end(kinds))
            return in_words(second) + " after " + in_words(first);
        cause = cause.empty() ? *kind : cause;
    }
    return std::string(cause);
}

std::string cause_of_false_hazard(const Plan& plan, const spec::Timeline& timeline, std::string_view id,
                                  std::string_view message) {
    const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
    const auto has_step = [&](auto property) { return std::ranges::any_of(plan.steps, property); };
    const auto tests_stencil = [](const Step& step) { return step.kind().effect == Effect::test_stencil; };
    const auto writes_early = [](const Step& step) {
        return step.kind().scope.stages == stage::early_fragment_tests && step.kind().writes();
    };
    const auto masks_color = [&](const Event& event) { return reads_own_target(plan, event); };
    const bool optimal = plan.scenario.layouts != Layouts::general;
    // A layer that overlooks a write holds what follows against the access before it.
    std::string_view untracked;
    for (const Event& event : timeline.events())
        if (untracked.empty() && event.writes && plan.stores[event.resource].owner == nowhere)
            untracked = kind_of_access(plan, event);
    const bool transition = says("layout transition") || says("LAYOUT_TRANSITION");
    const bool racing = id.find("RACING") != std::string_view::npos;
    const bool late_write = optimal && says("vkCmdDraw") && says("LATE_FRAGMENT_TESTS");
    const std::pair<bool, std::string_view> kinds[] = {
        {says("vkQueueSubmit") && id.ends_with("WRITE-AFTER-READ"), "submitted_read"},
        {untracked == "depth_stencil_resolve", untracked},
        {late_write && has_step(tests_stencil), "stencil_test"},
        {late_write && has_step(writes_early), "early_tests"},
        {says("written by vkCmdDraw") && std::ranges::any_of(timeline.events(), masks_color), "color_mask"},
        {racing && transition, "repeated_transition"},
        {!racing && transition, "transition"},
        {!racing && !untracked.empty(), untracked},
        {!racing && plan.scenario.recording == Recording::secondary, "read_in_other_buffer"},
        {!racing && chains_out(plan.passes.front().info), "outgoing_chain"},
        {views_differ(plan), "views"},
    };
    const auto* kind = std::ranges::find_if(kinds, [](const auto& row) { return row.first; });
    return std::string(kind != std::end(kinds) ? kind->second : id);
}

} // namespace vksubpass
