#include "gpu/device.hpp"

#include "gpu/enumerate.hpp"
#include "layers/null_driver/identity.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>
#include <vk_mem_alloc.h>
#include <vulkan/vulkan_beta.h>

namespace vksubpass::gpu {
namespace {

constexpr auto portability_features = static_cast<VkStructureType>(1000163000); // named only in beta builds

// The structures that hold some features, zeroed and chained behind a VkPhysicalDeviceFeatures2.
class FeatureChain {
public:
    explicit FeatureChain(const Features& features) {
        for (const Feature feature : features.list())
            if (const FeatureInfo& info = info_of(feature); info.size != 0)
                structure(info.structure, info.size);
    }

    VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};

    // Null for an extension that is wanted by itself.
    VkBool32* switch_of(Feature feature) {
        const FeatureInfo& info = info_of(feature);
        return info.size == 0 ? nullptr
                              : reinterpret_cast<VkBool32*>(structure(info.structure, info.size) + info.offset);
    }

    std::byte* structure(VkStructureType type, size_t size) {
        if (type == head.sType)
            return reinterpret_cast<std::byte*>(&head);
        std::vector<std::byte>& bytes = structures_[type];
        if (bytes.empty()) {
            bytes.resize(size);
            head.pNext = new (bytes.data()) VkBaseOutStructure{type, static_cast<VkBaseOutStructure*>(head.pNext)};
        }
        return bytes.data();
    }

private:
    std::map<VkStructureType, std::vector<std::byte>> structures_;
};

std::vector<const char*> require_extensions(const Adapter& adapter, const Features& wanted) {
    std::vector<const char*> names;
    const std::vector<std::string_view> needed = extensions_for(wanted, adapter.api_version);
    // From the back, so that a skip names the wanted extension before those that it depends on.
    for (const std::string_view name : std::views::reverse(needed)) {
        if (!adapter.has_extension(name))
            throw Unsupported("needs " + std::string(name));
        names.push_back(name.data()); // NOLINT(bugprone-suspicious-stringview-data-usage): a whole literal
    }
    if (adapter.has_extension(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME))
        names.push_back(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
    // Only the validation layer has this extension's commands, so they lead to its library.
    if (adapter.is_null() && adapter.validated)
        names.push_back(VK_EXT_VALIDATION_CACHE_EXTENSION_NAME);
    return names;
}

// Leaves on in the chain only what is wanted, and all that a portability subset has.
void require_features(const Adapter& adapter, const Features& wanted, FeatureChain& enabled) {
    FeatureChain offered(wanted);
    if (adapter.has_extension(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME)) {
        VkPhysicalDeviceFeatures2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
        auto* subset = reinterpret_cast<VkBaseOutStructure*>(
            enabled.structure(portability_features, sizeof(VkPhysicalDevicePortabilitySubsetFeaturesKHR)));
        VkBaseOutStructure* rest = std::exchange(subset->pNext, nullptr);
        query.pNext = subset;
        vkGetPhysicalDeviceFeatures2(adapter.physical, &query);
        subset->pNext = rest;
    }
    vkGetPhysicalDeviceFeatures2(adapter.physical, &offered.head);
    for (const Feature feature : wanted.list()) {
        if (const VkBool32* has = offered.switch_of(feature)) {
            if (*has == VK_FALSE)
                throw Unsupported("needs " + std::string(name_of(feature)));
            *enabled.switch_of(feature) = VK_TRUE;
        }
    }
}

uint32_t universal_family(const Adapter& adapter) {
    constexpr VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    const auto found = std::ranges::find_if(adapter.queue_families,
                                            [](const auto& family) { return (family.queueFlags & both) == both; });
    if (found == adapter.queue_families.end())
        throw Unsupported("needs a graphics and compute queue");
    return static_cast<uint32_t>(found - adapter.queue_families.begin());
}

void alias_promoted_commands(VolkDeviceTable& vk, uint32_t version) {
    if (version < VK_API_VERSION_1_2) {
        vk.vkCreateRenderPass2 = vk.vkCreateRenderPass2KHR;
        vk.vkCmdBeginRenderPass2 = vk.vkCmdBeginRenderPass2KHR;
        vk.vkCmdNextSubpass2 = vk.vkCmdNextSubpass2KHR;
        vk.vkCmdEndRenderPass2 = vk.vkCmdEndRenderPass2KHR;
        vk.vkGetBufferDeviceAddress = vk.vkGetBufferDeviceAddressKHR;
    }
    if (version < VK_API_VERSION_1_3) {
        vk.vkCmdPipelineBarrier2 = vk.vkCmdPipelineBarrier2KHR;
        vk.vkCmdSetEvent2 = vk.vkCmdSetEvent2KHR;
        vk.vkCmdResetEvent2 = vk.vkCmdResetEvent2KHR;
        vk.vkCmdWaitEvents2 = vk.vkCmdWaitEvents2KHR;
        vk.vkQueueSubmit2 = vk.vkQueueSubmit2KHR;
    }
}

VkResult create_allocator(VkInstance instance, Device& device) {
    const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = vkGetInstanceProcAddr,
                                       .vkGetDeviceProcAddr = vkGetDeviceProcAddr};
    const VmaAllocatorCreateInfo info{.flags = device.features.has(Feature::bufferDeviceAddress)
                                                   ? VkFlags{VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT}
                                                   : 0U,
                                      .physicalDevice = device.physical,
                                      .device = device.handle,
                                      .preferredLargeHeapBlockSize =
                                          VkDeviceSize{16} << 20, // cases are small, and many devices live at once
                                      .pVulkanFunctions = &functions,
                                      .instance = instance,
                                      .vulkanApiVersion = VK_API_VERSION_1_1};
    return vmaCreateAllocator(&info, &device.allocator);
}

} // namespace

Adapter::Adapter(VkInstance owner, VkPhysicalDevice physical_device, uint32_t version_limit)
    : instance(owner), physical(physical_device),
      extensions(enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr)),
      queue_families(enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical)) {
    vkGetPhysicalDeviceProperties(physical, &properties);
    api_version = std::min(version_limit, properties.apiVersion - VK_API_VERSION_PATCH(properties.apiVersion));
}

bool Adapter::has_extension(std::string_view name) const {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
}

bool Adapter::is_null() const {
    return properties.deviceName == null_driver::device_name;
}

Device::Device(const Adapter& adapter, const Features& wanted)
    : features(wanted), api_version(adapter.api_version), physical(adapter.physical), properties(adapter.properties),
      queue_family(universal_family(adapter)) {
    const std::vector<const char*> extensions = require_extensions(adapter, wanted);
    FeatureChain enabled(wanted);
    require_features(adapter, wanted, enabled);

    const float priority = 1;
    std::vector<VkDeviceQueueCreateInfo> queues;
    for (uint32_t family = 0; family < adapter.queue_families.size(); ++family)
        if (family == queue_family || adapter.is_null())
            queues.push_back({.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                              .queueFamilyIndex = family,
                              .queueCount = 1,
                              .pQueuePriorities = &priority});
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &enabled.head,
                                  .queueCreateInfoCount = static_cast<uint32_t>(queues.size()),
                                  .pQueueCreateInfos = queues.data(),
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    require_success(vkCreateDevice(physical, &info, nullptr, &handle), "vkCreateDevice");
    volkLoadDeviceTable(&vk, handle);
    alias_promoted_commands(vk, api_version);
    set_name = reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetInstanceProcAddr(adapter.instance, "vkSetDebugUtilsObjectNameEXT"));
    begin_label = reinterpret_cast<PFN_vkCmdBeginDebugUtilsLabelEXT>(
        vkGetInstanceProcAddr(adapter.instance, "vkCmdBeginDebugUtilsLabelEXT"));
    end_label = reinterpret_cast<PFN_vkCmdEndDebugUtilsLabelEXT>(
        vkGetInstanceProcAddr(adapter.instance, "vkCmdEndDebugUtilsLabelEXT"));
    vk.vkGetDeviceQueue(handle, queue_family, 0, &queue);
    if (const VkResult result = create_allocator(adapter.instance, *this); result != VK_SUCCESS) {
        vk.vkDestroyDevice(handle, nullptr);
        throw VulkanError(result, "vmaCreateAllocator");
    }
}

Device::~Device() {
    cache.reset();
    vmaDestroyAllocator(allocator);
    vk.vkDestroyDevice(handle, nullptr);
}

} // namespace vksubpass::gpu
