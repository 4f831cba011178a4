#include "layers/adversary/contents.hpp"

#include "layers/adversary/record.hpp"

#include <bit>

namespace vksubpass::adversary {
namespace {

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;

// The runs of an image's layers that a mask names.
std::vector<VkImageSubresourceRange> ranges_of(const VkImageCreateInfo& info, uint32_t layers) {
    std::vector<VkImageSubresourceRange> ranges;
    for (layers &= layer_bits(0, info.arrayLayers); layers != 0;) {
        const uint32_t base = std::countr_zero(layers);
        const uint32_t count = std::countr_one(layers >> base);
        ranges.push_back({spec::aspects_of(info.format), 0, 1, base, count});
        layers &= ~layer_bits(base, count);
    }
    return ranges;
}

// An image's memory has room for its packed texels, so each aspect gets that many bytes and no table of formats is
// needed.
size_t aspect_size(const Resource& resource) {
    return (resource.size + 3) / 4 * 4;
}

size_t staged_size(const Resource& resource) {
    return resource.image != VK_NULL_HANDLE
               ? aspect_size(resource) * std::popcount(spec::aspects_of(resource.info.format))
               : resource.size;
}

std::vector<VkBufferImageCopy> staged_regions(const Resource& resource, VkDeviceSize offset) {
    std::vector<VkBufferImageCopy> regions;
    for (VkImageAspectFlags left = spec::aspects_of(resource.info.format); left != 0; left &= left - 1) {
        regions.push_back({.bufferOffset = offset + regions.size() * aspect_size(resource),
                           .imageSubresource = {left & ~(left - 1), 0, 0, resource.info.arrayLayers},
                           .imageExtent = resource.info.extent});
    }
    return regions;
}

} // namespace

Contents::~Contents() {
    for (const auto& [place, twin] : twins_) {
        vk_.vkDestroyImage(device_.handle, twin.image, nullptr);
        vk_.vkFreeMemory(device_.handle, twin.memory, nullptr);
    }
}

void Contents::lay_out(VkImage image, const VkImageCreateInfo& info) {
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = info.initialLayout,
                                          .newLayout = general,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image,
                                          .subresourceRange = ranges_of(info, spec::all_layers).front()};
    vk_.vkCmdPipelineBarrier(stream_.next(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                             0, nullptr, 0, nullptr, 1, &barrier);
}

VkImage Contents::twin(Place place) {
    Twin& twin = twins_[place];
    if (twin.image == VK_NULL_HANDLE) {
        const VkImageCreateInfo& info = device_.resources.at(place.resource).info;
        check(vk_.vkCreateImage(device_.handle, &info, nullptr, &twin.image), "vkCreateImage");
        VkMemoryRequirements needs;
        vk_.vkGetImageMemoryRequirements(device_.handle, twin.image, &needs);
        twin.memory = stream_.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        check(vk_.vkBindImageMemory(device_.handle, twin.image, twin.memory, 0), "vkBindImageMemory");
        lay_out(twin.image, info);
    }
    return twin.image;
}

void Contents::lay_out(uint32_t image) {
    Resource& resource = device_.resources.at(image);
    if (!std::exchange(resource.laid_out, true))
        lay_out(resource.image, resource.info);
}

VkImage Contents::holder(Place place) {
    const Resource& resource = device_.resources.at(place.resource);
    lay_out(place.resource);
    return residents_.emplace(place.resource, spec::nowhere).first->second == place.pass ? resource.image : twin(place);
}

void Contents::swap_in(Place place) {
    const Resource& resource = device_.resources.at(place.resource);
    if (resource.image == VK_NULL_HANDLE || holder(place) == resource.image)
        return;
    const uint32_t leaving = std::exchange(residents_.at(place.resource), place.pass);
    copy_image(resource, resource.image, twin({place.resource, leaving}), spec::all_layers, {});
    copy_image(resource, twin(place), resource.image, spec::all_layers, {});
}

void Contents::swap_back() {
    for (auto& [number, pass] : residents_) {
        const Resource& resource = device_.resources.at(number);
        if (std::exchange(pass, spec::nowhere) != spec::nowhere)
            copy_image(resource, twin({number}), resource.image, spec::all_layers, {});
    }
}

void Contents::copy_image(const Resource& resource, VkImage source, VkImage target, uint32_t layers,
                          std::optional<VkRect2D> area) {
    const VkOffset3D offset = area ? VkOffset3D{area->offset.x, area->offset.y, 0} : VkOffset3D{};
    const VkExtent3D extent = area ? VkExtent3D{area->extent.width, area->extent.height, 1} : resource.info.extent;
    std::vector<VkImageCopy> regions;
    for (const VkImageSubresourceRange& range : ranges_of(resource.info, layers)) {
        const VkImageSubresourceLayers part = {range.aspectMask, 0, range.baseArrayLayer, range.layerCount};
        regions.push_back({part, offset, part, offset, extent});
    }
    if (!regions.empty() && extent.width != 0 && extent.height != 0)
        vk_.vkCmdCopyImage(stream_.next(), source, general, target, general, count_of(regions), regions.data());
}

void Contents::copy(Place source, Place target, uint32_t layers, std::optional<VkRect2D> area) {
    copy_image(device_.resources.at(source.resource), holder(source), holder(target), layers, area);
}

void Contents::clear(Place place, uint32_t layers, const VkClearValue& value) {
    const std::vector ranges = ranges_of(device_.resources.at(place.resource).info, layers);
    VkImage image = holder(place);
    if (ranges.empty())
        return;
    if (ranges.front().aspectMask == VK_IMAGE_ASPECT_COLOR_BIT) {
        vk_.vkCmdClearColorImage(stream_.next(), image, general, &value.color, count_of(ranges), ranges.data());
    } else {
        vk_.vkCmdClearDepthStencilImage(stream_.next(), image, general, &value.depthStencil, count_of(ranges),
                                        ranges.data());
    }
}

void Contents::poison(Place place, uint32_t layers) {
    // 0.31 in a floating-point, normalised or depth format; in an integer one, these bits.
    constexpr uint32_t bits = 0x3e9d5aa5;
    clear(place, layers, {.color = {.uint32 = {bits, bits, bits, bits}}});
}

std::shared_ptr<Bytes> Contents::download(Place place) {
    const Resource& resource = device_.resources.at(place.resource);
    const Stream::Staging staging = stream_.stage(staged_size(resource));
    if (resource.image != VK_NULL_HANDLE) {
        std::ranges::fill(staging.bytes, 0);
        const std::vector regions = staged_regions(resource, staging.offset);
        VkImage image = holder(place);
        vk_.vkCmdCopyImageToBuffer(stream_.next(), image, general, staging.buffer, count_of(regions), regions.data());
    } else {
        const VkBufferCopy region = {0, staging.offset, resource.size};
        vk_.vkCmdCopyBuffer(stream_.next(), resource.buffer, staging.buffer, 1, &region);
    }
    auto bytes = std::make_shared<Bytes>();
    stream_.when_done([=] { bytes->assign(staging.bytes.begin(), staging.bytes.end()); });
    return bytes;
}

void Contents::upload(Place place, const Bytes& bytes) {
    const Resource& resource = device_.resources.at(place.resource);
    const Stream::Staging staging = stream_.stage(bytes.size());
    std::ranges::copy(bytes, staging.bytes.begin());
    if (resource.image != VK_NULL_HANDLE) {
        const std::vector regions = staged_regions(resource, staging.offset);
        VkImage image = holder(place);
        vk_.vkCmdCopyBufferToImage(stream_.next(), staging.buffer, image, general, count_of(regions), regions.data());
    } else {
        const VkBufferCopy region = {staging.offset, 0, resource.size};
        vk_.vkCmdCopyBuffer(stream_.next(), staging.buffer, resource.buffer, 1, &region);
    }
}

} // namespace vksubpass::adversary
