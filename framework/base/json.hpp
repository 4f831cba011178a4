// JSON values from text, and back.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace vksubpass {

// On one line, with a replacement character for each byte that is not UTF-8.
std::string json_text(const nlohmann::json& json);
// Indented, with each value that is short enough on one line.
std::string pretty_json(const nlohmann::ordered_json& json);
// Refuses nesting deeper than any file of this program has.
nlohmann::json parse_json(std::string_view text);

} // namespace vksubpass
