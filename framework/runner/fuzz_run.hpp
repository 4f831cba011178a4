// `vksubpass fuzz` and `vksubpass replay`.
#pragma once

#include "runner/options.hpp"

namespace vksubpass {

int run_fuzz(const Options& options);
int run_replay(Options options);

} // namespace vksubpass
