// A plan's buffers, images and acceleration structures, and the way of data into and out of them.
#pragma once

#include "gpu/render/ray_tracing.hpp"
#include "scenario/expected.hpp"

namespace vksubpass::gpu {

struct Storage {
    Buffer buffer;
    VkImage image = VK_NULL_HANDLE;
    VkImageView view = VK_NULL_HANDLE;
    std::optional<Structure> structure;
};

class Stores {
public:
    Stores(Device& device, Owner& owner, const Plan& plan);

    const Storage& operator[](uint32_t store) const { return storages_[store]; }

    // Gives every store its initial contents and layout, and orders all that follows after it.
    void record_fill(VkCommandBuffer commands, const Contents& contents) const;
    // Copies cells into a store. A slot of the staging buffer takes one copy in each submission.
    void record_upload(VkCommandBuffer commands, uint32_t store, VkImageLayout layout, uint32_t slot,
                       const Cells& cells) const;
    void record_clear(VkCommandBuffer commands, uint32_t store, VkImageLayout layout, uint32_t value) const;
    void record_copy(VkCommandBuffer commands, uint32_t from, VkImageLayout layout, uint32_t to) const;
    void record_readback(VkCommandBuffer commands) const;
    // After the submission. A store that cannot be checked comes back empty.
    [[nodiscard]] Contents read() const;

    // Slots below the number of stores are for the fill.
    [[nodiscard]] uint32_t slot_of_step(uint32_t step) const { return step_slots_[step]; }
    [[nodiscard]] VkImageMemoryBarrier image_barrier(uint32_t store, VkImageLayout from, VkImageLayout to,
                                                     const spec::Masks& masks) const;

private:
    [[nodiscard]] bool is_copied_back(uint32_t store) const;
    [[nodiscard]] VkImageSubresourceLayers layers_of(uint32_t store) const;
    [[nodiscard]] VkBufferImageCopy region(uint32_t store, uint32_t slot) const;
    void record_barrier(VkCommandBuffer commands, const spec::Masks& masks,
                        std::span<const VkImageMemoryBarrier> images) const;

    const Device& device_;
    const Plan& plan_;
    VkDeviceSize slot_size_;
    std::vector<Storage> storages_;
    std::vector<uint32_t> step_slots_;
    Buffer staging_, readback_;
};

} // namespace vksubpass::gpu
