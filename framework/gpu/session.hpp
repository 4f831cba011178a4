// The Vulkan instances of one process: one on the driver under test, and those on the null driver.
#pragma once

#include "gpu/device.hpp"
#include "gpu/settings.hpp"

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
};

struct LayerIdentity {
    std::string version; // "1.4.341"
    std::string library; // the file that really loaded
};

class Instance {
public:
    [[nodiscard]] const DeviceIdentity& identity() const;
    // Empty where validation is off.
    [[nodiscard]] const std::optional<LayerIdentity>& layer() const;

    // The pooled device with exactly these features. Throws Unsupported, naming what is missing.
    Device& device(const Features& features);
    // The messages since the last call.
    std::vector<Message> take_messages();
};

// Instances are made on first use, and throw SetupError with the cause where that fails.
class Session {
public:
    explicit Session(Settings settings);
    ~Session();

    [[nodiscard]] const Settings& settings() const;

    // The driver under test, below the validation, fault and adversary layers that the settings ask for.
    Instance& driver();
    // The null driver below the validation layer, with synchronization validation on.
    Instance& hazard_checker();
    // The null driver below the validation layer, with synchronization validation off.
    Instance& usage_checker();
};

// The machine's devices, in the order that --device counts them.
std::vector<DeviceIdentity> list_devices();

} // namespace vksubpass::gpu
