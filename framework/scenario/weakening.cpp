#include "scenario/weakening.hpp"

#include "scenario/soundness.hpp"

#include <utility>

namespace vksubpass {
namespace {

constexpr spec::Accesses any_access = memory::memory_read | memory::memory_write;

void empty_scopes(Dependency& dependency) {
    dependency.src_scope = {stage::top_of_pipe};
    dependency.dst_scope = {stage::bottom_of_pipe};
}

// A self-dependency goes together with its barrier.
void remove(Scenario& scenario, size_t index) {
    const Dependency removed = scenario.dependencies[index];
    if (removed.src == removed.dst) {
        auto earlier =
            std::ranges::count_if(std::span(scenario.dependencies).first(index), [&](const Dependency& other) {
                return other.src == removed.src && other.dst == removed.dst;
            });
        std::erase_if(scenario.subpasses[removed.src],
                      [&](const Operation& one) { return one.kind->is_barrier() && earlier-- == 0; });
    }
    scenario.dependencies.erase(scenario.dependencies.begin() + static_cast<ptrdiff_t>(index));
}

// A neighbouring stage, with an access that any stage allows.
spec::Scope moved(spec::Scope scope, spec::Stages usual, spec::Stages otherwise) {
    return {(spec::expand_stages(scope.stages) & usual) == 0 ? usual : otherwise, scope.accesses != 0 ? any_access : 0};
}

// Whether there was anything to spoil.
bool spoil(Scenario& scenario, Dependency& dependency, Weakening weakening) {
    const Dependency original = dependency;
    switch (weakening) {
    case Weakening::absent:
        empty_scopes(dependency);
        break;
    case Weakening::source_stage:
        dependency.src_scope = moved(dependency.src_scope, stage::vertex_shader, stage::draw_indirect);
        break;
    case Weakening::destination_stage:
        dependency.dst_scope = moved(dependency.dst_scope, stage::color_attachment_output, stage::late_fragment_tests);
        break;
    case Weakening::all_graphics:
        if (dependency.src == external || dependency.dst == external)
            (dependency.src == external ? dependency.src_scope : dependency.dst_scope) = {stage::all_graphics,
                                                                                          any_access};
        break;
    case Weakening::source_access:
        dependency.src_scope.accesses = dependency.src_scope.accesses != 0 ? memory::memory_read : 0;
        break;
    case Weakening::destination_access:
        dependency.dst_scope.accesses = dependency.dst_scope.accesses != 0 ? memory::memory_write : 0;
        break;
    case Weakening::void_masks:
        scenario.spelling = Spelling::barrier2;
        dependency.chain = dependency.chain == Chain::nothing ? Chain::barrier : dependency.chain;
        dependency.decoy = {spec::to_legacy(dependency.src_scope), spec::to_legacy(dependency.dst_scope)};
        empty_scopes(dependency);
        break;
    case Weakening::by_region:
        // Without a framebuffer-space stage on each side the flag means nothing.
        if ((dependency.src_scope.stages & stage::framebuffer_space) != 0 &&
            (dependency.dst_scope.stages & stage::framebuffer_space) != 0)
            dependency.flags |= by_region;
        break;
    case Weakening::wrong_view:
        if (scenario.view_masks.empty() || dependency.src == external || dependency.dst == external ||
            dependency.src == dependency.dst)
            return false;
        dependency.view_offset += (dependency.flags & view_local) != 0 && dependency.view_offset < 32;
        dependency.flags |= view_local;
        break;
    }
    return dependency != original;
}

std::optional<Plan> if_racy(Scenario scenario) {
    Plan plan = make_plan(std::move(scenario));
    if (spec::races(timeline_of(plan), spec::Reading::generous).empty() || !invalidity(plan).empty())
        return std::nullopt;
    return plan;
}

// The final transition of an image that is not read back can race without a trace.
bool can_show(const Plan& plan) {
    const spec::Timeline timeline = timeline_of(plan);
    return std::ranges::any_of(spec::races(timeline, spec::Reading::generous), [&](const spec::Race& race) {
        const spec::Event& second = timeline.events()[race.second];
        return second.origin != spec::Origin::transition || second.subpass != nowhere ||
               plan.stores[second.resource].is_checked();
    });
}

} // namespace

std::optional<Plan> weaken(const Scenario& scenario, size_t dependency, Weakening weakening) {

    Scenario changed = scenario;
    if (weakening == Weakening::absent) {
        remove(changed, dependency);
        if (std::optional<Plan> without = if_racy(std::exchange(changed, scenario)))
            return without;
    }
    return spoil(changed, changed.dependencies[dependency], weakening) ? if_racy(std::move(changed)) : std::nullopt;
}

std::vector<size_t> sampled_dependencies(const Scenario& scenario) {
    std::vector<size_t> indices;
    for (size_t index = 0; index < scenario.dependencies.size(); ++index) {
        if (index < 2 || index + 2 >= scenario.dependencies.size())
            indices.push_back(index);
    }
    return indices;
}

std::vector<Plan> controls(const Scenario& scenario) {
    std::vector<Plan> plans;
    for (const size_t index : sampled_dependencies(scenario)) {
        if (std::optional<Plan> weakened = weaken(scenario, index, Weakening::absent))
            plans.push_back(std::move(*weakened));
    }
    // An implicit dependency cannot be removed, but an empty explicit one displaces it.
    for (uint32_t subpass = 0; scenario.dependencies.empty() && subpass < scenario.subpasses.size(); ++subpass) {
        for (const auto& [src, dst] : {std::pair(external, subpass), std::pair(subpass, external)}) {
            Scenario displaced = scenario;
            empty_scopes(displaced.dependencies.emplace_back(Dependency{src, dst}));
            if (std::optional<Plan> weakened = if_racy(std::move(displaced)); weakened && can_show(*weakened))
                plans.push_back(std::move(*weakened));
        }
    }
    return plans;
}

} // namespace vksubpass
