// Destroys the Vulkan objects handed to it, the last first.
#pragma once

#include "gpu/device.hpp"
#include "spec/render_pass.hpp"

#include <functional>
#include <vk_mem_alloc.h>

namespace vksubpass::gpu {

struct Buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    VmaAllocation allocation = VK_NULL_HANDLE;
    std::byte* mapped = nullptr;
};

enum class Mapping { none, for_writing, for_reading };

class Owner {
public:
    explicit Owner(Device& device) : device_(device) {}
    ~Owner();
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    template <class Info, class Handle>
    Handle make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
                const char* call) {
        Handle handle = VK_NULL_HANDLE;
        require_success(create(device_.handle, &info, nullptr, &handle), call);
        return own(handle, destroy);
    }

    template <class Handle>
    Handle own(Handle handle, void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
        defer([device = device_.handle, handle, destroy] { destroy(device, handle, nullptr); });
        return handle;
    }

    void defer(std::function<void()> action) { actions_.push_back(std::move(action)); }

    Buffer buffer(VkDeviceSize size, VkBufferUsageFlags usage, Mapping mapping = Mapping::none);
    VkImage image(const VkImageCreateInfo& info);
    VkRenderPass render_pass(const spec::RenderPass& pass);
    VkPipeline pipeline(const VkGraphicsPipelineCreateInfo& info);
    [[nodiscard]] VkDeviceAddress address(const Buffer& buffer) const;

    // For when the device may still be using them, which makes destroying them invalid.
    void abandon() { actions_.clear(); }

private:
    Device& device_;
    std::vector<std::function<void()>> actions_;
};

// MAKE(owner, vk, Sampler, info) creates a VkSampler and has it destroyed.
#define MAKE(owner, table, Type, ...)                                                                                  \
    (owner).make((table).vkCreate##Type, (table).vkDestroy##Type, __VA_ARGS__, "vkCreate" #Type)

} // namespace vksubpass::gpu
