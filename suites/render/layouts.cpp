// A render pass changes the layouts of its attachments within its dependencies, and a transition is itself a write.
// - Every hazard on an attachment with each use in its optimal layout, between subpasses and across the boundary.
// - Transitions at the start and end of the pass that only the implicit dependencies order: for colour, depth and
//   stencil, for an attachment that is first used late or last used early, and beside an explicit dependency elsewhere.
#include "judges/scenario_suite.hpp"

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
    for (const Boundary boundary : {Boundary::incoming, Boundary::outgoing}) {
        for (const Hazard& pair : hazards(boundary)) {
            const OperationType& inside = *(boundary == Boundary::incoming ? pair.second : pair.first).type;
            const OperationType& outside = *(boundary == Boundary::incoming ? pair.first : pair.second).type;
            const bool usual = (outside.use == Use::transfer && outside.effect != Effect::fill) ||
                               (outside.use == Use::sampled_image && outside.stage == ShaderStage::fragment);
            if (inside.is_attachment() && usual)
                add((boundary == Boundary::incoming ? "incoming_" : "outgoing_") + pair.name(),
                    with(pair.distant().across(), Layouts::optimal));
        }
    }

    for (const OperationType& type : operation_types()) {
        if (type.use != Use::attachment && type.use != Use::input_attachment)
            continue;
        const Operation use = {&type};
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
                  .dependencies = {{external, 0}, {2, external}}},
                 Layouts::transitioned));
    }
}

} // namespace vksubpass
