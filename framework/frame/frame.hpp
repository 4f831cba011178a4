// All that reaches Vulkan in one case, as plain data. docs/frames.md describes each field.
#pragma once

#include "frame/shaders.hpp"
#include "frame/values.hpp"
#include "spec/timeline.hpp"

#include <variant>

namespace vksubpass {

using spec::nowhere;

struct Size {
    uint32_t width = 32;
    uint32_t height = 32;

    bool operator==(const Size&) const = default;
};

// A 2D image, just large enough for its views.
struct Image {
    VkFormat format = VK_FORMAT_R32_UINT;
    VkFormat fallback_format = VK_FORMAT_UNDEFINED; // for a device that lacks the first
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    VkImageUsageFlags usage = 0;
    uint32_t allocation = 0; // images with the same number are bound to the same memory

    [[nodiscard]] bool is_transient() const { return (usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0; }
    bool operator==(const Image&) const = default;
};

// What commands read and write: a grid of 32-bit cells, one for each pixel of each layer of the frame.
struct Resource {
    enum class Type { buffer, image_view, acceleration_structure };

    std::string name;
    Type type = Type::buffer;
    Encoding encoding = Encoding::plain;
    bool filled = true;  // with known values, before the first command
    bool checked = true; // read back and compared, after the last

    // Of a buffer.
    VkBufferUsageFlags usage = 0;
    bool read_by_host = false; // it is checked where it is, with no copy or barrier

    // Of an image view.
    uint32_t image = nowhere;
    uint32_t mip_level = 0;
    uint32_t base_layer = 0;
    VkImageAspectFlags aspects = 0;                 // those that hold cells
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL; // once it is filled
    VkImageViewCreateFlags flags = 0;

    bool operator==(const Resource&) const = default;
};

// The one shader of a pipeline that accesses memory, or makes the value. The other stages pass its result on.
struct Shader {
    ShaderStage stage = ShaderStage::fragment;
    const ShaderAccess* access = &shader_access("value");
    uint32_t resource = nowhere; // behind its descriptor
    bool mirrored = false;       // each invocation reaches the cell opposite its own, across the render area
    int32_t layer_shift = 0;     // each view reaches the layer this far from its own
    bool mixes = false;          // the result is mixed with a value of the command's own

    bool operator==(const Shader&) const = default;
};

// Neighbouring colour or input attachments of a subpass.
struct IndexRange {
    uint32_t first = 0;
    uint32_t count = 0;

    [[nodiscard]] bool contains(uint32_t index) const { return index - first < count; }
    bool operator==(const IndexRange&) const = default;
};

// One draw over the render area, with its pipeline.
struct Draw {
    enum class Stencil { off, test, write };

    Shader shader;
    IndexRange inputs;  // read by the access input_read
    IndexRange outputs; // each takes the shader's result
    bool blend = false; // VK_BLEND_OP_SUBTRACT
    std::optional<VkCompareOp> depth_test;
    bool depth_write = false;
    Stencil stencil = Stencil::off;

    // Buffers that the fixed-function stages use.
    uint32_t index_buffer = nowhere;
    uint32_t vertex_buffer = nowhere;
    uint32_t indirect_buffer = nowhere;
    uint32_t byte_count_buffer = nowhere;
    uint32_t predicate_buffer = nowhere;
    uint32_t transform_feedback_buffer = nowhere;
    uint32_t resume_counter_buffer = nowhere;
    uint32_t save_counter_buffer = nowhere;
    uint32_t buffer_layer = 0; // the layer of cells that is read from one of them

    [[nodiscard]] bool tests_fragments() const { return depth_test || stencil != Stencil::off; }
    // A draw that leaves nothing for fragments to do discards its primitives.
    [[nodiscard]] bool rasterizes() const {
        return shader.stage == ShaderStage::fragment || outputs.count != 0 || tests_fragments();
    }
    bool operator==(const Draw&) const = default;
};

// vkCmdDispatch or vkCmdTraceRaysKHR, with an invocation for each cell.
struct Dispatch {
    Shader shader = {.stage = ShaderStage::compute};
    uint32_t result_buffer = nowhere; // takes what the shader read

    bool operator==(const Dispatch&) const = default;
};

// One triangle, at a distance that stands for the value.
struct BuildAccelerationStructure {
    uint32_t structure = nowhere;
    uint32_t vertex_buffer = nowhere; // without one, the distance is the command's own value

    bool operator==(const BuildAccelerationStructure&) const = default;
};

// A copy of fresh values from a staging buffer.
struct Upload {
    uint32_t resource = nowhere;
    VkImageAspectFlags aspect = 0;

    bool operator==(const Upload&) const = default;
};

struct Copy {
    uint32_t source = nowhere;
    uint32_t destination = nowhere;
    VkImageAspectFlags aspect = 0;

    bool operator==(const Copy&) const = default;
};

// vkCmdFillBuffer, vkCmdClearColorImage or vkCmdClearDepthStencilImage.
struct Clear {
    uint32_t resource = nowhere;
    VkImageAspectFlags aspect = 0;

    bool operator==(const Clear&) const = default;
};

struct ClearAttachment {
    VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    uint32_t color_attachment = 0;

    bool operator==(const ClearAttachment&) const = default;
};

struct BeginRenderPass {
    uint32_t render_pass = 0;
    std::vector<uint32_t> attachments; // resources
    bool imageless = false;
    bool secondary = false; // each subpass is recorded in a secondary command buffer

    bool operator==(const BeginRenderPass&) const = default;
};

struct NextSubpass {
    bool operator==(const NextSubpass&) const = default;
};

struct EndRenderPass {
    bool operator==(const EndRenderPass&) const = default;
};

struct ImageBarrier {
    uint32_t resource = nowhere;
    VkImageAspectFlags aspects = 0;
    VkImageLayout old_layout = VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout new_layout = VK_IMAGE_LAYOUT_GENERAL;

    bool operator==(const ImageBarrier&) const = default;
};

struct PipelineBarrier {
    bool legacy = true; // vkCmdPipelineBarrier, not vkCmdPipelineBarrier2
    spec::Masks masks;  // of each of its barriers
    VkDependencyFlags flags = 0;
    bool memory_barrier = true;
    std::vector<ImageBarrier> image_barriers;

    bool operator==(const PipelineBarrier&) const = default;
};

// Sets a new event. The masks are those of the memory barrier of its wait, too.
struct SetEvent {
    bool legacy = true;
    spec::Masks masks;

    bool operator==(const SetEvent&) const = default;
};

// Waits for the earliest event that has not been waited for.
struct WaitEvent {
    bool operator==(const WaitEvent&) const = default;
};

struct NextCommandBuffer {
    bool operator==(const NextCommandBuffer&) const = default;
};

// With wait stages, the submission that ends here signals a semaphore, and the next one waits for it.
struct NextSubmission {
    bool legacy = true; // vkQueueSubmit, not vkQueueSubmit2
    spec::Stages signal_stages = stage::all_commands;
    spec::Stages wait_stages = 0;

    bool operator==(const NextSubmission&) const = default;
};

// The next four are never in a frame. A Program adds them, for what the render pass, the fill and the check do.
struct ClearOnLoad {
    uint32_t attachment = 0;
    VkImageAspectFlags aspect = 0;

    bool operator==(const ClearOnLoad&) const = default;
};

struct Resolve {
    uint32_t source = nowhere;
    uint32_t destination = nowhere;
    VkImageAspectFlags aspect = 0;

    bool operator==(const Resolve&) const = default;
};

// Submits what is recorded, and waits for it before recording on.
struct WaitOnHost {
    bool operator==(const WaitOnHost&) const = default;
};

struct ReadBack {
    uint32_t resource = nowhere;
    VkImageAspectFlags aspect = 0;

    bool operator==(const ReadBack&) const = default;
};

struct Command {
    using Action = std::variant<Draw, Dispatch, BuildAccelerationStructure, Upload, Copy, Clear, ClearAttachment,
                                BeginRenderPass, NextSubpass, EndRenderPass, PipelineBarrier, SetEvent, WaitEvent,
                                NextCommandBuffer, NextSubmission, ClearOnLoad, Resolve, WaitOnHost, ReadBack>;

    Action action;
    std::string label; // for people: in messages, and as its debug label

    // Null unless the action is of that type.
    template <class Type>
    [[nodiscard]] const Type* as() const {
        return std::get_if<Type>(&action);
    }
    template <class Type>
    [[nodiscard]] Type* as() {
        return std::get_if<Type>(&action);
    }
    bool operator==(const Command&) const = default;
};

struct Frame {
    Size size;
    uint32_t layers = 1; // a pass without view masks draws to all of them
    uint32_t margin = 0; // the render area leaves out this many pixels on the left and twice as many on top
    std::vector<Image> images;
    std::vector<Resource> resources;
    std::vector<spec::RenderPass> render_passes;
    std::vector<Command> commands;

    [[nodiscard]] uint32_t cells_per_layer() const { return size.width * size.height; }
    [[nodiscard]] uint32_t cells() const { return cells_per_layer() * layers; }
    [[nodiscard]] bool is_in_area(uint32_t cell) const {
        return cell % size.width >= margin && cell % cells_per_layer() / size.width >= 2 * margin;
    }
    [[nodiscard]] uint32_t all_layers() const { return ~0U >> (32 - layers); }
    [[nodiscard]] VkRect2D render_area() const {
        return {.offset = {.x = static_cast<int32_t>(margin), .y = static_cast<int32_t>(2 * margin)},
                .extent = {.width = size.width - margin, .height = size.height - 2 * margin}};
    }
    [[nodiscard]] bool is_image(uint32_t resource) const {
        return resources[resource].type == Resource::Type::image_view;
    }
    [[nodiscard]] const Image& image_of(uint32_t resource) const { return images[resources[resource].image]; }
    // Whether they are views of different images that share memory.
    [[nodiscard]] bool are_aliases(uint32_t one, uint32_t other) const {
        return is_image(one) && is_image(other) && resources[one].image != resources[other].image &&
               image_of(one).allocation == image_of(other).allocation;
    }
    bool operator==(const Frame&) const = default;
};

// One aspect of a resource, as a number. Contents and the timeline go by planes.
constexpr uint32_t plane_of(uint32_t resource, VkImageAspectFlags aspect) {
    return 2 * resource + (aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? 1 : 0);
}
constexpr uint32_t resource_of(uint32_t plane) {
    return plane / 2;
}

// The single bits of a mask of colour, or of depth and stencil. A buffer, which has no aspect, gives one 0.
inline std::span<const VkImageAspectFlags> each_aspect(VkImageAspectFlags aspects) {
    static constexpr VkImageAspectFlags all[] = {0, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT,
                                                 VK_IMAGE_ASPECT_STENCIL_BIT};
    if (aspects == 0)
        return {all, 1};
    return {all + 1 + std::countr_zero(aspects), static_cast<size_t>(std::popcount(aspects))};
}

} // namespace vksubpass
