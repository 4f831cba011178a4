// Masks that are right without being the narrowest, as applications write them:
// MEMORY_READ and MEMORY_WRITE, several bits, logically earlier and later stages, TOP_OF_PIPE, BOTTOM_OF_PIPE and NONE,
// and DEVICE_GROUP, which on one device changes nothing.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(masks, "Compound stages and accesses order what their members do.") {
    const spec::Scope extra = {needed | stage::draw_indirect | stage::late_fragment_tests,
                               needed | memory::indirect_command_read | memory::depth_stencil_attachment_read};
    for (const Hazard& near : each_operation()) {
        const Hazard pair = near.distant();
        if (!pair.first.type->writes())
            continue;
        // The store operation that follows an attachment's last reader is a write.
        const spec::Accesses after = pair.second.type->writes() || pair.on_attachment()
                                         ? memory::memory_read | memory::memory_write
                                         : memory::memory_read;
        add("memory_" + pair.name(),
            pair.across({.src_scope = {needed, memory::memory_write}, .dst_scope = {needed, after}}));
        add("several_bits_" + pair.name(), pair.across({.src_scope = extra, .dst_scope = extra}));
    }

    // After a read only execution matters, and that takes in earlier stages of the source and later ones of the
    // destination.
    for (const Hazard& near : hazards()) {
        const Hazard pair = near.distant();
        const std::string_view writer = pair.second.type->name;
        if (pair.first.type->writes() || (writer != "fragment_buffer_write" && writer != "fragment_image_write" &&
                                          writer != "color_write" && writer != "depth_late_write"))
            continue;
        add("bottom_to_top_" + pair.name(),
            pair.across({.src_scope = {stage::bottom_of_pipe}, .dst_scope = {stage::top_of_pipe}}));
        // Conditional rendering has no place in the logical order.
        if (pair.first.type->use != Use::predicate)
            add("later_to_earlier_" + pair.name(),
                pair.across({.src_scope = {stage::color_attachment_output}, .dst_scope = {stage::vertex_shader}}));
    }

    for (const Hazard& near :
         {hazard("color_write", "color_input_read"), hazard("fragment_buffer_write", "vertex_buffer_read"),
          hazard("vertex_buffer_read", "fragment_buffer_write"),
          hazard("compute_buffer_write", "indirect_read", Boundary::incoming),
          hazard("depth_late_write", "depth_compute_read", Boundary::outgoing)}) {
        const Hazard pair = near.distant();
        add("device_group_" + pair.name(), pair.across({.flags = VK_DEPENDENCY_DEVICE_GROUP_BIT}));
        add("beside_top_and_bottom_" + pair.name(),
            pair.across({.src_scope = {needed | stage::top_of_pipe, needed},
                         .dst_scope = {needed | stage::bottom_of_pipe, needed}}));
        // An empty dependency between the same subpasses takes nothing away.
        Scenario scenario = pair.across();
        const Dependency none = {.src = scenario.dependencies[0].src,
                                 .dst = scenario.dependencies[0].dst,
                                 .src_scope = {stage::none},
                                 .dst_scope = {stage::none}};
        scenario.dependencies = {none, scenario.dependencies[0], none};
        add("between_none_" + pair.name(), scenario);
    }

    // A transition out of UNDEFINED has nothing to wait for, and one into the final layout nothing to hold back.
    for (const std::string aspect : {"color", "depth"}) {
        add("none_around_" + aspect + "_clear",
            {.subpasses = {{op(aspect + "_load_clear")}},
             .dependencies = {{.src = external, .dst = 0, .src_scope = {stage::none}},
                              {.src = 0, .dst = external, .dst_scope = {stage::none}}},
             .layouts = Layouts::transitioned});
    }
}

} // namespace vksubpass
