#include "gpu/instance.hpp"

#include "base/current_call.hpp"
#include "base/environment.hpp"
#include "gpu/enumerate.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace vksubpass::gpu {
namespace {

bool loader_has(std::string_view name) {
    return std::ranges::any_of(enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
                               [&](const auto& extension) { return extension.extensionName == name; });
}

[[noreturn]] void explain_failure(VkResult result, const InstanceOptions& options) {
    std::string cause = "the Vulkan instance could not be created";
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        cause = options.null_driver ? "the null driver did not load"
                                    : "no Vulkan driver was found; install one, or check VK_DRIVER_FILES";
    if (result == VK_ERROR_LAYER_NOT_PRESENT || (result == VK_ERROR_EXTENSION_NOT_PRESENT && options.validated)) {
        cause = "a layer did not load, of";
        for (const char* layer : options.layers)
            cause += fmt::format(" {}", layer);
    }
    throw SetupError(fmt::format("{} (vkCreateInstance returned {}; VK_LOADER_DEBUG=error says more)", cause,
                                 spec::name_of(result)));
}

VkInstance create_instance(const InstanceOptions& options, bool debug_utils) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "vksubpass",
                                        .engineVersion = options.null_driver ? options.null_views : 0,
                                        .apiVersion = options.api_version};
    // The one way to turn synchronization validation on that every release of the layer knows.
    const VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    // Checking shaders would take most of a layer case's time, and says nothing about dependencies.
    const VkValidationFeatureDisableEXT shaders = VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT;
    const VkValidationFeaturesEXT validation{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                             .enabledValidationFeatureCount = 1,
                                             .pEnabledValidationFeatures = &synchronization,
                                             .disabledValidationFeatureCount = options.null_driver ? 1U : 0U,
                                             .pDisabledValidationFeatures = &shaders};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application,
                              .enabledLayerCount = static_cast<uint32_t>(options.layers.size()),
                              .ppEnabledLayerNames = options.layers.data()};
    std::vector<const char*> extensions;
    if (debug_utils)
        extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (options.synchronization) {
        extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
        info.pNext = &validation;
    }
    if (!options.null_driver && loader_has(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    VkInstance instance = VK_NULL_HANDLE;
    if (const VkResult result = vkCreateInstance(&info, nullptr, &instance); result != VK_SUCCESS)
        explain_failure(result, options);
    return instance;
}

// A crash or a hang in the action is charged to the teardown.
void tear_down(const std::function<void()>& action) {
    is_tearing_down = true;
    note_call("vkDestroyDevice");
    action();
    is_tearing_down = false;
}

} // namespace

void load_loader() {
    // The machine's loader, as for any other program. A build tree has its toolchain's for a machine with none.
    static const bool loaded =
        volkInitialize() == VK_SUCCESS ||
        (load_library(library_folder().parent_path() / "loader/libvulkan.so.1") && volkInitialize() == VK_SUCCESS);
    if (!loaded)
        throw SetupError("no Vulkan loader was found (libvulkan.so.1 or vulkan-1.dll); install one");
    if (volkGetInstanceVersion() < VK_API_VERSION_1_1)
        throw SetupError("the Vulkan loader is older than 1.1");
}

std::string version_text(uint32_t version) {
    return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                       VK_API_VERSION_PATCH(version));
}

DeviceIdentity identify(const Adapter& adapter) {
    const VkPhysicalDeviceProperties& device = adapter.properties;
    std::string driver = fmt::format("version {:#x}", device.driverVersion);
    VkPhysicalDeviceDriverProperties named{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    if (adapter.api_version >= VK_API_VERSION_1_2 ||
        (adapter.api_version >= VK_API_VERSION_1_1 && adapter.has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))) {
        VkPhysicalDeviceProperties2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &named};
        vkGetPhysicalDeviceProperties2(adapter.physical, &query);
        driver = fmt::format("{} {}", +named.driverName, named.driverInfo[0] != 0 ? named.driverInfo : driver);
    }
    return {.name = device.deviceName,
            .driver = driver,
            .api_version = version_text(device.apiVersion),
            .software = device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
            .driver_id = named.driverID};
}

Instance::Instance(const InstanceOptions& options) : options_(options) {
    load_loader();
    note_call("vkCreateInstance");
    handle_ = create_instance(options, options.validated || loader_has(VK_EXT_DEBUG_UTILS_EXTENSION_NAME));
    // These lead to the loader's own trampolines, so the core commands serve every instance.
    volkLoadInstanceOnly(handle_);
    if (options.validated) {
        const VkDebugUtilsMessengerCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                      .pfnUserCallback = collect,
                                                      .pUserData = this};
        require_success(vkCreateDebugUtilsMessengerEXT(handle_, &info, nullptr, &messenger_),
                        "vkCreateDebugUtilsMessengerEXT");
    }
}

Instance::~Instance() {
    destroy_devices();
    note_call("vkDestroyInstance");
    volkLoadInstanceOnly(handle_);
    if (messenger_ != VK_NULL_HANDLE)
        vkDestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
    vkDestroyInstance(handle_, nullptr);
}

std::vector<Adapter> Instance::adapters() const {
    std::vector<Adapter> all;
    for (VkPhysicalDevice physical : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle_))
        all.emplace_back(handle_, physical, options_.api_version).validated = options_.validated;
    return all;
}

void Instance::choose(Adapter adapter) {
    identity_ = identify(adapter);
    adapter_ = std::move(adapter);
}

std::vector<std::string> Instance::other_layers() const {
    std::vector<std::string> names;
    // The loader answers this itself, with the layers that are active.
    for (const VkLayerProperties& layer :
         enumerate<VkLayerProperties>(vkEnumerateDeviceLayerProperties, adapter_->physical))
        if (std::ranges::count(options_.layers, std::string_view(layer.layerName)) == 0)
            names.emplace_back(layer.layerName);
    return names;
}

Device& Instance::device(Features features) {
    // An extension that the device has in its core is not enabled, and so makes no other device.
    for (const Feature feature : features.list())
        if (info_of(feature).size == 0 && extensions_for({feature}, adapter_->api_version).empty())
            features.remove(feature);
    if (const auto found = std::ranges::find(pool_, features, &Device::features); found != pool_.end()) {
        pool_.splice(pool_.begin(), pool_, found);
    } else {
        note_call("vkCreateDevice");
        pool_.emplace_front(*adapter_, features);
    }
    tear_down([&] {
        if (pool_.size() > options_.pool_size)
            pool_.pop_back();
        // Pipelines take more memory than they save time, once the cases have moved on to another device.
        if (pool_.size() > 1)
            std::next(pool_.begin())->cache.reset();
    });
    note_call(nullptr);
    return pool_.front();
}

void Instance::destroy_devices() {
    tear_down([&] { pool_.clear(); });
}

std::vector<Message> Instance::take_messages() {
    const std::lock_guard lock(messages_mutex_);
    return std::exchange(messages_, {});
}

std::vector<Message> Instance::messages_of(const std::function<void()>& call) {
    std::vector<Message> earlier = take_messages();
    stopping_ = true;
    call();
    stopping_ = false;
    const std::lock_guard lock(messages_mutex_);
    return std::exchange(messages_, std::move(earlier));
}

VkBool32 Instance::collect(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                           const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    auto& instance = *static_cast<Instance*>(self);
    const auto text = [](const char* nullable) { return nullable != nullptr ? nullable : ""; };
    const std::lock_guard lock(instance.messages_mutex_);
    instance.messages_.push_back({.id = text(data->pMessageIdName), .text = text(data->pMessage)});
    return instance.stopping_ ? VK_TRUE : VK_FALSE;
}

} // namespace vksubpass::gpu
