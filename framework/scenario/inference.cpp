// The narrowest masks: those that the model asks for when it finds the races of the scenario without them.
#include "frame/timeline.hpp"
#include "scenario/scenario.hpp"

namespace vksubpass {
namespace {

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

// Whether a dependency starts or ends a path between two subpasses. It has to be direct where a direct one exists.
struct Path {
    std::span<const Dependency> dependencies;
    uint32_t from;
    uint32_t to;

    [[nodiscard]] bool is_direct(const Dependency& one) const { return one.src == from && one.dst == to; }
    [[nodiscard]] bool has_direct() const {
        return std::ranges::any_of(dependencies, [&](const Dependency& one) { return is_direct(one); });
    }
    [[nodiscard]] bool starts_with(const Dependency& one) const {
        if (has_direct())
            return is_direct(one);
        return one.src == from && one.dst != from && (to == external || leads_to(dependencies, one.dst, to));
    }
    [[nodiscard]] bool ends_with(const Dependency& one) const {
        if (has_direct())
            return is_direct(one);
        return one.dst == to && one.src != to && (from == external || leads_to(dependencies, from, one.src));
    }
};

// One side of a dependency or link, while it is being worked out.
class OpenScope {
public:
    explicit OpenScope(spec::Scope wish) : wish_(wish), scope_{wish.stages & ~needed, wish.accesses & ~needed} {}

    [[nodiscard]] bool is_open() const { return scope_ != wish_; }

    void add(spec::Scope found) {
        scope_.stages |= (wish_.stages & needed) != 0 ? found.stages : 0;
        scope_.accesses |= (wish_.accesses & needed) != 0 ? found.accesses : 0;
    }

    // Where a side has nothing to order, TOP_OF_PIPE and BOTTOM_OF_PIPE say so without needing synchronization2.
    [[nodiscard]] spec::Scope result(spec::Stages nothing) const {
        return {scope_.stages == 0 && wish_.stages != 0 ? nothing : scope_.stages, scope_.accesses};
    }

private:
    spec::Scope wish_;
    spec::Scope scope_;
};

struct OpenMasks {
    spec::Scope* src_place;
    spec::Scope* dst_place;
    OpenScope src = OpenScope(*src_place);
    OpenScope dst = OpenScope(*dst_place);
};

// The subpass of the pass under test that an event lies in. A transition lies between two: as the first of a pair it
// counts with the one before it, through whose dependency it reaches what follows.
uint32_t subpass_of(const FrameTimeline& timeline, const spec::Event& event, bool is_first) {
    if (event.pass == nowhere || timeline.render_pass_of(event.pass) != 0)
        return external;
    return is_first && event.origin == spec::Origin::transition ? event.from_subpass : event.subpass;
}

} // namespace

Scenario complete(Scenario scenario) {
    const std::vector<Dependency> wishes = scenario.dependencies;
    std::vector<OpenMasks> open; // the dependencies, then the links before the pass, then those after it
    open.reserve(scenario.dependencies.size());
    for (Dependency& dependency : scenario.dependencies)
        open.push_back({.src_place = &dependency.src_scope, .dst_place = &dependency.dst_scope});
    const auto add_links = [&](std::vector<Operation>& operations) {
        for (Operation& operation : operations) {
            if (operation.type->place == Place::link)
                open.push_back({.src_place = &operation.masks.src, .dst_place = &operation.masks.dst});
        }
        return open.size();
    };
    const size_t first_link_after = add_links(scenario.before);
    add_links(scenario.after);
    bool any_open = false;
    for (const OpenMasks& masks : open) {
        if (masks.src.is_open() || masks.dst.is_open()) {
            *masks.src_place = *masks.dst_place = {};
            any_open = true;
        }
    }
    if (!any_open)
        return scenario;

    const Program bare(lower(scenario));
    const FrameTimeline timeline(bare);
    for (const spec::Race& race : spec::races(timeline, spec::Reading::strict)) {
        const spec::Event& first = timeline.events()[race.first];
        const spec::Event& second = timeline.events()[race.second];
        const spec::Masks masks = spec::masks_between(first, second);
        const Path path = {.dependencies = wishes,
                           .from = subpass_of(timeline, first, true),
                           .to = subpass_of(timeline, second, false)};
        for (size_t index = 0; index < open.size(); ++index) {
            const bool is_link = index >= wishes.size();
            const bool crossed = (index < first_link_after ? path.from : path.to) == external;
            if (is_link ? crossed : path.starts_with(wishes[index]))
                open[index].src.add(masks.src);
            if (is_link ? crossed : path.ends_with(wishes[index]))
                open[index].dst.add(masks.dst);
        }
    }
    for (const OpenMasks& masks : open) {
        *masks.src_place = masks.src.result(stage::top_of_pipe);
        *masks.dst_place = masks.dst.result(stage::bottom_of_pipe);
    }
    return scenario;
}

} // namespace vksubpass
