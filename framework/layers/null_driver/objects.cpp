// The objects that have state: dispatchable handles, and memory with what is bound to it.
#include "layers/null_driver/commands.hpp"
#include "layers/null_driver/identity.hpp"

#include <atomic>
#include <cstdlib>
#include <list>
#include <vulkan/vk_icd.h>

namespace vksubpass::null_driver {
namespace {

// The loader keeps its table in the first word of a dispatchable object.
struct Dispatchable {
    uintptr_t loader_data = ICD_LOADER_MAGIC;
};

struct PhysicalDevice : Dispatchable {
    uint32_t views = 32;
};

struct Instance : Dispatchable {
    PhysicalDevice physical_device;
};

struct Device : Dispatchable {
    std::array<Dispatchable, queue_families.size()> queues;
};

using CommandPool = std::list<Dispatchable>;

// Memory, a buffer, an image or an acceleration structure.
struct Range {
    VkDeviceSize size = 0;
    VkDeviceAddress address = 0;
    void* mapped = nullptr; // allocated only when asked for
    bool transient = false; // an image that may have lazily allocated memory, which is of the second type
};

constexpr VkDeviceSize alignment = 256;
constexpr VkDeviceSize largest_texel = 16;

template <class Object, class Handle>
Object& object(Handle handle) {
    return *reinterpret_cast<Object*>(handle);
}

template <class Handle, class Object>
VkResult hand_out(Handle* handle, Object* made) {
    *handle = reinterpret_cast<Handle>(made);
    return VK_SUCCESS;
}

template <class Object, class Handle>
void destroy(VkDevice, Handle handle, const VkAllocationCallbacks*) {
    delete reinterpret_cast<Object*>(handle);
}

VkDeviceSize aligned(VkDeviceSize size) {
    return (size + alignment - 1) / alignment * alignment;
}

VkDeviceSize size_of(const VkImageCreateInfo& image) {
    const VkDeviceSize texels = VkDeviceSize{image.extent.width} * image.extent.height * image.extent.depth;
    return texels * image.arrayLayers * image.samples * image.mipLevels * largest_texel;
}

template <class Handle>
void requirements_of(VkDevice, Handle handle, VkMemoryRequirements* out) {
    const Range& range = object<Range>(handle);
    *out = {.size = aligned(range.size), .alignment = alignment, .memoryTypeBits = range.transient ? 0b11U : 0b01U};
}

VkResult bind_buffer(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    object<Range>(buffer).address = object<Range>(memory).address + offset;
    return VK_SUCCESS;
}

std::vector<Command> dispatchable_commands() {
    return {
        COMMAND(vkCreateInstance,
                [](const VkInstanceCreateInfo* info, auto, VkInstance* out) {
                    auto* instance = new Instance;
                    if (info->pApplicationInfo != nullptr && info->pApplicationInfo->engineVersion != 0)
                        instance->physical_device.views = info->pApplicationInfo->engineVersion;
                    return hand_out(out, instance);
                }),
        COMMAND(vkDestroyInstance, [](VkInstance instance, auto) { delete &object<Instance>(instance); }),
        COMMAND(vkEnumeratePhysicalDevices,
                [](VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
                    return answer(std::array{&object<Instance>(instance).physical_device}, count, out,
                                  [](Dispatchable* device, VkPhysicalDevice& slot) { hand_out(&slot, device); });
                }),
        COMMAND(vkEnumeratePhysicalDeviceGroups,
                [](VkInstance instance, uint32_t* count, VkPhysicalDeviceGroupProperties* out) {
                    return answer(std::array{&object<Instance>(instance).physical_device}, count, out,
                                  [](Dispatchable* device, VkPhysicalDeviceGroupProperties& group) {
                                      group.physicalDeviceCount = 1;
                                      hand_out(group.physicalDevices, device);
                                  });
                }),
        COMMAND(vkCreateDevice, [](auto, auto, auto, VkDevice* out) { return hand_out(out, new Device); }),
        COMMAND(vkDestroyDevice, [](VkDevice device, auto) { delete &object<Device>(device); }),
        COMMAND(vkGetDeviceQueue, [](VkDevice device, uint32_t family, uint32_t,
                                     VkQueue* out) { hand_out(out, &object<Device>(device).queues[family]); }),
        COMMAND(vkGetDeviceQueue2,
                [](VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* out) {
                    hand_out(out, &object<Device>(device).queues[info->queueFamilyIndex]);
                }),
        COMMAND(vkCreateCommandPool,
                [](auto, auto, auto, VkCommandPool* out) { return hand_out(out, new CommandPool); }),
        COMMAND(vkDestroyCommandPool, destroy<CommandPool>),
        COMMAND(vkAllocateCommandBuffers,
                [](auto, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
                    for (VkCommandBuffer& buffer : std::span(out, info->commandBufferCount))
                        hand_out(&buffer, &object<CommandPool>(info->commandPool).emplace_back());
                    return VK_SUCCESS;
                }),
        COMMAND(vkFreeCommandBuffers,
                [](auto, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
                    for (VkCommandBuffer buffer : std::span(buffers, count))
                        object<CommandPool>(pool).remove_if(
                            [&](Dispatchable& own) { return &own == static_cast<void*>(buffer); });
                }),
    };
}

std::vector<Command> memory_commands() {
    return {
        COMMAND(vkAllocateMemory,
                [](auto, const VkMemoryAllocateInfo* info, auto, VkDeviceMemory* out) {
                    static std::atomic<VkDeviceAddress> next_address = VkDeviceAddress{1} << 32;
                    return hand_out(out, new Range{.size = info->allocationSize,
                                                   .address = next_address.fetch_add(aligned(info->allocationSize))});
                }),
        COMMAND(vkFreeMemory,
                [](VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
                    if (memory != VK_NULL_HANDLE)
                        std::free(object<Range>(memory).mapped);
                    destroy<Range>(device, memory, allocator);
                }),
        COMMAND(vkMapMemory,
                [](auto, VkDeviceMemory memory, VkDeviceSize offset, auto, auto, void** out) {
                    Range& range = object<Range>(memory);
                    if (range.mapped == nullptr)
                        range.mapped = std::calloc(range.size, 1);
                    if (range.mapped == nullptr)
                        return VK_ERROR_MEMORY_MAP_FAILED;
                    *out = static_cast<std::byte*>(range.mapped) + offset;
                    return VK_SUCCESS;
                }),
    };
}

std::vector<Command> resource_commands() {
    return {
        COMMAND(vkCreateBuffer, [](auto, const VkBufferCreateInfo* info, auto,
                                   VkBuffer* out) { return hand_out(out, new Range{.size = info->size}); }),
        COMMAND(vkDestroyBuffer, destroy<Range>),
        COMMAND(vkGetBufferMemoryRequirements, requirements_of),
        COMMAND(vkGetBufferMemoryRequirements2,
                [](VkDevice device, auto info, VkMemoryRequirements2* out) {
                    requirements_of(device, info->buffer, &out->memoryRequirements);
                }),
        COMMAND(vkBindBufferMemory, bind_buffer),
        COMMAND(vkBindBufferMemory2,
                [](VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
                    for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
                        bind_buffer(device, info.buffer, info.memory, info.memoryOffset);
                    return VK_SUCCESS;
                }),
        COMMAND(vkGetBufferDeviceAddress,
                [](auto, const VkBufferDeviceAddressInfo* info) { return object<Range>(info->buffer).address; }),
        COMMAND(vkCreateImage,
                [](auto, const VkImageCreateInfo* info, auto, VkImage* out) {
                    const bool transient = (info->usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0;
                    return hand_out(out, new Range{.size = size_of(*info), .transient = transient});
                }),
        COMMAND(vkDestroyImage, destroy<Range>),
        COMMAND(vkGetImageMemoryRequirements, requirements_of),
        COMMAND(vkGetImageMemoryRequirements2,
                [](VkDevice device, auto info, VkMemoryRequirements2* out) {
                    requirements_of(device, info->image, &out->memoryRequirements);
                }),
        COMMAND(vkGetDescriptorSetLayoutSupport,
                [](auto, auto, VkDescriptorSetLayoutSupport* out) { out->supported = VK_TRUE; }),
    };
}

std::vector<Command> acceleration_structure_commands() {
    return {
        COMMAND(vkCreateAccelerationStructureKHR,
                [](auto, const VkAccelerationStructureCreateInfoKHR* info, auto, VkAccelerationStructureKHR* out) {
                    return hand_out(out, new Range{.size = info->size,
                                                   .address = object<Range>(info->buffer).address + info->offset});
                }),
        COMMAND(vkDestroyAccelerationStructureKHR, destroy<Range>),
        COMMAND(vkGetAccelerationStructureDeviceAddressKHR,
                [](auto, const VkAccelerationStructureDeviceAddressInfoKHR* info) {
                    return object<Range>(info->accelerationStructure).address;
                }),
        COMMAND(vkGetAccelerationStructureBuildSizesKHR,
                [](auto, auto, auto, auto, VkAccelerationStructureBuildSizesInfoKHR* out) {
                    out->accelerationStructureSize = out->updateScratchSize = out->buildScratchSize = 4 * alignment;
                }),
    };
}

} // namespace

uint32_t views_of(VkPhysicalDevice physical) {
    return object<PhysicalDevice>(physical).views;
}

std::vector<Command> object_commands() {
    std::vector<Command> all;
    for (const auto& group :
         {dispatchable_commands(), memory_commands(), resource_commands(), acceleration_structure_commands()})
        all.insert(all.end(), group.begin(), group.end());
    return all;
}

} // namespace vksubpass::null_driver
