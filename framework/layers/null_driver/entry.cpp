// The loader's way in, and the commands that need no code of their own, which are generated from the registry.
#include "layers/null_driver/commands.hpp"

#include <atomic>
#include <bit>
#include <unordered_map>

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

namespace vksubpass::null_driver {
namespace {

// One count for all types, so that the exporter can tell every object by its handle.
std::atomic<uint64_t> last;

template <class Handle>
void new_handles(Handle* handles, uint32_t count) {
    std::generate_n(handles, count, [] { return std::bit_cast<Handle>(++last); });
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

struct RegisteredCommand {
    std::string_view name;
    std::string_view original; // of an alias
    PFN_vkVoidFunction idle;
};

#include "idle_commands.inc"

PFN_vkVoidFunction find_command(std::string_view name);

std::unordered_map<std::string_view, PFN_vkVoidFunction> all_commands() {
    std::unordered_map<std::string_view, PFN_vkVoidFunction> all;
    const std::vector lookup = {
        COMMAND(vkGetInstanceProcAddr, [](VkInstance, const char* name) { return find_command(name); }),
        COMMAND(vkGetDeviceProcAddr, [](VkDevice, const char* name) { return find_command(name); })};
    for (const auto& group : {physical_device_commands(), object_commands(), lookup})
        for (const Command& command : group)
            all[command.name] = command.function;
    for (const RegisteredCommand& command : registered_commands) {
        const auto own = all.find(command.original);
        all.emplace(command.name, own != all.end() ? own->second : command.idle);
    }
    return all;
}

PFN_vkVoidFunction find_command(std::string_view name) {
    static const auto all = all_commands();
    const auto found = all.find(name);
    return found != all.end() ? found->second : nullptr;
}

} // namespace

bool has_commands_of(std::string_view extension) {
    return std::ranges::count(registered_extensions, extension) != 0;
}

} // namespace vksubpass::null_driver

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    *version = std::min(*version, 5U);
    return VK_SUCCESS;
}

EXPORTED VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance, const char* name) {
    return vksubpass::null_driver::find_command(name);
}

// A loader that is older than an extension finds its physical-device commands here.
EXPORTED VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance, const char* name) {
    const bool physical = std::string_view(name).find("PhysicalDevice") != std::string_view::npos;
    return physical ? vksubpass::null_driver::find_command(name) : nullptr;
}
