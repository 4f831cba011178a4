// A VkMemoryBarrier2 chained to a dependency replaces all four of its masks.
// Every other suite tries the chained spelling with the structure's own masks zero. This one tries:
// - those masks zero, and as decoys that are valid in themselves but order nothing that the case needs;
// - stages and accesses that exist only in 64 bits, which a driver that truncates them loses;
// - a VkMemoryBarrierAccessFlags3KHR before and after the barrier in the chain;
// - several dependencies, of which only some are chained.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(barrier2, "A chained VkMemoryBarrier2 replaces the masks of its dependency.") {
    const auto add_chained = [&](std::string name, Scenario scenario) {
        scenario.spelling = Spelling::barrier2;
        add(std::move(name), std::move(scenario));
    };
    const spec::Masks empty = {{stage::top_of_pipe}, {stage::bottom_of_pipe}};
    const spec::Masks misplaced = {{stage::draw_indirect, memory::indirect_command_read},
                                   {stage::color_attachment_output, memory::color_attachment_read}};

    for (const Boundary boundary : {Boundary::subpasses, Boundary::incoming, Boundary::outgoing}) {
        for (const Hazard& pair : each_operation(boundary)) {
            const std::string name = pair.name_with_boundary();
            if (boundary == Boundary::subpasses) {
                add_chained("zero_masks_" + name, pair.distant().across());
                add_chained("empty_decoy_" + name, pair.distant().across({.ignored_masks = empty}));
            }
            add_chained("misplaced_decoy_" + name, pair.distant().across({.ignored_masks = misplaced}));
        }
    }

    const spec::Scope pre_rasterization = {stage::pre_rasterization_shaders, needed};
    for (const Hazard& pair : each_operation()) {
        const auto is_pre_rasterization = [](const Operation& one) {
            return one.type->is_addressed() &&
                   (one.type->scope.stages & spec::expand_stages(stage::pre_rasterization_shaders)) != 0;
        };
        if (is_pre_rasterization(pair.first))
            add_chained("pre_rasterization_source_" + pair.name(),
                        pair.distant().across({.src_scope = pre_rasterization}));
        if (is_pre_rasterization(pair.second))
            add_chained("pre_rasterization_destination_" + pair.name(),
                        pair.distant().across({.dst_scope = pre_rasterization}));
    }

    for (const Hazard& pair :
         {hazard("color_write", "color_input_read"), hazard("depth_early_write", "depth_late_test"),
          hazard("fragment_buffer_write", "index_read"), hazard("vertex_image_write", "fragment_sampled_read"),
          hazard("vertex_buffer_read", "fragment_buffer_write"),
          hazard("buffer_copy_write", "attribute_read", Boundary::incoming),
          hazard("color_write", "color_copy_read", Boundary::outgoing)}) {
        add_chained("flags3_first_" + pair.name(),
                    pair.distant().across({.chain = Chain::flags3_then_barrier, .ignored_masks = empty}));
        add_chained("flags3_last_" + pair.name(),
                    pair.distant().across({.chain = Chain::barrier_then_flags3, .ignored_masks = empty}));
    }

    // Each bit of the number says whether one of three dependencies is chained.
    for (uint32_t chained = 1; chained < 7; ++chained) {
        Scenario scenario = {.subpasses = {{op("fragment_buffer_write", 0)},
                                           {op("vertex_buffer_read", 0), op("color_write", 1)},
                                           {op("color_input_read", 1), op("vertex_image_write", 2)},
                                           {mirrored(op("fragment_sampled_read", 2))}}};
        std::string name = "mixed";
        for (uint32_t index = 0; index < 3; ++index) {
            const bool is_chained = (chained >> index & 1) != 0;
            scenario.dependencies.push_back(
                {.src = index, .dst = index + 1, .chain = is_chained ? Chain::barrier : Chain::nothing});
            name += is_chained ? "_chained" : "_plain";
        }
        add_chained(name, scenario);
    }
}

} // namespace vksubpass
