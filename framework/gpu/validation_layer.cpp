#include "gpu/validation_layer.hpp"

#include "gpu/enumerate.hpp"
#include "gpu/layer_chain.hpp"
#include "gpu/loader_environment.hpp"
#include "gpu/recording.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <fstream>
#include <random>
#include <sstream>
#include <vk_mem_alloc.h>

namespace vksubpass::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view manifest_name = "VkLayer_khronos_validation.json";
constexpr std::string_view library_name = "libVkLayer_khronos_validation.so";

// The environment wins over a settings file, and both over VK_EXT_layer_settings, which old releases lack.
constexpr std::pair<const char*, const char*> own_settings[] = {
    {"VK_LAYER_ENABLE_MESSAGE_LIMIT", "false"},
    {"VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0"},
    {"VK_LAYER_MESSAGE_ID_FILTER", "none"},
    {"VK_LAYER_REPORT_FLAGS", "error"}, // of what it prints before it has a callback
    {"VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true"},
    {"VK_LAYER_SYNCVAL_FULL_VALIDATION", "true"},
    {"VK_LAYER_SYNCVAL_SUBMIT_TIME_VALIDATION", "true"}, // its name in older releases
    {"VK_LAYER_SYNCVAL_LOAD_OP_AFTER_STORE_OP_VALIDATION", "true"},
    {"VK_LAYER_THREAD_SAFETY", "false"},         // only one thread calls Vulkan
    {"VK_LAYER_CHECK_SHADERS_CACHING", "false"}, // parallel workers would share one cache file
};

bool belongs_to_loader(std::string_view name) {
    return std::ranges::any_of(std::array{"VK_LOADER_", "VK_ADD_", "VK_DRIVER_FILES", "VK_ICD_FILENAMES",
                                          "VK_LAYER_PATH", "VK_IMPLICIT_LAYER_PATH", "VK_INSTANCE_LAYERS",
                                          "VK_SDK_PATH"},
                               [&](const char* prefix) { return name.starts_with(prefix); });
}

std::optional<uint32_t> manifest_version() {
    load_loader();
    for (const VkLayerProperties& layer : enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties))
        if (std::string_view(layer.layerName) == validation_layer_name)
            return layer.specVersion;
    return std::nullopt;
}

// On the library path, beside the manifest, or in the library folders of the prefix that the manifest is installed in.
std::optional<fs::path> library_for(const fs::path& manifest) {
    std::vector<fs::path> folders = search_path("LD_LIBRARY_PATH");
    const fs::path prefix = manifest.parent_path() / "../../..";
    folders.insert(folders.end(), {manifest.parent_path(), prefix / "lib", prefix / "lib64"});
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", no_folder))
        if (entry.path().filename().string().starts_with(SYSTEM_PROCESSOR "-linux-"))
            folders.push_back(entry.path());
    for (const fs::path& folder : folders)
        if (exists(folder / library_name, no_folder))
            return canonical(folder / library_name);
    return std::nullopt;
}

size_t count_messages(Instance& instance, std::string_view part_of_id) {
    return std::ranges::count_if(instance.take_messages(), [&](const Message& message) {
        return message.id.find(part_of_id) != std::string::npos;
    });
}

// Fills one buffer twice with no barrier between.
void record_two_fills(const Device& device, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo buffer_info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4, .usage = usage};
    const VmaAllocationCreateInfo anywhere{};
    VkBuffer buffer = VK_NULL_HANDLE;
    VmaAllocation allocation = nullptr;
    require_success(vmaCreateBuffer(device.allocator, &buffer_info, &anywhere, &buffer, &allocation, nullptr),
                    "vmaCreateBuffer");
    {
        const Recording recording(device);
        for (uint32_t value : {1, 2})
            device.vk.vkCmdFillBuffer(recording.commands, buffer, 0, VK_WHOLE_SIZE, value);
    }
    vmaDestroyBuffer(device.allocator, buffer, allocation);
}

// The part of the layer that stayed silent, if any.
std::optional<std::string_view> silent_part(Instance& instance, const Device& device, bool synchronization) {
    constexpr size_t repeats = 12; // past the layer's default limit on duplicates
    const VkFenceCreateInfo wrong_type{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
        VkFence fence = VK_NULL_HANDLE;
        device.vk.vkCreateFence(device.handle, &wrong_type, nullptr, &fence);
        device.vk.vkDestroyFence(device.handle, fence, nullptr);
    }
    if (count_messages(instance, "VUID-VkFenceCreateInfo-sType-sType") < repeats)
        return "each of several invalid parameters";
    record_two_fills(device, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    if (count_messages(instance, "VUID-vkCmdFillBuffer-dstBuffer-00029") == 0)
        return "a broken core rule";
    record_two_fills(device, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    if (count_messages(instance, "SYNC-HAZARD-WRITE") == 0 && synchronization)
        return "a plain hazard";
    return std::nullopt;
}

} // namespace

ValidationSetup::ValidationSetup(bool null_driver) {
    if (null_driver)
        ignored_ = isolate_null_driver(environment);
    hide_variables();
    hide_settings_files();
    for (const auto& [name, value] : own_settings)
        environment.set(name, value);
    bind_manifest_to_library();
    // The oldest layers look across command buffers only when asked in this way, which in later ones hides other
    // settings.
    if (VK_API_VERSION_PATCH(manifest_version().value_or(0)) < 268)
        environment.set("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT");
}

std::span<const std::pair<const char*, const char*>> validation_settings() {
    return own_settings;
}

ValidationSetup::~ValidationSetup() {
    std::error_code ignored;
    remove_all(manifest_copy_, ignored);
}

// The layer reads each setting under several prefixes, bare VK_ among them.
void ValidationSetup::hide_variables() {
    for (const std::string& name : variable_names()) {
        if (name.starts_with("VK_") && !belongs_to_loader(name)) {
            environment.set(name, std::nullopt);
            ignored_.push_back(name);
        }
    }
}

// The layer takes the first file that it finds: Vulkan Configurator's, the one that a variable names, a local one.
void ValidationSetup::hide_settings_files() {
    const fs::path data = user_data_folder();
    std::error_code unreadable;
    if (const fs::path file = data / "vulkan/settings.d/vk_layer_settings.txt"; exists(file, unreadable)) {
        ignored_.push_back(file.string());
        environment.set("XDG_DATA_HOME", library_folder().string());
        // The loader still has to find the drivers and layers there.
        if (search_path("XDG_DATA_DIRS").empty())
            environment.set("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
        environment.search_first("XDG_DATA_DIRS", data);
    }
    if (fs::exists("vk_layer_settings.txt", unreadable))
        ignored_.emplace_back("vk_layer_settings.txt");
    environment.set("VK_LAYER_SETTINGS_PATH", executable_path().parent_path().string());
}

// Packaged manifests name a bare library, and a loader with a run path then takes the one that lies beside itself.
void ValidationSetup::bind_manifest_to_library() {
    const char* list = variable("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    for (const fs::path& entry : search_path(list)) {
        const fs::path manifest = entry.filename() == manifest_name ? entry : entry / manifest_name;
        std::ifstream file(manifest);
        if (!file)
            continue;
        std::string text = (std::ostringstream() << file.rdbuf()).str();
        const size_t place = text.find(fmt::format("\"{}\"", library_name));
        if (const auto library = library_for(manifest); library && place != std::string::npos) {
            text.replace(place, library_name.size() + 2, (std::ostringstream() << *library).str()); // quoted
            const fs::path folder =
                fs::temp_directory_path() / fmt::format("vksubpass-layer-{:08x}", std::random_device()());
            if (!create_directory(folder))
                throw SetupError(folder.string() + " is in the way");
            manifest_copy_ = folder;
            std::ofstream(folder / manifest_name) << text;
            environment.search_first(list, folder);
        }
        return;
    }
}

bool ValidationSetup::installed() {
    return manifest_version().has_value();
}

LayerIdentity ValidationSetup::prove(Instance& instance, bool synchronization) const {
    const uint32_t release = loaded_release(instance.adapter());
    const Device& device = instance.device({});
    const std::string library = library_of(vkGetDeviceProcAddr(device.handle, "vkCreateValidationCacheEXT")).string();
    const uint32_t promised = manifest_version().value_or(0);
    if (VK_API_VERSION_PATCH(promised) != release)
        throw SetupError(fmt::format("the validation layer's manifest is of {}, but the library that loaded, {}, is of "
                                     "release {}; see VK_LAYER_PATH and LD_LIBRARY_PATH",
                                     version_text(promised), library, release));
    instance.take_messages();
    if (const auto part = silent_part(instance, device, synchronization))
        throw SetupError(fmt::format("the validation layer ({}) did not report {}, so its silence would prove nothing",
                                     library, *part));
    return {.version = version_text(promised), .library = library, .release = release, .ignored_settings = ignored_};
}

uint32_t loaded_release(const Adapter& adapter) {
    for (const VkPhysicalDeviceToolProperties& tool : active_tools(adapter.instance, adapter.physical))
        if (std::string_view(tool.layer) == validation_layer_name)
            return static_cast<uint32_t>(std::strtoul(tool.version, nullptr, 10));
    throw SetupError("the validation layer did not load; see VK_LOADER_LAYERS_DISABLE, any vk_loader_settings.json, "
                     "and VK_LOADER_DEBUG=layer");
}

} // namespace vksubpass::gpu
