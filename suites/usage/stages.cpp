// Which stages a dependency may name. In a subpass, only those of the graphics pipeline. In a self-dependency,
// framebuffer-space stages lead only to each other and only by region: every pair of a set of stage masks that has
// none, one or both kinds of stage, with and without BY_REGION.
#include "judges/usage_suite.hpp"

namespace vksubpass::usage {
namespace {

Plan self(spec::Stages src, spec::Stages dst, VkDependencyFlags flags) {
    return {.dependencies = {{.src = 0, .dst = 0, .masks = {{src}, {dst}}, .flags = flags}}};
}

void graphics_stages_only(Cases& cases) {
    for (const Side& side : sides) {
        cases.invalid(side.name + "_compute_beside_vertex_shader_inside",
                      {.dependencies = {side.inside({stage::compute_shader | plain.stages})}});
        for (const spec::FlagInfo& flag : offered_stages())
            cases.cell(side.name + "_" + stage_word(flag.bit) + "_inside", {.dependencies = {side.inside({flag.bit})}})
                .valid(side.name + "_" + stage_word(flag.bit) + "_outside",
                       {.dependencies = {side.outside({flag.bit})}});
    }
}

void self_dependencies(Cases& cases) {
    constexpr spec::Stages vertex = stage::vertex_shader, fragment = stage::fragment_shader;
    constexpr spec::Stages masks[] = {stage::none,
                                      stage::top_of_pipe,
                                      stage::draw_indirect,
                                      vertex,
                                      stage::pre_rasterization_shaders,
                                      stage::fragment_shading_rate_attachment,
                                      stage::early_fragment_tests,
                                      fragment,
                                      stage::late_fragment_tests,
                                      stage::color_attachment_output,
                                      vertex | fragment,
                                      fragment | stage::color_attachment_output,
                                      stage::bottom_of_pipe,
                                      stage::all_graphics,
                                      stage::all_commands};
    cases.invalid("self_leaves_framebuffer_space", self(fragment, vertex, by_region))
        .valid("self_enters_framebuffer_space", self(vertex, fragment, by_region));
    cases.invalid("self_in_framebuffer_space_global", self(fragment, fragment, 0))
        .valid("self_in_framebuffer_space_by_region", self(fragment, fragment, by_region))
        .valid("forward_in_framebuffer_space_global",
               {.dependencies = {{.src = 0, .dst = 1, .masks = {{fragment}, {fragment}}}}});
    for (const VkDependencyFlags flags : {VkDependencyFlags{0}, by_region}) {
        cases.about(self(fragment, flags == 0 ? fragment : vertex, flags));
        for (const spec::Stages src : masks)
            for (const spec::Stages dst : masks)
                // Leaving framebuffer space is wrong with either flag, and is tried by region only.
                if (flags != 0 || (src & stage::framebuffer_space) == 0 ||
                    (dst & ~(stage::framebuffer_space | stage::bottom_of_pipe)) == 0)
                    cases.cell("self_" + stage_word(src) + "_to_" + stage_word(dst) +
                                   (flags == 0 ? "_global" : "_by_region"),
                               self(src, dst, flags));
    }
}

} // namespace

USAGE_SUITE(usage_stages,
            "The layer keeps subpasses to graphics stages, and self-dependencies to the rules on framebuffer space.") {
    graphics_stages_only(cases);
    self_dependencies(cases);
}

} // namespace vksubpass::usage
