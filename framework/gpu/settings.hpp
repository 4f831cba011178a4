// What the command line decides about how cases run.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace vksubpass {

enum class Validation { where_installed, on, off };

struct Settings {
    std::string device; // an index or part of a name; empty for the default
    Validation validation = Validation::where_installed;
    std::string layer_path;   // the folder of the validation layer's manifest, in the place of VK_LAYER_PATH
    uint32_t api_version = 0; // the most that driver cases ask for; 0 for 1.3
    bool adversary = false;
    std::string schedule = "reverse"; // of the adversary
    std::string fault;
    bool control = false;
    uint32_t repeat = 0; // submissions per case; 0 for the default
    uint64_t seed = 1;
    std::chrono::duration<double> timeout{60};
    uint32_t pooled_devices = 8;    // one of lavapipe's holds 30 MiB or more
    bool external_barriers = false; // a pipeline barrier in the place of each external dependency
    bool record_only = false;       // compile and record, but submit nothing
    bool isolate = false;           // a fresh device, and no reused object, for each case
    bool quarantine = true;         // skip the cases that are known to endanger this driver's device
};

} // namespace vksubpass
