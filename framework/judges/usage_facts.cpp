#include "judges/usage_facts.hpp"

#include "spec/flag_rules.hpp"

#include <set>

namespace vksubpass {
namespace {

using namespace spec;

class FactList {
public:
    explicit FactList(const Usage& usage) : usage_(usage), disabled_(Vocabulary(usage.features).disabled_stages()) {
        add_pass(usage.pass);
        std::visit([&](const auto& call) { add_call(call); }, usage.call);
    }

    std::set<std::pair<std::string, std::string>> facts;

private:
    void add_bits(const char* name, uint64_t bits, std::string (*names)(uint64_t)) {
        for (; bits != 0; bits &= bits - 1)
            facts.emplace(name, names(bits & ~(bits - 1)));
    }

    void add_scope(Scope scope) {
        add_bits("stage", scope.stages, stage_names);
        add_bits("access", scope.accesses, access_names);
        if ((scope.stages & disabled_) != 0)
            facts.emplace("stage's feature", "off");
    }

    static const char* space_of(Stages stages) {
        if ((stages & stage::framebuffer_space) == 0)
            return stages == 0 ? "no stage" : "outside framebuffer space";
        return in_framebuffer_space(stages) ? "framebuffer space" : "both in and outside framebuffer space";
    }

    void add_pass(const RenderPass& pass) {
        const bool chained = std::ranges::any_of(pass.dependencies, &Dependency::is_chained);
        facts.emplace("spelling", pass.legacy ? "rp1" : chained ? "barrier2" : "rp2");
        facts.emplace("dependencies", pass.dependencies.empty()       ? "none"
                                      : pass.dependencies.size() == 1 ? "one"
                                                                      : "several");
        const auto without_views = std::ranges::count(pass.subpasses, 0U, &Subpass::view_mask);
        facts.emplace("view masks", without_views == 0                            ? "all"
                                    : without_views == std::ssize(pass.subpasses) ? "none"
                                                                                  : "some");
        for (const Dependency& dependency : pass.dependencies) {
            const Masks& masks = dependency.effective();
            add_scope(masks.src | masks.dst);
            facts.emplace("dependency flags", dependency_flag_names(dependency.flags));
            if (dependency.src == dependency.dst)
                facts.emplace("self-dependency from", space_of(masks.src.stages));
        }
    }

    void add_call(const Create& /*create*/) { facts.emplace("call", "create"); }
    void add_call(const Begin& /*begin*/) { facts.emplace("call", "begin"); }

    void add_call(const Reuse& reuse) {
        facts.emplace("call", "reuse");
        add_pass(reuse.made_for);
    }

    // Says in which fields the barrier has bits that no self-dependency has.
    void add_call(const SubpassBarrier& barrier) {
        constexpr const char* kinds[] = {"memory", "buffer", "image"};
        facts.emplace("call", "barrier");
        facts.emplace("barrier", kinds[static_cast<size_t>(barrier.kind)]);
        const auto differs_in = [&](const char* field, auto has) {
            if (std::ranges::none_of(usage_.pass.dependencies, [&](const Dependency& own) {
                    return own.src == barrier.subpass && own.dst == own.src && has(own);
                }))
                facts.emplace("barrier differs in", field);
        };
        differs_in("flags", [&](const Dependency& own) { return own.flags == barrier.flags; });
        for (const Masks& masks : barrier.effective()) {
            add_scope(masks.src | masks.dst);
            for (const auto& [name, field] : {std::pair("stages", &Scope::stages), {"accesses", &Scope::accesses}}) {
                differs_in(name, [&](const Dependency& own) {
                    return (masks.src.*field & ~(own.effective().src.*field)) == 0 &&
                           (masks.dst.*field & ~(own.effective().dst.*field)) == 0;
                });
            }
        }
    }

    const Usage& usage_;
    Stages disabled_;
};

} // namespace

Facts facts_of(const Usage& usage) {
    const FactList list(usage);
    return {list.facts.begin(), list.facts.end()};
}

} // namespace vksubpass
