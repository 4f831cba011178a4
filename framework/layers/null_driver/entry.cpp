// The loader's way in, and the commands that need no code of their own.
#include "layers/null_driver/commands.hpp"

#include <array>
#include <atomic>
#include <unordered_map>

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

namespace vksubpass::null_driver {
namespace {

// These stand in for many commands each, which the 64-bit calling conventions allow.

VKAPI_ATTR VkResult VKAPI_CALL succeed() {
    return VK_SUCCESS;
}

uint64_t new_handle() {
    static std::atomic<uint64_t> last;
    return ++last;
}

VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice, const void*, const void*, uint64_t* handle) {
    *handle = new_handle();
    return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice, uint64_t, uint32_t count, const void*, const void*,
                                                uint64_t* handles) {
    std::generate_n(handles, count, new_handle);
    return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice device, uint64_t, uint64_t cache, uint32_t count,
                                                    const void* infos, const void* allocator, uint64_t* handles) {
    return create_pipelines(device, cache, count, infos, allocator, handles);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_sets(VkDevice, const VkDescriptorSetAllocateInfo* info, uint64_t* handles) {
    std::generate_n(handles, info->descriptorSetCount, new_handle);
    return VK_SUCCESS;
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction find_command(std::string_view name);

std::unordered_map<std::string_view, PFN_vkVoidFunction> named_commands() {
    std::unordered_map<std::string_view, PFN_vkVoidFunction> all = {
        {"vkCreateGraphicsPipelines", untyped(create_pipelines)},
        {"vkCreateComputePipelines", untyped(create_pipelines)},
        {"vkCreateRayTracingPipelinesKHR", untyped(create_ray_pipelines)},
        {"vkAllocateDescriptorSets", untyped(allocate_sets)},
        {"vkGetFenceStatus", untyped(succeed)},
        {"vkGetRayTracingShaderGroupHandlesKHR", untyped(succeed)},
    };
    for (const char* name :
         {"vkCreateFence", "vkCreateSemaphore", "vkCreateEvent", "vkCreateQueryPool", "vkCreateBufferView",
          "vkCreateImageView", "vkCreateShaderModule", "vkCreatePipelineCache", "vkCreatePipelineLayout",
          "vkCreateSampler", "vkCreateDescriptorSetLayout", "vkCreateDescriptorPool", "vkCreateFramebuffer",
          "vkCreateRenderPass", "vkCreateRenderPass2"})
        all[name] = untyped(create);
    const std::vector lookup = {
        COMMAND(vkGetDeviceProcAddr, [](VkDevice, const char* name) { return find_command(name); })};
    for (const auto& group : {physical_device_commands(), object_commands(), lookup})
        for (const Command& command : group)
            all[command.name] = command.function;
    return all;
}

PFN_vkVoidFunction find_command(std::string_view name) {
    static const auto named = named_commands();
    for (const std::string_view candidate : {name, name.ends_with("KHR") ? name.substr(0, name.size() - 3) : name})
        if (const auto found = named.find(candidate); found != named.end())
            return found->second;
    // The loader handles these itself.
    if (name.find("Debug") != std::string_view::npos || name.find("Surface") != std::string_view::npos)
        return nullptr;
    constexpr std::array without_output = {"vkCmd",    "vkDestroy", "vkFree",  "vkBind",  "vkReset",
                                           "vkBegin",  "vkEnd",     "vkQueue", "vkWait",  "vkDeviceWait",
                                           "vkUpdate", "vkSet",     "vkUnmap", "vkFlush", "vkInvalidate"};
    const bool silent = std::ranges::any_of(without_output, [&](const char* verb) { return name.starts_with(verb); });
    return silent ? untyped(succeed) : nullptr;
}

} // namespace
} // namespace vksubpass::null_driver

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    *version = std::min(*version, 5U);
    return VK_SUCCESS;
}

EXPORTED VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance, const char* name) {
    return vksubpass::null_driver::find_command(name);
}
