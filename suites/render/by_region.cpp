// A by-region dependency orders each pixel with itself, and says nothing about other pixels.
// - Every hazard between framebuffer-space stages, on one pixel, under a by-region dependency.
// - Those that can reach a distant pixel, under a global one. A tiler that merges the subpasses fails these.
// - The flag beside a stage outside framebuffer space, where it must weaken nothing.
// - By-region and global dependencies side by side, in a chain, per sample, and between render passes.
// - All of that again on a framebuffer of several bins, and the textbook cases on a megapixel.
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

namespace vksubpass {

SUITE(by_region, "By-region dependencies order a pixel with itself, and global ones with every other.") {
    const auto add_tiled = [&](const std::string& name, Scenario scenario) {
        scenario.size = {72, 40};
        add(name, scenario);
        scenario.size = wide;
        scenario.spelling = Spelling::rp2;
        add_if_possible("wide_" + name, scenario);
        scenario.size = megapixel;
        if (name.starts_with("textbook_"))
            add("megapixel_" + name, scenario);
    };

    for (const Hazard& pair : hazards()) {
        if (!pair.in_framebuffer_space())
            continue;
        add_tiled(pair.name(), pair.across({.flags = by_region}));
        if (pair.second.type->is_addressed())
            add_tiled("global_" + pair.name(), pair.distant().across());
    }
    for (const Hazard& pair : each_operation()) {
        if (!pair.in_framebuffer_space())
            add("flag_is_void_" + pair.name(), pair.distant().across({.flags = by_region}));
    }
    for (const std::string aspect : {"color", "depth", "stencil"}) {
        const Hazard pair = hazard(aspect == "color" ? "color_write" : aspect + "_late_write", aspect + "_input_read");
        Scenario multisampled = pair.across({.flags = by_region});
        multisampled.attachments = {{.multisampled = true}};
        add_tiled("multisampled_" + pair.name(), multisampled);
        for (const Boundary boundary : {Boundary::incoming, Boundary::outgoing}) {
            const Hazard crossing = {.first = pair.first, .second = pair.second, .boundary = boundary};
            add_tiled(crossing.name_with_boundary(), crossing.across({.flags = by_region}));
        }
    }

    const spec::Scope stored = op("fragment_buffer_write").type->scope, loaded = op("fragment_buffer_read").type->scope;
    const Dependency local = {.src = 0,
                              .dst = 1,
                              .src_scope = op("color_write").type->scope,
                              .dst_scope = {stage::fragment_shader | stage::color_attachment_output,
                                            memory::input_attachment_read | memory::color_attachment_write},
                              .flags = by_region};
    const Dependency global = {.src = 0, .dst = 1, .src_scope = stored, .dst_scope = loaded};
    const std::vector<std::vector<Operation>> both = {
        {op("color_write", 0), op("fragment_buffer_write", 1)},
        {op("color_input_read", 0), mirrored(op("fragment_buffer_read", 1))}};
    add_tiled("local_then_global", {.subpasses = both, .dependencies = {local, global}});
    add_tiled("global_then_local", {.subpasses = both, .dependencies = {global, local}});
    add_tiled("global_past_local_neighbours", {.subpasses = {both[0],
                                                             {op("color_input_read", 0), op("color_write", 2)},
                                                             {op("color_input_read", 2), both[1][1]}},
                                               .dependencies = {{.src = 0, .dst = 1, .flags = by_region},
                                                                {.src = 1, .dst = 2, .flags = by_region},
                                                                {.src = 0, .dst = 2}}});
    add_tiled(
        "chain",
        {.subpasses = {{op("fragment_buffer_write")}, {op("color_write", 1)}, {op("fragment_buffer_read")}},
         .dependencies = {
             {.src = 0, .dst = 1, .src_scope = stored, .dst_scope = {stage::fragment_shader}, .flags = by_region},
             {.src = 1, .dst = 2, .src_scope = {stage::fragment_shader}, .dst_scope = loaded, .flags = by_region}}});

    // As in Khronos's own examples.
    for (const std::string aspect : {"color", "depth"}) {
        const Hazard pair = hazard(aspect == "color" ? "color_write" : "depth_late_write", aspect + "_input_read");
        add_tiled("textbook_" + pair.name(),
                  pair.across(
                      {.src_scope = pair.first.type->scope, .dst_scope = pair.second.type->scope, .flags = by_region}));
    }
}

} // namespace vksubpass
