// What the adversary remembers of a device.
#pragma once

#include "layers/adversary/commands.hpp"
#include "layers/adversary/plan/schedule.hpp"

namespace vksubpass::adversary {

class PassCache;
class SpareImages;
class Stream;

// A mapped buffer in which the host is kept from seeing some writes.
struct WithheldWrites {
    uint32_t resource = 0;
    Bytes real;
    Bytes shown;
};

struct Adversary : layer::GuardedDevice {
    void complain(const std::string& text) override;

    Schedule schedule = Schedule::reverse;

    // Members are destroyed in reverse, so each comes after those that it refers to.
    std::shared_ptr<Stream> stream;
    std::shared_ptr<SpareImages> spare_images;
    std::shared_ptr<PassCache> pass_cache;
    std::map<std::string, std::shared_ptr<GraphicsRecipe>> recipes;

    uint32_t next_resource = 0;
    std::map<uint32_t, Resource> resources;
    std::map<VkBuffer, uint32_t> buffers;
    std::map<VkBufferView, Use> buffer_views;
    std::map<VkImage, std::shared_ptr<Image>> images;
    std::map<VkImageView, ImageView> views;
    std::map<VkSwapchainKHR, std::vector<VkImage>> swapchains;
    std::map<VkDeviceMemory, Memory> allocations;
    std::map<VkAccelerationStructureKHR, Structure> structures;
    std::map<VkDescriptorSetLayout, std::shared_ptr<const SetLayout>> set_layouts;
    std::map<VkDescriptorSet, std::shared_ptr<DescriptorSet>> sets;
    std::map<VkDescriptorUpdateTemplate, std::shared_ptr<std::vector<VkDescriptorUpdateTemplateEntry>>> templates;
    std::map<VkRenderPass, std::shared_ptr<Pass>> passes;
    std::map<VkFramebuffer, std::shared_ptr<const Framebuffer>> framebuffers;
    std::map<VkShaderModule, std::shared_ptr<const Module>> modules;
    std::map<VkPipelineLayout, std::shared_ptr<const VkPipelineLayout>> layouts;
    std::map<VkPipeline, std::shared_ptr<const Pipeline>> pipelines;
    std::map<VkQueryPool, std::shared_ptr<QueryPool>> query_pools;
    std::map<VkCommandBuffer, Recording> recordings;

    // For each event that is set, and each signalled semaphore, the submission that did it; 0 for the host.
    std::map<VkEvent, uint64_t> set_events;
    std::map<VkSemaphore, uint64_t> signallers;
    std::map<VkSemaphore, uint64_t> timeline_values;

    std::map<VkQueue, uint32_t> queue_families;
    VkQueue queue = VK_NULL_HANDLE; // the one that the application submits to
    uint64_t submissions = 0;
    std::vector<Submission> held; // submitted, but not yet run
    // Only for reports: submissions that have run, but that the host has not waited for, so that later ones can race.
    std::vector<Submission> in_flight;
    uint64_t known_complete = 0; // the last submission that the host has waited for
    std::vector<WithheldWrites> withheld;
    uint32_t kept_in_order = 0;
};

// For an object that exists only in the layer. Its address is its handle.
template <typename Handle, typename Object>
Handle add_own_object(std::map<Handle, std::shared_ptr<Object>>& objects, std::shared_ptr<Object> object) {
    const auto handle = std::bit_cast<Handle>(uint64_t{reinterpret_cast<uintptr_t>(object.get())});
    objects[handle] = std::move(object);
    return handle;
}

// The hook that destroys an object whose last user frees it.
template <auto objects, typename Handle>
void release(Adversary& device, VkDevice, Handle object, Allocator) {
    (device.*objects).erase(object);
}

// The hook that destroys an object of the driver's.
template <auto objects, auto destroy, typename Handle>
void destroy_object(Adversary& device, VkDevice handle, Handle object, Allocator allocator) {
    (device.*objects).erase(object);
    (device.next.*destroy)(handle, object, allocator);
}

#define RELEASE_HOOK(Type, objects) GUARDED_HOOK(vkDestroy##Type, release<&Adversary::objects, Vk##Type>)
#define DESTROY_HOOK(Type, objects)                                                                                    \
    GUARDED_HOOK(vkDestroy##Type, destroy_object<&Adversary::objects, &Table::vkDestroy##Type, Vk##Type>)

// images.cpp
// An image that the layer destroys, unless it belongs to a swapchain.
void add_image(Adversary& device, VkImage handle, const VkImageCreateInfo& info, bool presentable);

// buffers.cpp
VkDeviceMemory allocate_memory(const layer::Device& device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred);
// An access to all the bytes of a range, whose size may be VK_WHOLE_SIZE.
Use buffer_use(const Adversary& device, uint32_t resource, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope);
Use buffer_use(const Adversary& device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope);

// descriptors.cpp
std::vector<Use> shader_uses(const Adversary& device, const Action& action);
// Which of them an instance buffer names is known only to the device.
void add_bottom_levels(const Adversary& device, std::vector<Use>& uses, spec::Stages stage);

// queue.cpp
// Runs the held submissions, up to the first that waits for the host. Returns once the device is done with them.
void run_held(Adversary& device);
// The host has learnt that a submission, and so each one before it, is complete.
void note_complete(Adversary& device, uint64_t submission);

// The hooks of each part of the layer.
using Hooks = std::vector<layer::Hook>;
Hooks buffer_hooks();
Hooks image_hooks();
Hooks descriptor_hooks();
Hooks pass_hooks();
Hooks pipeline_hooks();
Hooks queue_hooks();
Hooks swapchain_hooks();
Hooks query_hooks();
Hooks state_hooks();
Hooks order_hooks();
Hooks draw_hooks();
Hooks transfer_hooks();

} // namespace vksubpass::adversary
