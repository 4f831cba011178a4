// The one physical device: every feature and extension that a case can ask for, and every format.
#include "layers/null_driver/commands.hpp"
#include "layers/null_driver/identity.hpp"
#include "spec/features.hpp"
#include "spec/render_pass.hpp"

#include <functional>

namespace vksubpass::null_driver {
namespace {

void get_properties(VkPhysicalDevice, VkPhysicalDeviceProperties* out) {
    *out = {.apiVersion = VK_API_VERSION_1_3, .driverVersion = 1, .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
    std::ranges::copy(device_name, out->deviceName);
    fill_limits(out->limits);
}

void get_features(VkPhysicalDevice, VkPhysicalDeviceFeatures* out) {
    std::fill_n(reinterpret_cast<VkBool32*>(out), sizeof(*out) / sizeof(VkBool32), VK_TRUE);
}

void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* out) {
    get_features(physical, &out->features);
    for (const FeatureInfo& feature : feature_table())
        if (feature.size != 0)
            fill_in<std::byte>(out, feature.structure, [&](std::byte& structure) {
                *reinterpret_cast<VkBool32*>(&structure + feature.offset) = VK_TRUE;
            });
}

void get_memory(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* out) {
    *out = {
        .memoryTypeCount = 2,
        .memoryTypes = {{.propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
                        {.propertyFlags =
                             VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT}},
        .memoryHeapCount = 1,
        .memoryHeaps = {{.size = VkDeviceSize{1} << 36, .flags = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

VkQueueFamilyProperties family(VkQueueFlags flags) {
    return {.queueFlags = flags, .queueCount = 1, .timestampValidBits = 64, .minImageTransferGranularity = {1, 1, 1}};
}

VkFormatFeatureFlags2 image_features(VkFormat format) {
    constexpr VkFormatFeatureFlags2 any = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT |
                                          VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                                          VK_FORMAT_FEATURE_2_BLIT_SRC_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT |
                                          VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
    if (spec::aspects_of(format) != VK_IMAGE_ASPECT_COLOR_BIT)
        return any | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
    return any | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT |
           VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT |
           VK_FORMAT_FEATURE_2_FRAGMENT_DENSITY_MAP_BIT_EXT |
           VK_FORMAT_FEATURE_2_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
}

void get_format(VkPhysicalDevice, VkFormat format, VkFormatProperties* out) {
    const auto image = static_cast<VkFormatFeatureFlags>(image_features(format));
    *out = {.linearTilingFeatures = image,
            .optimalTilingFeatures = image,
            .bufferFeatures = VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT |
                              VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT | VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT |
                              VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR};
}

void get_format2(VkPhysicalDevice physical, VkFormat format, VkFormatProperties2* out) {
    get_format(physical, format, &out->formatProperties);
    fill_in<VkFormatProperties3>(out, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3, [&](auto& wide) {
        wide.linearTilingFeatures = wide.optimalTilingFeatures = image_features(format);
        wide.bufferFeatures = out->formatProperties.bufferFeatures;
    });
}

VkResult get_image_format(VkImageFormatProperties* out) {
    *out = {.maxExtent = {16384, 16384, 2048},
            .maxMipLevels = 15,
            .maxArrayLayers = 2048,
            .sampleCounts = 0x7f,
            .maxResourceSize = VkDeviceSize{1} << 36};
    return VK_SUCCESS;
}

VkResult get_extensions(VkPhysicalDevice, const char*, uint32_t* count, VkExtensionProperties* out) {
    static const std::vector<std::string_view> names = [] {
        std::vector<std::string_view> wanted = extensions_for(all_features(), VK_API_VERSION_1_1);
        std::erase_if(wanted, std::not_fn(has_commands_of));
        return wanted;
    }();
    return answer(names, count, out, [](std::string_view name, VkExtensionProperties& extension) {
        extension = {.specVersion = 1};
        std::ranges::copy(name, extension.extensionName);
    });
}

} // namespace

std::vector<Command> physical_device_commands() {
    return {
        COMMAND(vkEnumerateInstanceVersion,
                [](uint32_t* out) {
                    *out = VK_API_VERSION_1_3;
                    return VK_SUCCESS;
                }),
        COMMAND(vkEnumerateDeviceExtensionProperties, get_extensions),
        COMMAND(vkGetPhysicalDeviceProperties, get_properties),
        COMMAND(vkGetPhysicalDeviceProperties2,
                [](VkPhysicalDevice physical, VkPhysicalDeviceProperties2* out) {
                    get_properties(physical, &out->properties);
                    fill_extended_properties(out->pNext, views_of(physical));
                }),
        COMMAND(vkGetPhysicalDeviceFeatures, get_features),
        COMMAND(vkGetPhysicalDeviceFeatures2, get_features2),
        COMMAND(vkGetPhysicalDeviceMemoryProperties, get_memory),
        COMMAND(vkGetPhysicalDeviceMemoryProperties2,
                [](VkPhysicalDevice physical, auto out) { get_memory(physical, &out->memoryProperties); }),
        COMMAND(vkGetPhysicalDeviceQueueFamilyProperties,
                [](auto, uint32_t* count, auto out) {
                    answer(queue_families, count, out, [](VkQueueFlags flags, auto& slot) { slot = family(flags); });
                }),
        COMMAND(vkGetPhysicalDeviceQueueFamilyProperties2,
                [](auto, uint32_t* count, auto out) {
                    answer(queue_families, count, out,
                           [](VkQueueFlags flags, auto& slot) { slot.queueFamilyProperties = family(flags); });
                }),
        COMMAND(vkGetPhysicalDeviceFormatProperties, get_format),
        COMMAND(vkGetPhysicalDeviceFormatProperties2, get_format2),
        COMMAND(vkGetPhysicalDeviceImageFormatProperties,
                [](auto, auto, auto, auto, auto, auto, auto out) { return get_image_format(out); }),
        COMMAND(vkGetPhysicalDeviceImageFormatProperties2,
                [](auto, auto, auto out) { return get_image_format(&out->imageFormatProperties); }),
#ifdef VK_EXT_descriptor_heap
        COMMAND(vkGetPhysicalDeviceDescriptorSizeEXT, [](auto, auto) { return descriptor_size; }),
#endif
    };
}

} // namespace vksubpass::null_driver
