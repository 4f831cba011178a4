// Dependencies that hold for the wrong views or pixels.
// - Through attachments, each view has its own layer, so the calls alone show the race, and a miss fails. The offset is
//   wrong, or a chain of view-local dependencies passes through a subpass that lacks a view.
// - Through shaders, the race rests on the addresses that they compute, and a miss only warns. That is so of every
//   by-region race: an attachment access never leaves its pixel.
#include "judges/hazard_suite.hpp"

namespace vksubpass {
namespace {

std::vector<Hazard> pairs_on_attachments() {
    std::vector<Hazard> pairs = each_operation();
    std::erase_if(pairs, [](const Hazard& pair) {
        const auto keeps_to_view = [](const Operation& one) {
            return one.type->use == Use::attachment || one.type->use == Use::input_attachment;
        };
        return !keeps_to_view(pair.first) || !keeps_to_view(pair.second);
    });
    return pairs;
}

std::vector<Hazard> pairs_in_shaders() {
    return {hazard("fragment_buffer_write", "fragment_buffer_read"),
            hazard("fragment_buffer_read", "fragment_buffer_write"),
            hazard("fragment_image_write", "fragment_sampled_read"),
            hazard("fragment_image_write", "fragment_image_write")};
}

// Between two framebuffer-space stages, the meaning of an offset is unclear. So the vertex shader waits too.
constexpr spec::Scope from_vertices = {needed | stage::vertex_shader, needed};

} // namespace

HAZARD_SUITE(hazards_view, "A dependency on the wrong view draws a hazard.") {
    ScenarioList list;
    for (const std::vector<Hazard>& pairs : {pairs_on_attachments(), pairs_in_shaders()}) {
        for (const Hazard& pair : pairs) {
            Scenario offset = pair.across({.dst_scope = from_vertices, .flags = view_local});
            offset.view_masks = {0b11, 0b11};
            list.add_if_possible("offset_" + pair.name(), offset);
            // Once either of the two is view-local, view 1 has no path through the middle subpass.
            const spec::Scope link = {stage::vertex_shader};
            list.add_if_possible(
                "chain_" + pair.name(),
                {.subpasses = {{pair.first}, {op("color_write", 1)}, {pair.second}},
                 .view_masks = {0b11, 0b01, 0b11},
                 .dependencies = {{.src = 0, .dst = 1, .dst_scope = link}, {.src = 1, .dst = 2, .src_scope = link}}});
        }
    }
    return weakened_cases(suite, list.scenarios, {{"", Weakening::wrong_view}});
}

HAZARD_SUITE(hazards_region, "A by-region dependency where a global one is needed draws a hazard.") {
    ScenarioList list;
    for (const Hazard& pair : pairs_in_shaders())
        list.add(pair.name(), pair.distant().across());
    return weakened_cases(suite, list.scenarios, {{"", Weakening::by_region}});
}

} // namespace vksubpass
