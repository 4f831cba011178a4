// Follows memory, buffers and images.
#include "layers/adversary/plan/formats.hpp"
#include "layers/adversary/run/host.hpp"

namespace vksubpass::adversary {
namespace {

constexpr VkImageUsageFlags image_copies = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr VkBufferUsageFlags buffer_copies = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

VkResult allocate(Adversary& device, VkDevice handle, const VkMemoryAllocateInfo* info, Allocator allocator,
                  VkDeviceMemory* memory) {
    check(device.next.vkAllocateMemory(handle, info, allocator, memory));
    const VkMemoryPropertyFlags flags = device.memory.memoryTypes[info->memoryTypeIndex].propertyFlags;
    device.allocations[*memory] = {.coherent = (flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0};
    return VK_SUCCESS;
}

void free_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
    stop_withholding(device, memory);
    device.allocations.erase(memory);
    device.next.vkFreeMemory(handle, memory, allocator);
}

VkResult map_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** data) {
    check(device.next.vkMapMemory(handle, memory, offset, size, flags, data));
    Memory& allocation = device.allocations.at(memory);
    allocation.mapped = static_cast<uint8_t*>(*data);
    allocation.mapped_bytes = {.begin = offset, .end = size == VK_WHOLE_SIZE ? size : offset + size};
    return VK_SUCCESS;
}

VkResult map_memory2(Adversary& device, VkDevice handle, const VkMemoryMapInfo* info, void** data) {
    layer::allow_only(info->pNext, {});
    return map_memory(device, handle, info->memory, info->offset, info->size, info->flags, data);
}

void unmap_memory(Adversary& device, VkDevice handle, VkDeviceMemory memory) {
    stop_withholding(device, memory);
    device.allocations.at(memory).mapped = nullptr;
    device.next.vkUnmapMemory(handle, memory);
}

VkResult unmap_memory2(Adversary& device, VkDevice handle, const VkMemoryUnmapInfo* info) {
    unmap_memory(device, handle, info->memory);
    return VK_SUCCESS;
}

VkResult create_buffer(Adversary& device, VkDevice handle, const VkBufferCreateInfo* info, Allocator allocator,
                       VkBuffer* buffer) {
    constexpr auto usage_type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;
    layer::allow_only(info->pNext, {usage_type});
    refuse_if((info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0, Unmodelled::sparse_resource);
    VkBufferCreateInfo copyable = *info;
    copyable.usage |= buffer_copies;
    VkBufferUsageFlags2CreateInfo usage = {.sType = usage_type};
    if (const auto* given = layer::find_in_chain<VkBufferUsageFlags2CreateInfo>(info->pNext, usage_type)) {
        usage.usage = given->usage | buffer_copies;
        copyable.pNext = &usage;
    }
    check(device.next.vkCreateBuffer(handle, &copyable, allocator, buffer));
    device.resources[device.next_resource] = {.buffer = *buffer, .size = info->size};
    device.buffers[*buffer] = device.next_resource++;
    return VK_SUCCESS;
}

void destroy_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, Allocator allocator) {
    if (const auto node = device.buffers.extract(buffer)) {
        stop_withholding(device, device.resources.at(node.mapped()).bound().memory);
        device.resources.erase(node.mapped());
    }
    device.next.vkDestroyBuffer(handle, buffer, allocator);
}

VkResult bind_buffer(Adversary& device, VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    Resource& resource = device.resources.at(device.buffers.at(buffer));
    resource.buffer_bound = {.memory = memory, .bytes = {.begin = offset, .end = offset + resource.size}};
    return device.next.vkBindBufferMemory(handle, buffer, memory, offset);
}

VkResult bind_buffers(Adversary& device, VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
    for (const VkBindBufferMemoryInfo& info : std::span(infos, count)) {
        layer::allow_only(info.pNext, {});
        check(bind_buffer(device, handle, info.buffer, info.memory, info.memoryOffset));
    }
    return VK_SUCCESS;
}

VkDeviceAddress buffer_address(Adversary& device, VkDevice handle, const VkBufferDeviceAddressInfo* info) {
    Resource& resource = device.resources.at(device.buffers.at(info->buffer));
    return resource.address = device.next.vkGetBufferDeviceAddress(handle, info);
}

VkResult create_buffer_view(Adversary& device, VkDevice handle, const VkBufferViewCreateInfo* info, Allocator allocator,
                            VkBufferView* view) {
    check(device.next.vkCreateBufferView(handle, info, allocator, view));
    device.buffer_views[*view] = buffer_use(device, info->buffer, info->offset, info->range, {});
    return VK_SUCCESS;
}

// An image's create info, changed so that each aspect can be copied.
class CopyableImage {
public:
    explicit CopyableImage(const VkImageCreateInfo& given) : info(given) {
        constexpr auto stencil_type = VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO;
        constexpr auto formats_type = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO;
        layer::allow_only(given.pNext, {stencil_type, formats_type});
        refuse_if((given.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0, Unmodelled::sparse_resource);
        refuse_if(texel_block(given.format, 0).planes > 1, Unmodelled::multi_planar_image);
        info.pNext = nullptr;
        info.usage = copyable(info.usage);
        if (const auto* stencil = layer::find_in_chain<VkImageStencilUsageCreateInfo>(given.pNext, stencil_type)) {
            stencil_ = {.sType = stencil_type, .stencilUsage = copyable(stencil->stencilUsage)};
            info.pNext = &stencil_;
        }
        if (const auto* formats = layer::find_in_chain<VkImageFormatListCreateInfo>(given.pNext, formats_type)) {
            formats_ = *formats;
            formats_.pNext = std::exchange(info.pNext, &formats_);
        }
    }
    CopyableImage(const CopyableImage&) = delete;
    CopyableImage& operator=(const CopyableImage&) = delete;

    VkImageCreateInfo info;

private:
    static VkImageUsageFlags copyable(VkImageUsageFlags usage) {
        return (usage | image_copies) & ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    }

    VkImageStencilUsageCreateInfo stencil_{};
    VkImageFormatListCreateInfo formats_{};
};

VkResult create_image(Adversary& device, VkDevice handle, const VkImageCreateInfo* info, Allocator, VkImage* image) {
    const CopyableImage copyable(*info);
    check(device.next.vkCreateImage(handle, &copyable.info, nullptr, image));
    add_image(device, *image, copyable.info, false);
    return VK_SUCCESS;
}

void get_image_needs(Adversary& device, VkDevice handle, const VkDeviceImageMemoryRequirements* info,
                     VkMemoryRequirements2* needs) {
    // This answer stands if the image is refused.
    device.next.vkGetDeviceImageMemoryRequirements(handle, info, needs);
    const CopyableImage copyable(*info->pCreateInfo);
    VkDeviceImageMemoryRequirements changed = *info;
    changed.pCreateInfo = &copyable.info;
    device.next.vkGetDeviceImageMemoryRequirements(handle, &changed, needs);
}

void destroy_image(Adversary& device, VkDevice handle, VkImage image, Allocator) {
    if (const auto node = device.images.extract(image); node && node.mapped()->handle != image)
        device.next.vkDestroyImage(handle, image, nullptr);
}

// [resources-memory-aliasing-consistency]
bool reads_alike(const Image& one, const Image& other) {
    const auto parameters = [](const Image& image) {
        const VkImageCreateInfo& it = image.info;
        return std::tuple(it.flags, it.imageType, it.format, it.extent.width, it.extent.height, it.extent.depth,
                          it.mipLevels, it.arrayLayers, it.samples, it.tiling, it.usage, image.bound.bytes.begin);
    };
    return parameters(one) == parameters(other);
}

// An image that the host cannot read gets memory of its own, since the layer's copies would corrupt its aliases. Images
// that must see each other's contents become one.
VkResult bind_image(Adversary& device, VkDevice handle, VkImage name, VkDeviceMemory memory, VkDeviceSize offset) {
    std::shared_ptr<Image>& image = device.images.at(name);
    VkMemoryRequirements needs;
    device.next.vkGetImageMemoryRequirements(handle, name, &needs);
    image->bound = {.memory = memory, .bytes = {.begin = offset, .end = offset + needs.size}};
    if ((image->info.flags & VK_IMAGE_CREATE_ALIAS_BIT) != 0) {
        auto& aliasable = device.allocations.at(memory).aliasable;
        const auto same = std::ranges::find_if(aliasable, [&](const auto& it) { return reads_alike(*it, *image); });
        if (same != aliasable.end()) {
            image->handle = VK_NULL_HANDLE;
            image = *same;
            return VK_SUCCESS;
        }
        aliasable.push_back(image);
    }
    if (image->info.tiling != VK_IMAGE_TILING_OPTIMAL)
        return device.next.vkBindImageMemory(handle, name, memory, offset);
    image->own_memory = allocate_memory(device, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    return device.next.vkBindImageMemory(handle, name, image->own_memory, 0);
}

VkResult bind_images(Adversary& device, VkDevice handle, uint32_t count, const VkBindImageMemoryInfo* infos) {
    for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
        layer::allow_only(info.pNext, {});
        check(bind_image(device, handle, info.image, info.memory, info.memoryOffset));
    }
    return VK_SUCCESS;
}

VkResult create_view(Adversary& device, VkDevice handle, const VkImageViewCreateInfo* info, Allocator allocator,
                     VkImageView* view) {
    ImageView known = {.image = device.images.at(info->image), .range = info->subresourceRange, .format = info->format};
    if (info->viewType == VK_IMAGE_VIEW_TYPE_3D)
        known.range.layerCount = VK_REMAINING_ARRAY_LAYERS;
    VkImageViewCreateInfo changed = *info;
    changed.image = known.image->handle;
    check(device.next.vkCreateImageView(handle, &changed, allocator, view));
    device.views[*view] = std::move(known);
    return VK_SUCCESS;
}

// The view may be the last to hold its image.
void destroy_view(Adversary& device, VkDevice handle, VkImageView view, Allocator allocator) {
    device.next.vkDestroyImageView(handle, view, allocator);
    device.views.erase(view);
}

VkResult create_structure(Adversary& device, VkDevice handle, const VkAccelerationStructureCreateInfoKHR* info,
                          Allocator allocator, VkAccelerationStructureKHR* structure) {
    check(device.next.vkCreateAccelerationStructureKHR(handle, info, allocator, structure));
    device.structures[*structure] = {.resource = device.buffers.at(info->buffer),
                                     .offset = info->offset,
                                     .size = info->size,
                                     .top_level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR};
    return VK_SUCCESS;
}

// Visits the resources of an image in the order of their numbers.
template <typename Visit>
void each_resource(const Image& image, Visit visit) {
    uint32_t number = image.first_resource;
    for (uint32_t level = 0; level < image.info.mipLevels; ++level) {
        for (uint32_t first = 0; first < image.layers(level); first += layers_per_resource) {
            for (VkImageAspectFlags left = spec::aspects_of(image.info.format); left != 0; left &= left - 1) {
                visit(number++, Resource{.aspect = left & ~(left - 1),
                                         .level = level,
                                         .first_layer = first,
                                         .layer_count = std::min(image.layers(level) - first, layers_per_resource)});
            }
        }
    }
}

} // namespace

bool Image::is_sliced() const {
    return (info.flags & (VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT)) != 0;
}

VkExtent3D Image::extent(uint32_t level) const {
    return {.width = std::max(info.extent.width >> level, 1U),
            .height = std::max(info.extent.height >> level, 1U),
            .depth = std::max(info.extent.depth >> level, 1U)};
}

uint32_t Image::layers(uint32_t level) const {
    return is_sliced() ? extent(level).depth : info.arrayLayers;
}

std::vector<Part> Image::parts(const VkImageSubresourceRange& range) const {
    std::vector<Part> found;
    each_resource(*this, [&](uint32_t number, const Resource& resource) {
        const uint32_t begin = std::max(range.baseArrayLayer, resource.first_layer);
        const uint64_t end = std::min<uint64_t>(uint64_t{range.baseArrayLayer} + range.layerCount,
                                                resource.first_layer + resource.layer_count);
        if ((resource.aspect & range.aspectMask) != 0 && resource.level >= range.baseMipLevel &&
            resource.level - range.baseMipLevel < range.levelCount && begin < end)
            found.push_back({.resource = number, .layers = layer_bits(begin - resource.first_layer, end - begin)});
    });
    return found;
}

std::vector<Part> Image::whole_parts(VkImageSubresourceRange range) const {
    if (is_sliced()) {
        range.baseArrayLayer = 0;
        range.layerCount = VK_REMAINING_ARRAY_LAYERS;
    }
    return parts(range);
}

std::shared_ptr<Image> add_image(Adversary& device, VkImage handle, const VkImageCreateInfo& info, bool presentable) {
    const auto remove = [&device](const Image* image) {
        each_resource(*image, [&](uint32_t number, const Resource&) { device.resources.erase(number); });
        if (!image->presentable)
            device.next.vkDestroyImage(device.handle, image->handle, nullptr);
        device.next.vkFreeMemory(device.handle, image->own_memory, nullptr);
        delete image;
    };
    std::shared_ptr<Image> image(new Image{.handle = handle,
                                           .info = info,
                                           .layout = info.initialLayout,
                                           .first_resource = device.next_resource,
                                           .presentable = presentable},
                                 remove);
    image->info.pNext = nullptr;
    image->info.pQueueFamilyIndices = nullptr;
    each_resource(*image, [&](uint32_t, Resource resource) {
        resource.image = image.get();
        device.resources[device.next_resource++] = std::move(resource);
    });
    return device.images[handle] = image;
}

VkDeviceMemory allocate_memory(const layer::Device& device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred) {
    for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
        for (uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) == 0 ||
                (device.memory.memoryTypes[type].propertyFlags & flags) != flags)
                continue;
            const VkMemoryAllocateInfo info = {
                .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
            VkDeviceMemory memory = VK_NULL_HANDLE;
            check(device.next.vkAllocateMemory(device.handle, &info, nullptr, &memory));
            return memory;
        }
    }
    throw layer::DriverError(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

Use buffer_use(const Adversary& device, uint32_t resource, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope) {
    const Resource& buffer = device.resources.at(resource);
    const uint64_t begin = buffer.bound().bytes.begin + offset;
    const uint64_t end = begin + std::min(size, buffer.size - std::min(offset, buffer.size));
    return {.access = {.resource = resource, .scope = scope},
            .footprint = {.bytes = {.begin = begin, .end = end}, .of_buffer = true}};
}

Use buffer_use(const Adversary& device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size, spec::Scope scope) {
    return buffer_use(device, device.buffers.at(buffer), offset, size, scope);
}

Hooks resource_hooks() {
    return {GUARDED_HOOK(vkAllocateMemory, allocate),
            GUARDED_HOOK(vkFreeMemory, free_memory),
            GUARDED_HOOK(vkMapMemory, map_memory),
            GUARDED_HOOK(vkMapMemory2, map_memory2),
            GUARDED_HOOK(vkUnmapMemory, unmap_memory),
            GUARDED_HOOK(vkUnmapMemory2, unmap_memory2),
            GUARDED_HOOK(vkCreateBuffer, create_buffer),
            GUARDED_HOOK(vkDestroyBuffer, destroy_buffer),
            GUARDED_HOOK(vkBindBufferMemory, bind_buffer),
            GUARDED_HOOK(vkBindBufferMemory2, bind_buffers),
            GUARDED_HOOK(vkGetBufferDeviceAddress, buffer_address),
            GUARDED_HOOK(vkCreateBufferView, create_buffer_view),
            DESTROY_HOOK(BufferView, buffer_views),
            GUARDED_HOOK(vkCreateImage, create_image),
            GUARDED_HOOK(vkGetDeviceImageMemoryRequirements, get_image_needs),
            GUARDED_HOOK(vkDestroyImage, destroy_image),
            GUARDED_HOOK(vkBindImageMemory, bind_image),
            GUARDED_HOOK(vkBindImageMemory2, bind_images),
            GUARDED_HOOK(vkCreateImageView, create_view),
            GUARDED_HOOK(vkDestroyImageView, destroy_view),
            GUARDED_HOOK(vkCreateAccelerationStructureKHR, create_structure),
            DESTROY_HOOK(AccelerationStructureKHR, structures)};
}

} // namespace vksubpass::adversary
