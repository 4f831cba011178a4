// Results as JSON values.
#pragma once

#include "report/report.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

void to_json(nlohmann::json& json, const Result& result);
void from_json(const nlohmann::json& json, Result& result);
void to_json(nlohmann::json& json, const Subjects& subjects);
void from_json(const nlohmann::json& json, Subjects& subjects);

// On one line, with a replacement character for each byte that is not UTF-8.
std::string json_text(const nlohmann::json& json);
// Refuses nesting deeper than any file of this program has.
nlohmann::json parse_json(std::string_view text);

} // namespace vksubpass
