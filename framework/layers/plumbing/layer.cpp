#include "layers/plumbing/layer.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>

#ifdef _WIN32
#define LAYER_EXPORT __declspec(dllexport)
#else
#define LAYER_EXPORT __attribute__((visibility("default")))
#endif

namespace vksubpass::layer {
namespace {

struct Instance {
    template <typename Function>
    [[nodiscard]] Function next(const char* name) const {
        return reinterpret_cast<Function>(next_proc(handle, name));
    }

    Layer layer;
    VkInstance handle = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr next_proc = nullptr;
    // Looked up at once: later the loader's end of the chain would answer with the top of the chain.
    PFN_vkDestroyInstance destroy = nullptr;
    PFN_vkGetPhysicalDeviceProperties properties = nullptr;
    PFN_vkGetPhysicalDeviceMemoryProperties memory = nullptr;
    PFN_vkGetPhysicalDeviceToolProperties tools = nullptr;
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR surface = nullptr;
};

struct DeviceEntry {
    const Layer* layer = nullptr;
    std::unique_ptr<Device> state;
};

// Objects of one instance, or of one device, start with the same pointer to the loader's dispatch table.
template <typename Value>
class Registry {
public:
    Value& operator[](const void* dispatchable) {
        const std::scoped_lock lock(mutex_);
        return values_[key(dispatchable)];
    }
    Value take(const void* dispatchable) {
        const std::scoped_lock lock(mutex_);
        return std::move(values_.extract(key(dispatchable)).mapped());
    }

private:
    static const void* key(const void* dispatchable) { return *static_cast<const void* const*>(dispatchable); }

    std::mutex mutex_;
    std::map<const void*, Value> values_;
};

// Never destroyed: an application may destroy its devices from its own static destructors.
Registry<Instance>& instances = *new Registry<Instance>;
Registry<DeviceEntry>& devices = *new Registry<DeviceEntry>;

template <typename Info>
Info* loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
    const Info* info = find_in_chain<Info>(chain, type);
    while (info->function != function)
        info = find_in_chain<Info>(info->pNext, type);
    return const_cast<Info*>(info);
}

// The suffixes of extension commands that have become core ones.
constexpr std::string_view suffixes[] = {"KHR", "EXT", "AMD"};

PFN_vkVoidFunction find_hook(const std::vector<Hook>& hooks, std::string_view name) {
    const std::string_view core = without_suffix(name);
    const auto found = std::ranges::find_if(hooks, [&](const Hook& it) { return it.name == name || it.name == core; });
    return found == hooks.end() ? nullptr : found->function;
}

// volk fills tables through its global vkGetDeviceProcAddr, which is private to this library.
void load_table(Device& device) {
    static std::once_flag once;
    std::call_once(once, [] {
        vkGetDeviceProcAddr = [](VkDevice handle, const char* name) {
            const PFN_vkGetDeviceProcAddr next = device_of(handle).next_proc;
            PFN_vkVoidFunction function = next(handle, name);
            for (const std::string_view suffix : suffixes) {
                if (function == nullptr && without_suffix(name) == name)
                    function = next(handle, std::string(name).append(suffix).c_str());
            }
            return function;
        };
    });
    volkLoadDeviceTable(&device.next, device.handle);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
    Instance instance;
    try {
        instance.layer = describe_layer();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    auto* link = loader_info<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                                        VK_LAYER_LINK_INFO);
    instance.next_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = instance.next<PFN_vkCreateInstance>("vkCreateInstance")(info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    instance.handle = *handle;
    instance.destroy = instance.next<PFN_vkDestroyInstance>("vkDestroyInstance");
    instance.properties = instance.next<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties");
    instance.memory = instance.next<PFN_vkGetPhysicalDeviceMemoryProperties>("vkGetPhysicalDeviceMemoryProperties");
    instance.tools = instance.next<PFN_vkGetPhysicalDeviceToolProperties>("vkGetPhysicalDeviceToolPropertiesEXT");
    instance.surface =
        instance.next<PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR>("vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    instances[*handle] = std::move(instance);
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    instances.take(handle).destroy(handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle) {
    const Instance& instance = instances[physical];
    constexpr VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    auto* link = loader_info<VkLayerDeviceCreateInfo>(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;
    const auto create =
        reinterpret_cast<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
    const VkResult result = create(physical, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    const Layer& layer = instance.layer;
    devices[*handle] = {.layer = &layer,
                        .state = layer.make_device != nullptr ? layer.make_device(layer) : std::make_unique<Device>()};
    Device& device = device_of(*handle);
    device.handle = *handle;
    device.physical = physical;
    device.get_surface_capabilities = instance.surface;
    device.layer_name = layer.name;
    device.next_proc = next.pfnNextGetDeviceProcAddr;
    device.adopt =
        loader_info<VkLayerDeviceCreateInfo>(info->pNext, type, VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
    instance.properties(physical, &device.properties);
    instance.memory(physical, &device.memory);
    load_table(device);
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    const PFN_vkDestroyDevice destroy = device_of(handle).next.vkDestroyDevice;
    devices.take(handle);
    destroy(handle, allocator);
}

// Each layer puts itself before those below it, as the validation layer does, so the list gives the chain's order.
VKAPI_ATTR VkResult VKAPI_CALL list_tools(VkPhysicalDevice physical, uint32_t* count,
                                          VkPhysicalDeviceToolProperties* tools) {
    const Instance& instance = instances[physical];
    if (tools != nullptr) {
        if (*count == 0)
            return VK_INCOMPLETE;
        std::snprintf(tools->name, sizeof tools->name, "%s", instance.layer.name.c_str());
        std::snprintf(tools->layer, sizeof tools->layer, "%s", instance.layer.name.c_str());
        std::snprintf(tools->description, sizeof tools->description, "%s", instance.layer.description.c_str());
        std::snprintf(tools->version, sizeof tools->version, "1");
        tools->purposes = VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT;
        ++tools;
    }
    uint32_t below = tools != nullptr ? *count - 1 : 0;
    const VkResult result = instance.tools(physical, &below, tools);
    *count = below + 1;
    return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_proc(VkDevice handle, const char* name) {
    if (const auto own = find_hook({{"vkGetDeviceProcAddr", device_proc}, {"vkDestroyDevice", destroy_device}}, name))
        return own;
    const DeviceEntry& entry = devices[handle];
    const PFN_vkVoidFunction next = entry.state->next_proc(handle, name);
    if (const auto hook = find_hook(entry.layer->hooks, name))
        return next != nullptr ? hook : nullptr;
    return entry.layer->other_command != nullptr ? entry.layer->other_command(name, next) : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_proc(VkInstance handle, const char* name) {
    const std::vector<Hook> own = {
        {"vkGetInstanceProcAddr", instance_proc}, {"vkGetDeviceProcAddr", device_proc},
        {"vkCreateInstance", create_instance},    {"vkDestroyInstance", destroy_instance},
        {"vkCreateDevice", create_device},        {"vkGetPhysicalDeviceToolProperties", list_tools}};
    if (const auto hook = find_hook(own, name))
        return hook;
    if (handle == VK_NULL_HANDLE)
        return nullptr;
    const Instance& instance = instances[handle];
    const PFN_vkVoidFunction next = instance.next_proc(handle, name);
    // The loader asks here for the device commands of instance extensions, such as VK_EXT_debug_utils.
    if (const auto hook = find_hook(instance.layer.hooks, name))
        return next != nullptr ? hook : nullptr;
    return instance.layer.instance_command != nullptr ? instance.layer.instance_command(name, next) : next;
}

} // namespace

std::string_view without_suffix(std::string_view command) {
    const auto ends_it = [&](std::string_view suffix) { return command.ends_with(suffix); };
    return std::ranges::any_of(suffixes, ends_it) ? command.substr(0, command.size() - 3) : command;
}

Device& device_of(const void* dispatchable) {
    return *devices[dispatchable].state;
}

} // namespace vksubpass::layer

extern "C" LAYER_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = vksubpass::layer::instance_proc;
    pVersionStruct->pfnGetDeviceProcAddr = vksubpass::layer::device_proc;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
