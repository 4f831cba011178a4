#include "gpu/render/owner.hpp"

#include "spec/create_info.hpp"

namespace vksubpass::gpu {

Owner::~Owner() {
    for (; !actions_.empty(); actions_.pop_back())
        actions_.back()();
}

Buffer Owner::buffer(VkDeviceSize size, VkBufferUsageFlags usage, Mapping mapping) {
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VmaAllocationCreateInfo memory = {.usage = VMA_MEMORY_USAGE_AUTO};
    if (mapping != Mapping::none) {
        memory.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT |
                       (mapping == Mapping::for_writing ? VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT
                                                        : VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT);
        memory.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
    // The largest alignment that a device may ask of scratch memory or a shader binding table.
    const VkDeviceSize alignment = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0 ? 256 : 4;
    Buffer buffer;
    VmaAllocationInfo allocated;
    require_success(vmaCreateBufferWithAlignment(device_.allocator, &info, &memory, alignment, &buffer.handle,
                                                 &buffer.allocation, &allocated),
                    "vmaCreateBuffer");
    buffer.mapped = static_cast<std::byte*>(allocated.pMappedData);
    defer([allocator = device_.allocator, buffer] { vmaDestroyBuffer(allocator, buffer.handle, buffer.allocation); });
    return buffer;
}

VkImage Owner::image(const VkImageCreateInfo& info) {
    const VmaAllocationCreateInfo memory = {.usage = VMA_MEMORY_USAGE_AUTO};
    VkImage image = VK_NULL_HANDLE;
    VmaAllocation allocation = VK_NULL_HANDLE;
    require_success(vmaCreateImage(device_.allocator, &info, &memory, &image, &allocation, nullptr), "vmaCreateImage");
    defer([allocator = device_.allocator, image, allocation] { vmaDestroyImage(allocator, image, allocation); });
    return image;
}

VkRenderPass Owner::render_pass(const spec::RenderPass& pass) {
    const VolkDeviceTable& vk = device_.vk;
    VkRenderPass handle = VK_NULL_HANDLE;
    require_success(
        spec::RenderPassInfo(pass).create(device_.handle, vk.vkCreateRenderPass, vk.vkCreateRenderPass2, &handle),
        pass.legacy ? "vkCreateRenderPass" : "vkCreateRenderPass2");
    return own(handle, vk.vkDestroyRenderPass);
}

VkPipeline Owner::pipeline(const VkGraphicsPipelineCreateInfo& info) {
    VkPipeline handle = VK_NULL_HANDLE;
    require_success(device_.vk.vkCreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
                    "vkCreateGraphicsPipelines");
    return own(handle, device_.vk.vkDestroyPipeline);
}

VkDeviceAddress Owner::address(const Buffer& buffer) const {
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer.handle};
    return device_.vk.vkGetBufferDeviceAddress(device_.handle, &info);
}

} // namespace vksubpass::gpu
