// Makes the call of a usage value on the null driver.
#pragma once

#include "gpu/instance.hpp"
#include "spec/usage.hpp"

namespace vksubpass::gpu {

struct UsageMessages {
    std::vector<Message> call;
    std::vector<Message> set_up; // of the device, the passes and the rest that the call needs
};

// The value can be set up, and `checker` is Session::usage_checker().
UsageMessages make_call(Instance& checker, const spec::Usage& usage);

} // namespace vksubpass::gpu
