// Every operation against every other, with the narrowest masks that are right: read after write, write after write,
// and write after read with no access at all. Where it can, the second operation reaches a distant pixel.
// matrix.txt has the table, and the reason for each pair that is missing.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(subpasses, "Every hazard between two subpasses, with the narrowest masks.") {
    for (const Hazard& pair : hazards(Boundary::subpasses))
        add(pair.name(), pair.distant().across());
}

SUITE(incoming, "Every hazard from work before the render pass, with the narrowest masks.") {
    for (const Hazard& pair : hazards(Boundary::incoming))
        add(pair.name(), pair.distant().across());
}

SUITE(outgoing, "Every hazard towards work after the render pass, with the narrowest masks.") {
    for (const Hazard& pair : hazards(Boundary::outgoing))
        add(pair.name(), pair.distant().across());
}

} // namespace vksubpass
