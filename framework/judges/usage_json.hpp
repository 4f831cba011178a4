// The call of a usage case as JSON, which docs/verifying-a-layer.md describes.
#pragma once

#include "spec/usage.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass::usage {

nlohmann::ordered_json to_json(const spec::Usage& usage);
// These throw SetupError, naming the place in the file.
spec::Usage from_json(const nlohmann::json& given);
spec::Usage from_format1(const nlohmann::json& given);

} // namespace vksubpass::usage
