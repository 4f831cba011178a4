// Follows the creation of resources, descriptors and render passes.
#include "layers/adversary/host.hpp"
#include "layers/plumbing/decode.hpp"

namespace vksubpass::adversary {
namespace {

using Allocator = const VkAllocationCallbacks*;

VkResult allocate_memory(Adversary& device, VkDevice handle, const VkMemoryAllocateInfo* info, Allocator allocator,
                         VkDeviceMemory* memory) {
    const VkResult result = device.next.vkAllocateMemory(handle, info, allocator, memory);
    const VkMemoryPropertyFlags flags = device.memory.memoryTypes[info->memoryTypeIndex].propertyFlags;
    if (result == VK_SUCCESS)
        device.allocations[*memory] = {(flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0};
    return result;
}

void free_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
    device.allocations.erase(memory);
    device.next.vkFreeMemory(handle, memory, allocator);
}

VkResult map_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** data) {
    check(device.next.vkMapMemory(handle, memory, offset, size, flags, data), "vkMapMemory");
    Memory& allocation = device.allocations.at(memory);
    allocation = {allocation.coherent, static_cast<uint8_t*>(*data), offset, size};
    return VK_SUCCESS;
}

void unmap_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory) {
    for (auto& [number, resource] : device.resources) {
        if (resource.memory == memory)
            end_host_deception(device, resource);
    }
    device.allocations.at(memory).mapped = nullptr;
    device.next.vkUnmapMemory(handle, memory);
}

uint32_t add_resource(Adversary& device, Resource resource) {
    device.resources[device.next_resource] = std::move(resource);
    return device.next_resource++;
}

template <typename Handle>
void remove_resource(Adversary& device, std::map<Handle, uint32_t>& numbers, Handle handle) {
    if (const auto node = numbers.extract(handle))
        device.resources.erase(node.mapped());
}

VkResult create_buffer(Adversary& device, VkDevice handle, const VkBufferCreateInfo* info, Allocator allocator,
                       VkBuffer* buffer) {
    VkBufferCreateInfo copyable = *info;
    copyable.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    check(device.next.vkCreateBuffer(handle, &copyable, allocator, buffer), "vkCreateBuffer");
    device.buffers[*buffer] = add_resource(device, {.buffer = *buffer, .size = info->size});
    return VK_SUCCESS;
}

void destroy_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, Allocator allocator) {
    remove_resource(device, device.buffers, buffer);
    device.next.vkDestroyBuffer(handle, buffer, allocator);
}

void note_binding(Adversary& device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    Resource& resource = device.resources.at(device.buffers.at(buffer));
    resource.memory = memory;
    resource.offset = offset;
}

VkResult bind_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    note_binding(device, buffer, memory, offset);
    return device.next.vkBindBufferMemory(handle, buffer, memory, offset);
}

VkResult bind_buffers(Adversary& device, VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
    for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
        note_binding(device, info.buffer, info.memory, info.memoryOffset);
    return device.next.vkBindBufferMemory2(handle, count, infos);
}

VkDeviceAddress buffer_address(Adversary& device, VkDevice handle, const VkBufferDeviceAddressInfo* info) {
    Resource& resource = device.resources.at(device.buffers.at(info->buffer));
    return resource.address = device.next.vkGetBufferDeviceAddress(handle, info);
}

VkResult create_image(Adversary& device, VkDevice handle, const VkImageCreateInfo* info, Allocator allocator,
                      VkImage* image) {
    require_modelled(info->imageType == VK_IMAGE_TYPE_2D && info->mipLevels == 1 && info->arrayLayers <= 32,
                     "images that are not 2D, or have mip levels or more than 32 layers");
    VkImageCreateInfo copyable = *info;
    copyable.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    copyable.usage &= ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    check(device.next.vkCreateImage(handle, &copyable, allocator, image), "vkCreateImage");
    VkMemoryRequirements needs;
    device.next.vkGetImageMemoryRequirements(handle, *image, &needs);
    copyable.pNext = nullptr;
    copyable.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    device.images[*image] = add_resource(device, {.size = needs.size, .image = *image, .info = copyable});
    return VK_SUCCESS;
}

void destroy_image(Adversary& device, VkDevice handle, VkImage image, Allocator allocator) {
    remove_resource(device, device.images, image);
    device.next.vkDestroyImage(handle, image, allocator);
}

VkResult create_view(Adversary& device, VkDevice handle, const VkImageViewCreateInfo* info, Allocator allocator,
                     VkImageView* view) {
    check(device.next.vkCreateImageView(handle, info, allocator, view), "vkCreateImageView");
    const VkImageSubresourceRange& range = info->subresourceRange;
    device.views[*view] = {device.images.at(info->image), layer_bits(range.baseArrayLayer, range.layerCount)};
    return VK_SUCCESS;
}

VkResult create_structure(Adversary& device, VkDevice handle, const VkAccelerationStructureCreateInfoKHR* info,
                          Allocator allocator, VkAccelerationStructureKHR* structure) {
    check(device.next.vkCreateAccelerationStructureKHR(handle, info, allocator, structure),
          "vkCreateAccelerationStructureKHR");
    device.structures[*structure] = {device.buffers.at(info->buffer),
                                     info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR};
    return VK_SUCCESS;
}

VkResult allocate_sets(Adversary& device, VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                       VkDescriptorSet* sets) {
    // A pool that runs out is no failure of the layer's.
    const VkResult result = device.next.vkAllocateDescriptorSets(handle, info, sets);
    for (VkDescriptorSet set : std::span(sets, result == VK_SUCCESS ? info->descriptorSetCount : 0))
        device.sets[set] = {info->descriptorPool};
    return result;
}

void forget_sets(Adversary& device, VkDescriptorPool pool) {
    std::erase_if(device.sets, [&](const auto& entry) { return entry.second.pool == pool; });
}

VkResult reset_descriptor_pool(Adversary& device, VkDevice handle, VkDescriptorPool pool,
                               VkDescriptorPoolResetFlags flags) {
    forget_sets(device, pool);
    return device.next.vkResetDescriptorPool(handle, pool, flags);
}

void destroy_descriptor_pool(Adversary& device, VkDevice handle, VkDescriptorPool pool, Allocator allocator) {
    forget_sets(device, pool);
    device.next.vkDestroyDescriptorPool(handle, pool, allocator);
}

// Points the write at `image` where it needs another layout.
Descriptor describe_write(const Adversary& device, VkWriteDescriptorSet& write, VkDescriptorImageInfo& image) {
    Descriptor descriptor = {write.descriptorType};
    switch (write.descriptorType) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        return descriptor;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        descriptor.resource = device.buffers.at(write.pBufferInfo->buffer);
        return descriptor;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        image = *std::exchange(write.pImageInfo, &image);
        descriptor.resource = device.views.at(image.imageView).resource;
        descriptor.layers = device.views.at(image.imageView).layers;
        descriptor.feedback_layout = image.imageLayout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
        image.imageLayout = descriptor.feedback_layout ? image.imageLayout : VK_IMAGE_LAYOUT_GENERAL;
        return descriptor;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: {
        const auto* structures = layer::find_in_chain<VkWriteDescriptorSetAccelerationStructureKHR>(
            write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
        descriptor.resource = device.structures.at(*structures->pAccelerationStructures).resource;
        return descriptor;
    }
    default:
        throw layer::Failure("does not model descriptors of type " + std::to_string(write.descriptorType));
    }
}

void update_sets(Adversary& device, VkDevice handle, uint32_t count, const VkWriteDescriptorSet* writes,
                 uint32_t copies, const VkCopyDescriptorSet*) {
    require_modelled(copies == 0, "descriptor copies");
    for (VkWriteDescriptorSet write : std::span(writes, count)) {
        require_modelled(write.descriptorCount == 1 && write.dstArrayElement == 0, "arrays of descriptors");
        VkDescriptorImageInfo image;
        device.sets.at(write.dstSet).bindings[write.dstBinding] = describe_write(device, write, image);
        device.next.vkUpdateDescriptorSets(handle, 1, &write, 0, nullptr);
    }
}

// The driver never sees the application's render passes and framebuffers.
template <typename Info>
VkResult create_pass(Adversary& device, VkDevice, const Info* info, Allocator, VkRenderPass* pass) {
    *pass = add_own_object(device.passes, std::make_shared<const spec::RenderPass>(layer::decode(*info)));
    return VK_SUCCESS;
}

void get_granularity(Adversary&, VkDevice, VkRenderPass, VkExtent2D* granularity) {
    *granularity = {1, 1};
}

VkResult create_framebuffer(Adversary& device, VkDevice, const VkFramebufferCreateInfo* info, Allocator,
                            VkFramebuffer* framebuffer) {
    require_modelled(info->flags == 0, "imageless framebuffers");
    const std::vector<VkImageView> views(info->pAttachments, info->pAttachments + info->attachmentCount);
    for (VkImageView view : views)
        require_modelled((device.views.at(view).layers & 1) != 0, "attachments that begin above layer 0");
    *framebuffer = add_own_object(device.framebuffers, std::make_shared<const Framebuffer>(Framebuffer{
                                                           views, info->width, info->height, info->layers}));
    return VK_SUCCESS;
}

template <auto objects, auto destroy, typename Handle>
void destroy_object(Adversary& device, VkDevice handle, Handle object, Allocator allocator) {
    (device.*objects).erase(object);
    (device.next.*destroy)(handle, object, allocator);
}

} // namespace

#define DESTROY_HOOK(Type, objects)                                                                                    \
    GUARDED_HOOK(vkDestroy##Type, destroy_object<&Adversary::objects, &VolkDeviceTable::vkDestroy##Type, Vk##Type>)

void add_object_hooks(std::vector<layer::Hook>& hooks) {
    hooks.insert(hooks.end(), {GUARDED_HOOK(vkAllocateMemory, allocate_memory),
                               GUARDED_HOOK(vkFreeMemory, free_memory),
                               GUARDED_HOOK(vkMapMemory, map_memory),
                               GUARDED_HOOK(vkUnmapMemory, unmap_memory),
                               GUARDED_HOOK(vkCreateBuffer, create_buffer),
                               GUARDED_HOOK(vkDestroyBuffer, destroy_buffer),
                               GUARDED_HOOK(vkBindBufferMemory, bind_buffer),
                               GUARDED_HOOK(vkBindBufferMemory2, bind_buffers),
                               GUARDED_HOOK(vkGetBufferDeviceAddress, buffer_address),
                               GUARDED_HOOK(vkCreateImage, create_image),
                               GUARDED_HOOK(vkDestroyImage, destroy_image),
                               GUARDED_HOOK(vkCreateImageView, create_view),
                               DESTROY_HOOK(ImageView, views),
                               GUARDED_HOOK(vkCreateAccelerationStructureKHR, create_structure),
                               DESTROY_HOOK(AccelerationStructureKHR, structures),
                               GUARDED_HOOK(vkAllocateDescriptorSets, allocate_sets),
                               GUARDED_HOOK(vkResetDescriptorPool, reset_descriptor_pool),
                               GUARDED_HOOK(vkDestroyDescriptorPool, destroy_descriptor_pool),
                               GUARDED_HOOK(vkUpdateDescriptorSets, update_sets),
                               GUARDED_HOOK(vkCreateRenderPass, create_pass<VkRenderPassCreateInfo>),
                               GUARDED_HOOK(vkCreateRenderPass2, create_pass<VkRenderPassCreateInfo2>),
                               GUARDED_HOOK(vkDestroyRenderPass, release<&Adversary::passes, VkRenderPass>),
                               GUARDED_HOOK(vkGetRenderAreaGranularity, get_granularity),
                               GUARDED_HOOK(vkCreateFramebuffer, create_framebuffer),
                               GUARDED_HOOK(vkDestroyFramebuffer, release<&Adversary::framebuffers, VkFramebuffer>)});
}

} // namespace vksubpass::adversary
