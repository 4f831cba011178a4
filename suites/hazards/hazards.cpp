// Synchronization validation, held against the spec model. The cases are derived from the render scenarios, so they
// grow with them: as written it must draw nothing, and each weakening that races under every reading must draw a
// hazard. A miss only warns where the race rests on addresses that a shader computes, or on what the host reads.
#include "judges/scenario_suite.hpp"

namespace vksubpass {
namespace {

[[maybe_unused]] const bool registered[] = {
    register_hazards("hazards", "Correct dependencies draw no hazard.", {}),
    register_hazards("hazards_absent", "A missing dependency or barrier draws a hazard.", {{"", Weakening::absent}}),
    register_hazards("hazards_stage", "A dependency with the wrong stage draws a hazard.",
                     {{"_source", Weakening::source_stage},
                      {"_destination", Weakening::destination_stage},
                      {"_all_graphics", Weakening::all_graphics}}),
    register_hazards("hazards_access", "A dependency with the wrong access draws a hazard.",
                     {{"_source", Weakening::source_access}, {"_destination", Weakening::destination_access}}),
    register_hazards("hazards_barrier2", "Correct masks beside an empty chained barrier draw a hazard.",
                     {{"", Weakening::void_masks}}),
    register_hazards("hazards_region", "A by-region dependency where a global one is needed draws a hazard.",
                     {{"", Weakening::by_region}}),
    register_hazards("hazards_view", "A dependency on the wrong view draws a hazard.", {{"", Weakening::wrong_view}}),
};

} // namespace
} // namespace vksubpass
