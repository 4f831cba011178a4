// The valid-usage rules on subpass dependencies and their neighbours, for a device of Vulkan 1.3.
#pragma once

#include "spec/releases.hpp"
#include "spec/render_pass.hpp"

namespace vksubpass::spec {

// A fault in a chained barrier is listed under both its names: the barrier's own rule and the dependency's.
struct Validity {
    std::vector<std::string> broken;  // VUIDs that every reading of the specification finds broken
    std::vector<std::string> unclear; // VUIDs that only some readings do
    std::vector<std::string> not_yet; // VUIDs that are broken only in later releases

    [[nodiscard]] bool valid() const { return broken.empty() && unclear.empty(); }
};

// One vkCmdPipelineBarrier or vkCmdPipelineBarrier2 inside a subpass.
struct SubpassBarrier {
    enum class Kind { memory, buffer, image };

    bool legacy = false;
    uint32_t subpass = 0;
    VkDependencyFlags flags = 0;
    std::vector<Masks> barriers;
    Kind kind = Kind::memory;
    uint32_t attachment = 0; // that image barriers name
    VkImageLayout old_layout = VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout new_layout = VK_IMAGE_LAYOUT_GENERAL;
    bool changes_queue_family = false;

    // What the driver is told: vkCmdPipelineBarrier has one pair of stage masks for all its barriers.
    [[nodiscard]] std::vector<Masks> effective() const;
    bool operator==(const SubpassBarrier&) const = default;
};

// vkCmdBeginRenderPass or vkCmdBeginRenderPass2 on a queue family with these capabilities.
struct Begin {
    bool legacy = false;
    VkQueueFlags queue = VK_QUEUE_GRAPHICS_BIT;

    bool operator==(const Begin&) const = default;
};

// An object that was made for another render pass, used in this one.
struct Reuse {
    enum class Object { framebuffer, secondary, pipeline };

    Object object = Object::framebuffer;
    RenderPass made_for;

    bool operator==(const Reuse&) const = default;
};

// By the text of one release of the specification.
Validity check(const RenderPass& pass, const Features& features, uint32_t max_views = 32,
               uint32_t release = modelled_release);
// These three assume that the passes are valid.
Validity check(const RenderPass& pass, const SubpassBarrier& barrier, const Features& features,
               uint32_t release = modelled_release);
Validity check_begin(const RenderPass& pass, const Begin& begin);
Validity check_reuse(const RenderPass& pass, const Reuse& reuse);

// The features without which the pass is invalid, apart from the one that brings vkCreateRenderPass2.
Features features_for(const RenderPass& pass);
Features features_for(VkImageLayout layout);
// The same for a pass and a barrier in it.
Features features_for(const RenderPass& pass, const SubpassBarrier& barrier);

} // namespace vksubpass::spec
