#include "gpu/loader_environment.hpp"

#include "gpu/instance.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

namespace fs = std::filesystem;

fs::path user_folder(const char* name, const char* under_home) {
    const std::string folder = variable(name).value_or("");
    return folder.empty() ? fs::path(variable("HOME").value_or("")) / under_home : fs::path(folder);
}

// Old loaders look under the home folder even where XDG_DATA_HOME is set.
std::vector<fs::path> user_folders() {
    return {user_folder("XDG_CONFIG_HOME", ".config"), user_data_folder(), user_folder("", ".local/share")};
}

std::vector<std::string> settings_files_in(const std::vector<fs::path>& folders) {
    std::vector<std::string> files;
    std::error_code unreadable;
    for (const fs::path& folder : folders) {
        const fs::path file = folder / "vulkan/loader_settings.d/vk_loader_settings.json";
        if (exists(file, unreadable) && std::ranges::count(files, file.string()) == 0)
            files.push_back(file.string());
    }
    return files;
}

void name_only_driver(ScopedEnvironment& environment, const fs::path& manifest) {
    for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"})
        environment.set(name, manifest.string());
    for (const char* name : {"VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE",
                             "VK_LOADER_DEVICE_ID_FILTER", "VK_LOADER_VENDOR_ID_FILTER", "VK_LOADER_DRIVER_ID_FILTER"})
        environment.set(name, std::nullopt);
}

std::vector<std::string> force_no_layer(ScopedEnvironment& environment) {
    std::vector<std::string> overridden;
    for (const char* name : {"VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE", "VK_LOADER_LAYERS_ALLOW"}) {
        if (!variable(name).value_or("").empty())
            overridden.push_back(std::string(name) + " (for layer cases)");
        environment.set(name, std::nullopt);
    }
    // Implicit layers often expect a real driver.
    const std::optional<std::string> disabled = variable("VK_LOADER_LAYERS_DISABLE");
    environment.set("VK_LOADER_LAYERS_DISABLE", disabled ? *disabled + ",~implicit~" : "~implicit~");
    return overridden;
}

} // namespace

fs::path user_data_folder() {
    return user_folder("XDG_DATA_HOME", ".local/share");
}

std::vector<std::string> loader_settings_files() {
    std::vector<fs::path> folders = user_folders();
    folders.insert(folders.end(), {"/etc", "/etc/xdg", "/usr/local/share", "/usr/share"});
    for (const char* list : {"XDG_CONFIG_DIRS", "XDG_DATA_DIRS"})
        std::ranges::copy(search_path(list), std::back_inserter(folders));
    return settings_files_in(folders);
}

std::vector<std::string> isolate_null_driver(ScopedEnvironment& environment) {
    const fs::path manifest = library_folder() / "null_driver.json";
    if (!exists(manifest))
        throw SetupError("the null driver is missing: " + manifest.string());
    name_only_driver(environment, manifest);
    std::vector<std::string> overridden = force_no_layer(environment);
    const std::vector<fs::path> folders = user_folders();
    const std::vector<std::string> files = settings_files_in(folders);
    if (files.empty())
        return overridden;
    for (const std::string& file : files)
        overridden.push_back(file + " (for layer cases)");
    // No variable turns such a file off, so the loader is given another home, and told where the user's layers are.
    for (const fs::path& folder : folders)
        environment.search_last("VK_ADD_LAYER_PATH", folder / "vulkan/explicit_layer.d");
    for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"})
        environment.set(name, library_folder().string());
    return overridden;
}

void require_named_drivers(bool need_device) {
    const char* name = variable("VK_DRIVER_FILES")    ? "VK_DRIVER_FILES"
                       : variable("VK_ICD_FILENAMES") ? "VK_ICD_FILENAMES"
                                                      : "VK_ADD_DRIVER_FILES";
    const std::vector<fs::path> manifests = search_path(name);
    // With one driver only, the run's own instance shows whether it loads.
    if (manifests.size() == 1 && name != std::string_view("VK_ADD_DRIVER_FILES"))
        return;
    for (const fs::path& manifest : manifests) {
        ScopedEnvironment environment;
        name_only_driver(environment, manifest);
        force_no_layer(environment);
        const std::string subject = fmt::format("the driver {}, which {} names,", manifest.string(), name);
        std::optional<Instance> alone;
        try {
            alone.emplace(InstanceOptions());
        } catch (const SetupError&) {
            throw SetupError(subject + " did not load; VK_LOADER_DEBUG=error says more");
        }
        if (need_device && alone->adapters().empty())
            throw SetupError(subject + " has no device; to test another driver's, choose it with --device");
    }
}

} // namespace vksubpass::gpu
