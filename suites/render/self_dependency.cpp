// A self-dependency orders nothing itself: it permits a pipeline barrier within the subpass, which does.
// - Each operation across vkCmdPipelineBarrier and vkCmdPipelineBarrier2, by region in framebuffer space.
// - Attachments that are both written and read, through memory and image barriers, per view, and as a feedback loop.
// - Two barriers under two self-dependencies, and one in a later subpass.
// - Rasterization-order attachment access, which takes the place of both the self-dependency and the barrier.
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

namespace vksubpass {

SUITE(self_dependency, "Pipeline barriers within a subpass order its draws.") {
    const auto across = [](const Hazard& pair, std::string_view barrier, VkDependencyFlags flags = 0) {
        Scenario scenario = (pair.first.type->in_framebuffer_space() ? pair : pair.distant()).across({.flags = flags});
        scenario.subpasses[0][1] = op(barrier);
        return scenario;
    };
    for (const std::string barrier : {"barrier", "barrier2"}) {
        for (const Hazard& pair : each_operation(Boundary::barrier)) {
            const bool loop = pair.second.type->use == Use::feedback_loop;
            const std::string name = barrier + "_" + pair.name();
            add(name, across(pair, barrier, loop ? VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT : 0));
            if (pair.second.type->use == Use::input_attachment)
                add("image_" + name, across(pair, "image_" + barrier));
        }
        for (const Hazard& pair : {hazard("color_write", "color_input_read", Boundary::barrier),
                                   hazard("depth_late_write", "depth_input_read", Boundary::barrier),
                                   hazard("fragment_buffer_write", "fragment_buffer_read", Boundary::barrier),
                                   hazard("vertex_buffer_write", "vertex_buffer_read", Boundary::barrier)}) {
            const std::string name = barrier + "_" + pair.name();
            Scenario views = across(pair, barrier, view_local);
            views.view_masks = {0b101};
            add("view_local_" + name, views);

            Scenario tiled = across(pair, barrier);
            tiled.size = wide;
            add("wide_" + name, tiled);

            Scenario later = across(pair, barrier);
            later.subpasses.insert(later.subpasses.begin(), {op("color_write", 1)});
            later.dependencies[0].src = later.dependencies[0].dst = 1;
            later.recording = Recording::secondary;
            add("second_subpass_secondary_" + name, later);
        }

        const Operation vertex_write = op("vertex_buffer_write", 0),
                        fragment_read = mirrored(op("fragment_buffer_read", 0));
        const Operation color_write = op("color_write", 1), input_read = op("color_input_read", 1);
        add(barrier + "_twice",
            {.subpasses = {{vertex_write, op(barrier), fragment_read, color_write, op(barrier), input_read}},
             .dependencies = {
                 {.src = 0, .dst = 0, .src_scope = vertex_write.type->scope, .dst_scope = fragment_read.type->scope},
                 {.src = 0,
                  .dst = 0,
                  .src_scope = color_write.type->scope,
                  .dst_scope = input_read.type->scope,
                  .flags = by_region}}});
    }

    // Rasterization order for depth or stencil forbids early fragment tests, so these writes are late.
    for (const std::string aspect : {"color", "depth", "stencil"}) {
        const Hazard pair = hazard(aspect == "color" ? "color_write" : aspect + "_late_write", aspect + "_input_read");
        Scenario scenario = {.subpasses = {{pair.first, pair.second}}, .rasterization_order = true};
        add("rasterization_order_" + pair.name(), scenario);
        scenario.size = wide;
        add("wide_rasterization_order_" + pair.name(), scenario);
    }
}

} // namespace vksubpass
