// The contents of each place, for the length of one batch.
//
// The application's descriptors and framebuffers name one image, while its memory and the copy of each render pass are
// different places. So the layers of the place that a step needs are swapped into that image, and the others wait in
// spare images. Depth and stencil move together, since not every driver can copy one of them alone.
#pragma once

#include "layers/adversary/run/stream.hpp"

namespace vksubpass::adversary {

// Images with the shape of one resource. They are kept from one batch to the next.
class SpareImages {
public:
    explicit SpareImages(Adversary& device) : device_(device) {}
    ~SpareImages();
    SpareImages(const SpareImages&) = delete;
    SpareImages& operator=(const SpareImages&) = delete;

    // Its contents are undefined.
    VkImage take(const Resource& resource, VkFormat format);
    // Once the device is done with them.
    void give_all_back();

private:
    using Shape = std::tuple<VkImageType, VkFormat, VkSampleCountFlagBits, uint32_t, uint32_t, uint32_t, uint32_t>;
    struct Spare {
        Shape shape;
        Image image;
        VkDeviceSize size = 0;
        bool taken = false;
    };

    void destroy(const Spare& spare) const;

    Adversary& device_;
    std::vector<Spare> spares_; // the last used comes last
};

// Records a transition of the whole image, unless it has that layout.
void change_layout(Adversary& device, Image& image, VkImageLayout layout);

class Contents {
public:
    explicit Contents(Adversary& device) : device_(device), vk_(device.next), stream_(*device.stream) {}
    ~Contents() { device_.spare_images->give_all_back(); }
    Contents(const Contents&) = delete;
    Contents& operator=(const Contents&) = delete;

    void swap_in(Place place, uint32_t layers);
    // Leaves each image with its memory's contents.
    void swap_back();

    // Of all aspects, and of the whole extent unless an area is given.
    void copy(Place source, Place target, uint32_t layers, std::optional<VkRect2D> area = {});
    // Of the place's own aspect. The value is for the format of a view.
    void clear(Place place, uint32_t layers, const VkClearValue& value, VkFormat format,
               std::optional<VkRect2D> area = {});
    void poison(Place place, uint32_t layers, std::optional<VkRect2D> area = {});

    // The bytes are there once the stream has finished. Not for multisampled images.
    std::shared_ptr<Bytes> download(Place place);
    void upload(Place place, const Bytes& bytes);

private:
    // Where some layers of a resource are.
    struct Holder {
        VkImage image = VK_NULL_HANDLE;
        uint32_t level = 0;
        uint32_t first_layer = 0;
        uint32_t layers = 0;
    };

    Place with_all_aspects(Place place) const;
    Holder original(uint32_t resource, uint32_t layers);
    Holder spare(Place place, uint32_t layers);
    std::map<uint32_t, uint32_t>& residents(uint32_t resource);
    std::vector<Holder> holders(Place place, uint32_t layers);
    void copy(const Resource& resource, Holder source, Holder target, std::optional<VkRect2D> area = {});
    void clear(const Resource& resource, Holder holder, const VkClearValue& value);

    Adversary& device_;
    const Table& vk_;
    Stream& stream_;
    // For a resource, the layers of each pass's copy that its image holds. Its memory counts as the pass `nowhere`.
    std::map<uint32_t, std::map<uint32_t, uint32_t>> residents_;
    std::map<Place, VkImage> spares_;
    std::map<std::pair<uint32_t, VkFormat>, VkImage> scratch_;
};

} // namespace vksubpass::adversary
