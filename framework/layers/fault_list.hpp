// The driver faults that the fault layer can inject, by name. Header-only, so that the binary can list them.
#pragma once

#include <string>
#include <vector>

namespace vksubpass::layer {

struct FaultInfo {
    std::string name;
    std::string description;
};

inline std::vector<FaultInfo> fault_list() {
    return {{"ignore_dependencies", "every subpass dependency is ignored"}};
}

} // namespace vksubpass::layer
