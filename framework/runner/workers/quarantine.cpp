#include "runner/workers/quarantine.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vksubpass {

std::vector<Quarantine> quarantines_of(uint32_t driver_id) {
    static constexpr unsigned char list[] = {
#include "quarantine.json.inc"
    };
    std::vector<Quarantine> quarantines;
    for (const nlohmann::json& entry : nlohmann::json::parse(list)) {
        const auto text = [&](const char* key) { return entry.at(key).get<std::string>(); };
        if (entry.at("driver_id") == driver_id)
            quarantines.push_back({.feature = text("feature"),
                                   .reason = fmt::format("{} is quarantined on {}, as {}; --no-quarantine runs it",
                                                         text("feature"), text("driver"), text("because"))});
    }
    return quarantines;
}

} // namespace vksubpass
