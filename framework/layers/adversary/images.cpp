// Follows images and their views, and divides each image into resources.
#include "layers/adversary/plan/formats.hpp"
#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {
namespace {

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

void add_image(Adversary& device, VkImage handle, const VkImageCreateInfo& info, bool presentable) {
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
    device.images[handle] = std::move(image);
}

Hooks image_hooks() {
    return {GUARDED_HOOK(vkCreateImage, create_image),
            GUARDED_HOOK(vkGetDeviceImageMemoryRequirements, get_image_needs),
            GUARDED_HOOK(vkDestroyImage, destroy_image),
            GUARDED_HOOK(vkBindImageMemory, bind_image),
            GUARDED_HOOK(vkBindImageMemory2, bind_images),
            GUARDED_HOOK(vkCreateImageView, create_view),
            GUARDED_HOOK(vkDestroyImageView, destroy_view)};
}

} // namespace vksubpass::adversary
