// Which flags a device may use, and which stages go with which accesses.
#pragma once

#include "spec/ruling.hpp"

namespace vksubpass::spec {

// The flags that are valid values on a device: those of Vulkan 1.3 and of its extensions.
struct Vocabulary {
    explicit Vocabulary(const Features& enabled);

    // The stages whose feature is off.
    [[nodiscard]] Stages disabled_stages() const;

    Features features;
    Scope legacy; // in 32-bit masks
    Scope wide;   // in 64-bit masks
    VkDependencyFlags dependency_flags = 0;
};

// A stage that needs one of some features, and the rule's number for 32-bit and for 64-bit masks.
struct StageFeature {
    Stages stages;
    Feature feature;
    Feature alternative;
    std::string_view legacy_rule; // empty for a stage without a 32-bit flag
    std::string_view wide_rule;
};

std::span<const StageFeature> stage_features();

// Where a pair of stage and access masks stands.
struct MaskSite {
    std::string_view side; // "src" or "dst"
    Answer narrows;        // whether ALL_COMMANDS means ALL_GRAPHICS there
};

// The names under which faults are reported; the owner of 32-bit masks is a structure or a command.
struct LegacyOwner {
    std::string_view stages;   // "VkSubpassDependency2"
    std::string_view accesses; // of the access mask's -parameter rule
    std::string support_rule;  // whole, "VkSubpassDependency2-srcAccessMask-03088"
};

void check_legacy_masks(Ruling& ruling, const Vocabulary& device, Scope scope, MaskSite site, const LegacyOwner& owner);
// `owner` is the barrier's structure. Where it is chained, its faults also go by the names of `dependency`.
void check_wide_masks(Ruling& ruling, const Vocabulary& device, Scope scope, MaskSite site, std::string_view owner,
                      const LegacyOwner* dependency = nullptr);

// Whether acceleration structures are read in stages that need ray queries for that.
Answer needs_ray_query(Scope scope, uint32_t release);
// Whether a mask has a stage from outside the graphics pipeline. ALL_COMMANDS, TOP and BOTTOM are not asked about.
Answer leaves_graphics(Stages stages);
Answer has_framebuffer_stage(Stages source);
Answer has_other_than_framebuffer_stages(Stages destination);

// With ALL_GRAPHICS in the place of ALL_COMMANDS.
Stages as_graphics(Stages stages);
// The stages that a queue family with these capabilities lacks.
Stages unsupported_on(VkQueueFlags queue);
// The stages that the table of supported accesses gives for one plain or compound access.
Stages supporting_stages(Accesses access);
// The plain stages that a mask names under every reading.
Stages certain_stages(Stages mask);

} // namespace vksubpass::spec
