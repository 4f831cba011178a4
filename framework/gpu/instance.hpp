// One Vulkan instance, its chosen physical device, its pool of devices and the messages that they draw.
#pragma once

#include "gpu/device.hpp"

#include <functional>
#include <list>
#include <mutex>

namespace vksubpass::gpu {

// One error message of the validation layer.
struct Message {
    std::string id;
    std::string text;
};

struct DeviceIdentity {
    std::string name;
    std::string driver;
    std::string api_version;
    bool software = false;
    uint32_t driver_id = 0; // a VkDriverId, or 0 where the driver is too old to say
};

struct LayerIdentity {
    std::string version;                       // "1.4.341"
    std::string library;                       // the file that really loaded
    uint32_t release = 0;                      // 341: the last part of the version, which never starts over
    std::vector<std::string> ignored_settings; // the user's variables and files that were kept from the layer
};

struct InstanceOptions {
    uint32_t api_version = VK_API_VERSION_1_3;
    std::vector<const char*> layers; // from the top
    bool validated = false;
    bool synchronization = false; // synchronization validation
    bool null_driver = false;
    uint32_t null_views = 32; // maxMultiviewViewCount of the null driver
    uint32_t pool_size = 64;
};

class Instance {
public:
    // The caller arranges the loader's environment, and then chooses a device.
    explicit Instance(const InstanceOptions& options);
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    [[nodiscard]] std::vector<Adapter> adapters() const;
    void choose(Adapter adapter);
    void set_layer(LayerIdentity layer) { layer_ = std::move(layer); }

    [[nodiscard]] const Adapter& adapter() const { return *adapter_; }
    [[nodiscard]] const DeviceIdentity& identity() const { return identity_; }
    // Empty where validation is off.
    [[nodiscard]] const std::optional<LayerIdentity>& layer() const { return layer_; }

    // The layers that the loader put in the chain of its own accord, or because the user's environment says so.
    [[nodiscard]] std::vector<std::string> other_layers() const;
    // Whether objects can be named and commands labelled.

    // The pooled device with exactly these features. Throws Unsupported, naming what is missing.
    // It lasts until `pool_size` other devices have been asked for.
    Device& device(Features features);
    // With all that they keep from case to case.
    void destroy_devices();
    // The messages since the last call.
    std::vector<Message> take_messages();
    // The messages of one call, which goes no further if it draws any. Earlier ones stay for take_messages().
    std::vector<Message> messages_of(const std::function<void()>& call);

private:
    static VKAPI_ATTR VkBool32 VKAPI_CALL collect(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                  VkDebugUtilsMessageTypeFlagsEXT,
                                                  const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

    InstanceOptions options_;
    VkInstance handle_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    std::optional<Adapter> adapter_;
    DeviceIdentity identity_;
    std::optional<LayerIdentity> layer_;
    std::list<Device> pool_; // the most recently used first
    bool stopping_ = false;
    std::mutex messages_mutex_;
    std::vector<Message> messages_;
};

// Throws SetupError where there is no Vulkan loader.
void load_loader();
DeviceIdentity identify(const Adapter& adapter);
// "1.4.341"
std::string version_text(uint32_t version);

} // namespace vksubpass::gpu
