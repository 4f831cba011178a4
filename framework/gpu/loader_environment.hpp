// What the user's variables and files tell the Vulkan loader.
#pragma once

#include "base/environment.hpp"

namespace vksubpass::gpu {

// $XDG_DATA_HOME, or its default where that is unset or empty.
std::filesystem::path user_data_folder();
// The vk_loader_settings.json files that exist, through which Vulkan Configurator turns layers on and off.
std::vector<std::string> loader_settings_files();

// Leaves the loader the null driver, and no layer but those asked for. Returns the user's settings that this overrode.
std::vector<std::string> isolate_null_driver(ScopedEnvironment& environment);

// The loader passes over a driver that fails, and offers the next. So this throws SetupError unless each driver that
// its variables name loads and, with `need_device`, has a device.
void require_named_drivers(bool need_device);

} // namespace vksubpass::gpu
