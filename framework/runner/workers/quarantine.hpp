// The cases that are known to endanger a driver's device: suites/expectations/quarantine.json, which is compiled in.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vksubpass {

struct Quarantine {
    std::string feature; // of the cases
    std::string reason;  // for their skip
};

// By VkDriverId.
std::vector<Quarantine> quarantines_of(uint32_t driver_id);

} // namespace vksubpass
