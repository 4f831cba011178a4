// Shapes in which generated scenarios found defects that no pair of operations shows.
// - A read before the pass and a write in it, or the reverse, in different command buffers and submissions.
// - A second reader that runs after the first, and so looks ordered, but needs a dependency of its own.
// - Transitions around subpasses that only preserve the attachment, share its layout, or only test against it.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(detours, "Hazards that another command buffer, reader or subpass stands in the way of.") {
    for (const Hazard& pair : {hazard("buffer_copy_read", "fragment_buffer_write", Boundary::incoming),
                               hazard("compute_sampled_read", "color_write", Boundary::incoming),
                               hazard("vertex_buffer_read", "compute_buffer_write", Boundary::outgoing)}) {
        Scenario scenario = pair.across();
        scenario.recording = Recording::split_buffers;
        add("other_buffer_" + pair.name(), scenario);
        scenario.recording = Recording::split_submissions;
        add("other_submission_" + pair.name(), scenario);
    }

    const spec::Scope vertex = {stage::vertex_shader}, fragment = {stage::fragment_shader};
    const Operation store = op("fragment_buffer_write"), load = op("vertex_buffer_read");
    add("second_reader",
        {.subpasses = {{store}, {op("fragment_uniform_read")}, {load}},
         .dependencies = {{.src = 0, .dst = 1},
                          {.src = 1, .dst = 2, .src_scope = fragment, .dst_scope = vertex},
                          {.src = 0, .dst = 2, .src_scope = store.type->scope, .dst_scope = load.type->scope}}});
    add("arguments_rewritten",
        {.subpasses = {{op("indirect_read")}, {op("vertex_buffer_write")}, {op("indirect_read")}},
         .dependencies = {{.src = 0, .dst = 1}, {.src = 1, .dst = 2}}});

    const Operation draw = op("color_write"), input = op("color_input_read");
    const auto empty = [](uint32_t src, uint32_t dst) {
        return Dependency{
            .src = src, .dst = dst, .src_scope = {stage::top_of_pipe}, .dst_scope = {stage::bottom_of_pipe}};
    };
    const auto add_optimal = [&](std::string name, Scenario scenario) {
        scenario.layouts = Layouts::optimal;
        add(std::move(name), std::move(scenario));
    };
    add_optimal("transition_past_preserving",
                {.subpasses = {{draw}, {}, {input}}, .dependencies = {{.src = 0, .dst = 2}, empty(0, 1), empty(1, 2)}});
    add_optimal("transition_after_joining",
                {.subpasses = {{input}, {}, {}, {draw}},
                 .dependencies = {empty(0, 2), empty(1, 2), empty(2, 3), {.src = 0, .dst = 3}}});
    add_optimal("transition_for_two_readers", {.subpasses = {{draw}, {input}, {input}, {draw}},
                                               .dependencies = {{.src = 0, .dst = 1},
                                                                {.src = 0, .dst = 2},
                                                                {.src = 1, .dst = 3},
                                                                {.src = 2, .dst = 3},
                                                                {.src = 0, .dst = 3}}});
    for (const std::string aspect : {"depth", "stencil"})
        add_optimal("transition_after_" + aspect + "_test",
                    {.subpasses = {{op(aspect + "_late_test")}, {op(aspect + "_input_read")}},
                     .dependencies = {{.src = 0, .dst = 1}}});
}

} // namespace vksubpass
