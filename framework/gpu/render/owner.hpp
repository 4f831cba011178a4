// Makes Vulkan objects, names them, and destroys them again, the last first.
#pragma once

#include "gpu/device.hpp"
#include "gpu/transcript.hpp"
#include "spec/render_pass.hpp"

#include <functional>

VK_DEFINE_HANDLE(VmaAllocation)

namespace vksubpass::gpu {

struct Buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    std::byte* mapped = nullptr;
};

class Owner {
public:
    explicit Owner(Device& device) : device_(device) {}
    ~Owner();
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    template <class Handle>
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    // `create` fills in a handle, by the Vulkan call that `call` names.
    template <class Handle, class Create>
    Handle make(const char* call, VkObjectType type, const std::string& name, Destroy<Handle> destroy, Create create) {
        Handle handle = VK_NULL_HANDLE;
        announce(name);
        note_call(call);
        require_success(create(&handle), call);
        defer([device = device_.handle, handle, destroy] { destroy(device, handle, nullptr); });
        set_name(type, reinterpret_cast<uint64_t>(handle), name);
        return handle;
    }

    void defer(std::function<void()> action) { actions_.push_back(std::move(action)); }
    // For an object that is allocated, not created.
    void announce(std::string_view name) const;

    Buffer buffer(const std::string& name, VkDeviceSize size, VkBufferUsageFlags usage,
                  Mapping mapping = Mapping::none);
    // Binds them all to one allocation.
    void bind_memory(std::span<const VkImage> images, bool lazily_allocated);
    VkRenderPass render_pass(const std::string& name, const spec::RenderPass& pass);
    VkPipeline pipeline(const std::string& name, const VkGraphicsPipelineCreateInfo& info);
    [[nodiscard]] VkDeviceAddress address(const Buffer& buffer) const;

    // For when the device may still be using them, which makes destroying them invalid.
    void abandon() { actions_.clear(); }

private:
    void free_last(VmaAllocation allocation);
    void set_name(VkObjectType type, uint64_t handle, const std::string& name) const;

    Device& device_;
    std::vector<std::function<void()>> actions_;
};

// MAKE(owner, device, Sampler, SAMPLER, "name", {...}) creates a VkSampler from its create info.
#define MAKE(owner, device, Type, TYPE, name, ...)                                                                     \
    (owner).make("vkCreate" #Type, VK_OBJECT_TYPE_##TYPE, name, (device).vk.vkDestroy##Type, [&](Vk##Type* made) {     \
        const auto& create_info = (__VA_ARGS__);                                                                       \
        return (device).vk.vkCreate##Type((device).handle, &create_info, nullptr, made);                               \
    })

// Tells an exported program what the host has just written to mapped memory.
inline void note_write(const Device& device, const std::byte* mapped, size_t size, uint32_t texel_size = 4) {
    if (device.transcript != nullptr)
        device.transcript->wrote({mapped, size}, texel_size);
}

} // namespace vksubpass::gpu
