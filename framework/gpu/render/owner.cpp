#include "gpu/render/owner.hpp"

#include "spec/create_info.hpp"

#include <vk_mem_alloc.h>

namespace vksubpass::gpu {

Owner::~Owner() {
    note_call("the destruction of the case's objects");
    for (; !actions_.empty(); actions_.pop_back())
        actions_.back()();
}

void Owner::announce(std::string_view name) const {
    if (device_.transcript != nullptr)
        device_.transcript->name_next(name);
}

void Owner::set_name(VkObjectType type, uint64_t handle, const std::string& name) const {
    if (device_.set_name == nullptr)
        return;
    const VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                .objectType = type,
                                                .objectHandle = handle,
                                                .pObjectName = name.c_str()};
    note_call("vkSetDebugUtilsObjectNameEXT");
    device_.set_name(device_.handle, &info);
}

void Owner::free_last(VmaAllocation allocation) {
    actions_.insert(actions_.begin(),
                    [allocator = device_.allocator, allocation] { vmaFreeMemory(allocator, allocation); });
}

Buffer Owner::buffer(const std::string& name, VkDeviceSize size, VkBufferUsageFlags usage, Mapping mapping) {
    Buffer buffer = {.handle = MAKE(*this, device_, Buffer, BUFFER, name,
                                    VkBufferCreateInfo{
                                        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage})};
    VmaAllocationCreateInfo wanted = {.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    if (mapping != Mapping::none)
        wanted = {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT,
                  .requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                  .preferredFlags = mapping == Mapping::for_reading ? VkFlags{VK_MEMORY_PROPERTY_HOST_CACHED_BIT} : 0};
    VmaAllocation allocation = VK_NULL_HANDLE;
    VmaAllocationInfo allocated;
    VkMemoryRequirements needs;
    CALL(device_, vkGetBufferMemoryRequirements, device_.handle, buffer.handle, &needs);
    // The largest alignment that a device may ask of scratch memory or a shader binding table.
    if ((usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0)
        needs.alignment = std::max<VkDeviceSize>(needs.alignment, 256);
    note_call("vkAllocateMemory");
    require_success(vmaAllocateMemory(device_.allocator, &needs, &wanted, &allocation, &allocated), "vkAllocateMemory");
    free_last(allocation);
    require_success(vmaBindBufferMemory(device_.allocator, allocation, buffer.handle), "vkBindBufferMemory");
    buffer.mapped = static_cast<std::byte*>(allocated.pMappedData);
    if (device_.transcript != nullptr)
        device_.transcript->bound(buffer.handle, mapping, {buffer.mapped, buffer.mapped != nullptr ? size : 0});
    return buffer;
}

void Owner::bind_memory(std::span<const VkImage> images, bool lazily_allocated) {
    const VmaAllocationCreateInfo wanted = {
        .flags = lazily_allocated ? VkFlags{VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT} : 0,
        .preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                          (lazily_allocated ? VkFlags{VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT} : 0)};
    VmaAllocation allocation = VK_NULL_HANDLE;
    note_call("vkAllocateMemory");
    if (images.size() == 1) {
        require_success(vmaAllocateMemoryForImage(device_.allocator, images[0], &wanted, &allocation, nullptr),
                        "vkAllocateMemory");
    } else {
        VkMemoryRequirements all = {.memoryTypeBits = ~0U};
        for (VkImage image : images) {
            VkMemoryRequirements own;
            CALL(device_, vkGetImageMemoryRequirements, device_.handle, image, &own);
            all = {.size = std::max(all.size, own.size),
                   .alignment = std::max(all.alignment, own.alignment),
                   .memoryTypeBits = all.memoryTypeBits & own.memoryTypeBits};
        }
        if (all.memoryTypeBits == 0)
            throw Unsupported("needs a memory type that the images which share memory have in common");
        require_success(vmaAllocateMemory(device_.allocator, &all, &wanted, &allocation, nullptr), "vkAllocateMemory");
    }
    free_last(allocation);
    note_call("vkBindImageMemory");
    for (VkImage image : images)
        require_success(vmaBindImageMemory(device_.allocator, allocation, image), "vkBindImageMemory");
    if (device_.transcript != nullptr)
        device_.transcript->bound(images, lazily_allocated);
}

VkRenderPass Owner::render_pass(const std::string& name, const spec::RenderPass& pass) {
    const VolkDeviceTable& vk = device_.vk;
    return make(pass.legacy ? "vkCreateRenderPass" : "vkCreateRenderPass2", VK_OBJECT_TYPE_RENDER_PASS, name,
                vk.vkDestroyRenderPass, [&](VkRenderPass* made) {
                    return spec::RenderPassInfo(pass).create(device_.handle, vk.vkCreateRenderPass,
                                                             vk.vkCreateRenderPass2, made);
                });
}

VkPipeline Owner::pipeline(const std::string& name, const VkGraphicsPipelineCreateInfo& info) {
    return make("vkCreateGraphicsPipelines", VK_OBJECT_TYPE_PIPELINE, name, device_.vk.vkDestroyPipeline,
                [&](VkPipeline* made) {
                    return device_.vk.vkCreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                                                made);
                });
}

VkDeviceAddress Owner::address(const Buffer& buffer) const {
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer.handle};
    return CALL(device_, vkGetBufferDeviceAddress, device_.handle, &info);
}

} // namespace vksubpass::gpu
