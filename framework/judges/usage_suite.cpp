#include "judges/usage_suite.hpp"

#include "spec/flag_rules.hpp"

#include <bit>

namespace vksubpass::usage {
namespace {

constexpr std::pair<Spelling, std::string_view> suffixes[] = {{rp1, "_rp1"}, {rp2, "_rp2"}, {barrier2, "_barrier2"}};

std::string word(const std::string& flag_names) {
    std::string text;
    for (const unsigned char letter : flag_names)
        text += letter == '|' ? "_and_" : std::string(1, static_cast<char>(std::tolower(letter)));
    return text;
}

std::vector<spec::FlagInfo> offered(std::span<const spec::FlagInfo> table, uint64_t bits) {
    std::vector<spec::FlagInfo> flags;
    std::ranges::copy_if(table, std::back_inserter(flags), [&](const auto& flag) { return (flag.bit & bits) != 0; });
    return flags;
}

// The spellings that can express all of them.
unsigned expressing(const std::vector<Dependency>& dependencies) {
    unsigned spellings = rp1 | rp2 | barrier2;
    for (const Dependency& dependency : dependencies) {
        if (!is_legacy(dependency.masks.src) || !is_legacy(dependency.masks.dst))
            spellings &= barrier2;
        if (!dependency.chain.empty() || dependency.type != Dependency{}.type)
            spellings &= dependency.is_chained() ? rp2 : rp2 | barrier2;
    }
    return spellings;
}

unsigned spellings_of(const Plan& plan) {
    if (plan.spellings != 0)
        return plan.spellings;
    const auto* reuse = std::get_if<spec::Reuse>(&plan.call);
    const unsigned spellings =
        expressing(plan.dependencies) & (reuse != nullptr ? expressing(reuse->made_for.dependencies) : ~0U);
    return plan.dependencies.empty() && reuse == nullptr ? spellings & ~barrier2 : spellings;
}

void spell(spec::RenderPass& pass, Spelling spelling) {
    pass.legacy = spelling == rp1;
    if (spelling == barrier2)
        for (Dependency& dependency : pass.dependencies)
            dependency = chained(dependency);
}

spec::Usage spelled(const Plan& plan, Spelling spelling) {
    spec::Usage usage = {.pass = pass_of(plan), .call = plan.call};
    spell(usage.pass, spelling);
    if (auto* reuse = std::get_if<spec::Reuse>(&usage.call))
        spell(reuse->made_for, spelling);
    usage.features = features_for(usage) | plan.on;
    for (const Feature feature : plan.off.list())
        usage.features.remove(feature);
    return usage;
}

} // namespace

std::string stage_word(spec::Stages stages) {
    return word(spec::stage_names(stages));
}

std::string access_word(spec::Accesses accesses) {
    return word(spec::access_names(accesses));
}

std::vector<spec::FlagInfo> offered_stages() {
    return offered(spec::stage_table(), spec::Vocabulary(all_features()).wide.stages);
}

std::vector<spec::FlagInfo> offered_accesses() {
    return offered(spec::access_table(), spec::Vocabulary(all_features()).wide.accesses);
}

spec::RenderPass pass_of(const Plan& plan) {
    spec::RenderPass pass = plan.rest;
    pass.dependencies = plan.dependencies;
    pass.subpasses.resize(std::max(pass.subpasses.size(), plan.views.size()));
    for (size_t index = 0; index < plan.views.size(); ++index)
        pass.subpasses[index].view_mask = plan.views[index];
    return pass;
}

Dependency chained(Dependency dependency) {
    dependency.chain.push_back(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
    dependency.barrier = std::exchange(dependency.masks, {});
    return dependency;
}

Cases& Cases::invalid(const std::string& name, Plan plan, Source source) {
    return about(plan).add(name, std::move(plan), UsageCheck::Claim::invalid, source);
}

Cases& Cases::about(Plan plan) {
    neighbour_ = std::make_shared<const Plan>(std::move(plan));
    return *this;
}

Cases& Cases::add(const std::string& name, Plan plan, UsageCheck::Claim claim, Source source) {
    const unsigned spellings = spellings_of(plan);
    const auto shared = std::make_shared<const Plan>(std::move(plan));
    for (const auto& [spelling, suffix] : suffixes) {
        if ((spellings & spelling) == 0)
            continue;
        const auto build = [shared, neighbour = neighbour_, claim, spelling] {
            auto check = std::make_unique<UsageCheck>(spelled(*shared, spelling));
            check->claim = claim;
            check->withheld = shared->off;
            if (neighbour && claim != UsageCheck::Claim::invalid) {
                const unsigned its_own = spellings_of(*neighbour);
                check->neighbour =
                    spelled(*neighbour, (its_own & spelling) != 0 ? spelling : Spelling{std::bit_floor(its_own)});
            }
            return check;
        };
        cases_.push_back(
            {.name = std::string(suite_).append(".").append(name).append(suffix), .build = build, .source = source});
    }
    return *this;
}

bool register_usage_suite(std::string_view name, std::string_view purpose, void (*fill)(Cases&)) {
    const auto list = [name, fill] {
        Cases cases(name);
        fill(cases);
        return cases.take();
    };
    return register_suite({.name = name, .target = Target::layer, .purpose = purpose, .cases = list});
}

} // namespace vksubpass::usage
