// The adversary: a layer that runs what it is given in the least synchronised order that the specification allows.
//
// The files of this folder follow the application's objects, record/ keeps its commands, plan/ decides how to run them,
// and run/ does so. This file decides which commands the layer models, passes on, or refuses.
#include "layers/adversary/report.hpp"
#include "layers/interface.hpp"

#include <cstdlib>

namespace vksubpass::adversary {
namespace {

VkResult set_name(Adversary& device, VkDevice, const VkDebugUtilsObjectNameInfoEXT* info) {
    const std::string name = info->pObjectName != nullptr ? info->pObjectName : "";
    if (info->objectType == VK_OBJECT_TYPE_IMAGE)
        device.images.at(std::bit_cast<VkImage>(info->objectHandle))->name = name;
    if (info->objectType == VK_OBJECT_TYPE_BUFFER)
        device.resources.at(device.buffers.at(std::bit_cast<VkBuffer>(info->objectHandle))).buffer_name = name;
    if (info->objectType == VK_OBJECT_TYPE_RENDER_PASS)
        device.passes.at(std::bit_cast<VkRenderPass>(info->objectHandle))->name = name;
    return VK_SUCCESS;
}

// Names and tags go no further, since the driver does not have all the objects.
VkResult set_tag(Adversary&, VkDevice, const VkDebugUtilsObjectTagInfoEXT*) {
    return VK_SUCCESS;
}

uint32_t take_kept_in_order(Adversary& device, VkDevice) {
    return std::exchange(device.kept_in_order, 0);
}

// A refused command gets a stand-in that knows its name. That takes only the first argument and returns a result, which
// every 64-bit calling convention allows whatever the command's signature.
class StandIns {
public:
    static PFN_vkVoidFunction for_command(std::string_view name) {
        static constexpr auto functions = []<size_t... index>(std::index_sequence<index...>) {
            return std::array{&stand_in<index>...};
        }(std::make_index_sequence<most>());
        const std::scoped_lock lock(mutex);
        const size_t index = std::ranges::find(names, name) - names.begin();
        if (index == names.size() && index < most)
            names.emplace_back(name);
        return index < most ? reinterpret_cast<PFN_vkVoidFunction>(functions[index]) : nullptr;
    }

private:
    static VkResult refuse(Adversary& device, void* dispatchable, size_t index) {
        const std::scoped_lock lock(mutex);
        if (names[index].starts_with("vkCmd"))
            device.failures.emplace(dispatchable, VK_ERROR_FEATURE_NOT_PRESENT);
        throw Refusal(Unmodelled::command, names[index]);
    }
    template <size_t index>
    static VKAPI_ATTR VkResult VKAPI_CALL stand_in(void* dispatchable) {
        return layer::Guarded<refuse>::call(dispatchable, index);
    }

    static constexpr size_t most = 512;
    static inline std::mutex mutex;
    static inline std::vector<std::string>& names = *new std::vector<std::string>;
};

// Whether a command without a hook neither accesses memory, nor orders work, nor takes an object of the layer's own.
bool is_harmless(std::string_view name) {
    constexpr std::string_view exceptions[] = {"vkGetPipelineExecutable", "vkGetPipelineProperties", "vkGetPrivateData",
                                               "vkGetFramebufferTile",    "vkGetDeviceSubpass",      "vkGetSemaphore"};
    constexpr std::string_view others[] = {"vkCreateCommandPool",
                                           "vkResetCommandPool",
                                           "vkTrimCommandPool",
                                           "vkResetCommandBuffer",
                                           "vkCreateDescriptorPool",
                                           "vkCreateSampler",
                                           "vkCreateSamplerYcbcrConversion",
                                           "vkCreateFence",
                                           "vkResetFences",
                                           "vkCreateEvent",
                                           "vkCreatePipelineCache",
                                           "vkMergePipelineCaches",
                                           "vkFlushMappedMemoryRanges",
                                           "vkInvalidateMappedMemoryRanges",
                                           "vkSetDeviceMemoryPriority",
                                           "vkCreateDeferredOperation",
                                           "vkDeferredOperationJoin",
                                           "vkQueueBeginDebugUtilsLabel",
                                           "vkQueueEndDebugUtilsLabel",
                                           "vkQueueInsertDebugUtilsLabel",
                                           "vkWaitForPresent",
                                           "vkWaitForPresent2",
                                           "vkSetHdrMetadata"};
    if (std::ranges::any_of(exceptions, [&](std::string_view prefix) { return name.starts_with(prefix); }))
        return false;
    return name.starts_with("vkGet") || name.starts_with("vkDestroy") ||
           std::ranges::count(others, layer::without_suffix(name)) != 0;
}

PFN_vkVoidFunction other_command(std::string_view name, PFN_vkVoidFunction next) {
    if (name == layer::take_kept_in_order_name)
        return reinterpret_cast<PFN_vkVoidFunction>(layer::Guarded<take_kept_in_order>::call);
    return next == nullptr || is_harmless(name) ? next : StandIns::for_command(name);
}

std::string chosen_schedule() {
    const char* variable = std::getenv(layer::schedule_variable);
    std::string name = variable != nullptr ? variable : layer::reverse_schedule;
    if (name != layer::reverse_schedule && name != layer::stale_schedule)
        throw std::runtime_error(std::string(layer::schedule_variable) + " names no schedule: '" + name + "'");
    return name;
}

// The instance's description is its schedule, since the environment may have changed by the time that it has a device.
std::unique_ptr<layer::Device> make_device(const layer::Layer& described) {
    auto device = std::make_unique<Adversary>();
    device->schedule = described.description == layer::stale_schedule ? Schedule::stale : Schedule::reverse;
    report_loaded();
    return device;
}

} // namespace
} // namespace vksubpass::adversary

vksubpass::layer::Layer vksubpass::layer::describe_layer() {
    using namespace adversary;
    Hooks hooks = {GUARDED_HOOK(vkSetDebugUtilsObjectNameEXT, set_name),
                   GUARDED_HOOK(vkSetDebugUtilsObjectTagEXT, set_tag)};
    for (const auto part : {buffer_hooks, image_hooks, descriptor_hooks, pass_hooks, pipeline_hooks, queue_hooks,
                            swapchain_hooks, query_hooks, state_hooks, order_hooks, draw_hooks, transfer_hooks})
        std::ranges::copy(part(), std::back_inserter(hooks));
    return {.name = adversary_name,
            .description = chosen_schedule(),
            .hooks = std::move(hooks),
            .make_device = make_device,
            .other_command = other_command};
}
