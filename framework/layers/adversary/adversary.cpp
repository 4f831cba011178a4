// The adversary: a layer that runs what it is given in the least synchronised order that the specification allows.
// It holds submissions back until the host can tell, so that the work of several can be reordered as one.
#include "layers/adversary/replay.hpp"
#include "layers/interface.hpp"

#include <array>

namespace vksubpass::adversary {
namespace {

void get_queue(Adversary& device, VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
    device.next.vkGetDeviceQueue(handle, family, index, queue);
    if (device.queue == VK_NULL_HANDLE) {
        device.queue = *queue;
        device.queue_family = family;
    }
}

VkResult submit(Adversary& device, VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
    require_modelled(queue == device.queue, "any queue but the first from vkGetDeviceQueue");
    for (const VkSubmitInfo& info : std::span(infos, count)) {
        require_modelled(info.waitSemaphoreCount == 0 && info.signalSemaphoreCount == 0, "semaphores");
        for (VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount)) {
            const auto& commands = device.recordings.at(buffer).commands;
            device.held.insert(device.held.end(), commands.begin(), commands.end());
        }
    }
    if (fence == VK_NULL_HANDLE)
        return VK_SUCCESS;
    run_held_commands(device);
    return device.next.vkQueueSubmit(queue, 0, nullptr, fence);
}

VkResult submit2(Adversary&, VkQueue, uint32_t, const VkSubmitInfo2*, VkFence) {
    throw layer::Failure("does not model vkQueueSubmit2");
}

template <auto wait, typename Handle>
VkResult wait_idle(Adversary& device, Handle handle) {
    run_held_commands(device);
    return (device.next.*wait)(handle);
}

uint32_t take_kept_in_order(Adversary& device, VkDevice) {
    return std::exchange(device.kept_in_order, 0);
}

// A command without a hook would be recorded where it never runs. Each gets a stand-in that knows its name, and that
// takes only the first argument, which every 64-bit calling convention allows.
class Refusals {
public:
    static PFN_vkVoidFunction stand_in(std::string_view name) {
        static constexpr auto functions = []<size_t... index>(std::index_sequence<index...>) {
            return std::array{&refuse<index>...};
        }(std::make_index_sequence<most>());
        const std::scoped_lock lock(mutex);
        const size_t index = std::ranges::find(names, name) - names.begin();
        if (index == names.size() && index < most)
            names.emplace_back(name);
        return index < most ? reinterpret_cast<PFN_vkVoidFunction>(functions[index]) : nullptr;
    }

private:
    static void fail(Adversary&, VkCommandBuffer, size_t index) {
        const std::scoped_lock lock(mutex);
        throw layer::Failure("does not model " + names[index]);
    }
    template <size_t index>
    static VKAPI_ATTR void VKAPI_CALL refuse(VkCommandBuffer buffer) {
        layer::Guarded<fail>::call(buffer, index);
    }

    static constexpr size_t most = 512;
    static inline std::mutex mutex;
    static inline std::vector<std::string> names;
};

PFN_vkVoidFunction other_command(std::string_view name, PFN_vkVoidFunction next) {
    if (name == layer::take_kept_in_order_name)
        return reinterpret_cast<PFN_vkVoidFunction>(layer::Guarded<take_kept_in_order>::call);
    return next != nullptr && name.starts_with("vkCmd") ? Refusals::stand_in(name) : next;
}

} // namespace
} // namespace vksubpass::adversary

vksubpass::layer::Layer vksubpass::layer::describe_layer() {
    using namespace adversary;
    std::vector<Hook> hooks = {GUARDED_HOOK(vkGetDeviceQueue, get_queue), GUARDED_HOOK(vkQueueSubmit, submit),
                               GUARDED_HOOK(vkQueueSubmit2, submit2),
                               GUARDED_HOOK(vkQueueWaitIdle, wait_idle<&VolkDeviceTable::vkQueueWaitIdle, VkQueue>),
                               GUARDED_HOOK(vkDeviceWaitIdle, wait_idle<&VolkDeviceTable::vkDeviceWaitIdle, VkDevice>)};
    add_object_hooks(hooks);
    add_pipeline_hooks(hooks);
    add_state_hooks(hooks);
    add_action_hooks(hooks);
    return {adversary_name, "runs work in the least synchronised legal order", std::move(hooks),
            []() -> std::unique_ptr<Device> { return std::make_unique<Adversary>(); }, other_command};
}
