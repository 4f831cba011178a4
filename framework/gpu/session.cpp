#include "gpu/session.hpp"

#include "base/text.hpp"
#include "gpu/layer_chain.hpp"
#include "gpu/loader_environment.hpp"
#include "gpu/validation_layer.hpp"
#include "spec/usage.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

std::vector<DeviceIdentity> identify_all(const std::vector<Adapter>& adapters) {
    if (adapters.empty())
        throw SetupError("the Vulkan drivers that loaded have no device; check VK_DRIVER_FILES");
    std::vector<DeviceIdentity> devices;
    std::ranges::transform(adapters, std::back_inserter(devices), identify);
    return devices;
}

std::unique_ptr<Instance> make_checker(bool hazards, const std::string& layer_path) {
    ScopedEnvironment environment;
    if (!layer_path.empty())
        environment.set("VK_LAYER_PATH", layer_path);
    ValidationSetup setup(true);
    if (!setup.installed())
        throw SetupError(
            "the Khronos validation layer is not installed; see VK_LAYER_PATH and VK_LOADER_LAYERS_DISABLE");
    auto instance = std::make_unique<Instance>(InstanceOptions{.layers = {validation_layer_name},
                                                               .validated = true,
                                                               .synchronization = hazards,
                                                               .null_driver = true,
                                                               .null_views = hazards ? 32 : spec::Usage::max_views});
    const std::vector<Adapter> adapters = instance->adapters();
    const auto null = std::ranges::find_if(adapters, &Adapter::is_null);
    if (null == adapters.end())
        throw SetupError("the null driver did not load; VK_LOADER_DEBUG=driver says more");
    instance->choose(*null);
    if (const std::vector<std::string> forced = instance->other_layers(); !forced.empty())
        throw SetupError(
            fmt::format("the loader forces on {}, which could change what the validation layer says; see {}",
                        joined(forced, ", "), joined(loader_settings_files(), ", ")));
    instance->set_layer(setup.prove(*instance, hazards));
    return instance;
}

Adapter choose_adapter(const Instance& instance, const Settings& settings) {
    const std::vector<Adapter> adapters = instance.adapters();
    const Adapter& adapter = adapters[choose_device(identify_all(adapters), settings.device)];
    if (adapter.is_null())
        throw SetupError("the null driver executes nothing, so it cannot be the subject of driver cases");
    if (adapter.api_version < VK_API_VERSION_1_1)
        throw SetupError(fmt::format("{} has Vulkan {}; 1.1 is needed", +adapter.properties.deviceName,
                                     version_text(adapter.api_version)));
    return adapter;
}

} // namespace

Session::Session(Settings settings) : settings_(std::move(settings)) {}

Session::~Session() = default;

Instance& Session::driver() {
    if (driver_)
        return *driver_;
    InstanceOptions options{.pool_size = settings_.pooled_devices};
    if (settings_.api_version != 0)
        options.api_version = std::min(options.api_version, settings_.api_version);
    require_named_drivers(settings_.device.empty());
    ScopedEnvironment environment;
    const std::vector<const char*> own_layers = prepare_own_layers(settings_, environment);
    options.validated = options.synchronization =
        settings_.validation == Validation::on ||
        (settings_.validation == Validation::where_installed && ValidationSetup::installed());

    std::optional<LayerIdentity> layer;
    std::optional<ValidationSetup> setup;
    if (options.validated) {
        // The proof needs invalid calls, so it is made on the null driver, with the same library and settings.
        layer = hazard_checker().layer();
        setup.emplace(false);
        options.layers.push_back(validation_layer_name);
    }
    options.layers.insert(options.layers.end(), own_layers.begin(), own_layers.end());
    auto instance = std::make_unique<Instance>(options);
    setup.reset();

    instance->choose(choose_adapter(*instance, settings_));
    if (layer) {
        if (loaded_release(instance->adapter()) != layer->release)
            throw SetupError("the driver's instance has another validation layer than " + layer->library);
        instance->set_layer(*layer);
    }
    verify_own_layers(settings_, options.validated, instance->adapter().instance, instance->adapter().physical);
    driver_ = std::move(instance);
    return *driver_;
}

Instance& Session::hazard_checker() {
    if (!hazard_checker_)
        hazard_checker_ = make_checker(true, settings_.layer_path);
    return *hazard_checker_;
}

Instance& Session::usage_checker() {
    if (!usage_checker_)
        usage_checker_ = make_checker(false, settings_.layer_path);
    return *usage_checker_;
}

void Session::destroy_devices() {
    for (Instance* instance : {driver_.get(), hazard_checker_.get(), usage_checker_.get()})
        if (instance != nullptr)
            instance->destroy_devices();
}

std::vector<DeviceIdentity> list_devices() {
    require_named_drivers(false);
    return identify_all(Instance({}).adapters());
}

size_t choose_device(std::span<const DeviceIdentity> devices, std::string_view wanted) {
    if (wanted.empty())
        return 0;
    const std::string text = lower_case(wanted);
    const bool is_index = text.size() <= 2 && text.find_first_not_of("0123456789") == std::string::npos;
    std::vector<size_t> matches;
    std::string choices;
    for (size_t index = 0; index < devices.size(); ++index) {
        const DeviceIdentity& device = devices[index];
        if (is_index ? std::stoul(text) == index
                     : lower_case(device.name + '\n' + device.driver).find(text) != std::string::npos)
            matches.push_back(index);
        choices += fmt::format("\n  {}: {} ({})", index, device.name, device.driver);
    }
    if (matches.empty())
        throw SetupError(fmt::format("no device matches '{}'; the devices are:{}", wanted, choices));
    const DeviceIdentity& first = devices[matches.front()];
    if (std::ranges::any_of(matches, [&](size_t index) {
            return devices[index].name != first.name || devices[index].driver != first.driver;
        }))
        throw SetupError(fmt::format("several devices match '{}'; choose one by its index:{}", wanted, choices));
    return matches.front();
}

} // namespace vksubpass::gpu
