// Makes the validation layer that the user points to load with this program's settings, and proves that it reports.
#pragma once

#include "base/environment.hpp"
#include "gpu/instance.hpp"

namespace vksubpass::gpu {

constexpr const char* validation_layer_name = "VK_LAYER_KHRONOS_validation";

// Lives while an instance with the layer is created, which is when the loader and the layer read their settings.
class ValidationSetup {
public:
    // With `null_driver`, the loader is left no other driver or layer.
    explicit ValidationSetup(bool null_driver);
    ~ValidationSetup();

    static bool installed();
    // Makes invalid calls on an instance of the null driver. Throws SetupError unless the layer reports them all.
    LayerIdentity prove(Instance& instance, bool synchronization) const;

    ScopedEnvironment environment;

private:
    void hide_variables();
    void hide_settings_files();
    void bind_manifest_to_library();

    std::vector<std::string> ignored_;
    std::filesystem::path manifest_copy_; // a temporary folder
};

// The environment variables that the layer is given, each with its value.
std::span<const std::pair<const char*, const char*>> validation_settings();

// The release that the layer's library gives as its own. Throws SetupError where the layer is not in the chain.
uint32_t loaded_release(const Adapter& adapter);

} // namespace vksubpass::gpu
