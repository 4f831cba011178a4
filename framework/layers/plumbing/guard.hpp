// Lets a hook be a plain function that takes its device's state first, runs under that device's lock, and may throw.
#pragma once

#include "layers/plumbing/layer.hpp"

#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace vksubpass::layer {

// A call failed below, or the application did something that the layer does not model.
struct Failure : std::runtime_error {
    explicit Failure(const std::string& what, VkResult code = VK_ERROR_FEATURE_NOT_PRESENT)
        : std::runtime_error(what), result(code) {}

    VkResult result;
};

inline void require_modelled(bool modelled, const char* what) {
    if (!modelled)
        throw Failure(std::string("does not model ") + what);
}

inline void check(VkResult result, const char* call) {
    if (result != VK_SUCCESS)
        throw Failure(std::string(call) + " failed", result);
}

struct GuardedDevice : Device {
    std::mutex mutex;
    // The failure of a command that returns nothing, for the next vkEndCommandBuffer to return.
    VkResult failure = VK_SUCCESS;
};

template <auto function>
struct Guarded;

template <typename Result, typename State, typename Handle, typename... Arguments,
          Result (*function)(State&, Handle, Arguments...)>
struct Guarded<function> {
    static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) {
        auto& state = static_cast<State&>(device_of(handle));
        const std::scoped_lock lock(state.mutex);
        try {
            return function(state, handle, arguments...);
        } catch (const Failure& failure) {
            std::fprintf(stderr, "%s: %s\n", state.layer_name.c_str(), failure.what());
            if constexpr (std::is_same_v<Result, VkResult>)
                return failure.result;
            state.failure = failure.result;
            return Result();
        }
    }
};

} // namespace vksubpass::layer

// A Hook whose signature is checked against the command's.
#define GUARDED_HOOK(command, ...) layer::Hook(#command, static_cast<PFN_##command>(layer::Guarded<__VA_ARGS__>::call))
