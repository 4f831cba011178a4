// A scenario as JSON, for saved cases.
#pragma once

#include "scenario/scenario.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

nlohmann::json to_json(const Scenario& scenario);
// Throws std::invalid_argument, or the JSON library's exceptions, naming the field. The result may still have a flaw.
Scenario scenario_from_json(const nlohmann::json& saved);

} // namespace vksubpass
