// One Vulkan call for the validation layer to judge, as a value.
#pragma once

#include "spec/rules.hpp"

#include <variant>

namespace vksubpass::spec {

// The creation of the render pass itself.
struct Create {
    bool operator==(const Create&) const = default;
};

struct Usage {
    // Fewer than a view mask holds, so that the rules on this limit can be broken.
    static constexpr uint32_t max_views = 24;

    RenderPass pass;
    Features features;
    std::variant<Create, SubpassBarrier, Begin, Reuse> call;

    bool operator==(const Usage&) const = default;
};

Validity check(const Usage& usage, uint32_t release = modelled_release);
// Whether the passes that the call needs can be created: under some reading, they break no rule.
bool can_be_set_up(const Usage& usage, uint32_t release = modelled_release);
// The least features that the flags of its passes and barriers need.
Features features_for(const Usage& usage);

// Every value of the call, a line for each part.
std::string describe(const Usage& usage);

// What the call tests that a release did not have yet; empty if that release's text can judge it.
std::string newer_than(const Usage& usage, uint32_t release);
// What a release's text did not clearly allow yet, of a pass that is valid now; empty if there is nothing.
std::string newer_than(const RenderPass& pass, const Features& features, uint32_t release);

} // namespace vksubpass::spec
