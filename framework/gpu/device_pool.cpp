#include "gpu/device_pool.hpp"

#include "base/current_call.hpp"

#include <algorithm>

namespace vksubpass::gpu {
namespace {

// While it lives, a crash or a hang of this thread is charged to the teardown.
struct TearingDown {
    TearingDown() { note_call("vkDestroyDevice"); }
    ~TearingDown() { activity->owner = earlier; }

    int64_t earlier = activity->owner.exchange(Activity::teardown);
};

void work_for(int64_t owner) {
    static thread_local Activity own;
    own.owner = owner;
    activity = &own;
}

std::unique_ptr<Device> make_device(const Adapter& adapter, const Features& features) {
    note_call("vkCreateDevice");
    return std::make_unique<Device>(adapter, features);
}

} // namespace

DevicePool::DevicePool(const Adapter& adapter, size_t size, bool concurrent)
    : adapter_(adapter), size_(size), concurrent_(concurrent) {}

DevicePool::~DevicePool() {
    clear();
}

// An extension that the device has in its core, or that another feature brings along, makes no other device.
Features DevicePool::distinct(Features features) const {
    const auto extensions = [&](const Features& some) { return extensions_for(some, adapter_.api_version).size(); };
    for (const Feature feature : features.list()) {
        Features fewer = features;
        fewer.remove(feature);
        if (info_of(feature).size == 0 && extensions(fewer) == extensions(features))
            features = fewer;
    }
    return features;
}

Device& DevicePool::device(Features features) {
    features = distinct(features);
    if (const auto found = std::ranges::find(devices_, features, &Device::features); found != devices_.end())
        devices_.splice(devices_.begin(), devices_, found);
    else
        devices_.push_front(take_or_make(features));
    if (devices_.size() > size_) {
        destroy(std::move(devices_.back()));
        devices_.pop_back();
    }
    // Pipelines take more memory than they save time, once the cases have moved on to another device.
    if (devices_.size() > 1) {
        const TearingDown charged;
        (*std::next(devices_.begin()))->cache.reset();
    }
    return *devices_.front();
}

std::unique_ptr<Device> DevicePool::take_or_make(const Features& features) {
    const auto found = std::ranges::find(ahead_, features, &Ahead::features);
    if (found == ahead_.end())
        return make_device(adapter_, features);
    std::future<std::unique_ptr<Device>> made = std::move(found->device);
    ahead_.erase(found);
    note_call("vkCreateDevice");
    return made.get();
}

void DevicePool::make_ahead(Features features, int64_t job) {
    features = distinct(features);
    if (!concurrent_ || std::ranges::count(ahead_, features, &Ahead::features) != 0 ||
        std::ranges::count(devices_, features, &Device::features) != 0)
        return;
    // Its cases were skipped before they asked for it.
    if (ahead_.size() > most_ahead)
        drop_oldest_ahead();
    ahead_.push_back({.features = features, .device = std::async(std::launch::async, [this, features, job] {
                                                work_for(job);
                                                return make_device(adapter_, features);
                                            })});
}

void DevicePool::drop_oldest_ahead() {
    try {
        const TearingDown charged;
        note_call("vkCreateDevice");
        destroy(ahead_.front().device.get());
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): no case needed that device
    }
    ahead_.pop_front();
}

void DevicePool::destroy(std::unique_ptr<Device> device) {
    const TearingDown charged;
    if (!concurrent_)
        return device.reset();
    if (dying_.size() == most_ahead)
        dying_.pop_front(); // which waits
    ++teardowns_in_progress;
    dying_.push_back(std::async(std::launch::async, [owned = std::move(device)]() mutable {
        work_for(Activity::teardown);
        note_call("vkDestroyDevice");
        owned.reset();
        --teardowns_in_progress;
    }));
}

void DevicePool::clear() {
    while (!ahead_.empty())
        drop_oldest_ahead();
    const TearingDown charged;
    devices_.clear();
    dying_.clear();
}

} // namespace vksubpass::gpu
