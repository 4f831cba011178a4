// Results as JSON values.
#pragma once

#include "base/json.hpp"
#include "report/report.hpp"

namespace vksubpass {

void to_json(nlohmann::json& json, const Result& result);
void from_json(const nlohmann::json& json, Result& result);
void to_json(nlohmann::json& json, const Subjects& subjects);
void from_json(const nlohmann::json& json, Subjects& subjects);

} // namespace vksubpass
