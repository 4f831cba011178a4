// Dependencies as a graph. Each shape is tried with a handful of hazards, and `filler` keeps other subpasses busy.
// - Subpasses that are skipped, with the attachment preserved; chains, whose order is only transitive.
// - Fan-in, fan-out and diamonds; two dependencies for one pair, each needed; the needed one among many.
// - External dependencies to and from middle subpasses, and chains that run through the boundary.
// - A consumer that has read the stale value before; a pass of 64 subpasses.
#include "judges/scenario_suite.hpp"

namespace vksubpass {

namespace {

Operation filler(uint32_t resource) {
    return op("color_write", resource);
}

Operation on(Operation operation, uint32_t resource) {
    operation.resource = resource;
    return operation;
}

// The middle of a chain: only execution, through stages that every draw has.
constexpr spec::Scope vertex = {stage::vertex_shader}, fragment = {stage::fragment_shader};

} // namespace

SUITE(shapes, "Dependencies that skip subpasses, form chains, branch and join.") {
    for (const Hazard& pair :
         {hazard("color_write", "color_input_read"), hazard("depth_early_write", "depth_late_test"),
          hazard("depth_late_write", "depth_input_read"), hazard("stencil_early_write", "stencil_early_test"),
          hazard("color_blend", "color_blend"), hazard("fragment_buffer_write", "vertex_buffer_read"),
          hazard("vertex_image_write", "fragment_sampled_read"), hazard("fragment_buffer_write", "indirect_read"),
          hazard("vertex_buffer_read", "fragment_buffer_write"),
          hazard("fragment_image_write", "vertex_image_write")}) {
        const Operation first = pair.first, second = mirrored(pair.second);
        const std::string name = "_" + pair.name();
        add("skip" + name, {.subpasses = {{first}, {filler(1)}, {second}}, .dependencies = {{.src = 0, .dst = 2}}});
        add("skip_and_preserve" + name, {.subpasses = {{first, filler(1)},
                                                       {op("color_input_read", 1), filler(2)},
                                                       {second, op("color_input_read", 2)}},
                                         .dependencies = {{.src = 0, .dst = 1, .flags = by_region},
                                                          {.src = 1, .dst = 2, .flags = by_region},
                                                          {.src = 0, .dst = 2}}});
        add("late" + name,
            {.subpasses = {{filler(1)}, {filler(2)}, {first}, {second}}, .dependencies = {{.src = 2, .dst = 3}}});
        add("chain" + name,
            {.subpasses = {{first}, {filler(1)}, {second}},
             .dependencies = {{.src = 0, .dst = 1, .dst_scope = vertex}, {.src = 1, .dst = 2, .src_scope = vertex}}});
        add("long_chain_backwards" + name,
            {.subpasses = {{first}, {filler(1)}, {filler(2)}, {second}},
             .dependencies = {{.src = 2, .dst = 3, .src_scope = fragment},
                              {.src = 1, .dst = 2, .src_scope = fragment, .dst_scope = vertex},
                              {.src = 0, .dst = 1, .dst_scope = vertex}}});
        add("interleaved" + name, {.subpasses = {{first}, {on(first, 1)}, {second}, {on(second, 1)}},
                                   .dependencies = {{.src = 0, .dst = 2}, {.src = 1, .dst = 3}}});
        add_if_possible("fan_in" + name, {.subpasses = {{first}, {on(first, 1)}, {second, on(second, 1)}},
                                          .dependencies = {{.src = 0, .dst = 2}, {.src = 1, .dst = 2}}});
        add_if_possible("fan_out" + name, {.subpasses = {{first, on(first, 1)}, {second}, {on(second, 1)}},
                                           .dependencies = {{.src = 0, .dst = 1}, {.src = 0, .dst = 2}}});

        Scenario crowded = pair.distant().across();
        for (uint32_t index = 0; index < 40; ++index)
            crowded.dependencies.insert(crowded.dependencies.begin(),
                                        {.src = 0,
                                         .dst = 1,
                                         .src_scope = {stage::top_of_pipe},
                                         .dst_scope = index % 2 == 0 ? vertex : fragment});
        add("last_of_many" + name, crowded);

        if (pair.is_read_after_write() && !second.type->writes()) {
            // Two subpasses that test against one attachment may need a dependency between them.
            if (second.type->use != Use::attachment)
                add("diamond" + name, {.subpasses = {{first}, {second}, {second}, {first}},
                                       .dependencies = {{.src = 0, .dst = 1},
                                                        {.src = 0, .dst = 2},
                                                        {.src = 1, .dst = 3},
                                                        {.src = 2, .dst = 3},
                                                        {.src = 0, .dst = 3}}});
            // The first read leaves the stale value in whatever caches the second goes through.
            add("primed" + name, {.subpasses = {{second}, {first}, {second}},
                                  .dependencies = {{.src = 0, .dst = 1}, {.src = 1, .dst = 2}}});
        }
    }

    const Operation buffer_write = op("fragment_buffer_write", 0), buffer_read = op("vertex_buffer_read", 0);
    const Operation image_write = op("vertex_image_write", 1), image_read = mirrored(op("fragment_sampled_read", 1));
    const Dependency for_buffer = {
        .src = 0, .dst = 1, .src_scope = buffer_write.type->scope, .dst_scope = buffer_read.type->scope};
    const Dependency for_image = {
        .src = 0, .dst = 1, .src_scope = image_write.type->scope, .dst_scope = image_read.type->scope};
    add("two_for_one_pair", {.subpasses = {{buffer_write, image_write}, {buffer_read, image_read}},
                             .dependencies = {for_buffer, for_image}});
    add("two_for_one_pair_swapped", {.subpasses = {{buffer_write, image_write}, {buffer_read, image_read}},
                                     .dependencies = {for_image, for_buffer}});
    add("one_for_two_hazards", {.subpasses = {{buffer_write, image_write}, {buffer_read, image_read}},
                                .dependencies = {{.src = 0, .dst = 1}}});
    add("fan_out_to_three_readers",
        {.subpasses = {{buffer_write}, {buffer_read}, {op("fragment_uniform_read")}, {op("attribute_read")}},
         .dependencies = {{.src = 0, .dst = 1}, {.src = 0, .dst = 2}, {.src = 0, .dst = 3}}});
    add("diamond_of_three_resources",
        {.subpasses = {{buffer_write},
                       {buffer_read, image_write},
                       {op("attribute_read"), filler(2)},
                       {image_read, op("color_input_read", 2)}},
         .dependencies = {{.src = 0, .dst = 1}, {.src = 0, .dst = 2}, {.src = 1, .dst = 3}, {.src = 2, .dst = 3}}});
    add("color_and_depth_to_resolves", {.subpasses = {{op("color_write", 0), op("depth_late_write", 1)},
                                                      {op("color_resolve_read", 0), op("depth_resolve_read", 1)}},
                                        .dependencies = {{.src = 0, .dst = 1}}});
    add("color_and_depth_resolves_to_inputs",
        {.subpasses = {{op("color_resolve_write", 0), op("depth_resolve_write", 1)},
                       {op("color_input_read", 0), op("depth_input_read", 1)}},
         .dependencies = {{.src = 0, .dst = 1}}});

    for (const Hazard& pair : {hazard("compute_buffer_write", "vertex_buffer_read", Boundary::incoming),
                               hazard("color_copy_write", "color_input_read", Boundary::incoming),
                               hazard("depth_transfer_clear", "depth_early_test", Boundary::incoming),
                               hazard("compute_sampled_read", "color_write", Boundary::incoming)}) {
        const Operation second = mirrored(pair.second);
        add("into_middle_" + pair.name(), {.before = {pair.first},
                                           .subpasses = {{filler(1)}, {second}, {filler(2)}},
                                           .dependencies = {{.src = external, .dst = 1}}});
        add("into_last_" + pair.name(), {.before = {pair.first},
                                         .subpasses = {{filler(1)}, {second}},
                                         .dependencies = {{.src = external, .dst = 1}}});
        add("chain_in_" + pair.name(), {.before = {pair.first},
                                        .subpasses = {{filler(1)}, {second}},
                                        .dependencies = {{.src = external, .dst = 0, .dst_scope = vertex},
                                                         {.src = 0, .dst = 1, .src_scope = vertex}}});
    }
    for (const Hazard& pair : {hazard("fragment_buffer_write", "compute_buffer_read", Boundary::outgoing),
                               hazard("color_write", "color_copy_read", Boundary::outgoing),
                               hazard("depth_late_write", "depth_sampled_read", Boundary::outgoing),
                               hazard("vertex_uniform_read", "buffer_fill", Boundary::outgoing)}) {
        const Operation second = mirrored(pair.second);
        add("out_of_middle_" + pair.name(), {.subpasses = {{filler(1)}, {pair.first}, {filler(2)}},
                                             .after = {second},
                                             .dependencies = {{.src = 1, .dst = external}}});
        add("out_of_first_" + pair.name(), {.subpasses = {{pair.first}, {filler(1)}},
                                            .after = {second},
                                            .dependencies = {{.src = 0, .dst = external}}});
        add("chain_out_" + pair.name(), {.subpasses = {{pair.first}, {filler(1)}},
                                         .after = {second},
                                         .dependencies = {{.src = 0, .dst = 1, .dst_scope = vertex},
                                                          {.src = 1, .dst = external, .src_scope = vertex}}});
    }
    add("in_and_out", {.before = {op("compute_buffer_write", 0)},
                       .subpasses = {{buffer_read, image_write}},
                       .after = {op("compute_image_read", 1)},
                       .dependencies = {{.src = external, .dst = 0}, {.src = 0, .dst = external}}});
    add("two_in_and_two_out", {.before = {op("compute_buffer_write", 0), op("color_copy_write", 1)},
                               .subpasses = {{buffer_read, op("fragment_buffer_write", 2)}, {image_read, filler(3)}},
                               .after = {op("buffer_copy_read", 2), op("compute_sampled_read", 3)},
                               .dependencies = {{.src = external, .dst = 0},
                                                {.src = external, .dst = 1},
                                                {.src = 0, .dst = external},
                                                {.src = 1, .dst = external}}});

    Scenario attachments = {.size = {8, 8}}, storage = {.size = {8, 8}};
    for (uint32_t subpass = 0; subpass < 64; ++subpass) {
        attachments.subpasses.push_back({subpass % 2 == 0 ? op("color_write") : op("color_input_read")});
        storage.subpasses.push_back({subpass % 2 == 0 ? buffer_write : buffer_read});
        if (subpass > 0) {
            attachments.dependencies.push_back({.src = subpass - 1, .dst = subpass, .flags = by_region});
            storage.dependencies.push_back({.src = subpass - 1, .dst = subpass});
        }
    }
    add("64_subpasses_of_attachments", attachments);
    add("64_subpasses_of_storage", storage);
}

} // namespace vksubpass
