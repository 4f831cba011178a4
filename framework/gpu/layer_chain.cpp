#include "gpu/layer_chain.hpp"

#include "gpu/enumerate.hpp"
#include "gpu/errors.hpp"
#include "gpu/validation_layer.hpp"
#include "layers/interface.hpp"

#include <algorithm>

namespace vksubpass::gpu {
namespace {

std::vector<const char*> own_layers(const Settings& settings) {
    std::vector<const char*> layers;
    if (!settings.fault.empty())
        layers.push_back(layer::fault_name);
    if (settings.adversary)
        layers.push_back(layer::adversary_name);
    return layers;
}

} // namespace

std::vector<VkPhysicalDeviceToolProperties> active_tools(VkInstance instance, VkPhysicalDevice physical) {
    const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceToolProperties>(
        vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceToolPropertiesEXT"));
    return enumerate_as(VkPhysicalDeviceToolProperties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES}, list,
                        physical);
}

std::vector<const char*> prepare_own_layers(const Settings& settings, ScopedEnvironment& environment) {
    if (!settings.fault.empty())
        environment.set(layer::fault_variable, settings.fault);
    environment.set(layer::schedule_variable, settings.schedule);
    std::vector<const char*> layers = own_layers(settings);
    // VK_LAYER_PATH cancels VK_ADD_LAYER_PATH, and setting it would hide the machine's own layers.
    if (!layers.empty())
        environment.search_first(variable("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", library_folder());
    return layers;
}

void verify_own_layers(const Settings& settings, bool validated, VkInstance instance, VkPhysicalDevice physical) {
    std::vector<const char*> expected = own_layers(settings);
    if (expected.empty())
        return;
    if (validated)
        expected.insert(expected.begin(), validation_layer_name);
    const std::vector<VkPhysicalDeviceToolProperties> tools = active_tools(instance, physical);
    auto above = tools.begin();
    for (const std::string name : expected) {
        const auto found = std::ranges::find_if(tools, [&](const auto& tool) { return tool.layer == name; });
        if (found == tools.end())
            throw SetupError(name + " did not load; see VK_LOADER_LAYERS_DISABLE and VK_LOADER_DEBUG=layer");
        if (found < above)
            throw SetupError(name + " loaded above " + above->layer +
                             ", but must be below it; see VK_INSTANCE_LAYERS and VK_LOADER_LAYERS_ENABLE");
        if (name == layer::fault_name && found->description != settings.fault)
            throw SetupError(name + " injects '" + found->description + "', not '" + settings.fault + "'");
        above = found;
    }
}

uint32_t take_kept_in_order(VkDevice device) {
    const auto take =
        reinterpret_cast<layer::TakeKeptInOrder>(vkGetDeviceProcAddr(device, layer::take_kept_in_order_name));
    return take != nullptr ? take(device) : 0;
}

} // namespace vksubpass::gpu
