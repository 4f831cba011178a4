// Makes a frame simpler, step by step.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

// Frames that are one step simpler, the boldest step first. Each is valid. With `sound`, each is also free of races,
// and has been given the dependencies that it needs for that.
std::vector<Frame> simpler_frames(const Frame& frame, bool sound);

} // namespace vksubpass
