// Multisampled passes as applications write them, at 2, 4 and 8 samples.
// - A resolve beside other draws and depth, whose target is then read in the next subpass or after the pass.
// - Samples that go on to a depth test, an input attachment and a second resolve.
// - A self-dependency, across which each sample is read by itself.
#include "judges/scenario_suite.hpp"

#include <fmt/format.h>

namespace vksubpass {

SUITE(multisampling, "Dependencies order the samples of a pixel, and the resolves that follow other work.") {
    for (const VkSampleCountFlagBits samples : {VK_SAMPLE_COUNT_2_BIT, VK_SAMPLE_COUNT_4_BIT, VK_SAMPLE_COUNT_8_BIT}) {
        const auto add_sampled = [&](std::string_view name, Scenario scenario,
                                     std::source_location source = std::source_location::current()) {
            scenario.samples = samples;
            scenario.layouts = Layouts::optimal;
            add(fmt::format("{}x_{}", +samples, name), std::move(scenario), source);
        };
        const Dependency local = {.src = 0, .dst = 1, .flags = by_region};
        const Attachment sampled = {.multisampled = true}, resolved = {.format = VK_FORMAT_R8G8B8A8_UNORM};

        // Resource 0 is the target of the resolve, and 1 a multisampled depth buffer.
        std::vector<Operation> scene = one_draw({op("color_resolve_write"), op("depth_less_write", 1)});
        scene.insert(scene.begin(), op("depth_early_write", 1));
        add_sampled("resolve_beside_depth_to_input", {.attachments = {resolved, sampled},
                                                      .subpasses = {scene, {op("color_input_read")}},
                                                      .dependencies = {local}});
        add_sampled("resolve_beside_depth_to_sampled", {.attachments = {resolved, sampled},
                                                        .subpasses = {scene},
                                                        .after = {mirrored(op("fragment_sampled_read"))},
                                                        .dependencies = {{.src = 0, .dst = external}}});
        add_sampled("resolve_beside_depth_after_read", {.attachments = {resolved, sampled},
                                                        .before = {op("compute_sampled_read")},
                                                        .subpasses = {scene},
                                                        .dependencies = {{.src = external, .dst = 0}}});
        add_sampled("two_resolves_to_inputs",
                    {.subpasses = {{op("color_resolve_write", 0), op("color_resolve_write", 1)},
                                   one_draw({op("color_input_read", 0), op("color_input_read", 1)})},
                     .dependencies = {local}});
        add_sampled("depth_prepass_then_resolve",
                    {.attachments = {sampled, sampled},
                     .subpasses = {{op("depth_less_write", 1)},
                                   {op("depth_early_test", 1), op("color_write"), op("color_resolve_read")}},
                     .dependencies = {local}});
        add_sampled("blend_then_resolve",
                    {.attachments = {sampled},
                     .subpasses = {{op("color_write")}, {op("color_blend"), op("color_resolve_read")}},
                     .dependencies = {local}});

        for (const Hazard& pair :
             {hazard("color_write", "color_input_read"), hazard("color_write", "color_resolve_read"),
              hazard("depth_early_write", "depth_late_test"), hazard("depth_less_write", "depth_input_read"),
              hazard("stencil_late_write", "stencil_early_test"),
              hazard("color_write", "color_input_read", Boundary::barrier),
              hazard("depth_late_write", "depth_input_read", Boundary::barrier),
              hazard("stencil_late_write", "stencil_input_read", Boundary::barrier)}) {
            Scenario scenario = pair.across({.flags = by_region});
            scenario.attachments = {sampled};
            add_sampled(pair.name_with_boundary(), scenario);
        }
        std::vector<Operation> fetching = {op("color_write"), op("image_barrier")};
        std::ranges::copy(one_draw({op("color_input_read"), op("color_write")}), std::back_inserter(fetching));
        fetching.push_back(op("color_resolve_read"));
        add_sampled("fetch_then_resolve",
                    {.attachments = {sampled}, .subpasses = {fetching}, .dependencies = {{.flags = by_region}}});
    }
}

} // namespace vksubpass
