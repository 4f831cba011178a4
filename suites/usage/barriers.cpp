// A pipeline barrier inside a subpass must lie within a self-dependency of that subpass, and has rules of its own.
// Its stages, accesses and flags are equal to, inside and outside those of one or several self-dependencies; scopes
// count, not bits, so a logically earlier stage or a part of a compound flag is inside. Each with both commands.
#include "judges/usage_suite.hpp"
#include "spec/flag_rules.hpp"

namespace vksubpass::usage {
namespace {

using spec::SubpassBarrier;
using Kind = SubpassBarrier::Kind;

constexpr Scope vertex_write{stage::vertex_shader, memory::shader_write},
    vertex_read{stage::vertex_shader, memory::shader_read};
constexpr Scope fragment_write{stage::fragment_shader, memory::shader_write},
    fragment_read{stage::fragment_shader, memory::shader_read};
constexpr Masks feedback{{stage::color_attachment_output, memory::color_attachment_write},
                         {stage::fragment_shader, memory::input_attachment_read}};

Dependency self(Masks masks, VkDependencyFlags flags = 0, uint32_t subpass = 0) {
    return {.src = subpass, .dst = subpass, .masks = masks, .flags = flags};
}

// Adds each case for one of the two commands, where that can express it.
struct Command {
    Cases& cases;
    bool legacy;

    template <auto add>
    const Command& with(const std::string& name, Plan plan, SubpassBarrier barrier, Cases::Source source) const {
        barrier.legacy = legacy;
        const auto fits = [](const Masks& masks) { return is_legacy(masks.src) && is_legacy(masks.dst); };
        plan.call = barrier;
        if (!legacy || std::ranges::all_of(barrier.barriers, fits))
            (cases.*add)(name + (legacy ? "_cmd1" : "_cmd2"), std::move(plan), source);
        return *this;
    }
    const Command& invalid(const std::string& name, Plan plan, SubpassBarrier barrier,
                           Cases::Source source = Cases::Source::current()) const {
        return with<&Cases::invalid>(name, std::move(plan), std::move(barrier), source);
    }
    const Command& valid(const std::string& name, Plan plan, SubpassBarrier barrier,
                         Cases::Source source = Cases::Source::current()) const {
        return with<&Cases::valid>(name, std::move(plan), std::move(barrier), source);
    }
    const Command& unclear(const std::string& name, Plan plan, SubpassBarrier barrier,
                           Cases::Source source = Cases::Source::current()) const {
        return with<&Cases::unclear>(name, std::move(plan), std::move(barrier), source);
    }
    const Command& cell(const std::string& name, Plan plan, SubpassBarrier barrier,
                        Cases::Source source = Cases::Source::current()) const {
        return with<&Cases::cell>(name, std::move(plan), std::move(barrier), source);
    }
};

void presence(const Command& command) {
    constexpr Masks masks{vertex_write, vertex_read};
    command.invalid("no_dependency", {}, {.barriers = {masks}})
        .invalid("forward_dependency_only", {.dependencies = {{.src = 0, .dst = 1, .masks = masks}}},
                 {.barriers = {masks}})
        .invalid("self_dependency_of_other_subpass", {.dependencies = {self(masks)}},
                 {.subpass = 1, .barriers = {masks}})
        .valid("self_dependency_of_second_subpass", {.dependencies = {self(masks, 0, 1)}},
               {.subpass = 1, .barriers = {masks}});
}

// Every pair of scopes, one in the dependency and one in the barrier, on each side.
void scopes(const Command& command) {
    constexpr Scope stages[] = {{stage::none},
                                {stage::top_of_pipe},
                                {stage::draw_indirect},
                                {stage::vertex_input},
                                {stage::index_input},
                                {stage::vertex_shader},
                                {stage::pre_rasterization_shaders},
                                {stage::early_fragment_tests},
                                {stage::fragment_shader},
                                {stage::vertex_shader | stage::fragment_shader},
                                {stage::all_graphics},
                                {stage::bottom_of_pipe}};
    constexpr spec::Accesses accesses[] = {memory::none,
                                           memory::shader_read,
                                           memory::shader_storage_read,
                                           memory::uniform_read,
                                           memory::shader_write,
                                           memory::shader_storage_write,
                                           memory::shader_read | memory::shader_write,
                                           memory::memory_read,
                                           memory::memory_write};
    for (const Side& side : sides) {
        // A source in framebuffer space needs such a destination, and any destination may follow the vertex shader.
        const Scope other = side.source ? Scope{stage::fragment_shader} : plain;
        const auto add = [&](const std::string& name, Scope outer, Scope inner) {
            command.cell(side.name + "_" + name, {.dependencies = {self(side.masks(outer, other), by_region)}},
                         {.flags = by_region, .barriers = {side.masks(inner, other)}});
        };
        for (const Scope outer : stages)
            for (const Scope inner : stages)
                add(stage_word(inner.stages) + "_within_" + stage_word(outer.stages), outer, inner);
        for (const spec::Accesses outer : accesses)
            for (const spec::Accesses inner : accesses)
                add("access_" + access_word(inner) + "_within_" + access_word(outer), {plain.stages, outer},
                    {plain.stages, inner});
    }
    const Scope mesh_write{stage::mesh_shader, memory::shader_write};
    command.valid("src_mesh_shader_within_pre_rasterization_shaders",
                  {.dependencies = {self({{stage::pre_rasterization_shaders, memory::shader_write}, fragment_read})}},
                  {.barriers = {{mesh_write, fragment_read}}});
    // An access scope has no logically earlier or later stages.
    command
        .invalid("src_write_in_earlier_stage", {.dependencies = {self({fragment_write, fragment_read}, by_region)}},
                 {.flags = by_region, .barriers = {{vertex_write, fragment_read}}})
        .invalid("dst_read_in_later_stage", {.dependencies = {self({vertex_write, vertex_read})}},
                 {.barriers = {{vertex_write, fragment_read}}});
}

void flags(const Command& command) {
    const std::pair<std::string, VkDependencyFlags> choices[] = {{"no_flag", 0},
                                                                 {"by_region", by_region},
                                                                 {"view_local", view_local},
                                                                 {"both_flags", by_region | view_local},
                                                                 {"device_group", VK_DEPENDENCY_DEVICE_GROUP_BIT}};
    for (const auto& [outer_name, outer] : choices)
        for (const auto& [inner_name, inner] : choices)
            command.cell(inner_name + "_within_" + outer_name,
                         {.dependencies = {between(0, 0, outer)}, .views = {0b1, 0b1}},
                         {.flags = inner, .barriers = {{plain, plain}}});
    command
        .invalid("global_with_two_views", {.dependencies = {between(0, 0, view_local)}, .views = {0b11, 0b11}},
                 {.barriers = {{plain, plain}}})
        // Only beside a self-dependency that is itself invalid does this barrier break no second rule.
        .invalid("global_with_two_views_in_invalid_pass", {.dependencies = {between(0, 0)}, .views = {0b11, 0b11}},
                 {.barriers = {{plain, plain}}})
        .valid("view_local_with_two_views", {.dependencies = {between(0, 0, view_local)}, .views = {0b11, 0b11}},
               {.flags = view_local, .barriers = {{plain, plain}}});
}

void several_dependencies(const Command& command) {
    constexpr Masks to_vertex{vertex_write, vertex_read}, to_fragment{vertex_write, fragment_read};
    constexpr Masks to_uniform{vertex_write, {stage::vertex_shader, memory::uniform_read}};
    command
        .invalid("stages_of_one_accesses_of_other", {.dependencies = {self({plain, plain}), self(to_fragment)}},
                 {.barriers = {to_vertex}})
        .invalid("masks_of_one_flags_of_other", {.dependencies = {self(to_vertex, by_region), self({plain, plain})}},
                 {.barriers = {to_vertex}})
        .invalid("src_of_one_dst_of_other", {.dependencies = {self({vertex_write, plain}), self({plain, vertex_read})}},
                 {.barriers = {to_vertex}})
        .invalid("second_barrier_outside", {.dependencies = {self(to_vertex)}}, {.barriers = {to_vertex, to_uniform}})
        .valid("within_first_of_two", {.dependencies = {self(to_vertex), self(to_fragment)}}, {.barriers = {to_vertex}})
        .valid("within_second_of_two", {.dependencies = {self(to_fragment), self(to_vertex)}},
               {.barriers = {to_vertex}})
        .unclear("each_barrier_within_its_own", {.dependencies = {self(to_vertex), self(to_uniform)}},
                 {.barriers = {to_vertex, to_uniform}});
    Dependency decoyed = chained(self({plain, plain}));
    decoyed.masks = to_vertex;
    command.invalid("within_ignored_masks_only", {.dependencies = {decoyed}}, {.barriers = {to_vertex}});
}

// Most of these cannot be broken alone, since no valid self-dependency would cover the barrier.
void stages_of_barriers(const Command& command) {
    const Plan by_regions{.dependencies = {self({fragment_write, fragment_read}, by_region)}};
    command
        .invalid("leaves_framebuffer_space", by_regions,
                 {.flags = by_region, .barriers = {{fragment_write, vertex_read}}})
        .invalid("global_in_framebuffer_space", by_regions, {.barriers = {{fragment_write, fragment_read}}})
        .valid("by_region_in_framebuffer_space", by_regions,
               {.flags = by_region, .barriers = {{fragment_write, fragment_read}}});
    const auto all_graphics = [](VkDependencyFlags flags) {
        return Plan{.dependencies = {self({{stage::all_graphics}, {stage::all_graphics}}, flags)}};
    };
    const Plan all_commands{.dependencies = {self({plain, {stage::all_commands}})}};
    constexpr Masks fragments{{stage::fragment_shader}, {stage::fragment_shader}};
    command
        .invalid("second_barrier_leaves_framebuffer_space", all_graphics(by_region),
                 {.flags = by_region, .barriers = {fragments, {plain, plain}}})
        .invalid("leaves_framebuffer_space_within_all_graphics", all_graphics(by_region),
                 {.flags = by_region, .barriers = {{fragments.src, plain}}})
        .invalid("global_in_framebuffer_space_within_all_graphics", all_graphics(0), {.barriers = {fragments}})
        .invalid("dst_compute_shader_within_all_commands", all_commands,
                 {.barriers = {{plain, {stage::compute_shader}}}})
        .invalid("dst_clear_within_all_graphics", all_graphics(by_region),
                 {.flags = by_region, .barriers = {{plain, {stage::clear}}}})
        .invalid("dst_copy_within_all_commands", all_commands, {.barriers = {{plain, {stage::copy}}}});
    for (const Side& side : sides) {
        for (const spec::Stages stages : {stage::compute_shader, stage::transfer, stage::copy, stage::host})
            command.invalid(side.name + "_" + stage_word(stages) + "_stage", {.dependencies = {between(0, 0)}},
                            {.barriers = {side.masks({stages})}});
        const Scope other = side.source ? fragments.dst : plain;
        command.invalid(
            side.name + "_unsupported_access",
            {.dependencies = {self(
                 side.masks({plain.stages | stage::color_attachment_output, memory::color_attachment_write}, other),
                 by_region)}},
            {.flags = by_region, .barriers = {side.masks({plain.stages, memory::color_attachment_write}, other)}});
    }
}

// Inside a self-dependency that has the access, only the barrier's own stage can be wrong for it.
void accesses_of_barriers(const Command& command) {
    for (const spec::FlagInfo& access : offered_accesses()) {
        if ((access.supported_by & spec::certain_stages(stage::all_graphics)) == 0)
            continue;
        const spec::Stages stages = (access.supported_by & plain.stages) != 0 ? stage::draw_indirect : plain.stages;
        for (const Side& side : sides) {
            Plan plan{.dependencies = {self(side.masks({stage::all_graphics, access.bit}))}};
            plan.spellings = is_legacy(Scope{0, access.bit}) ? rp2 : barrier2;
            command.cell(side.name + "_" + stage_word(stages) + "_with_" + access_word(access.bit), plan,
                         {.barriers = {side.masks({stages, access.bit})}});
        }
    }
    const Masks preprocessing{plain, {VK_PIPELINE_STAGE_2_COMMAND_PREPROCESS_BIT_NV}};
    command.invalid("dst_command_preprocess_extension_off",
                    {.dependencies = {self({plain, {stage::all_commands}})}, .off = {NV_device_generated_commands}},
                    {.barriers = {preprocessing}});
}

void resources(const Command& command) {
    const auto pass = [](Masks masks, std::vector<spec::Reference> inputs) {
        return Plan{
            .dependencies = {self(masks, by_region)},
            .rest = {.attachments = {{}, {}, {}}, .subpasses = {{.inputs = std::move(inputs), .colors = {{0}, {1}}}}}};
    };
    const Plan looped = pass(feedback, {{0}, {2}});
    const auto image = [](uint32_t attachment, VkImageLayout from = VK_IMAGE_LAYOUT_GENERAL,
                          VkImageLayout to = VK_IMAGE_LAYOUT_GENERAL, bool changes_family = false) {
        return SubpassBarrier{.flags = by_region,
                              .barriers = {feedback},
                              .kind = Kind::image,
                              .attachment = attachment,
                              .old_layout = from,
                              .new_layout = to,
                              .changes_queue_family = changes_family};
    };
    constexpr VkImageLayout other_layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    command.invalid("buffer", looped, {.flags = by_region, .barriers = {feedback}, .kind = Kind::buffer})
        .valid("memory", looped, {.flags = by_region, .barriers = {feedback}});
    command.invalid("image_of_colour_only", looped, image(1))
        .invalid("image_of_input_only", looped, image(2))
        .valid("image_of_colour_and_input", looped, image(0))
        .invalid("image_changes_layout", looped, image(0, VK_IMAGE_LAYOUT_GENERAL, other_layout))
        .invalid("image_changes_queue_family", looped, image(0, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL, true))
        .invalid("image_outside_dependency", pass({feedback.src, fragment_read}, {{0}}), image(0));
    if (command.legacy)
        command.invalid("image_in_other_layout", looped, image(0, other_layout, other_layout));
    SubpassBarrier to_compute = image(0);
    to_compute.barriers = {{plain, {stage::compute_shader}}};
    command.invalid("image_dst_compute_shader_within_all_commands", pass({plain, {stage::all_commands}}, {{0}}),
                    to_compute);
    for (const Side& side : sides) {
        for (const spec::Accesses access : {memory::input_attachment_read, memory::shader_sampled_read,
                                            memory::acceleration_structure_read, memory::memory_write}) {
            SubpassBarrier barrier = image(0);
            barrier.barriers = {side.masks({stage::fragment_shader, access}, {stage::fragment_shader})};
            command.valid("image_" + side.name + "_" + access_word(access), pass(barrier.barriers[0], {{0}}), barrier);
        }
    }
}

} // namespace

USAGE_SUITE(usage_barriers,
            "The layer allows a pipeline barrier in a subpass exactly where a self-dependency covers it.") {
    for (const bool legacy : {true, false}) {
        const Command command{cases, legacy};
        presence(command);
        scopes(command);
        flags(command);
        several_dependencies(command);
        stages_of_barriers(command);
        accesses_of_barriers(command);
        resources(command);
    }
    Command{cases, false}.invalid("feature_off",
                                  {.dependencies = {between(0, 0)}, .off = {synchronization2}, .spellings = rp1 | rp2},
                                  {.barriers = {{plain, plain}}});
}

} // namespace vksubpass::usage
