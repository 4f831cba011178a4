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

Validity check(const Usage& usage);
// Whether the passes that the call needs can be created: under some reading, they break no rule.
bool can_be_set_up(const Usage& usage);
// The least features that the flags of its passes and barriers need.
Features features_for(const Usage& usage);

// Every value of the call, a line for each part.
std::string describe(const Usage& usage);

// The release of the specification that first said what a verdict on the call rests on.
struct Novelty {
    uint32_t release = 0; // 315 for 1.4.315; 0 for what every supported layer knows
    std::string what;
};

Novelty newest_part(const Usage& usage, const Validity& validity);

} // namespace vksubpass::spec
