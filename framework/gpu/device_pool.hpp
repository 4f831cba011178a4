// The logical devices of one physical device, each with exactly one set of features.
#pragma once

#include "gpu/device.hpp"

#include <future>
#include <list>

namespace vksubpass::gpu {

// Making a device takes a GPU driver longer than running all its cases. So, if `concurrent`, the devices of later
// cases are made, and those of earlier ones destroyed, on other threads.
class DevicePool {
public:
    static constexpr size_t most_ahead = 4;

    DevicePool(const Adapter& adapter, size_t size, bool concurrent);
    ~DevicePool();

    // Throws Unsupported, naming what is missing. The device lasts until `size` others have been asked for.
    Device& device(Features features);
    // Starts on a device that job number `job` will ask for. A failure waits until it does.
    void make_ahead(Features features, int64_t job);
    // Destroys every device, and waits for that.
    void clear();

private:
    struct Ahead {
        Features features;
        std::future<std::unique_ptr<Device>> device;
    };

    [[nodiscard]] Features distinct(Features features) const;
    std::unique_ptr<Device> take_or_make(const Features& features);
    void drop_oldest_ahead();
    void destroy(std::unique_ptr<Device> device);

    const Adapter& adapter_;
    size_t size_;
    bool concurrent_;
    std::list<std::unique_ptr<Device>> devices_; // the most recently used first
    std::list<Ahead> ahead_;
    std::list<std::future<void>> dying_;
};

} // namespace vksubpass::gpu
