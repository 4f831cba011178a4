// `vksubpass adversary -- COMMAND...`: runs another program over the adversary, and prints what that layer finds.
#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "gpu/enumerate.hpp"
#include "gpu/instance.hpp"
#include "gpu/layer_chain.hpp"
#include "layers/interface.hpp"
#include "runner/cli/console.hpp"
#include "runner/commands.hpp"
#include "runner/run.hpp"
#include "runner/workers/stop.hpp"

#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <ranges>
#include <reproc/reproc.h>
#include <set>

namespace vksubpass {
namespace {

namespace fs = std::filesystem;

// The file to which the layer reports, in a private folder that lasts as long as this object.
class Findings {
public:
    Findings() : folder_(fs::temp_directory_path() / fmt::format("vksubpass-{:08x}", std::random_device()())) {
        if (!fs::create_directory(folder_))
            throw SetupError("cannot make the folder " + folder_.string());
        fs::permissions(folder_, fs::perms::owner_all);
        write_file(file(), "");
        stream_.open(file(), std::ios::binary);
    }
    ~Findings() {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }
    Findings(const Findings&) = delete;
    Findings& operator=(const Findings&) = delete;

    [[nodiscard]] fs::path file() const { return fs::absolute(folder_ / "findings"); }
    [[nodiscard]] size_t count(const char* kind) { return keys_[kind].size(); }

    // Prints those that have come since the last call, except repeats. The last line may still be incomplete.
    void print_new() {
        stream_.clear();
        for (std::string part; std::getline(stream_, part);) {
            line_ += part;
            if (stream_.eof())
                return;
            const nlohmann::json finding = parse_json(std::exchange(line_, {}));
            const std::string kind = finding.at("kind");
            if (keys_[kind].insert(finding.at("key")).second && kind != layer::finding::loaded)
                fmt::print(stderr, "vksubpass: {}: {}\n", kind, printable(finding.at("text").get<std::string>()));
        }
    }

private:
    fs::path folder_;
    std::ifstream stream_;
    std::string line_;
    std::map<std::string, std::set<std::string>> keys_; // by kind
};

// A filter of the loader's is a name in any letter case, with or without a star at either end.
bool matches(std::string_view filter, const std::string& name) {
    const bool any_start = filter.starts_with('*');
    filter.remove_prefix(any_start ? 1 : 0);
    const bool any_end = filter.ends_with('*');
    filter.remove_suffix(any_end ? 1 : 0);
    if (any_start)
        return any_end ? name.find(filter) != std::string::npos : name.ends_with(filter);
    return any_end ? name.starts_with(filter) : name == filter;
}

// The loader would put these below the layers of VK_INSTANCE_LAYERS.
std::vector<std::string> layers_enabled_by_filter() {
    const std::string filters = lower_case(variable("VK_LOADER_LAYERS_ENABLE").value_or(""));
    std::vector<std::string> names;
    if (filters.empty())
        return names;
    gpu::load_loader();
    for (const VkLayerProperties& layer : gpu::enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties)) {
        const auto names_it = [&](const std::string& filter) { return matches(filter, lower_case(layer.layerName)); };
        if (std::ranges::any_of(split(filters, ','), names_it))
            names.emplace_back(layer.layerName);
    }
    return names;
}

// The loader puts the first of this list nearest to the application. A layer that is in it already keeps its place.
void append_layers(const std::vector<std::string>& layers, ScopedEnvironment& environment) {
    std::vector<std::string> names;
    for (const fs::path& name : search_path("VK_INSTANCE_LAYERS"))
        names.push_back(name.string());
    for (const std::string& layer : layers) {
        if (std::ranges::count(names, layer) == 0)
            names.insert(std::ranges::find(names, layer::adversary_name), layer);
    }
    environment.set("VK_INSTANCE_LAYERS", std::nullopt);
    for (const std::string& name : std::views::reverse(names))
        environment.search_first("VK_INSTANCE_LAYERS", name);
}

// Runs the command. Gives its exit status, or 128 and the number of the signal that ended it.
int run_to_end(const std::vector<std::string>& command, Findings& findings) {
    std::vector<const char*> arguments;
    arguments.reserve(command.size() + 1);
    for (const std::string& word : command)
        arguments.push_back(word.c_str());
    arguments.push_back(nullptr);
    const std::unique_ptr<reproc_t, decltype(&reproc_destroy)> process(reproc_new(), reproc_destroy);
    reproc_options options{};
    options.redirect.parent = true;
    options.stop.first = {.action = REPROC_STOP_KILL, .timeout = REPROC_INFINITE};
    if (const int error = reproc_start(process.get(), arguments.data(), options); error < 0)
        throw SetupError(fmt::format("cannot start {}: {}", command.front(), reproc_strerror(error)));
    stop_on_signals(true);
    for (bool told = false;;) {
        const int status = reproc_wait(process.get(), 200);
        findings.print_new();
        if (status >= 0)
            return status;
        if (status != REPROC_ETIMEDOUT && status != -EINTR)
            throw SetupError(fmt::format("cannot wait for {}: {}", command.front(), reproc_strerror(status)));
        // From a terminal the program has had the signal too, and gets one more wait to end by itself.
        if (status == REPROC_ETIMEDOUT && !stop_reason().empty() && !std::exchange(told, true))
            reproc_terminate(process.get());
    }
}

} // namespace

int run_over_adversary(const Options& options) {
    Settings settings = options.settings;
    settings.adversary = true;
    Findings findings;
    ScopedEnvironment environment;
    std::vector<std::string> layers = layers_enabled_by_filter();
    std::ranges::copy(gpu::prepare_own_layers(settings, environment), std::back_inserter(layers));
    append_layers(layers, environment);
    environment.set(layer::report_variable, findings.file().string());
    const int status = run_to_end(options.program, findings);

    const bool loaded = findings.count(layer::finding::loaded) != 0;
    const size_t refusals = findings.count(layer::finding::refusal);
    const size_t certain = findings.count(layer::finding::certain_race);
    if (loaded) {
        complain(fmt::format("{}, {}, {}", counted(certain, layer::finding::certain_race),
                             counted(findings.count(layer::finding::possible_race), layer::finding::possible_race),
                             counted(refusals, layer::finding::refusal)));
    } else {
        complain("the adversary never loaded, or the program made no Vulkan device; VK_LOADER_DEBUG=layer says more");
    }
    if (status != 0) {
        complain(options.program.front() + " ended with " + describe_exit(status));
        return status;
    }
    if (!loaded || refusals != 0)
        return exit_unusable;
    return certain != 0 ? exit_failed : 0;
}

} // namespace vksubpass
