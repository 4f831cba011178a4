// The Vulkan instances of one process: one on the driver under test, and those on the null driver.
#pragma once

#include "gpu/instance.hpp"
#include "gpu/settings.hpp"

namespace vksubpass::gpu {

// Instances are made on first use, and throw SetupError with the cause where that fails.
class Session {
public:
    explicit Session(Settings settings);
    ~Session();

    [[nodiscard]] const Settings& settings() const { return settings_; }

    // The driver under test, below the validation, fault and adversary layers that the settings ask for.
    Instance& driver();
    // The null driver below the validation layer, with synchronization validation on.
    Instance& hazard_checker();
    // The null driver below the validation layer, with synchronization validation off.
    Instance& usage_checker();

    void destroy_devices();

private:
    Settings settings_;
    std::unique_ptr<Instance> hazard_checker_, usage_checker_, driver_;
};

// The machine's devices, in the order that --device counts them.
std::vector<DeviceIdentity> list_devices();

// The index of the device that --device names: one or two digits count, anything else is part of a name or driver.
size_t choose_device(std::span<const DeviceIdentity> devices, std::string_view wanted);

} // namespace vksubpass::gpu
