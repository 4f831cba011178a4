// The contents of each place, for the length of one batch.
//
// The application's descriptors and framebuffers name one image, while its memory and the copy of each render pass are
// different places. So the place that a step needs is swapped into that image, and the others wait in twins of it.
#pragma once

#include "layers/adversary/plan/schedule.hpp"
#include "layers/adversary/stream.hpp"

namespace vksubpass::adversary {

class Contents {
public:
    explicit Contents(Adversary& device) : device_(device), vk_(device.next), stream_(*device.stream) {}
    ~Contents();
    Contents(const Contents&) = delete;
    Contents& operator=(const Contents&) = delete;

    // Takes an image out of its initial layout, unless that has been done.
    void lay_out(uint32_t image);
    void swap_in(Place place);
    // Leaves each image with its memory's contents.
    void swap_back();

    // Of the whole image, unless an area is given.
    void copy(Place source, Place target, uint32_t layers, std::optional<VkRect2D> area = {});
    void clear(Place place, uint32_t layers, const VkClearValue& value);
    void poison(Place place, uint32_t layers);

    // The bytes are there once the stream has finished. Not for multisampled images.
    std::shared_ptr<Bytes> download(Place place);
    void upload(Place place, const Bytes& bytes);

private:
    struct Twin {
        VkImage image = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
    };

    VkImage holder(Place place);
    VkImage twin(Place place);
    void lay_out(VkImage image, const VkImageCreateInfo& info);
    void copy_image(const Resource& resource, VkImage source, VkImage target, uint32_t layers,
                    std::optional<VkRect2D> area);

    Adversary& device_;
    const VolkDeviceTable& vk_;
    Stream& stream_;
    std::map<uint32_t, uint32_t> residents_; // for an image, the pass whose copy it holds, or `nowhere`
    std::map<Place, Twin> twins_;
};

} // namespace vksubpass::adversary
