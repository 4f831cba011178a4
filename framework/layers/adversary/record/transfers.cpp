// Records copies, blits, resolves and clears, each with the accesses that it makes.
#include "layers/adversary/plan/formats.hpp"
#include "layers/adversary/record/record.hpp"

#include <cstring>

namespace vksubpass::adversary {
namespace {

using Uses = std::vector<Use>;

constexpr spec::Scope reading(spec::Stages stage) {
    return {.stages = stage, .accesses = memory::transfer_read};
}

constexpr spec::Scope writing(spec::Stages stage) {
    return {.stages = stage, .accesses = memory::transfer_write};
}

// A range that reaches the edge of the image has no end, and so covers one that stands for everything.
Range texels(int32_t one, int64_t other, uint32_t size) {
    const auto end = static_cast<uint64_t>(std::max<int64_t>(one, other));
    return {.begin = static_cast<uint64_t>(std::min<int64_t>(one, other)), .end = end < size ? end : UINT64_MAX};
}

// For the box between two corners.
void add_image_uses(Uses& uses, const Image& image, const VkImageSubresourceLayers& part, VkOffset3D from,
                    VkOffset3D to, spec::Scope scope) {
    const VkExtent3D size = image.extent(part.mipLevel);
    Footprint box = {.x = texels(from.x, to.x, size.width), .y = texels(from.y, to.y, size.height)};
    VkImageSubresourceRange range = {.aspectMask = part.aspectMask,
                                     .baseMipLevel = part.mipLevel,
                                     .levelCount = 1,
                                     .baseArrayLayer = part.baseArrayLayer,
                                     .layerCount = part.layerCount};
    if (image.is_sliced()) {
        range.baseArrayLayer = std::min(from.z, to.z);
        range.layerCount = std::abs(to.z - from.z);
    } else if (image.info.imageType == VK_IMAGE_TYPE_3D) {
        box.z = texels(from.z, to.z, size.depth);
    }
    for (const Part& found : image.parts(range))
        uses.push_back(
            {.access = {.resource = found.resource, .scope = scope, .layers = found.layers}, .footprint = box});
}

VkOffset3D far_corner(VkOffset3D offset, VkExtent3D extent) {
    return {.x = offset.x + static_cast<int32_t>(extent.width),
            .y = offset.y + static_cast<int32_t>(extent.height),
            .z = offset.z + static_cast<int32_t>(extent.depth)};
}

void add_buffer_image_uses(const Adversary& device, Uses& uses, VkBuffer buffer, const Image& image,
                           const VkBufferImageCopy& region, spec::Scope on_buffer, spec::Scope on_image) {
    const VkImageSubresourceLayers& part = region.imageSubresource;
    const VkExtent3D extent = region.imageExtent;
    add_image_uses(uses, image, part, region.imageOffset, far_corner(region.imageOffset, extent), on_image);
    const uint32_t layers = std::min(part.layerCount, image.info.arrayLayers - part.baseArrayLayer);
    const VkExtent3D padded = {.width = std::max(region.bufferRowLength, extent.width),
                               .height = std::max(region.bufferImageHeight, extent.height),
                               .depth = extent.depth * layers};
    const uint64_t size = texel_block(image.info.format, part.aspectMask).size_of(padded);
    uses.push_back(buffer_use(device, buffer, region.bufferOffset, size, on_buffer));
    uses.back().footprint.exact = padded.width == extent.width && padded.height == extent.height;
}

void copy_buffer(Adversary& device, VkCommandBuffer buffer, VkBuffer source, VkBuffer target, uint32_t count,
                 const VkBufferCopy* regions) {
    Uses uses;
    for (const VkBufferCopy& region : std::span(regions, count)) {
        uses.push_back(buffer_use(device, source, region.srcOffset, region.size, reading(stage::copy)));
        uses.push_back(buffer_use(device, target, region.dstOffset, region.size, writing(stage::copy)));
    }
    record_plain(device, buffer, "vkCmdCopyBuffer", std::move(uses),
                 [=, regions = copy_of(regions, count)](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyBuffer(to, source, target, count, regions.data());
                 });
}

void copy_to_image(Adversary& device, VkCommandBuffer buffer, VkBuffer source, VkImage target, VkImageLayout,
                   uint32_t count, const VkBufferImageCopy* regions) {
    const Image& image = *device.images.at(target);
    Uses uses;
    for (const VkBufferImageCopy& region : std::span(regions, count))
        add_buffer_image_uses(device, uses, source, image, region, reading(stage::copy), writing(stage::copy));
    record_plain(device, buffer, "vkCmdCopyBufferToImage", std::move(uses),
                 [=, handle = image.handle, regions = copy_of(regions, count)](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyBufferToImage(to, source, handle, general, count, regions.data());
                 });
}

void copy_from_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkBuffer target,
                     uint32_t count, const VkBufferImageCopy* regions) {
    const Image& image = *device.images.at(source);
    Uses uses;
    for (const VkBufferImageCopy& region : std::span(regions, count))
        add_buffer_image_uses(device, uses, target, image, region, writing(stage::copy), reading(stage::copy));
    record_plain(device, buffer, "vkCmdCopyImageToBuffer", std::move(uses),
                 [=, handle = image.handle, regions = copy_of(regions, count)](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyImageToBuffer(to, handle, general, target, count, regions.data());
                 });
}

// For a copy or a resolve. Its extent counts the source's texels, which may come in larger blocks than the target's.
template <auto command, typename Region>
void record_between_images(Adversary& device, VkCommandBuffer buffer, std::string_view name, spec::Stages stage,
                           VkImage source, VkImage target, const std::vector<Region>& regions) {
    const Image& from = *device.images.at(source);
    const Image& into = *device.images.at(target);
    const VkExtent3D from_block = texel_block(from.info.format, 0).extent;
    const VkExtent3D into_block = texel_block(into.info.format, 0).extent;
    Uses uses;
    for (const Region& it : regions) {
        const VkExtent3D written = {
            .width = (it.extent.width + from_block.width - 1) / from_block.width * into_block.width,
            .height = (it.extent.height + from_block.height - 1) / from_block.height * into_block.height,
            .depth = it.extent.depth};
        add_image_uses(uses, from, it.srcSubresource, it.srcOffset, far_corner(it.srcOffset, it.extent),
                       reading(stage));
        add_image_uses(uses, into, it.dstSubresource, it.dstOffset, far_corner(it.dstOffset, written), writing(stage));
    }
    record_plain(device, buffer, name, std::move(uses),
                 [regions, from = from.handle, into = into.handle](const Table& vk, VkCommandBuffer to) {
                     (vk.*command)(to, from, general, into, general, count_of(regions), regions.data());
                 });
}

void copy_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout,
                uint32_t count, const VkImageCopy* regions) {
    record_between_images<&Table::vkCmdCopyImage>(device, buffer, "vkCmdCopyImage", stage::copy, source, target,
                                                  copy_of(regions, count));
}

void resolve_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target,
                   VkImageLayout, uint32_t count, const VkImageResolve* regions) {
    record_between_images<&Table::vkCmdResolveImage>(
        device, buffer, "vkCmdResolveImage", VK_PIPELINE_STAGE_2_RESOLVE_BIT, source, target, copy_of(regions, count));
}

void blit_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout,
                uint32_t count, const VkImageBlit* regions, VkFilter filter) {
    constexpr spec::Stages stage = VK_PIPELINE_STAGE_2_BLIT_BIT;
    const Image& from = *device.images.at(source);
    const Image& into = *device.images.at(target);
    Uses uses;
    for (const VkImageBlit& it : std::span(regions, count)) {
        add_image_uses(uses, from, it.srcSubresource, it.srcOffsets[0], it.srcOffsets[1], reading(stage));
        add_image_uses(uses, into, it.dstSubresource, it.dstOffsets[0], it.dstOffsets[1], writing(stage));
    }
    record_plain(device, buffer, "vkCmdBlitImage", std::move(uses),
                 [=, from = from.handle, into = into.handle, regions = copy_of(regions, count)](const Table& vk,
                                                                                                VkCommandBuffer to) {
                     vk.vkCmdBlitImage(to, from, general, into, general, count, regions.data(), filter);
                 });
}

// The regions of a command's second version. Each is that of the first version, after sType and pNext.
template <typename Region, typename Info>
std::vector<Region> regions_of(const Info* info) {
    layer::allow_only(info->pNext, {});
    std::vector<Region> regions;
    for (const auto& given : std::span(info->pRegions, info->regionCount)) {
        static_assert(sizeof given - sizeof(VkBaseInStructure) - sizeof(Region) < alignof(VkBaseInStructure));
        layer::allow_only(given.pNext, {});
        std::memcpy(&regions.emplace_back(), reinterpret_cast<const char*>(&given) + sizeof(VkBaseInStructure),
                    sizeof(Region));
    }
    return regions;
}

void copy_buffer2(Adversary& device, VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
    copy_buffer(device, buffer, info->srcBuffer, info->dstBuffer, info->regionCount,
                regions_of<VkBufferCopy>(info).data());
}

void copy_to_image2(Adversary& device, VkCommandBuffer buffer, const VkCopyBufferToImageInfo2* info) {
    copy_to_image(device, buffer, info->srcBuffer, info->dstImage, general, info->regionCount,
                  regions_of<VkBufferImageCopy>(info).data());
}

void copy_from_image2(Adversary& device, VkCommandBuffer buffer, const VkCopyImageToBufferInfo2* info) {
    copy_from_image(device, buffer, info->srcImage, general, info->dstBuffer, info->regionCount,
                    regions_of<VkBufferImageCopy>(info).data());
}

void copy_image2(Adversary& device, VkCommandBuffer buffer, const VkCopyImageInfo2* info) {
    copy_image(device, buffer, info->srcImage, general, info->dstImage, general, info->regionCount,
               regions_of<VkImageCopy>(info).data());
}

void resolve_image2(Adversary& device, VkCommandBuffer buffer, const VkResolveImageInfo2* info) {
    resolve_image(device, buffer, info->srcImage, general, info->dstImage, general, info->regionCount,
                  regions_of<VkImageResolve>(info).data());
}

void blit_image2(Adversary& device, VkCommandBuffer buffer, const VkBlitImageInfo2* info) {
    blit_image(device, buffer, info->srcImage, general, info->dstImage, general, info->regionCount,
               regions_of<VkImageBlit>(info).data(), info->filter);
}

void fill_buffer(Adversary& device, VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                 uint32_t value) {
    record_plain(device, buffer, "vkCmdFillBuffer", {buffer_use(device, target, offset, size, writing(stage::clear))},
                 call_with<&Table::vkCmdFillBuffer>(target, offset, size, value));
}

// The specification lists it among the clear commands, but describes it as a copy. Either stage will do.
void update_buffer(Adversary& device, VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                   const void* data) {
    record_plain(device, buffer, "vkCmdUpdateBuffer",
                 {buffer_use(device, target, offset, size, writing(stage::clear | stage::copy))},
                 [=, bytes = copy_of(static_cast<const uint8_t*>(data), size)](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdUpdateBuffer(to, target, offset, size, bytes.data());
                 });
}

template <auto command, typename Value>
void clear_image(Adversary& device, VkCommandBuffer buffer, VkImage target, VkImageLayout, const Value* value,
                 uint32_t count, const VkImageSubresourceRange* ranges) {
    const Image& image = *device.images.at(target);
    Uses uses;
    for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
        for (const Part& part : image.whole_parts(range))
            uses.push_back(
                {.access = {.resource = part.resource, .scope = writing(stage::clear), .layers = part.layers}});
    }
    const char* name =
        std::is_same_v<Value, VkClearColorValue> ? "vkCmdClearColorImage" : "vkCmdClearDepthStencilImage";
    record_plain(device, buffer, name, std::move(uses),
                 [=, handle = image.handle, value = *value, ranges = copy_of(ranges, count)](const Table& vk,
                                                                                             VkCommandBuffer to) {
                     (vk.*command)(to, handle, general, &value, count, ranges.data());
                 });
}

} // namespace

Hooks transfer_hooks() {
    return {GUARDED_HOOK(vkCmdCopyBuffer, copy_buffer),
            GUARDED_HOOK(vkCmdCopyBuffer2, copy_buffer2),
            GUARDED_HOOK(vkCmdCopyImage, copy_image),
            GUARDED_HOOK(vkCmdCopyImage2, copy_image2),
            GUARDED_HOOK(vkCmdCopyBufferToImage, copy_to_image),
            GUARDED_HOOK(vkCmdCopyBufferToImage2, copy_to_image2),
            GUARDED_HOOK(vkCmdCopyImageToBuffer, copy_from_image),
            GUARDED_HOOK(vkCmdCopyImageToBuffer2, copy_from_image2),
            GUARDED_HOOK(vkCmdResolveImage, resolve_image),
            GUARDED_HOOK(vkCmdResolveImage2, resolve_image2),
            GUARDED_HOOK(vkCmdBlitImage, blit_image),
            GUARDED_HOOK(vkCmdBlitImage2, blit_image2),
            GUARDED_HOOK(vkCmdFillBuffer, fill_buffer),
            GUARDED_HOOK(vkCmdUpdateBuffer, update_buffer),
            GUARDED_HOOK(vkCmdClearColorImage, clear_image<&Table::vkCmdClearColorImage, VkClearColorValue>),
            GUARDED_HOOK(vkCmdClearDepthStencilImage,
                         clear_image<&Table::vkCmdClearDepthStencilImage, VkClearDepthStencilValue>)};
}

} // namespace vksubpass::adversary
