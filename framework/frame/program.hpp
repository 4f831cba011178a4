// A frame as one list of steps: the fill, its commands, what its render passes do by themselves, and the readback.
// Each step knows where it is and what it accesses.
#pragma once

#include "frame/formats.hpp"

namespace vksubpass {

// What one step does to one plane.
struct PlaneAccess {
    uint32_t plane = 0;
    spec::Scope scope;
    VkFlags usage = 0;  // that the buffer or image needs for it
    bool reads = false; // the step's result depends on what the plane held
    bool writes = false;
    bool partial = false;    // the write may leave cells as they were
    bool attachment = false; // it goes through the framebuffer
    bool atomic = false;
    bool mirrored = false;
    int32_t layer_shift = 0;
    bool one_layer = false;                           // every view reaches the layer that the shift names
    Encoding encoding = Encoding::plain;              // that a fixed-function stage needs of the values
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED; // that the image is in at the time
};

struct Step {
    Command command;
    uint32_t index = nowhere; // in Frame::commands; a load or resolve has none, nor has the fill or the readback

    // Within a render pass, from its BeginRenderPass to its EndRenderPass.
    const BeginRenderPass* begun = nullptr;
    const spec::RenderPass* pass = nullptr;
    uint32_t instance = nowhere; // counts render pass instances
    uint32_t subpass = 0;

    uint32_t views = 1; // the views or layers that it runs for
    std::vector<PlaneAccess> accesses;
    uint32_t tag = 0;  // tells its values from those of the earlier writers of what it writes
    bool slow = false; // a later command has to wait for it

    template <class Type>
    [[nodiscard]] const Type* as() const {
        return command.as<Type>();
    }
    [[nodiscard]] const spec::Subpass& description() const { return pass->subpasses[subpass]; }
    [[nodiscard]] bool is_multiview() const { return pass != nullptr && description().view_mask != 0; }
    // Null for a step without a shader.
    [[nodiscard]] const Shader* shader() const;
    [[nodiscard]] uint32_t resource_at(const spec::Reference& reference) const {
        return begun->attachments[reference.attachment];
    }
    // Null where it leaves the plane alone.
    [[nodiscard]] const PlaneAccess* access_to(uint32_t plane) const;
    [[nodiscard]] bool writes() const { return std::ranges::any_of(accesses, &PlaneAccess::writes); }
};

// A render pass or barrier takes an image to be in one layout, and it is in another.
struct LayoutMismatch {
    uint32_t command = 0;
    uint32_t resource = 0;
    VkImageLayout expected;
    VkImageLayout actual;
};

class Program {
public:
    // The frame must be well formed (frame/structure.hpp).
    explicit Program(Frame frame);
    Program(Program&&) = default;
    Program& operator=(Program&&) = default;

    [[nodiscard]] const Frame& frame() const { return frame_; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    [[nodiscard]] uint32_t plane_count() const { return 2 * static_cast<uint32_t>(frame_.resources.size()); }
    [[nodiscard]] const std::optional<LayoutMismatch>& layout_mismatch() const { return mismatch_; }

    // What the frame asks for, and all that its steps and layouts need.
    [[nodiscard]] VkImageUsageFlags image_usage(uint32_t image) const { return image_usage_[image]; }
    [[nodiscard]] VkBufferUsageFlags buffer_usage(uint32_t resource) const { return buffer_usage_[resource]; }

    // From a BeginRenderPass to its EndRenderPass.
    [[nodiscard]] std::span<const Step> steps_of_pass(const Step& begin) const;
    // The layer that one view of a step reaches, or `nowhere`.
    [[nodiscard]] uint32_t layer_reached(const PlaneAccess& access, uint32_t view) const;
    // Whether the step is neither part of the fill nor of the readback.
    [[nodiscard]] static bool is_under_test(const Step& step) { return step.index != nowhere || step.pass != nullptr; }

private:
    class Builder;

    Frame frame_;
    std::vector<Step> steps_;
    std::vector<VkImageUsageFlags> image_usage_;
    std::vector<VkBufferUsageFlags> buffer_usage_;
    std::optional<LayoutMismatch> mismatch_;
};

// The one aspect that a shader reads of an image: of depth and stencil, the first that holds cells.
VkImageAspectFlags sampled_aspect(const Frame& frame, uint32_t resource);
VkImageAspectFlags input_aspect(const Frame& frame, const Step& step, const spec::Reference& input);
// That of a subpass's colour and depth/stencil attachments.
VkSampleCountFlagBits rasterization_samples(const spec::RenderPass& pass, uint32_t subpass);

inline VkImageAspectFlagBits as_bit(VkImageAspectFlags aspect) {
    return static_cast<VkImageAspectFlagBits>(aspect);
}

} // namespace vksubpass
