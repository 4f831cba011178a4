// Follows memory, buffers, and the views and acceleration structures that lie in buffers.
#include "layers/adversary/run/host.hpp"

namespace vksubpass::adversary {
namespace {

constexpr VkBufferUsageFlags buffer_copies = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

VkResult allocate(Adversary& device, VkDevice handle, const VkMemoryAllocateInfo* info, Allocator allocator,
                  VkDeviceMemory* memory) {
    check(device.next.vkAllocateMemory(handle, info, allocator, memory));
    const VkMemoryPropertyFlags flags = device.memory.memoryTypes[info->memoryTypeIndex].propertyFlags;
    device.allocations[*memory] = {.coherent = (flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0};
    return VK_SUCCESS;
}

void free_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
    stop_withholding(device, memory);
    device.allocations.erase(memory);
    device.next.vkFreeMemory(handle, memory, allocator);
}

VkResult map_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** data) {
    check(device.next.vkMapMemory(handle, memory, offset, size, flags, data));
    Memory& allocation = device.allocations.at(memory);
    allocation.mapped = static_cast<uint8_t*>(*data);
    allocation.mapped_bytes = {.begin = offset, .end = size == VK_WHOLE_SIZE ? size : offset + size};
    return VK_SUCCESS;
}

VkResult map_memory2(Adversary& device, VkDevice handle, const VkMemoryMapInfo* info, void** data) {
    layer::allow_only(info->pNext, {});
    return map_memory(device, handle, info->memory, info->offset, info->size, info->flags, data);
}

void unmap_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory) {
    stop_withholding(device, memory);
    device.allocations.at(memory).mapped = nullptr;
    device.next.vkUnmapMemory(handle, memory);
}

VkResult unmap_memory2(Adversary& device, VkDevice handle, const VkMemoryUnmapInfo* info) {
    unmap_memory(device, handle, info->memory);
    return VK_SUCCESS;
}

VkResult create_buffer(Adversary& device, VkDevice handle, const VkBufferCreateInfo* info, Allocator allocator,
                       VkBuffer* buffer) {
    constexpr auto usage_type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;
    layer::allow_only(info->pNext, {usage_type});
    refuse_if((info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0, Unmodelled::sparse_resource);
    VkBufferCreateInfo copyable = *info;
    copyable.usage |= buffer_copies;
    VkBufferUsageFlags2CreateInfo usage = {.sType = usage_type};
    if (const auto* given = layer::find_in_chain<VkBufferUsageFlags2CreateInfo>(info->pNext, usage_type)) {
        usage.usage = given->usage | buffer_copies;
        copyable.pNext = &usage;
    }
    check(device.next.vkCreateBuffer(handle, &copyable, allocator, buffer));
    device.resources[device.next_resource] = {.buffer = *buffer, .size = info->size};
    device.buffers[*buffer] = device.next_resource++;
    return VK_SUCCESS;
}

void destroy_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, Allocator allocator) {
    if (const auto node = device.buffers.extract(buffer)) {
        stop_withholding(device, device.resources.at(node.mapped()).bound().memory);
        device.resources.erase(node.mapped());
    }
    device.next.vkDestroyBuffer(handle, buffer, allocator);
}

VkResult bind_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    Resource& resource = device.resources.at(device.buffers.at(buffer));
    resource.buffer_bound = {.memory = memory, .bytes = {.begin = offset, .end = offset + resource.size}};
    return device.next.vkBindBufferMemory(handle, buffer, memory, offset);
}

VkResult bind_buffers(Adversary& device, VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
    for (const VkBindBufferMemoryInfo& info : std::span(infos, count)) {
        layer::allow_only(info.pNext, {});
        check(bind_buffer(device, handle, info.buffer, info.memory, info.memoryOffset));
    }
    return VK_SUCCESS;
}

VkDeviceAddress buffer_address(Adversary& device, VkDevice handle, const VkBufferDeviceAddressInfo* info) {
    Resource& resource = device.resources.at(device.buffers.at(info->buffer));
    return resource.address = device.next.vkGetBufferDeviceAddress(handle, info);
}

VkResult create_buffer_view(Adversary& device, VkDevice handle, const VkBufferViewCreateInfo* info, Allocator allocator,
                            VkBufferView* view) {
    check(device.next.vkCreateBufferView(handle, info, allocator, view));
    device.buffer_views[*view] = buffer_use(device, info->buffer, info->offset, info->range, {});
    return VK_SUCCESS;
}

VkResult create_structure(Adversary& device, VkDevice handle, const VkAccelerationStructureCreateInfoKHR* info,
                          Allocator allocator, VkAccelerationStructureKHR* structure) {
    check(device.next.vkCreateAccelerationStructureKHR(handle, info, allocator, structure));
    device.structures[*structure] = {.resource = device.buffers.at(info->buffer),
                                     .offset = info->offset,
                                     .size = info->size,
                                     .top_level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR};
    return VK_SUCCESS;
}

} // namespace

VkDeviceMemory allocate_memory(const layer::Device& device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred) {
    for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
        for (uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) == 0 ||
                (device.memory.memoryTypes[type].propertyFlags & flags) != flags)
                continue;
            const VkMemoryAllocateInfo info = {
                .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
            VkDeviceMemory memory = VK_NULL_HANDLE;
            check(device.next.vkAllocateMemory(device.handle, &info, nullptr, &memory));
            return memory;
        }
    }
    throw layer::DriverError(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

Use buffer_use(const Adversary& device, uint32_t resource, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope) {
    const Resource& buffer = device.resources.at(resource);
    const uint64_t begin = buffer.bound().bytes.begin + offset;
    const uint64_t end = begin + std::min(size, buffer.size - std::min(offset, buffer.size));
    return {.access = {.resource = resource, .scope = scope},
            .footprint = {.bytes = {.begin = begin, .end = end}, .of_buffer = true}};
}

Use buffer_use(const Adversary& device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope) {
    return buffer_use(device, device.buffers.at(buffer), offset, size, scope);
}

Hooks buffer_hooks() {
    return {GUARDED_HOOK(vkAllocateMemory, allocate),
            GUARDED_HOOK(vkFreeMemory, free_memory),
            GUARDED_HOOK(vkMapMemory, map_memory),
            GUARDED_HOOK(vkMapMemory2, map_memory2),
            GUARDED_HOOK(vkUnmapMemory, unmap_memory),
            GUARDED_HOOK(vkUnmapMemory2, unmap_memory2),
            GUARDED_HOOK(vkCreateBuffer, create_buffer),
            GUARDED_HOOK(vkDestroyBuffer, destroy_buffer),
            GUARDED_HOOK(vkBindBufferMemory, bind_buffer),
            GUARDED_HOOK(vkBindBufferMemory2, bind_buffers),
            GUARDED_HOOK(vkGetBufferDeviceAddress, buffer_address),
            GUARDED_HOOK(vkCreateBufferView, create_buffer_view),
            DESTROY_HOOK(BufferView, buffer_views),
            GUARDED_HOOK(vkCreateAccelerationStructureKHR, create_structure),
            DESTROY_HOOK(AccelerationStructureKHR, structures)};
}

} // namespace vksubpass::adversary
