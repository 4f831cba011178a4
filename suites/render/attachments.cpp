// Attachments as applications describe them, each beside a dependency that the case rests on.
// - Every load operation with every store operation, between subpasses; those that write, against work outside.
// - Depth and stencil of one image: operations of their own, and one read while the other is written.
// - Transient attachments. Read-only depth, also while it is sampled, and in two subpasses with nothing between them.
// - An attachment that the pass leaves alone, and one that no subpass uses but whose layout changes.
// - Attachments and images that share memory. Mip levels, base layers, imageless framebuffers.
// - Up to eight colour and input attachments, in one draw and in a draw each.
#include "judges/scenario_suite.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

constexpr std::pair<std::string_view, VkAttachmentLoadOp> loads[] = {
    {"load", load_op::load}, {"clear", load_op::clear}, {"dont_care", load_op::dont_care}, {"none", load_op::none}};
constexpr std::pair<std::string_view, VkAttachmentStoreOp> stores[] = {
    {"store", store_op::store}, {"dont_care", store_op::dont_care}, {"none", store_op::none}};

constexpr spec::Scope everything = {stage::all_commands, memory::memory_read | memory::memory_write};

// What keeps an attachment on the tile.
std::vector<Hazard> on_tile() {
    return {hazard("color_write", "color_input_read"), hazard("depth_early_write", "depth_input_read"),
            hazard("depth_late_write", "depth_early_test"), hazard("stencil_late_write", "stencil_input_read"),
            hazard("stencil_early_write", "stencil_late_test")};
}

Scenario with(Scenario scenario, std::vector<Attachment> attachments, Layouts layouts = Layouts::optimal) {
    scenario.attachments = std::move(attachments);
    scenario.layouts = layouts;
    return scenario;
}

Scenario by_region_with(const Hazard& pair, const Attachment& attachment) {
    return with(pair.across({.flags = by_region}), {attachment});
}

Dependency local(uint32_t src, uint32_t dst) {
    return {.src = src, .dst = dst, .flags = by_region};
}

void add_operations(ScenarioList& list) {
    for (const auto& [load_name, load] : loads) {
        for (const auto& [store_name, store] : stores) {
            for (const Hazard& pair : on_tile())
                list.add(fmt::format("{}_{}_{}", load_name, store_name, pair.name()),
                         by_region_with(pair, {.load_op = load, .store_op = store}));
        }
    }
    for (const std::string aspect : {"color", "depth", "stencil"}) {
        const std::string write = aspect == "color" ? "color_write" : aspect + "_late_write";
        for (const std::string transfer : {"_copy_write", "_copy_read"}) {
            for (const auto& [name, load] : std::span(loads).subspan(1)) {
                const Hazard pair = hazard(aspect + transfer, write, Boundary::incoming);
                list.add(fmt::format("incoming_{}_{}", name, pair.name()),
                         with(pair.across(), {{.load_op = load}}, Layouts::general));
            }
        }
        for (const auto& [name, store] : std::span(stores).subspan(1)) {
            const Hazard pair = hazard(write, aspect + "_copy_write", Boundary::outgoing);
            list.add(fmt::format("outgoing_{}_{}", name, pair.name()),
                     with(pair.across(), {{.store_op = store}}, Layouts::general));
        }
        // Without a store, the dependency has to cover the reads themselves.
        const Hazard reading = hazard(aspect + "_input_read", aspect + "_copy_write", Boundary::outgoing);
        list.add("outgoing_none_" + reading.name(),
                 with(reading.across(), {{.store_op = store_op::none}}, Layouts::general));
        list.add("left_alone_" + aspect,
                 {.attachments = {{}, {.load_op = load_op::none, .store_op = store_op::none}},
                  .subpasses = {{op("color_write"), op(aspect + "_load", 1)}, {op("color_input_read")}},
                  .dependencies = {local(0, 1)}});
    }
}

void add_depth_with_stencil(ScenarioList& list) {
    for (const auto& [load_name, load] : loads) {
        for (const auto& [store_name, store] : stores) {
            // The aspect that is not written keeps what its own load gave it.
            const auto reading_both = [&](std::string_view write, Attachment attachment) {
                return with({.subpasses = {{op(write)}, {op("depth_input_read"), op("stencil_input_read")}},
                             .dependencies = {local(0, 1)}},
                            {attachment});
            };
            list.add(fmt::format("depth_{}_{}_beside_kept_stencil", load_name, store_name),
                     reading_both("depth_early_write", {.load_op = load,
                                                        .store_op = store,
                                                        .stencil_load_op = load_op::load,
                                                        .stencil_store_op = store_op::store}));
            list.add(fmt::format("stencil_{}_{}_beside_kept_depth", load_name, store_name),
                     reading_both("stencil_early_write", {.stencil_load_op = load, .stencil_store_op = store}));
        }
    }
    const std::vector<Operation> both = one_draw({op("depth_early_write"), op("stencil_early_write")});
    for (const auto& [name, layouts] :
         {std::pair("combined", Layouts::read_only), std::pair("separate", Layouts::separate)}) {
        const auto add = [&](std::string_view what, std::vector<Operation> second, std::vector<Operation> third) {
            list.add(fmt::format("{}_layouts_{}", name, what),
                     {.subpasses = {both, std::move(second), std::move(third)},
                      .dependencies = {local(0, 1), local(1, 2), local(0, 2)},
                      .layouts = layouts});
        };
        add("read_depth_write_stencil", {op("depth_input_read"), op("stencil_late_write")}, {op("stencil_input_read")});
        add("read_stencil_write_depth", {op("stencil_input_read"), op("depth_late_write")}, {op("depth_input_read")});
        add("test_depth_write_stencil", one_draw({op("depth_early_test"), op("stencil_early_write")}),
            {op("stencil_early_test")});
        add("test_stencil_write_depth", one_draw({op("stencil_early_test"), op("depth_early_write")}),
            {op("depth_early_test")});
    }
}

void add_transient(ScenarioList& list) {
    for (const Hazard& pair : on_tile()) {
        list.add("transient_" + pair.name(), by_region_with(pair, {.transient = true}));
        list.add("transient_cleared_" + pair.name(),
                 by_region_with(pair, {.load_op = load_op::clear, .transient = true}));
        list.add("transient_multisampled_" + pair.name(),
                 by_region_with(pair, {.multisampled = true, .transient = true}));
        list.add("transient_global_" + pair.name(), with(pair.across(), {{.transient = true}}));
    }
}

void add_read_only_depth(ScenarioList& list) {
    const Operation write = op("depth_late_write"), test = op("depth_early_test"), sample = op("depth_sampled_read"),
                    input = op("depth_input_read");
    for (const auto& [name, layouts] :
         {std::pair("read_only", Layouts::read_only), std::pair("depth_read_only", Layouts::separate)}) {
        const auto add = [&](std::string_view what, Scenario scenario, VkAttachmentStoreOp store) {
            list.add(fmt::format("{}_{}", name, what), with(std::move(scenario), {{.store_op = store}}, layouts));
        };
        add("test", {.subpasses = {{write}, {test}}, .dependencies = {local(0, 1)}}, store_op::store);
        add("test_beside_input", {.subpasses = {{write}, {test, input}}, .dependencies = {local(0, 1)}},
            store_op::store);
        add("then_written", {.subpasses = {{test}, {write}}, .dependencies = {local(0, 1)}}, store_op::store);
        add("test_and_sample",
            {.before = {write}, .subpasses = {{test, mirrored(sample)}}, .dependencies = {{.src = external, .dst = 0}}},
            store_op::none);
        add("test_and_sample_in_one_draw",
            {.before = {write}, .subpasses = {one_draw({test, sample})}, .dependencies = {{.src = external, .dst = 0}}},
            store_op::none);
        add("sample_then_written_outside",
            {.subpasses = {{test, sample}}, .after = {write}, .dependencies = {{.src = 0, .dst = external}}},
            store_op::none);
        add("in_two_unordered_subpasses",
            {.before = {write},
             .subpasses = {{test}, {input}},
             .dependencies = {{.src = external, .dst = 0}, {.src = external, .dst = 1}}},
            store_op::none);
    }
}

// No dependency is said to order the transition of such an attachment, so barriers do.
void add_unused(ScenarioList& list) {
    for (const auto& [aspect, reader] :
         {std::pair("color", "fragment_sampled_read"), std::pair("depth", "depth_compute_read")}) {
        list.add(
            fmt::format("unused_{}_changes_layout", aspect),
            {.attachments = {{}, {.unused = true}},
             .before = {op(fmt::format("{}_copy_write", aspect), 1), link("pipeline_barrier", everything, everything)},
             .subpasses = {{op("color_write")}, {op("color_input_read")}},
             .after = {link("pipeline_barrier", everything, everything), op(reader, 1)},
             .dependencies = {local(0, 1)},
             .layouts = Layouts::optimal});
    }
}

void add_shared_memory(ScenarioList& list) {
    const auto in_turn = [](Operation write, Operation read, Attachment first, Attachment second) {
        second.memory_of = 0;
        write.resource = read.resource = 1;
        return with({.subpasses = {{op("color_write")}, {op("color_input_read")}, {write}, {read}},
                     .dependencies = {local(0, 1), {.src = 1, .dst = 2}, local(2, 3)}},
                    {first, second});
    };
    const Operation write = op("color_write"), read = op("color_input_read");
    list.add("aliased_alike", in_turn(write, read, {}, {}));
    list.add("aliased_in_another_format",
             in_turn(write, read, {}, {.format = VK_FORMAT_R16G16B16A16_SFLOAT, .load_op = load_op::clear}));
    list.add("aliased_transient",
             in_turn(write, read, {.transient = true}, {.load_op = load_op::clear, .transient = true}));
    list.add("aliased_color_then_depth", in_turn(op("depth_late_write"), op("depth_input_read"), {}, {}));
    for (const std::string earlier : {"compute_sampled_read", "color_copy_read", "color_input_read"})
        list.add("memory_taken_over_from_" + earlier, {.attachments = {{}, {.load_op = load_op::clear, .memory_of = 0}},
                                                       .before = {op(earlier)},
                                                       .subpasses = {{op("color_write", 1)}},
                                                       .dependencies = {{.src = external, .dst = 0}},
                                                       .layouts = Layouts::optimal});
}

void add_views(ScenarioList& list) {
    for (const Hazard& pair : on_tile()) {
        list.add("mip_level2_" + pair.name(), by_region_with(pair, {.mip_level = 2}));
        list.add("base_layer3_" + pair.name(), by_region_with(pair, {.base_layer = 3}));
        Scenario views = by_region_with(pair, {.mip_level = 1, .base_layer = 1});
        views.view_masks = {0b11, 0b11};
        list.add("multiview_from_layer1_" + pair.name(), views);
        Scenario imageless = by_region_with(pair, {});
        imageless.imageless = true;
        list.add("imageless_" + pair.name(), imageless);
    }
    // Each part of the image is in a layout of its own.
    const Scenario onward = {.subpasses = {{op("color_write")},
                                           one_draw({op("color_input_read"), op("color_write", 1)}),
                                           {op("color_input_read", 1)}},
                             .dependencies = {local(0, 1), local(1, 2)}};
    list.add("from_level_to_level", with(onward, {{}, {.mip_level = 1, .image_of = 0}}));
    list.add("from_layer_to_layer", with(onward, {{.base_layer = 1}, {.image_of = 0}}));
}

void add_many(ScenarioList& list) {
    for (uint32_t count = 3; count <= 8; ++count) {
        std::vector<Operation> writes, reads;
        for (uint32_t resource = 0; resource < count; ++resource) {
            writes.push_back(op("color_write", resource));
            reads.push_back(op("color_input_read", resource));
        }
        list.add(fmt::format("{}_inputs_in_one_draw", count), {.subpasses = {one_draw(writes), one_draw(reads)},
                                                               .dependencies = {local(0, 1)},
                                                               .layouts = Layouts::optimal});
        list.add(fmt::format("{}_inputs_in_a_draw_each", count),
                 {.subpasses = {writes, reads}, .dependencies = {local(0, 1)}});
        // All but the last input come from outside the pass.
        list.add(fmt::format("{}_inputs_of_which_the_last_is_written", count),
                 {.subpasses = {{writes.back()}, one_draw(reads)}, .dependencies = {local(0, 1)}});
    }
}

} // namespace

SUITE(attachments,
      "Load and store operations, transient, read-only, aliased and many attachments around a dependency.") {
    for (const auto add_group : {add_operations, add_depth_with_stencil, add_transient, add_read_only_depth, add_unused,
                                 add_shared_memory, add_views, add_many})
        add_group(*this);
}

} // namespace vksubpass
