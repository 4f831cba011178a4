// A frame's buffers, images and acceleration structures, and the host's way of data into and out of them.
#pragma once

#include "frame/oracle.hpp"
#include "gpu/render/ray_tracing.hpp"

namespace vksubpass::gpu {

class Resources {
public:
    Resources(Device& device, Owner& owner, const Program& program);

    [[nodiscard]] const Buffer& buffer(uint32_t resource) const { return buffers_[resource]; }
    [[nodiscard]] VkImage image(uint32_t resource) const { return images_[frame_.resources[resource].image]; }
    [[nodiscard]] const AccelerationStructure& structure(uint32_t resource) const { return structures_.at(resource); }
    // Made on first use.
    VkImageView view(uint32_t resource, VkImageAspectFlags aspects);
    [[nodiscard]] VkImageSubresourceRange range(uint32_t resource, VkImageAspectFlags aspects) const;
    [[nodiscard]] VkImageSubresourceLayers layers(uint32_t resource, VkImageAspectFlags aspect) const;

    // An upload or a readback has a place of its own in one of these buffers, and a build a slot of its input.
    [[nodiscard]] VkBuffer staging() const { return staging_.handle; }
    [[nodiscard]] VkBuffer readback() const { return readback_.handle; }
    [[nodiscard]] VkDeviceSize place_of(uint32_t step) const { return places_[step]; }

    // Fills the staging buffer, and spoils what the readback buffer holds of an earlier run.
    void prepare(Round round) const;
    // After the submission. A plane that is not checked comes back empty.
    [[nodiscard]] Contents read() const;

private:
    void make_images();
    void make_transfer_buffers();

    Device& device_;
    Owner& owner_;
    const Program& program_;
    const Frame& frame_;
    std::vector<VkImage> images_;
    std::vector<Buffer> buffers_;
    std::map<uint32_t, AccelerationStructure> structures_;
    std::map<std::pair<uint32_t, VkImageAspectFlags>, VkImageView> views_;
    std::vector<VkDeviceSize> places_;
    Buffer staging_, readback_;
    VkDeviceSize readback_size_ = 0;
};

} // namespace vksubpass::gpu
