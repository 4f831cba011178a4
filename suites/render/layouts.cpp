// A render pass changes the layouts of its attachments within its dependencies, and a transition is itself a write.
// - Every hazard on an attachment with each use in its optimal layout, between subpasses and across the boundary.
// - Transitions at the start and end of the pass that only the implicit dependencies order: for colour, depth and
//   stencil, for an attachment that is first used late or last used early, and beside an explicit dependency elsewhere.
// - Attachments that stay on the tile through their transitions, on several bins and on a megapixel.
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

namespace vksubpass {

SUITE(layouts, "Automatic layout transitions take their place within explicit and implicit dependencies.") {
    const auto with = [](Scenario scenario, Layouts layouts) {
        scenario.layouts = layouts;
        return scenario;
    };
    for (const Hazard& pair : hazards()) {
        if (pair.on_attachment() && pair.first.type->use != pair.second.type->use)
            add(pair.name(), with(pair.across(), Layouts::optimal));
    }
    for (const Hazard& pair :
         {hazard("color_write", "color_input_read"), hazard("color_input_read", "color_write"),
          hazard("depth_late_write", "depth_input_read"), hazard("depth_input_read", "depth_early_write"),
          hazard("stencil_late_write", "stencil_input_read")}) {
        Scenario scenario = with(pair.across({.flags = by_region}), Layouts::transitioned);
        scenario.size = wide;
        add("wide_" + pair.name(), scenario);
    }
    // A driver that compresses the attachment must undo that for the transition.
    for (const Hazard& pair : {hazard("color_write", "fragment_sampled_read", Boundary::outgoing),
                               hazard("depth_late_write", "depth_sampled_read", Boundary::outgoing)}) {
        Scenario scenario = with(pair.distant().across(), Layouts::optimal);
        scenario.size = megapixel;
        scenario.spelling = Spelling::rp2;
        add("megapixel_outgoing_" + pair.name(), scenario);
    }
    for (const Boundary boundary : {Boundary::incoming, Boundary::outgoing}) {
        for (const Hazard& pair : hazards(boundary)) {
            const OperationType& inside = *(boundary == Boundary::incoming ? pair.second : pair.first).type;
            const OperationType& outside = *(boundary == Boundary::incoming ? pair.first : pair.second).type;
            const bool usual = (outside.use == Use::transfer && outside.effect != Effect::fill) ||
                               (outside.use == Use::sampled_image && outside.stage == ShaderStage::fragment);
            if (inside.is_attachment() && usual)
                add(pair.name_with_boundary(), with(pair.distant().across(), Layouts::optimal));
        }
    }

    for (const OperationType& type : operation_types()) {
        if (type.use != Use::attachment && type.use != Use::input_attachment)
            continue;
        const Operation use = {.type = &type};
        const auto add_implicit = [&](const std::string& name, Scenario scenario) {
            add("implicit_" + name + type.name, with(std::move(scenario), Layouts::transitioned));
        };
        add_implicit("", {.subpasses = {{use}}});
        add_implicit("late_", {.subpasses = {{op("vertex_buffer_read", 1)}, {use}}});
        add_implicit("early_", {.subpasses = {{use}, {op("vertex_buffer_read", 1)}}});
        // An explicit dependency replaces the implicit one of its own subpass only.
        add("implicit_beside_explicit_" + type.name,
            with({.before = {op("color_copy_write", 1)},
                  .subpasses = {{op("color_input_read", 1)}, {use}, {op("color_write", 2)}},
                  .after = {op("color_copy_read", 2)},
                  .dependencies = {{.src = external, .dst = 0}, {.src = 2, .dst = external}}},
                 Layouts::transitioned));
    }
}

} // namespace vksubpass
