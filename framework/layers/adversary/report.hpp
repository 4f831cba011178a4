// Tells `vksubpass adversary` what the layer finds. layers/interface.hpp has the format.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

// Whether there is a file to report to. Without one, the functions below write nothing.
bool is_reporting();

void report_loaded();
// Also notes the last use of each image, by which a presentation is judged.
void report_races(Adversary& device, std::span<const Submission> submissions);
// For a presentation that does not wait for the last use of its image.
void report_early_present(const Adversary& device, const Image& image);

} // namespace vksubpass::adversary
