// Saved cases of format 1 hold a scenario, with numbers for Vulkan's names.
#pragma once

#include "frame/frame.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

// Throws SetupError, naming the place in the file. The result may still be invalid.
Frame frame_from_format1(const nlohmann::json& saved);

} // namespace vksubpass
