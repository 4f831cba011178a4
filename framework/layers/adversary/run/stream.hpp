// The adversary's own command buffer, with a full barrier between each piece of work and the next.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

class Stream {
public:
    // Host-visible bytes that last until the next finish().
    struct Staging {
        VkBuffer buffer = VK_NULL_HANDLE;
        VkDeviceSize offset = 0;
        std::span<uint8_t> bytes;
    };

    Stream(const layer::Device& device, VkQueue queue, uint32_t family);
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    // For work that is to follow all earlier work.
    VkCommandBuffer next();
    Staging stage(size_t size);
    // Runs once the work so far is done, while its staging bytes are still there.
    void when_done(std::function<void()> action) { when_done_.push_back(std::move(action)); }
    // Submits the work so far and waits for it.
    void finish();
    // Forgets the work so far.
    void abandon();

private:
    struct Chunk {
        VkBuffer buffer = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        std::span<uint8_t> bytes;
        size_t used = 0;
    };

    void add_chunk(size_t size);
    void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const;

    const layer::Device& device_;
    const VolkDeviceTable& vk_;
    VkQueue queue_;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    VkFence fence_ = VK_NULL_HANDLE;
    bool recording_ = false;
    std::vector<Chunk> chunks_;
    std::vector<std::function<void()>> when_done_;
};

} // namespace vksubpass::adversary
