// A scenario worked out in full: every resource, render pass and command, in the order of recording.
// The spec model, the expected data and the Vulkan calls all come from this one value.
#pragma once

#include "scenario/formats.hpp"
#include "scenario/scenario.hpp"
#include "spec/timeline.hpp"

namespace vksubpass {

using spec::nowhere;

// A resource of the scenario, or one that an operation needs for itself.
struct Store {
    Medium medium = Medium::none;
    const Format* format = nullptr;
    bool multisampled = false;
    uint32_t encoding = values::encoding_plain;
    uint32_t owner = nowhere; // the step whose witness or helper it is
    uint32_t uses = 0;        // a bit for each Use
    // Of an image: from the fill up to the pass, and from the pass up to the readback.
    VkImageLayout layout_before = VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout layout_after = VK_IMAGE_LAYOUT_GENERAL;

    [[nodiscard]] bool is_image() const { return medium != Medium::buffer && medium != Medium::structure; }
    [[nodiscard]] bool used_as(Use use) const { return (uses >> static_cast<int>(use) & 1) != 0; }
    // Its last contents can be read back and are defined.
    [[nodiscard]] bool is_checked() const {
        return !multisampled && medium != Medium::structure && !used_as(Use::density_map);
    }
    [[nodiscard]] VkImageAspectFlags aspect() const;
};

enum class Phase { before, pass, after };

struct Step {
    Operation operation;
    Phase phase = Phase::pass;
    uint32_t pass = nowhere; // an index into Plan::passes
    uint32_t subpass = 0;
    uint32_t witness = nowhere; // where it puts what it read; for a writer, a colour target on the side
    uint32_t helper = nowhere;  // the source of its resolve, or the acceleration structure that it builds
    uint32_t writer_number = 0; // among the writers of its resource, from 1
    bool slow = false;          // a later operation has to wait for it
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL; // of its resource at the time
    uint32_t dependency = nowhere;                  // the self-dependency that a barrier uses

    [[nodiscard]] const Kind& kind() const { return *operation.kind; }
    // The resource that its command accesses.
    [[nodiscard]] uint32_t accessed() const {
        return kind().role == PassRole::resolves_into ? helper : operation.resource;
    }
};

struct Pass {
    spec::RenderPass info;
    std::vector<uint32_t> stores; // for each attachment
};

struct Instruction {
    enum class Code { step, begin_pass, next_subpass, end_pass, cut };

    Code code;
    uint32_t index; // of the step or the pass
};

struct Plan {
    Scenario scenario;
    uint32_t layers = 1;
    VkRect2D area = {};
    std::vector<Store> stores; // the scenario's resources come first
    std::vector<Step> steps;
    std::vector<Pass> passes; // the one under test comes first
    std::vector<Instruction> program;

    [[nodiscard]] uint32_t cells_per_layer() const { return scenario.size.width * scenario.size.height; }
    [[nodiscard]] uint32_t cells() const { return cells_per_layer() * layers; }
    [[nodiscard]] bool is_multiview() const { return !scenario.view_masks.empty(); }
    [[nodiscard]] bool is_layered() const { return layers > 1 && !is_multiview(); }
    [[nodiscard]] uint32_t all_layers() const { return ~0U >> (32 - layers); }
    // The views or layers that a step runs for.
    [[nodiscard]] uint32_t views(const Step& step) const;
    // The layer that one of them reaches, or `nowhere`.
    [[nodiscard]] uint32_t layer_reached(const Step& step, uint32_t view) const;
    // The colour attachment that a step's draw writes, or `nowhere`.
    [[nodiscard]] uint32_t color_target(const Step& step) const;
    // A draw that leaves nothing for fragments to do discards its primitives.
    [[nodiscard]] bool rasterizes(const Step& step) const;
    // The scopes of a barrier step, as its command can spell them.
    [[nodiscard]] spec::Barrier barrier(const Step& step) const;
};

// The scenario must have no flaw (scenario/soundness.hpp), and no `needed` left in its masks.
Plan make_plan(Scenario scenario);

// What the operations on a resource make of it. The format is null where they and the scenario do not agree on one.
Store store_for(const Scenario& scenario, uint32_t resource);

// Exactly what the device needs for it.
Features features_of(const Plan& plan);

} // namespace vksubpass
