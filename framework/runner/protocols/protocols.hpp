// Running under an outside runner. Cases go one at a time to one worker, since the runner does the scaling out.
#pragma once

#include "runner/cli/options.hpp"

namespace vksubpass {

// As a GoogleTest program: for gtest-runner, CTest and editors.
int run_as_gtest(Options options);
// As a dEQP binary: for deqp-runner and piglit.
int run_as_deqp(Options options);

} // namespace vksubpass
