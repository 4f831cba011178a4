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
        const bool witnessed = step.witness == event.resource && event.scope.accesses == memory::color_write;
        return (own || witnessed) && (step.phase != Phase::pass || step.subpass == event.subpass) && property(step);
    });
}

std::string_view kind_of_access(const Plan& plan, const Event& event) {
    constexpr std::pair<spec::Accesses, std::string_view> by_access[] = {
        {memory::feedback_write | memory::counter_read | memory::counter_write, "transform_feedback"},
        {memory::predicate_read, "predicate"},
        {memory::shading_rate_read, "shading_rate"},
        {memory::density_read, "density_map"},
        {memory::depth_stencil_read, "depth_stencil_test"},
        {memory::color_read, "blending"},
    };
    const auto uses = [&](Use use) { return plan.stores[event.resource].used_as(use); };
    if (is_depth_resolve_target(plan, event.resource))
        return "depth_stencil_resolve";
    if (event.origin == Origin::transition && uses(Use::rate_attachment))
        return "shading_rate";
    if (event.origin != Origin::command)
        return {};
    if (event.attachment && plan.scenario.recording == Recording::secondary)
        return "secondary";
    for (const auto& [accesses, name] : by_access)
        if ((event.scope.accesses & accesses) != 0)
            return name;
    if (made_by(plan, event, [](const Step& step) { return step.kind().features.has(Feature::meshShader); }))
        return "mesh_shader";
    if (event.scope.accesses == memory::storage_write &&
        made_by(plan, event, [](const Step& step) { return step.kind().effect == Effect::combine; }))
        return "atomic";
    if (event.scope.accesses == memory::depth_stencil_write && made_by(plan, event, [](const Step& step) {
            return step.kind().command == Command::draw && step.layout == VK_IMAGE_LAYOUT_GENERAL;
        }))
        return "depth_stencil_general";

    return {};
}

bool in_raster_order(const Event& event) {
    return event.origin != Origin::transition &&
           (event.scope.stages & (stage::early_tests | stage::late_tests | stage::color_output)) != 0;
}

// Whether a subpass between the two events hands on a dependency.
bool chain_between(const Plan& plan, const Event& first, const Event& second) {
    const auto passes_before = static_cast<uint32_t>(std::ranges::count_if(
        plan.steps, [](const Step& step) { return step.phase == Phase::before && step.pass != nowhere; }));
    const auto inside = [&](const Event& event) { return event.pass == passes_before && event.subpass != nowhere; };
    return std::ranges::any_of(plan.passes.front().info.dependencies, [&](const spec::Dependency& dependency) {
        return dependency.src != external &&
               (!inside(first) || dependency.src >= first.subpass + (first.origin == Origin::transition ? 0 : 1)) &&
               (!inside(second) || dependency.src < second.subpass);
    });
}

// Whether two subpasses that depend on no other share an attachment.
bool shares_first_use(const spec::RenderPass& pass) {
    std::vector<uint32_t> users(pass.attachments.size());
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass)
        if (std::ranges::none_of(pass.dependencies,
                                 [&](const spec::Dependency& one) { return one.dst == subpass && one.src < subpass; }))
            for (const spec::Reference& reference : pass.subpasses[subpass].references())
                ++users[reference.attachment];
    return std::ranges::any_of(users, [](uint32_t count) { return count > 1; });
}

std::string_view kind_of_ordering(const Plan& plan, const Event& first, const Event& second) {
    // A store also comes after the input attachment reads of its own pass, which are in the fragment shader.
    if (in_raster_order(second) &&
        (in_raster_order(first) || (second.origin == Origin::store && first.scope.stages == stage::fragment_shader)))
        return "raster_order";
    if (!first.writes && plan.scenario.recording != Recording::primary)
        return "read_in_other_buffer";
    const auto& dependencies = plan.passes.front().info.dependencies;
    const bool all_graphics = std::ranges::any_of(dependencies, [](const spec::Dependency& dependency) {
        return ((dependency.effective().before | dependency.effective().after).stages & stage::all_graphics) != 0;
    });
    if (all_graphics && ((first.scope | second.scope).stages & ~spec::expand_stages(stage::all_graphics)) != 0)
        return "all_graphics";
    return chain_between(plan, first, second) ? "chain" : "";
}

std::string in_words(const Event& event) {
    constexpr std::string_view origins[] = {"", "load ", "store ", "resolve ", "transition"};
    return std::string(origins[static_cast<size_t>(event.origin)]) +
           (event.origin == Origin::transition ? "" : describe(event.scope));
}

} // namespace

std::string cause_of_miss(const Plan& plan, const spec::Timeline& timeline, std::span<const spec::Race> races) {
    std::string_view cause;
    for (const spec::Race& race : races) {
        const Event &first = timeline.events()[race.first], &second = timeline.events()[race.second];
        const std::string_view kinds[] = {kind_of_access(plan, first), kind_of_access(plan, second),
                                          kind_of_ordering(plan, first, second)};
        const auto* kind = std::ranges::find_if(kinds, [](std::string_view name) { return !name.empty(); });
        if (kind == std::end(kinds))
            return in_words(second) + " after " + in_words(first);
        cause = cause.empty() ? *kind : cause;
    }
    return std::string(cause);
}

std::string cause_of_false_hazard(const Plan& plan, std::string_view id) {
    for (const Step& step : plan.steps)
        if (is_depth_resolve_target(plan, step.operation.resource))
            return "depth_stencil_resolve";
    for (const Step& step : plan.steps)
        if (step.kind().scope.stages == stage::early_tests && step.layout != VK_IMAGE_LAYOUT_GENERAL)
            return "early_tests";
    const spec::RenderPass& pass = plan.passes.front().info;
    if (id.find("RACING") != std::string_view::npos)
        return std::string(shares_first_use(pass) && plan.scenario.layouts != Layouts::general ? "repeated_transition"
                                                                                               : id);
    const bool chains_out = std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& out) {
        return out.dst == external && std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& in) {
                   return in.dst == out.src && in.src < out.src;
               });
    });
    if (chains_out)
        return "outgoing_chain";
    if (plan.scenario.layouts != Layouts::general)
        return plan.scenario.recording == Recording::secondary ? "secondary" : "transition";
    return std::string(id);
}

} // namespace vksubpass
