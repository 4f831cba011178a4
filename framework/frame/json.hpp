// A frame as JSON, which docs/frames.md describes.
#pragma once

#include "frame/frame.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

// The frame must be well formed.
nlohmann::ordered_json to_json(const Frame& frame);
// Throws SetupError, naming the place in the file. The result may still be malformed.
Frame frame_from_json(const nlohmann::json& given);

// "draw", "begin_render_pass"
std::string_view keyword_of(const Command& command);
std::string_view name_of(Encoding encoding);

} // namespace vksubpass
