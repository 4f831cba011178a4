#include "scenario/repair.hpp"

#include "scenario/model.hpp"
#include "scenario/soundness.hpp"

namespace vksubpass {
namespace {

template <class Item>
void erase_at(std::vector<Item>& items, size_t index) {
    items.erase(items.begin() + static_cast<ptrdiff_t>(index));
}

void remove_subpass(Scenario& scenario, uint32_t subpass) {
    erase_at(scenario.subpasses, subpass);
    if (!scenario.view_masks.empty())
        erase_at(scenario.view_masks, subpass);
    std::erase_if(scenario.dependencies,
                  [&](const Dependency& one) { return one.src == subpass || one.dst == subpass; });
    for (Dependency& dependency : scenario.dependencies) {
        dependency.src -= dependency.src != external && dependency.src > subpass;
        dependency.dst -= dependency.dst != external && dependency.dst > subpass;
    }
}

void remove_views(Scenario& scenario) {
    scenario.view_masks.clear();
    scenario.layers = 1;
    Scenario::each_operation(scenario, [](Operation& operation, bool /*in_pass*/) { operation.shift = 0; });
    for (Dependency& dependency : scenario.dependencies) {
        dependency.flags &= ~view_local;
        dependency.view_offset = 0;
    }
}

void remove_chains(Scenario& scenario) {
    scenario.spelling = Spelling::rp2;
    for (Dependency& dependency : scenario.dependencies) {
        dependency.chain = Chain::barrier;
        dependency.decoy = {};
    }
}

} // namespace

bool is_sound(const Scenario& scenario) {
    const Soundness verdict = soundness(make_plan(scenario));
    return verdict.problem.empty() && !verdict.unclear;
}

bool repair(Scenario& scenario) {
    scenario = complete(std::move(scenario));
    // An external dependency takes the place of the implicit one, which can uncover another race.
    for (int pass = 0; pass < 2; ++pass)
        add_missing_dependencies(scenario);
    if (!flaw(scenario).empty() || !is_sound(scenario))
        return false;
    // The last first, so that a chain outlives the direct dependencies that were added after it.
    for (size_t index = scenario.dependencies.size(); index-- > 0;) {
        if (scenario.dependencies[index].src == scenario.dependencies[index].dst)
            continue;
        Scenario without = scenario;
        erase_at(without.dependencies, index);
        if (is_sound(without))
            scenario = std::move(without);
    }
    return true;
}

std::vector<Scenario> simpler_scenarios(const Scenario& scenario) {
    std::vector<Scenario> simpler;
    const auto offer = [&](auto change) {
        Scenario changed = scenario;
        change(changed);
        if (changed != scenario && flaw(changed).empty())
            simpler.push_back(std::move(changed));
    };
    offer([](Scenario& one) { one.before.clear(), one.after.clear(); });
    for (uint32_t subpass = 0; subpass < scenario.subpasses.size(); ++subpass)
        offer([&](Scenario& one) { remove_subpass(one, subpass); });
    for (const auto side : {&Scenario::before, &Scenario::after}) {
        for (size_t index = 0; index < (scenario.*side).size(); ++index)
            offer([&](Scenario& one) { erase_at(one.*side, index); });
    }
    for (uint32_t subpass = 0; subpass < scenario.subpasses.size(); ++subpass) {
        for (size_t index = 0; index < scenario.subpasses[subpass].size(); ++index) {
            offer([&](Scenario& one) {
                if (one.subpasses[subpass][index].kind->is_barrier())
                    std::erase_if(one.dependencies,
                                  [&](const Dependency& self) { return self.src == subpass && self.dst == subpass; });
                erase_at(one.subpasses[subpass], index);
            });
        }
    }
    offer(remove_views);
    offer(remove_chains);
    offer([](Scenario& one) { one.resources.clear(); });
    offer([](Scenario& one) { one.recording = Recording::primary; });
    offer([](Scenario& one) { one.layouts = Layouts::general; });
    offer([](Scenario& one) { one.targets = Targets::readers; });
    offer([](Scenario& one) { one.margin = 0; });
    offer([](Scenario& one) { one.size = {}; });
    return simpler;
}

} // namespace vksubpass
