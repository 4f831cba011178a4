#include "judges/hazard_facts.hpp"

#include "frame/describe.hpp"
#include "frame/shader_modules.hpp"

#include <set>

namespace vksubpass {
namespace {

using spec::Edge;
using spec::Event;
using spec::Origin;

class FactList {
public:
    FactList(const Program& program, const FrameTimeline& timeline) : program_(program), timeline_(timeline) {}

    void add(std::string_view name, std::string_view value) { facts_.emplace(name, value); }
    [[nodiscard]] Facts list() const { return {facts_.begin(), facts_.end()}; }

    void add_event(const Event& event) {
        add_resource(event.resource);
        if (event.origin != Origin::command) {
            add("access", kind_of(event));
            return;
        }
        const Step& step = timeline_.step_of(event);
        const std::string access = spec::access_names(event.scope.accesses);
        add("access", access);
        add("stage", spec::stage_names(event.scope.stages));
        if (event.atomic)
            add("access", "an atomic");
        if (step.begun != nullptr && step.begun->secondary)
            add("in a secondary command buffer", access);
        if (const auto* draw = step.as<Draw>())
            add_draw(*draw, step, event, access);
    }

    void add_dependencies() {
        for (const spec::RenderPass& pass : program_.frame().render_passes) {
            const auto differ = [](const spec::Subpass& one, const spec::Subpass& other) {
                return one.view_mask != other.view_mask;
            };
            if (std::ranges::adjacent_find(pass.subpasses, differ) != pass.subpasses.end())
                add("views", "differ between subpasses");
            for (const spec::Dependency& dependency : pass.dependencies)
                add_dependency(pass, dependency);
        }
    }

    // What lies between the two accesses of a race.
    void add_between(const Event& first, const Event& second) {
        for (const Event& event : timeline_.events()) {
            if (event.resource != first.resource || event.writes || event.position >= second.position)
                continue;
            if (event.position > first.position)
                add("between the two", "a read");
            else if (event.position < first.position && event.origin == Origin::command)
                add("read before the two", spec::access_names(event.scope.accesses));
        }
        if (std::ranges::any_of(timeline_.edges(),
                                [&](const Edge& edge) { return misses_one_end(edge, first, second); }))
            add("between the two", "a dependency that leaves out the subpass of one");
    }

private:
    void add_draw(const Draw& draw, const Step& step, const Event& event, const std::string& access) {
        if (draws_meshes(draw))
            add("draw", "of meshes");
        if (draw.byte_count_buffer != nowhere && event.scope.stages == stage::draw_indirect)
            add("draw", "by a byte count");
        if (!event.attachment)
            return;
        const VkImageLayout layout = step.access_to(event.resource)->layout;
        const bool general =
            layout == VK_IMAGE_LAYOUT_GENERAL || layout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
        add(general ? "in GENERAL or a feedback loop" : "in an optimal layout", access);
        if (event.scope == spec::Scope{stage::early_fragment_tests, memory::depth_stencil_attachment_write})
            add("draw", "writes in early tests");
        if (draw.stencil == Draw::Stencil::test)
            add("draw", "tests stencil without writing it");
        const bool is_target = std::ranges::any_of(step.description().colors, [&](const spec::Reference& color) {
            return color.used() && step.resource_at(color) == resource_of(event.resource);
        });
        if (is_target && !step.access_to(event.resource)->writes)
            add("draw", "reads a colour attachment whose writes it masks");
        if (event.rasterization_order)
            add("draw", "has rasterization-order access");
    }

    void add_resource(uint32_t plane) {
        if (!planes_.insert(plane).second)
            return;
        if (!timeline_.aliases_of(plane).empty())
            add("resource", "shares its memory");
        for (const Step& step : program_.steps()) {
            if (step.as<BeginRenderPass>() == nullptr)
                continue;
            const auto is_it = [&](const spec::Reference& one) {
                return one.used() && step.resource_at(one) == resource_of(plane);
            };
            for (const spec::Subpass& subpass : step.pass->subpasses) {
                if (is_it(subpass.depth_stencil_resolve))
                    add("resource", "the target of a depth/stencil resolve");
                if (is_it(subpass.shading_rate))
                    add("resource", "a shading rate attachment");
            }
            if (is_it(step.pass->density_map))
                add("resource", "a density map");
            if (std::ranges::count(step.begun->attachments, resource_of(plane)) > 1)
                add("resource", "several attachments of one pass");
        }
    }

    void add_dependency(const spec::RenderPass& pass, const spec::Dependency& dependency) {
        const spec::Masks& masks = dependency.effective();
        if (((masks.src | masks.dst).stages & stage::all_graphics) != 0)
            add("dependency", "names ALL_GRAPHICS");
        if (dependency.view_offset != 0)
            add("views", "are offset");
        const auto entering = [&](uint32_t subpass) {
            return std::ranges::count_if(pass.dependencies, [&](const spec::Dependency& one) {
                return one.dst == subpass && one.src != subpass;
            });
        };
        if (dependency.dst == external && entering(dependency.src) != 0)
            add("dependency", "ends a chain outside the pass");
        if (dependency.dst != external && entering(dependency.dst) > 1)
            add("dependency", pass.subpasses[dependency.dst].preserves.empty()
                                  ? "one of several into a subpass"
                                  : "one of several into a subpass that preserves");
    }

    // Its destination masks suit the second access, but its scopes do not reach from the first to the second.
    static bool misses_one_end(const Edge& edge, const Event& first, const Event& second) {
        const spec::Scope after = edge.masks.dst;
        const bool visible = !first.writes || (spec::expand_accesses(after.accesses) & second.scope.accesses) != 0;
        const bool suits = second.origin == Origin::transition ||
                           (visible && (spec::second_scope(after.stages) & second.scope.stages) != 0);
        const bool between =
            first.position < edge.second.end && (edge.second.begin <= second.position || edge.pass == second.pass);
        return suits && between && edge.kind != Edge::Kind::implicit &&
               (first.position < edge.first.begin || second.position >= edge.second.end);
    }

    const Program& program_;
    const FrameTimeline& timeline_;
    std::set<uint32_t> planes_; // that add_resource has seen
    std::set<std::pair<std::string, std::string>> facts_;
};

} // namespace

std::string hazard_of(const Event& first, const Event& second) {
    return std::string(second.writes ? "WRITE" : "READ") + (first.writes ? "_AFTER_WRITE" : "_AFTER_READ");
}

std::string_view boundary_of(const Event& first, const Event& second) {
    if (first.pass == nowhere)
        return second.pass == nowhere ? "outside any pass" : "into a pass";
    if (first.pass != second.pass)
        return second.pass == nowhere ? "out of a pass" : "between passes";
    return first.subpass == second.subpass ? "within a subpass" : "between subpasses";
}

std::string kind_of(const Event& event) {
    constexpr const char* origins[] = {"", "a load", "a store", "a resolve", "a layout transition"};
    return event.origin == Origin::command ? spec::describe(event.scope) : origins[static_cast<size_t>(event.origin)];
}

Facts facts_of_race(const Program& program, const FrameTimeline& timeline, const spec::Race& race) {
    const Event& first = timeline.events()[race.first];
    const Event& second = timeline.events()[race.second];
    FactList facts(program, timeline);
    facts.add("hazard", hazard_of(first, second));
    facts.add("boundary", boundary_of(first, second));
    for (const auto& [side, event] : {std::pair("first", &first), {"second", &second}}) {
        facts.add(side, kind_of(*event));
        if (event->origin != Origin::transition)
            facts.add(side + std::string(" stage"), spec::stage_names(event->scope.stages));
        facts.add_event(*event);
    }
    if (first.scope == second.scope)
        facts.add("stage and access", "the same for both");
    facts.add_between(first, second);
    facts.add_dependencies();
    for (auto& [name, value] : facts_of(program)) {
        if (name == "split" || name == "recording" || name == "barrier")
            facts.add(name, value);
    }
    return facts.list();
}

Facts facts_of_accesses(const Program& program, const FrameTimeline& timeline) {
    FactList facts(program, timeline);
    for (const Event& event : timeline.events()) {
        if (Program::is_under_test(timeline.step_of(event)))
            facts.add_event(event);
    }
    facts.add_dependencies();
    for (auto& [name, value] : facts_of(program))
        facts.add(name, value);
    return facts.list();
}

} // namespace vksubpass
