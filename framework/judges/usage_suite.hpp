// What usage suites are written in: a call is planned once, and becomes a case in each spelling that can express it.
#pragma once

#include "judges/usage_check.hpp"

namespace vksubpass::usage {

using spec::Dependency;
using spec::Masks;
using spec::Scope;
using enum Feature;

// vkCreateRenderPass, vkCreateRenderPass2, and the latter with the masks in a chained VkMemoryBarrier2.
enum Spelling : unsigned { rp1 = 1, rp2 = 2, barrier2 = 4 };

struct Plan {
    std::vector<Dependency> dependencies;
    std::vector<uint32_t> views = {0, 0}; // the view mask of each subpass
    Features on;                          // beyond what its flags need
    Features off;                         // whatever its flags need
    unsigned spellings = 0;               // by default, all that can express it
    spec::RenderPass rest;                // attachments and the like
    decltype(spec::Usage::call) call;
};

// A scope and a dependency that are valid everywhere, for the parts that a case is not about.
constexpr Scope plain = {.stages = stage::vertex_shader};
inline Dependency between(uint32_t src, uint32_t dst, VkDependencyFlags flags = 0, int32_t view_offset = 0) {
    return {.src = src, .dst = dst, .masks = {.src = plain, .dst = plain}, .flags = flags, .view_offset = view_offset};
}

// The source or the destination of a dependency.
struct Side {
    std::string name;
    bool source;

    [[nodiscard]] Masks masks(Scope scope, Scope other = plain) const {
        return source ? Masks{.src = scope, .dst = other} : Masks{.src = other, .dst = scope};
    }
    // A dependency with this scope on this side, which lies outside the pass or in a subpass.
    [[nodiscard]] Dependency outside(Scope scope) const {
        return {.src = source ? external : 0, .dst = source ? 0 : external, .masks = masks(scope)};
    }
    [[nodiscard]] Dependency inside(Scope scope) const { return {.src = 0, .dst = 1, .masks = masks(scope)}; }
};

inline const Side sides[] = {{.name = "src", .source = true}, {.name = "dst", .source = false}};

// "vertex_shader_and_fragment_shader", for names.
std::string stage_word(spec::Stages stages);
std::string access_word(spec::Accesses accesses);
// The flags of the registry that the null driver has an extension for.
std::vector<spec::FlagInfo> offered_stages();
std::vector<spec::FlagInfo> offered_accesses();

spec::RenderPass pass_of(const Plan& plan);
// Moves the masks of a dependency into a chained barrier.
Dependency chained(Dependency dependency);

// Adds cases. Those that follow an invalid one are its neighbours: --vuid finds them by its rules.
class Cases {
public:
    using Source = std::source_location;

    explicit Cases(std::string_view suite) : suite_(suite) {}

    Cases& invalid(const std::string& name, Plan plan, Source source = Source::current());
    Cases& valid(const std::string& name, Plan plan, Source source = Source::current()) {
        return add(name, std::move(plan), UsageCheck::Claim::valid, source);
    }
    Cases& unclear(const std::string& name, Plan plan, Source source = Source::current()) {
        return add(name, std::move(plan), UsageCheck::Claim::unclear, source);
    }
    // One cell of a matrix, valid or not as the model finds.
    Cases& cell(const std::string& name, Plan plan, Source source = Source::current()) {
        return add(name, std::move(plan), UsageCheck::Claim::none, source);
    }
    // Names the rules of the cases that follow by an invalid call, without a case for that call.
    Cases& about(Plan plan);

    std::vector<Case> take() { return std::move(cases_); }

private:
    Cases& add(const std::string& name, Plan plan, UsageCheck::Claim claim, Source source);

    std::string_view suite_;
    std::shared_ptr<const Plan> neighbour_;
    std::vector<Case> cases_;
};

bool register_usage_suite(std::string_view name, std::string_view purpose, void (*fill)(Cases&));

} // namespace vksubpass::usage

#define USAGE_SUITE(name, purpose)                                                                                     \
    static void fill_##name(vksubpass::usage::Cases& cases);                                                           \
    [[maybe_unused]] static const bool name##_registered =                                                             \
        vksubpass::usage::register_usage_suite(#name, purpose, fill_##name);                                           \
    static void fill_##name(vksubpass::usage::Cases& cases)
