#include "layers/adversary/run/contents.hpp"

#include "layers/adversary/plan/formats.hpp"

namespace vksubpass::adversary {
namespace {

struct Run {
    uint32_t first = 0;
    uint32_t count = 0;
};

std::vector<Run> runs_of(uint32_t layers) {
    std::vector<Run> runs;
    while (layers != 0) {
        const uint32_t first = std::countr_zero(layers);
        const uint32_t count = std::countr_one(layers >> first);
        runs.push_back({.first = first, .count = count});
        layers &= ~layer_bits(first, count);
    }
    return runs;
}

// Layers of a resource as a copy names them: slices are part of the offset and the extent.
struct Region {
    VkImageSubresourceLayers subresource;
    VkOffset3D offset;
    VkExtent3D extent;
};

Region region_of(const Resource& resource, uint32_t level, Run run, std::optional<VkRect2D> area = {}) {
    Region region = {.subresource = {.aspectMask = resource.aspect,
                                     .mipLevel = level,
                                     .baseArrayLayer = run.first,
                                     .layerCount = run.count},
                     .extent = resource.image->extent(resource.level)};
    if (resource.image->is_sliced()) {
        region.offset.z = static_cast<int32_t>(std::exchange(region.subresource.baseArrayLayer, 0));
        region.extent.depth = std::exchange(region.subresource.layerCount, 1);
    }
    if (area) {
        region.offset = {.x = area->offset.x, .y = area->offset.y, .z = region.offset.z};
        region.extent = {.width = area->extent.width, .height = area->extent.height, .depth = region.extent.depth};
    }
    return region;
}

Region whole_region(const Resource& resource) {
    return region_of(resource, resource.level, {.first = resource.first_layer, .count = resource.layer_count});
}

size_t staged_size(const Resource& resource) {
    if (resource.image == nullptr)
        return resource.size;
    const Region region = whole_region(resource);
    return texel_block(resource.image->info.format, resource.aspect).size_of(region.extent) *
           region.subresource.layerCount;
}

VkBufferImageCopy staged_region(const Resource& resource, VkDeviceSize offset) {
    const Region region = whole_region(resource);
    return {.bufferOffset = offset,
            .imageSubresource = region.subresource,
            .imageOffset = region.offset,
            .imageExtent = region.extent};
}

} // namespace

void change_layout(Adversary& device, Image& image, VkImageLayout layout) {
    if (image.layout == layout)
        return;
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = std::exchange(image.layout, layout),
                                          .newLayout = layout,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image.handle,
                                          .subresourceRange = {.aspectMask = spec::aspects_of(image.info.format),
                                                               .levelCount = VK_REMAINING_MIP_LEVELS,
                                                               .layerCount = VK_REMAINING_ARRAY_LAYERS}};
    device.next.vkCmdPipelineBarrier(device.stream->next(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

SpareImages::~SpareImages() {
    for (const Spare& spare : spares_)
        destroy(spare);
}

void SpareImages::destroy(const Spare& spare) const {
    device_.next.vkDestroyImage(device_.handle, spare.image.handle, nullptr);
    device_.next.vkFreeMemory(device_.handle, spare.image.own_memory, nullptr);
}

VkImage SpareImages::take(const Resource& resource, VkFormat format) {
    constexpr VkImageUsageFlags attachment_usage =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    const VkImageCreateInfo& model = resource.image->info;
    const Region region = whole_region(resource);
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = model.imageType,
                                    .format = format,
                                    .extent = region.extent,
                                    .mipLevels = 1,
                                    .arrayLayers = region.subresource.layerCount,
                                    .samples = model.samples,
                                    .usage = image_copies | (model.samples > 1 ? model.usage & attachment_usage : 0)};
    const Shape shape = {info.imageType,    format,          info.samples, info.extent.width, info.extent.height,
                         info.extent.depth, info.arrayLayers};
    const auto found = std::ranges::find_if(spares_, [&](const Spare& it) { return !it.taken && it.shape == shape; });
    if (found != spares_.end()) {
        std::rotate(found, found + 1, spares_.end());
        spares_.back().taken = true;
        return spares_.back().image.handle;
    }
    Spare& spare = spares_.emplace_back(Spare{.image = {.info = info}, .taken = true});
    check(device_.next.vkCreateImage(device_.handle, &info, nullptr, &spare.image.handle));
    VkMemoryRequirements needs;
    device_.next.vkGetImageMemoryRequirements(device_.handle, spare.image.handle, &needs);
    spare.image.own_memory = allocate_memory(device_, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(device_.next.vkBindImageMemory(device_.handle, spare.image.handle, spare.image.own_memory, 0));
    spare.shape = shape;
    spare.size = needs.size;
    change_layout(device_, spare.image, general);
    return spare.image.handle;
}

void SpareImages::give_all_back() {
    // Beyond those of the last batch, which the next is likely to need again.
    constexpr size_t most_idle = 32;
    constexpr VkDeviceSize most_idle_bytes = 16 << 20;
    size_t idle = 0;
    VkDeviceSize idle_bytes = 0;
    for (auto spare = spares_.end(); spare != spares_.begin();) {
        --spare;
        if (std::exchange(spare->taken, false))
            continue;
        ++idle;
        idle_bytes += spare->size;
        if (idle > most_idle || idle_bytes > most_idle_bytes) {
            destroy(*spare);
            spare = spares_.erase(spare);
        }
    }
}

// The resource of a stencil aspect follows that of its depth aspect, which stands for both.
Place Contents::with_all_aspects(Place place) const {
    const Resource& resource = device_.resources.at(place.resource);
    if (resource.aspect == VK_IMAGE_ASPECT_STENCIL_BIT &&
        spec::aspects_of(resource.image->info.format) != resource.aspect)
        --place.resource;
    return place;
}

Contents::Holder Contents::original(uint32_t resource, uint32_t layers) {
    const Resource& found = device_.resources.at(resource);
    change_layout(device_, *found.image, general);
    return {.image = found.image->handle, .level = found.level, .first_layer = found.first_layer, .layers = layers};
}

Contents::Holder Contents::spare(Place place, uint32_t layers) {
    VkImage& image = spares_[place];
    if (const Resource& resource = device_.resources.at(place.resource); image == VK_NULL_HANDLE)
        image = device_.spare_images->take(resource, resource.image->info.format);
    return {.image = image, .layers = layers};
}

std::map<uint32_t, uint32_t>& Contents::residents(uint32_t resource) {
    std::map<uint32_t, uint32_t>& found = residents_[resource];
    if (found.empty())
        found[spec::nowhere] = layer_bits(0, device_.resources.at(resource).layer_count);
    return found;
}

std::vector<Contents::Holder> Contents::holders(Place place, uint32_t layers) {
    place = with_all_aspects(place);
    layers &= layer_bits(0, device_.resources.at(place.resource).layer_count);
    const uint32_t resident = residents(place.resource)[place.pass] & layers;
    std::vector<Holder> found;
    if (resident != 0)
        found.push_back(original(place.resource, resident));
    if (resident != layers)
        found.push_back(spare(place, layers & ~resident));
    return found;
}

void Contents::swap_in(Place place, uint32_t layers) {
    place = with_all_aspects(place);
    const Resource& resource = device_.resources.at(place.resource);
    if (resource.image == nullptr)
        return;
    std::map<uint32_t, uint32_t>& present = residents(place.resource);
    const uint32_t missing = layers & layer_bits(0, resource.layer_count) & ~present[place.pass];
    const Holder image = original(place.resource, missing);
    if (missing == 0)
        return;
    for (auto& [pass, held] : present) {
        if ((held & missing) != 0)
            copy(resource, image, spare({.resource = place.resource, .pass = pass}, held));
        held &= ~missing;
    }
    copy(resource, spare(place, missing), image);
    present[place.pass] |= missing;
}

void Contents::swap_back() {
    for (auto& [number, present] : residents_) {
        const Resource& resource = device_.resources.at(number);
        if (const uint32_t missing = layer_bits(0, resource.layer_count) & ~present[spec::nowhere])
            copy(resource, spare({.resource = number}, missing), original(number, missing));
    }
    residents_.clear();
}

// Of the layers that both have.
void Contents::copy(const Resource& resource, Holder source, Holder target, std::optional<VkRect2D> area) {
    std::vector<VkImageCopy> regions;
    for (const Run run : runs_of(source.layers & target.layers)) {
        Region from =
            region_of(resource, source.level, {.first = source.first_layer + run.first, .count = run.count}, area);
        Region into =
            region_of(resource, target.level, {.first = target.first_layer + run.first, .count = run.count}, area);
        from.subresource.aspectMask = into.subresource.aspectMask = spec::aspects_of(resource.image->info.format);
        if (from.extent.width != 0 && from.extent.height != 0) {
            regions.push_back({.srcSubresource = from.subresource,
                               .srcOffset = from.offset,
                               .dstSubresource = into.subresource,
                               .dstOffset = into.offset,
                               .extent = from.extent});
        }
    }
    if (!regions.empty())
        vk_.vkCmdCopyImage(stream_.next(), source.image, general, target.image, general, count_of(regions),
                           regions.data());
}

void Contents::copy(Place source, Place target, uint32_t layers, std::optional<VkRect2D> area) {
    for (const Holder& from : holders(source, layers)) {
        for (const Holder& into : holders(target, layers))
            copy(device_.resources.at(source.resource), from, into, area);
    }
}

void Contents::clear(const Resource& resource, Holder holder, const VkClearValue& value) {
    std::vector<VkImageSubresourceRange> ranges;
    for (const Run run : runs_of(holder.layers)) {
        ranges.push_back({.aspectMask = resource.aspect,
                          .baseMipLevel = holder.level,
                          .levelCount = 1,
                          .baseArrayLayer = holder.first_layer + run.first,
                          .layerCount = run.count});
    }
    if (resource.aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
        vk_.vkCmdClearColorImage(stream_.next(), holder.image, general, &value.color, count_of(ranges), ranges.data());
    } else {
        vk_.vkCmdClearDepthStencilImage(stream_.next(), holder.image, general, &value.depthStencil, count_of(ranges),
                                        ranges.data());
    }
}

void Contents::clear(Place place, uint32_t layers, const VkClearValue& value, VkFormat format,
                     std::optional<VkRect2D> area) {
    const Resource& resource = device_.resources.at(place.resource);
    const VkExtent3D size = resource.image->extent(resource.level);
    const bool whole = !area || (area->extent.width == size.width && area->extent.height == size.height);
    // A clear command can take neither an area, nor a slice, nor a view's format.
    const bool direct = whole && !resource.image->is_sliced() && format == resource.image->info.format;
    for (const Holder& holder : holders(place, layers)) {
        if (direct) {
            clear(resource, holder, value);
            continue;
        }
        VkImage& scratch = scratch_[{place.resource, format}];
        if (scratch == VK_NULL_HANDLE)
            scratch = device_.spare_images->take(resource, format);
        if (spec::aspects_of(format) != resource.aspect)
            copy(resource, holder, {.image = scratch, .layers = holder.layers}, area);
        clear(resource, {.image = scratch, .layers = resource.image->is_sliced() ? 1 : holder.layers}, value);
        copy(resource, {.image = scratch, .layers = holder.layers}, holder, area);
    }
}

void Contents::poison(Place place, uint32_t layers, std::optional<VkRect2D> area) {
    // 0.31 in a floating-point, normalised or depth format; in an integer one, these bits.
    constexpr uint32_t bits = 0x3e9d5aa5;
    const Resource& resource = device_.resources.at(place.resource);
    const VkFormat format = resource.image->info.format;
    // Compressed formats cannot be cleared.
    if (!texel_block(format, 0).is_one_texel())
        return;
    clear(place, layers, {.color = {.uint32 = {bits, bits, bits, bits}}}, format, area);
    if (resource.aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        return;
    // A test has two outcomes, and one value might give the right one everywhere. So the right half gets another.
    const VkExtent3D size = resource.image->extent(resource.level);
    VkRect2D half = area.value_or(VkRect2D{.extent = {.width = size.width, .height = size.height}});
    half.offset.x += static_cast<int32_t>(half.extent.width / 2);
    half.extent.width -= half.extent.width / 2;
    clear(place, layers, {.depthStencil = {.depth = 0.97F, .stencil = ~bits & 0xff}}, format, half);
}

std::shared_ptr<Bytes> Contents::download(Place place) {
    const Resource& resource = device_.resources.at(place.resource);
    swap_in(place, spec::all_layers);
    const Stream::Staging staging = stream_.stage(staged_size(resource));
    if (resource.image != nullptr) {
        // A copy of 24-bit depth need not write the fourth byte.
        std::ranges::fill(staging.bytes, 0);
        const VkBufferImageCopy region = staged_region(resource, staging.offset);
        vk_.vkCmdCopyImageToBuffer(stream_.next(), resource.image->handle, general, staging.buffer, 1, &region);
    } else {
        const VkBufferCopy region = {.dstOffset = staging.offset, .size = resource.size};
        vk_.vkCmdCopyBuffer(stream_.next(), resource.buffer, staging.buffer, 1, &region);
    }
    auto bytes = std::make_shared<Bytes>();
    stream_.when_done([=] { bytes->assign(staging.bytes.begin(), staging.bytes.end()); });
    return bytes;
}

void Contents::upload(Place place, const Bytes& bytes) {
    const Resource& resource = device_.resources.at(place.resource);
    swap_in(place, spec::all_layers);
    const Stream::Staging staging = stream_.stage(bytes.size());
    std::ranges::copy(bytes, staging.bytes.begin());
    if (resource.image != nullptr) {
        const VkBufferImageCopy region = staged_region(resource, staging.offset);
        vk_.vkCmdCopyBufferToImage(stream_.next(), staging.buffer, resource.image->handle, general, 1, &region);
    } else {
        const VkBufferCopy region = {.srcOffset = staging.offset, .size = resource.size};
        vk_.vkCmdCopyBuffer(stream_.next(), staging.buffer, resource.buffer, 1, &region);
    }
}

} // namespace vksubpass::adversary
