// What the adversary remembers of a device: its objects, and the commands that wait to be run.
#pragma once

#include "layers/adversary/plan/reflect.hpp"
#include "layers/plumbing/guard.hpp"
#include "spec/timeline.hpp"

#include <array>
#include <bit>
#include <functional>
#include <map>
#include <variant>

namespace vksubpass::adversary {

using layer::check;
using layer::require_modelled;
using Bytes = std::vector<uint8_t>;

// A buffer or an image. Images stay in the GENERAL layout.
struct Resource {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize size = 0; // of a buffer, or the memory that an image needs
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    VkDeviceAddress address = 0;
    // While the host is kept from seeing some writes: the real contents, and what the host was left.
    Bytes real;
    Bytes shown;

    VkImage image = VK_NULL_HANDLE;
    VkImageCreateInfo info{};
    bool laid_out = false; // it has left its initial layout
};

struct ImageView {
    uint32_t resource = 0;
    uint32_t layers = 0;
};

struct Memory {
    bool coherent = false;
    uint8_t* mapped = nullptr;
    VkDeviceSize offset = 0; // of the mapped range
    VkDeviceSize size = 0;
};

struct Descriptor {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    uint32_t resource = 0;
    uint32_t layers = spec::all_layers;
    bool feedback_layout = false;
};

struct DescriptorSet {
    VkDescriptorPool pool = VK_NULL_HANDLE;
    std::map<uint32_t, Descriptor> bindings;
};

struct Structure {
    uint32_t resource = 0;
    bool top_level = false;
};

struct Framebuffer {
    std::vector<VkImageView> views;
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t layers = 0;
};

// Modules and layouts outlive the application's use of them, because pipelines are made and commands run late.
struct Module {
    VkShaderModule handle = VK_NULL_HANDLE;
    Reflection reflection;
};

struct ShaderUse : DescriptorUse {
    spec::Stages stage = 0;
};

struct GraphicsRecipe;

struct Pipeline {
    std::vector<ShaderUse> uses;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkPipeline handle = VK_NULL_HANDLE; // except for graphics

    std::shared_ptr<GraphicsRecipe> recipe;
    std::optional<VkRect2D> scissor; // where it is static
    std::vector<uint32_t> vertex_bindings;
    std::vector<spec::Accesses> colors; // for each colour attachment
    spec::Scope depth_stencil;
    bool rasterizes = false;
    bool static_stencil_reference = false;
};

using Call = std::function<void(const VolkDeviceTable&, VkCommandBuffer)>;

// A command that accesses memory, with all the state that it needs. Transform feedback makes one of its draws.
struct Action {
    std::vector<std::shared_ptr<const Call>> state;
    std::shared_ptr<const Pipeline> pipeline;
    VkRect2D scissor{};
    std::vector<Call> calls;
    std::vector<spec::Access> accesses; // of one view, and without those that the framebuffer decides
    std::vector<VkClearAttachment> cleared;
    std::vector<uint32_t> atomic;   // resources
    std::vector<uint32_t> feedback; // images that it reads in the feedback-loop layout
    bool once = false;              // running its vertices again would show
};

struct BeginPass {
    std::shared_ptr<const spec::RenderPass> pass;
    Framebuffer framebuffer;
    std::vector<uint32_t> resources; // of each attachment
    VkRect2D area{};
    std::vector<VkClearValue> clears;
};
struct NextSubpass {};
struct EndPass {};
using Command = std::variant<Action, std::vector<spec::Barrier>, BeginPass, NextSubpass, EndPass>;

// A command buffer. Nothing is recorded into the driver's.
struct Recording {
    struct BindPoint {
        std::shared_ptr<const Pipeline> pipeline;
        std::map<uint32_t, VkDescriptorSet> sets;
    };
    // The latest call for each piece of state, oldest first.
    struct StateCall {
        std::array<uint64_t, 3> piece;
        std::shared_ptr<const Call> call;
    };

    VkCommandPool pool = VK_NULL_HANDLE;
    std::vector<std::shared_ptr<const Command>> commands;
    std::vector<StateCall> state;
    std::map<VkPipelineBindPoint, BindPoint> bound;
    VkRect2D scissor{};
    uint32_t index_buffer = 0;
    std::map<uint32_t, uint32_t> vertex_buffers;
    std::map<uint32_t, uint32_t> capture_buffers;
    std::optional<VkConditionalRenderingBeginInfoEXT> condition;
    std::optional<Action> capture; // while transform feedback is active
};

class PassCache;
class Stream;

struct Adversary : layer::GuardedDevice {
    // Members are destroyed in reverse: those that hold pipelines go before the passes that they were made for.
    std::shared_ptr<Stream> stream;
    std::shared_ptr<PassCache> pass_cache;
    std::map<std::string, std::shared_ptr<GraphicsRecipe>> recipes;

    uint32_t next_resource = 0;
    std::map<uint32_t, Resource> resources;
    std::map<VkBuffer, uint32_t> buffers;
    std::map<VkImage, uint32_t> images;
    std::map<VkImageView, ImageView> views;
    std::map<VkDeviceMemory, Memory> allocations;
    std::map<VkAccelerationStructureKHR, Structure> structures;
    std::map<VkDescriptorSet, DescriptorSet> sets;
    std::map<VkRenderPass, std::shared_ptr<const spec::RenderPass>> passes;
    std::map<VkFramebuffer, std::shared_ptr<const Framebuffer>> framebuffers;
    std::map<VkShaderModule, std::shared_ptr<const Module>> modules;
    std::map<VkPipelineLayout, std::shared_ptr<const VkPipelineLayout>> layouts;
    std::map<VkPipeline, std::shared_ptr<const Pipeline>> pipelines;
    std::map<VkCommandBuffer, Recording> recordings;

    VkQueue queue = VK_NULL_HANDLE;
    uint32_t queue_family = 0;
    std::vector<std::shared_ptr<const Command>> held; // submitted, but not yet run
    uint32_t kept_in_order = 0;
};

// A bit for each layer of a range. Images have at most 32.
inline uint32_t layer_bits(uint32_t base, uint32_t count) {
    return (count >= 32 ? ~0U : (1U << count) - 1) << base;
}

// For an object that exists only in the layer. Its address is its handle.
template <typename Handle, typename Object>
Handle add_own_object(std::map<Handle, std::shared_ptr<Object>>& objects, std::shared_ptr<Object> object) {
    const auto handle = std::bit_cast<Handle>(uint64_t{reinterpret_cast<uintptr_t>(object.get())});
    objects[handle] = std::move(object);
    return handle;
}

// The hook that destroys an object whose last user frees it.
template <auto objects, typename Handle>
void release(Adversary& device, VkDevice, Handle object, const VkAllocationCallbacks*) {
    (device.*objects).erase(object);
}

// The hooks of each part of the layer.
void add_object_hooks(std::vector<layer::Hook>& hooks);
void add_pipeline_hooks(std::vector<layer::Hook>& hooks);
void add_state_hooks(std::vector<layer::Hook>& hooks);
void add_action_hooks(std::vector<layer::Hook>& hooks);

} // namespace vksubpass::adversary
