// Framebuffers that reach what small ones cannot. docs/testing-a-driver.md says what each reaches on which driver.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

// Wider than any tiler's largest bin, at little cost.
constexpr Size wide = {.width = 2080, .height = 6};
// Several rows and columns of bins, and large enough for drivers to compress their images.
constexpr Size megapixel = {.width = 1024, .height = 1024};

} // namespace vksubpass
