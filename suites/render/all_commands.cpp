// In a subpass dependency ALL_COMMANDS means ALL_GRAPHICS, in the structure's own masks and in a chained barrier.
// - Each operation across the pipeline, with ALL_COMMANDS as source, destination and both, and with ALL_GRAPHICS as
//   their twin.
// - External dependencies, with it on the side of the subpass, and on the outside towards another render pass.
// - It on the outside towards compute and transfers. Whether it narrows there is unclear, so what it orders only warns.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(all_commands, "ALL_COMMANDS in a dependency orders what ALL_GRAPHICS does.") {
    const spec::Scope all = {stage::all_commands, needed}, graphics = {stage::all_graphics, needed};

    for (const Hazard& near : each_operation()) {
        const Hazard pair = near.distant();
        add("source_" + pair.name(), pair.across({.src_scope = all}));
        add("destination_" + pair.name(), pair.across({.dst_scope = all}));
        add("both_" + pair.name(), pair.across({.src_scope = all, .dst_scope = all}));
        add("all_graphics_" + pair.name(), pair.across({.src_scope = graphics, .dst_scope = graphics}));
    }
    for (const Hazard& pair : each_operation(Boundary::incoming)) {
        // A chained barrier may read acceleration structures at ALL_COMMANDS but not at ALL_GRAPHICS, which is unclear.
        if (pair.first.type->medium != Medium::structure)
            add("incoming_" + pair.name(), pair.distant().across({.dst_scope = all}));
    }
    for (const Hazard& pair : each_operation(Boundary::outgoing))
        add("outgoing_" + pair.name(), pair.distant().across({.src_scope = all}));

    const spec::Scope everything = {stage::all_commands, memory::memory_read | memory::memory_write};
    for (const Hazard& pair : {hazard("color_write", "color_input_read", Boundary::incoming),
                               hazard("fragment_buffer_write", "vertex_buffer_read", Boundary::incoming),
                               hazard("compute_buffer_write", "vertex_buffer_read", Boundary::incoming),
                               hazard("color_copy_write", "color_input_read", Boundary::incoming),
                               hazard("color_write", "fragment_sampled_read", Boundary::outgoing),
                               hazard("fragment_buffer_write", "vertex_buffer_read", Boundary::outgoing),
                               hazard("fragment_buffer_write", "compute_buffer_read", Boundary::outgoing),
                               hazard("color_write", "color_copy_read", Boundary::outgoing)}) {
        const std::string side = pair.boundary == Boundary::incoming ? "external_source_" : "external_destination_";
        Scenario scenario = pair.distant().across({.src_scope = everything, .dst_scope = everything});
        // A check that holds under either reading.
        scenario.subpasses[0].push_back(op("fragment_buffer_write", 1));
        add(side + pair.name(), scenario);
    }
}

} // namespace vksubpass
