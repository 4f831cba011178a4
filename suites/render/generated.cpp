// A small sample of the random frames that `vksubpass fuzz` runs.
// The sample is the files in generated/, so its cases are the same whatever becomes of the generator.
#include "judges/frame_check.hpp"
#include "judges/scenario_suite.hpp"

namespace vksubpass {

[[maybe_unused]] static const bool fuzzed = register_frame_generators();

SUITE(generated, "A fixed sample of random frames, like those that `vksubpass fuzz` runs.") {
    add_files("generated");
}

} // namespace vksubpass
