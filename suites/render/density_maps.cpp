// Dependencies in a pass that has a fragment density map, which makes a tiler scale its bins.
// The map is not dynamic, so the host may read it: it is filled and waited for first. It asks for full density.
// The `incoming` suite has the dynamic maps, whose own reads a dependency orders.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(density_maps, "A fragment density map that the host reads takes nothing from a pass's dependencies.") {
    for (const Hazard& pair :
         {hazard("color_write", "color_input_read"), hazard("color_blend", "color_blend"),
          hazard("depth_less_write", "depth_input_read"), hazard("depth_early_write", "depth_late_test"),
          hazard("color_resolve_write", "color_input_read"),
          hazard("color_write", "color_input_read", Boundary::barrier),
          hazard("color_copy_write", "color_input_read", Boundary::incoming),
          hazard("color_write", "fragment_sampled_read", Boundary::outgoing)}) {
        const bool inside = pair.boundary == Boundary::subpasses;
        Scenario scenario = pair.across({.flags = inside ? by_region : 0});
        scenario.density_map = true;
        scenario.size = {512, 24}; // the map is as large, and turnip allows none wider
        scenario.layouts = Layouts::optimal;
        add(pair.name_with_boundary(), scenario);
        scenario.view_masks = {0b11, 0b11};
        if (inside)
            add("multiview_" + pair.name(), scenario);
    }
}

} // namespace vksubpass
