#include "scenario/model.hpp"

#include <array>
#include <fmt/format.h>

namespace vksubpass {
namespace {

void add_accesses(std::vector<spec::Access>& accesses, const Plan& plan, const Step& step, spec::Access access,
                  bool own_layer) {
    const bool per_view = plan.is_multiview() && step.pass != nowhere;
    for (spec::Accesses types = access.scope.accesses; types != 0; types &= types - 1) {
        access.scope.accesses = spec::Accesses{1} << std::countr_zero(types);
        // The registry allows a counter read at DRAW_INDIRECT, but the text speaks of an indirect command read there.
        access.doubtful = (!step.kind().reads() && !spec::has_write(access.scope.accesses)) ||
                          access.scope == spec::Scope{stage::draw_indirect, memory::transform_feedback_counter_read};
        for (uint32_t views = per_view ? plan.views(step) : 1; views != 0; views &= views - 1) {
            access.view = std::countr_zero(views);
            const uint32_t layer = own_layer ? access.view : plan.layer_reached(step, access.view);
            if (layer == nowhere)
                continue;
            access.layers = per_view ? 1U << layer : plan.all_layers();
            accesses.push_back(access);
        }
    }
}

void add_command(spec::Timeline& timeline, const Plan& plan, const Step& step) {
    const Kind& kind = step.kind();
    const bool on_copy =
        kind.use == Use::attachment || kind.use == Use::input_attachment || kind.use == Use::feedback_loop;
    std::vector<spec::Access> accesses;
    add_accesses(accesses, plan, step,
                 {.resource = step.accessed(),
                  .scope = kind.scope,
                  .attachment = on_copy,
                  .addressing = step.operation.mirrored,
                  .atomic = kind.effect == Effect::combine},
                 false);
    spec::Stages executed = kind.scope.stages;
    if (kind.command == Command::draw) {
        executed |= kind.features.has(Feature::meshShader) ? stage::mesh_shader : stage::vertex_shader;
        executed |= plan.rasterizes(step) ? stage::fragment_shader : 0;
        // A witness of another sort has no other user, so it cannot race.
        if (step.witness != nowhere && plan.color_target(step) == step.witness) {
            executed |= stage::color_attachment_output;
            add_accesses(accesses, plan, step,
                         {.resource = step.witness,
                          .scope = {stage::color_attachment_output, memory::color_attachment_write},
                          .attachment = true},
                         true);
        }
    }
    timeline.command(accesses, executed);
}

// Where an event lies for a dependency: in a subpass of the pass under test, or outside it.
class Places {
public:
    explicit Places(const Plan& plan) {
        for (const Step& step : plan.steps)
            pass_ += step.phase == Phase::before && step.pass != nowhere;
    }

    // A transition lies between subpasses. As a destination it counts with the next, and as a source it has no place.
    [[nodiscard]] uint32_t of(const spec::Event& event) const { return event.pass == pass_ ? event.subpass : external; }

private:
    uint32_t pass_ = 0;
};

// What a dependency needs in order to resolve a race.
spec::Masks masks_for(const spec::Event& first, const spec::Event& second) {
    return {{first.scope.stages, first.writes ? first.scope.accesses : 0},
            {second.scope.stages, first.writes ? second.scope.accesses : 0}};
}

bool leads_to(std::span<const Dependency> dependencies, uint32_t from, uint32_t to) {
    if (from == external || to == external)
        return false;
    std::vector<bool> reached(std::max(from, to) + 1);
    reached[from] = true;
    for (uint32_t subpass = from + 1; subpass <= to; ++subpass) {
        for (const Dependency& dependency : dependencies) {
            if (dependency.dst == subpass && dependency.src < subpass && reached[dependency.src])
                reached[subpass] = true;
        }
    }
    return reached[to];
}

// Whether a dependency starts or ends a path between two places. It has to be direct where a direct one exists.
struct Path {
    std::span<const Dependency> dependencies;
    uint32_t from;
    uint32_t to;

    [[nodiscard]] bool is_direct(const Dependency& one) const { return one.src == from && one.dst == to; }
    [[nodiscard]] bool has_direct() const {
        return std::ranges::any_of(dependencies, [&](const Dependency& one) { return is_direct(one); });
    }
    [[nodiscard]] bool starts_with(const Dependency& one) const {
        return has_direct()
                   ? is_direct(one)
                   : one.src == from && one.dst != from && (to == external || leads_to(dependencies, one.dst, to));
    }
    [[nodiscard]] bool ends_with(const Dependency& one) const {
        return has_direct()
                   ? is_direct(one)
                   : one.dst == to && one.src != to && (from == external || leads_to(dependencies, from, one.src));
    }
};

void fill_in(spec::Scope& scope, spec::Scope wish, spec::Scope found) {
    scope.stages |= (wish.stages & needed) != 0 ? found.stages : 0;
    scope.accesses |= (wish.accesses & needed) != 0 ? found.accesses : 0;
}

bool is_open(const Dependency& dependency) {
    const spec::Scope both = dependency.src_scope | dependency.dst_scope;
    return ((both.stages | both.accesses) & needed) != 0;
}

// The source of the dependency through which a transition reaches what follows it.
uint32_t place_before(const spec::Timeline& timeline, const spec::Event& transition, const Places& places) {
    uint32_t place = external;
    for (const spec::Event& event : timeline.events()) {
        if (event.position < transition.position && event.resource == transition.resource)
            place = places.of(event);
    }
    return place;
}

template <class Visit>
void each_race(const Scenario& scenario, Visit visit) {
    const Plan plan = make_plan(scenario);
    const spec::Timeline timeline = timeline_of(plan);
    const Places places(plan);
    for (const spec::Race& race : spec::races(timeline, spec::Reading::strict)) {
        const spec::Event& first = timeline.events()[race.first];
        const spec::Event& second = timeline.events()[race.second];
        const bool transition = first.origin == spec::Origin::transition;
        visit(transition ? place_before(timeline, first, places) : places.of(first), places.of(second),
              masks_for(first, second));
    }
}

} // namespace

spec::Timeline timeline_of(const Plan& plan) {
    spec::Timeline timeline;
    std::vector<spec::Access> transfers;
    transfers.reserve(plan.stores.size());
    for (uint32_t store = 0; store < plan.stores.size(); ++store)
        transfers.push_back({store, {stage::copy, memory::transfer_write}, plan.all_layers()});
    timeline.command(transfers, stage::copy);
    timeline.barrier(std::array{spec::Barrier{after_fill}});

    std::vector<const Step*> host_reads;
    for (const auto [code, index] : plan.program) {
        if (code == Instruction::Code::begin_pass) {
            std::vector<spec::Binding> bindings;
            for (const uint32_t store : plan.passes[index].stores)
                bindings.push_back({store, plan.all_layers()});
            timeline.begin_pass(plan.passes[index].info, std::move(bindings));
        } else if (code == Instruction::Code::next_subpass) {
            timeline.next_subpass();
        } else if (code == Instruction::Code::end_pass) {
            timeline.end_pass();
        } else if (code == Instruction::Code::step) {
            const Step& step = plan.steps[index];
            if (step.kind().is_barrier())
                timeline.barrier(std::array{plan.barrier(step)});
            else if (step.kind().command == Command::host_read)
                host_reads.push_back(&step);
            else
                add_command(timeline, plan, step);
        }
    }

    timeline.barrier(std::array{spec::Barrier{before_readback}});
    std::erase_if(transfers,
                  [&](const spec::Access& transfer) { return !plan.stores[transfer.resource].is_checked(); });
    for (spec::Access& transfer : transfers)
        transfer.scope.accesses = memory::transfer_read;
    timeline.command(transfers, stage::copy);
    for (const Step* step : host_reads)
        add_command(timeline, plan, *step);
    return timeline;
}

Scenario complete(Scenario scenario) {
    const std::vector<Dependency> wishes = scenario.dependencies;
    if (std::ranges::none_of(wishes, is_open))
        return scenario;
    Scenario bare = scenario;
    for (size_t index = 0; index < wishes.size(); ++index) {
        if (is_open(wishes[index]))
            bare.dependencies[index].src_scope = bare.dependencies[index].dst_scope = {};
        for (spec::Scope* scope : {&scenario.dependencies[index].src_scope, &scenario.dependencies[index].dst_scope})
            *scope = {scope->stages & ~needed, scope->accesses & ~needed};
    }
    each_race(bare, [&](uint32_t from, uint32_t to, const spec::Masks& masks) {
        const Path path = {wishes, from, to};
        for (size_t index = 0; index < wishes.size(); ++index) {
            if (path.starts_with(wishes[index]))
                fill_in(scenario.dependencies[index].src_scope, wishes[index].src_scope, masks.src);
            if (path.ends_with(wishes[index]))
                fill_in(scenario.dependencies[index].dst_scope, wishes[index].dst_scope, masks.dst);
        }
    });
    // Where a side has nothing to order, these say so without needing synchronization2.
    for (size_t index = 0; index < wishes.size(); ++index) {
        Dependency& dependency = scenario.dependencies[index];
        if (dependency.src_scope.stages == 0 && wishes[index].src_scope.stages != 0)
            dependency.src_scope.stages = stage::top_of_pipe;
        if (dependency.dst_scope.stages == 0 && wishes[index].dst_scope.stages != 0)
            dependency.dst_scope.stages = stage::bottom_of_pipe;
    }
    return scenario;
}

void add_missing_dependencies(Scenario& scenario) {
    std::vector<Dependency> added;
    each_race(scenario, [&](uint32_t from, uint32_t to, const spec::Masks& masks) {
        if (from == to)
            return;
        auto same =
            std::ranges::find_if(added, [&](const Dependency& one) { return one.src == from && one.dst == to; });
        if (same == added.end())
            same = added.insert(added.end(), {from, to, {}, {}});
        same->src_scope = same->src_scope | masks.src;
        same->dst_scope = same->dst_scope | masks.dst;
    });
    for (Dependency& dependency : added) {
        dependency.src_scope.stages =
            dependency.src_scope.stages != 0 ? dependency.src_scope.stages : stage::top_of_pipe;
        dependency.dst_scope.stages =
            dependency.dst_scope.stages != 0 ? dependency.dst_scope.stages : stage::bottom_of_pipe;
        scenario.dependencies.push_back(dependency);
    }
}

std::string describe(const Step& step) {
    if (step.phase == Phase::pass)
        return fmt::format("{} in subpass {}", step.kind().name, step.subpass);
    return step.kind().name + (step.phase == Phase::before ? " before the pass" : " after the pass");
}

} // namespace vksubpass
