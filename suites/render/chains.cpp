// An external dependency that orders nothing by itself: it chains with a pipeline barrier, an event or a semaphore.
// - Into the pass and out of it, through each of those in both generations of the API.
// - The same through the implicit dependencies, around a transition.
// - A transition from UNDEFINED, which must still wait for earlier work on the image.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(chains, "External and implicit dependencies chain with barriers, events and semaphores outside the pass.") {
    using enum Boundary;
    // Where the two meet. Neither stage holds back, or waits for, the work in the pass by itself.
    const spec::Scope late = {stage::color_attachment_output}, early = {stage::vertex_shader};
    const spec::Scope everything = {stage::all_commands, memory::memory_read | memory::memory_write};

    for (const std::string kind :
         {"pipeline_barrier", "pipeline_barrier2", "event", "event2", "semaphore", "semaphore2"}) {
        for (const Hazard& pair : {hazard("compute_buffer_write", "vertex_buffer_read", incoming),
                                   hazard("buffer_copy_write", "index_read", incoming),
                                   hazard("color_copy_write", "fragment_sampled_read", incoming),
                                   hazard("depth_transfer_clear", "depth_early_test", incoming),
                                   hazard("compute_buffer_read", "fragment_buffer_write", incoming),
                                   hazard("compute_sampled_read", "color_write", incoming)}) {
            Scenario scenario = pair.distant().across({.src_scope = late});
            scenario.before.push_back(link(kind, narrowest, late));
            scenario.layouts = Layouts::optimal;
            add(kind + "_into_" + pair.name(), scenario);
        }
        for (const Hazard& pair : {hazard("fragment_buffer_write", "compute_buffer_read", outgoing),
                                   hazard("color_write", "color_copy_read", outgoing),
                                   hazard("depth_late_write", "depth_compute_read", outgoing),
                                   hazard("fragment_buffer_read", "buffer_fill", outgoing)}) {
            Scenario scenario = pair.distant().across({.dst_scope = early});
            scenario.after.insert(scenario.after.begin(), link(kind, early, narrowest));
            scenario.layouts = Layouts::optimal;
            // vkQueueSubmit signals after all commands, so it needs no dependency.
            if (kind != "semaphore")
                add(kind + "_out_of_" + pair.name(), scenario);
        }
        for (const std::string aspect : {"color", "depth"}) {
            const Operation draw = op(aspect == "color" ? "color_blend" : "depth_less_write");
            add(kind + "_implicit_" + aspect,
                {.before = {op(aspect + "_copy_write"), link(kind, everything, everything)},
                 .subpasses = {{draw}},
                 .after = {link(kind, everything, everything), op(aspect + "_copy_read")},
                 .layouts = Layouts::optimal});
        }
    }

    for (const Hazard& pair :
         {hazard("color_copy_write", "color_write", incoming), hazard("color_copy_read", "color_write", incoming),
          hazard("fragment_sampled_read", "color_write", incoming), hazard("color_write", "color_write", incoming),
          hazard("compute_image_write", "color_load_clear", incoming),
          hazard("depth_late_write", "depth_load_clear", incoming),
          hazard("depth_compute_read", "depth_early_write", incoming),
          hazard("stencil_late_write", "stencil_load_clear", incoming)}) {
        Scenario scenario = pair.across();
        scenario.attachments = {{.from_undefined = true}};
        scenario.layouts = Layouts::optimal;
        add("from_undefined_" + pair.name(), scenario);
    }
}

} // namespace vksubpass
