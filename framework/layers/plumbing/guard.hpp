// Lets a hook be a plain function that takes its device's state first, runs under that device's lock, and may throw.
#pragma once

#include "layers/plumbing/layer.hpp"
#include "layers/plumbing/refusal.hpp"

#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

namespace vksubpass::layer {

struct GuardedDevice : Device {
    // Tells the user why a call fails.
    virtual void complain(const std::string& text) {
        std::fprintf(stderr, "%s: %s\n", layer_name.c_str(), text.c_str());
    }

    // Called in a catch block. Gives the result of the call that threw.
    VkResult handle_exception(const void* dispatchable) {
        try {
            throw;
        } catch (const DriverError& error) {
            return error.result;
        } catch (const Refusal& refusal) {
            complain(refusal.what());
            return VK_ERROR_FEATURE_NOT_PRESENT;
        } catch (const std::exception& error) {
            // After a refusal, the rest of a command buffer need not make sense.
            if (!failures.contains(dispatchable))
                complain(std::string("cannot follow a call, which may be invalid: ") + error.what());
            return VK_ERROR_UNKNOWN;
        }
    }

    // For vkEndCommandBuffer: the first failure of a command that returns nothing, on that buffer or on the device.
    VkResult take_failure(VkCommandBuffer buffer) {
        const auto own = failures.extract(buffer);
        const auto of_device = failures.extract(handle);
        if (own)
            return own.mapped();
        return of_device ? of_device.mapped() : VK_SUCCESS;
    }

    std::mutex mutex;
    std::map<const void*, VkResult> failures;
};

template <auto function>
struct Guarded;

template <typename Result, typename State, typename Handle, typename... Arguments,
          Result (*function)(State&, Handle, Arguments...)>
struct Guarded<function> {
    static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) {
        auto& state = static_cast<State&>(device_of(handle));
        const std::scoped_lock lock(state.mutex);
        VkResult result = VK_SUCCESS;
        try {
            return function(state, handle, arguments...);
        } catch (...) {
            result = state.handle_exception(handle);
        }
        if constexpr (std::is_same_v<Result, VkResult>)
            return result;
        state.failures.emplace(handle, result);
        return Result();
    }
};

} // namespace vksubpass::layer

// A Hook whose signature is checked against the command's.
#define GUARDED_HOOK(command, ...) layer::Hook(#command, static_cast<PFN_##command>(layer::Guarded<__VA_ARGS__>::call))
