// Whole passes as applications write them, with the masks that they write, and the usual mistakes in each.
// The passes are for the driver and the layer. A mistake races, so it is for the layer alone.
// The four that begin with `khronos_` have the dependencies of the Vulkan Guide's synchronization examples.
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

namespace vksubpass {
namespace {

using namespace stage;
using namespace memory;

constexpr spec::Stages fragment_tests = early_fragment_tests | late_fragment_tests;
constexpr spec::Scope color_writes = {color_attachment_output, color_attachment_write};
constexpr spec::Scope depth_writes = {fragment_tests, depth_stencil_attachment_write};
constexpr spec::Scope depth_uses = {fragment_tests, depth_stencil_attachment_read | depth_stencil_attachment_write};
constexpr spec::Scope input_reads = {fragment_shader, input_attachment_read};
constexpr spec::Scope sampled_reads = {fragment_shader, shader_read};

constexpr Size window = {.width = wide.width, .height = 20};

const Attachment swapchain_image = {
    .name = "swapchain_image", .format = VK_FORMAT_B8G8R8A8_SRGB, .load_op = load_op::clear, .from_undefined = true};
const Attachment depth_buffer = {.name = "depth",
                                 .format = VK_FORMAT_D32_SFLOAT,
                                 .load_op = load_op::clear,
                                 .store_op = store_op::dont_care,
                                 .from_undefined = true};

Attachment on_tile(std::string_view name, VkFormat format, bool multisampled = false) {
    return {.name = name, .format = format, .multisampled = multisampled, .load_op = load_op::clear, .transient = true};
}

Operation write(uint32_t resource) {
    return op("color_write", resource);
}
Operation input(uint32_t resource) {
    return op("color_input_read", resource);
}
Operation test_and_write(uint32_t resource) {
    return op("depth_less_write", resource);
}
// A copy stands for what the presentation engine reads.
Operation present(uint32_t resource) {
    return op("color_copy_read", resource);
}
Operation acquired(spec::Stages wait_stages) {
    return link("semaphore", {all_commands}, {wait_stages});
}

Scenario khronos_depth_to_input() {
    return {.subpasses = {{op("depth_less_write")}, {op("depth_input_read")}},
            .dependencies = {
                {.src = 0, .dst = 1, .src_scope = depth_writes, .dst_scope = input_reads, .flags = by_region}}};
}

Scenario khronos_color_to_input() {
    return {.attachments = {{.format = VK_FORMAT_R8G8B8A8_UNORM}},
            .subpasses = {{write(0)}, {input(0)}},
            .dependencies = {
                {.src = 0, .dst = 1, .src_scope = color_writes, .dst_scope = input_reads, .flags = by_region}}};
}

Scenario khronos_shared_depth() {
    return {.attachments = {{.name = "depth", .load_op = load_op::clear, .from_undefined = true}},
            .before = {test_and_write(0)},
            .subpasses = {{test_and_write(0)}},
            .dependencies = {{.src = external,
                              .dst = 0,
                              .src_scope = {late_fragment_tests, depth_stencil_attachment_write},
                              .dst_scope = {early_fragment_tests, depth_uses.accesses}}}};
}

Scenario khronos_swapchain() {
    return {.attachments = {{.name = "swapchain_image", .format = VK_FORMAT_B8G8R8A8_UNORM, .from_undefined = true}},
            .before = {present(0), acquired(color_attachment_output)},
            .subpasses = {{write(0)}},
            .after = {link("semaphore2", {color_attachment_output}, {all_commands}), present(0)},
            .dependencies = {
                {.src = external, .dst = 0, .src_scope = {color_attachment_output}, .dst_scope = color_writes},
                {.src = 0, .dst = external, .src_scope = color_writes, .dst_scope = {color_attachment_output}}}};
}

// Each frame has a swapchain image of its own, but all share one depth buffer, with no semaphore between their draws.
Scenario swapchain_with_shared_depth() {
    return {.attachments = {swapchain_image, depth_buffer},
            .before = {present(0), acquired(color_attachment_output), test_and_write(1)},
            .subpasses = {one_draw({write(0), test_and_write(1)})},
            .after = {link("semaphore", {all_commands}, {all_commands}), present(0)},
            .dependencies = {{.src = external,
                              .dst = 0,
                              .src_scope = depth_writes | spec::Scope{color_attachment_output},
                              .dst_scope = color_writes | depth_uses}}};
}

// A G-buffer that never leaves the tile: only the lit colour is stored. Transparent things then test against its depth.
Scenario deferred() {
    return {
        .attachments = {on_tile("albedo", VK_FORMAT_R8G8B8A8_SRGB),
                        on_tile("normals", VK_FORMAT_A2B10G10R10_UNORM_PACK32),
                        on_tile("depth", VK_FORMAT_D32_SFLOAT),
                        {.name = "lit", .format = VK_FORMAT_R16G16B16A16_SFLOAT, .from_undefined = true}},
        .subpasses = {one_draw({write(0), write(1), test_and_write(2)}),
                      one_draw({input(0), input(1), op("depth_input_read", 2), write(3)}),
                      one_draw({write(3), op("depth_early_test", 2)})},
        .dependencies = {{.src = 0,
                          .dst = 1,
                          .src_scope = color_writes | depth_writes,
                          .dst_scope = input_reads,
                          .flags = by_region},
                         {.src = 1, .dst = 2, .src_scope = color_writes, .dst_scope = color_writes, .flags = by_region},
                         {.src = 0, .dst = 2, .src_scope = depth_writes, .dst_scope = depth_uses, .flags = by_region}}};
}

// The samples stay on the tile, and the next pass samples what was resolved.
Scenario forward_msaa() {
    return {.attachments = {{.name = "resolved", .format = VK_FORMAT_B8G8R8A8_UNORM, .from_undefined = true},
                            on_tile("depth", VK_FORMAT_D32_SFLOAT, true)},
            .subpasses = {one_draw({op("color_resolve_write", 0), test_and_write(1)})},
            .after = {mirrored(op("fragment_sampled_read", 0))},
            .dependencies = {{.src = 0, .dst = external, .src_scope = color_writes, .dst_scope = sampled_reads}}};
}

// The last frame's scene still samples the map, and this frame's will.
Scenario shadow_map() {
    const Operation scene = mirrored(op("depth_sampled_read", 0));
    return {.attachments = {{.name = "shadow_map", .load_op = load_op::clear, .from_undefined = true}},
            .before = {scene},
            .subpasses = {{test_and_write(0)}},
            .after = {scene},
            .dependencies = {{.src = external, .dst = 0, .src_scope = {fragment_shader}, .dst_scope = depth_uses},
                             {.src = 0, .dst = external, .src_scope = depth_writes, .dst_scope = sampled_reads}}};
}

// Tone mapping and grading work on one pixel, and so stay in the pass. The blur after it reaches others.
Scenario post_processing() {
    return {
        .attachments = {on_tile("scene", VK_FORMAT_B10G11R11_UFLOAT_PACK32),
                        on_tile("mapped", VK_FORMAT_R8G8B8A8_UNORM),
                        {.name = "graded", .format = VK_FORMAT_R8G8B8A8_SRGB, .from_undefined = true}},
        .subpasses = {{write(0)}, one_draw({input(0), write(1)}), one_draw({input(1), write(2)})},
        .after = {mirrored(op("fragment_sampled_read", 2))},
        .dependencies = {{.src = 0, .dst = 1, .src_scope = color_writes, .dst_scope = input_reads, .flags = by_region},
                         {.src = 1, .dst = 2, .src_scope = color_writes, .dst_scope = input_reads, .flags = by_region},
                         {.src = 2, .dst = external, .src_scope = color_writes, .dst_scope = sampled_reads}}};
}

// Each draw reads the colour that the one before it left.
Scenario programmable_blending() {
    std::vector<Operation> draws = one_draw({input(0), write(0)});
    draws.insert(draws.begin(), {write(0), op("image_barrier")});
    const Dependency self = {
        .src = 0, .dst = 0, .src_scope = color_writes, .dst_scope = input_reads, .flags = by_region};
    return {.attachments = {{.name = "color", .format = VK_FORMAT_R8G8B8A8_UNORM}},
            .subpasses = {draws},
            .dependencies = {self}};
}

Scenario stereo() {
    Scenario scenario = deferred();
    scenario.view_masks = {0b11, 0b11, 0b11};
    for (Dependency& dependency : scenario.dependencies)
        dependency.flags |= view_local;
    return scenario;
}

struct Application {
    std::string name;
    Scenario scenario;
    bool has_large_case = false;
};

std::vector<Application> applications() {
    constexpr bool with_large_case = true;
    std::vector<Application> all = {{"khronos_depth_to_input", khronos_depth_to_input()},
                                    {"khronos_color_to_input", khronos_color_to_input()},
                                    {"khronos_shared_depth", khronos_shared_depth()},
                                    {"khronos_swapchain", khronos_swapchain()},
                                    {"swapchain_with_shared_depth", swapchain_with_shared_depth()},
                                    {"deferred", deferred(), with_large_case},
                                    {"forward_msaa", forward_msaa()},
                                    {"shadow_map", shadow_map()},
                                    {"post_processing", post_processing(), with_large_case},
                                    {"programmable_blending", programmable_blending()},
                                    {"stereo", stereo()}};
    for (Application& application : all)
        application.scenario.layouts = Layouts::read_only;
    return all;
}

} // namespace

SUITE(applications, "Whole render passes as applications write them.") {
    for (Application& application : applications()) {
        application.scenario.size = window;
        add(application.name, application.scenario);
        application.scenario.size = megapixel;
        application.scenario.spelling = Spelling::rp2;
        if (application.has_large_case)
            add(application.name + "_megapixel", application.scenario);
    }
    add_files("applications");
}

LAYER_SUITE(application_mistakes, "The usual mistakes in applications' render passes draw a hazard.") {
    const std::vector<Application> all = applications();
    const auto add_mistake = [&](const std::string& name, const std::string& mistake, auto make,
                                 std::source_location source = std::source_location::current()) {
        Scenario scenario = std::ranges::find(all, name, &Application::name)->scenario;
        make(scenario, scenario.dependencies);
        add(name + "_" + mistake, std::move(scenario), source);
    };
    using Dependencies = std::vector<Dependency>;
    const auto without = [](size_t index) {
        return [index](Scenario&, Dependencies& list) { list.erase(list.begin() + static_cast<ptrdiff_t>(index)); };
    };
    const auto with_source = [](size_t index, spec::Scope scope) {
        return [=](Scenario&, Dependencies& list) { list[index].src_scope = scope; };
    };
    const auto with_destination = [](size_t index, spec::Scope scope) {
        return [=](Scenario&, Dependencies& list) { list[index].dst_scope = scope; };
    };

    add_mistake("khronos_depth_to_input", "from_color_output", with_source(0, color_writes));
    add_mistake("khronos_color_to_input", "without_source_access", with_source(0, {color_attachment_output}));
    add_mistake("khronos_color_to_input", "to_uniform_reads", with_destination(0, {fragment_shader, uniform_read}));
    add_mistake("khronos_shared_depth", "with_the_implicit_dependency", without(0));
    add_mistake("khronos_shared_depth", "without_source_access", with_source(0, {late_fragment_tests}));
    add_mistake("khronos_shared_depth", "from_early_tests",
                with_source(0, {early_fragment_tests, depth_stencil_attachment_write}));
    add_mistake("khronos_swapchain", "with_the_implicit_dependency", without(0));
    add_mistake("khronos_swapchain", "from_top_of_pipe", with_source(0, {top_of_pipe}));
    add_mistake("khronos_swapchain", "signalled_before_the_transition", without(1));
    add_mistake("swapchain_with_shared_depth", "for_color_alone", [](Scenario&, Dependencies& list) {
        list[0].src_scope = {color_attachment_output};
        list[0].dst_scope = color_writes;
    });
    add_mistake("swapchain_with_shared_depth", "without_source_access",
                with_source(0, {fragment_tests | color_attachment_output}));
    for (const std::string name : {"deferred", "stereo"}) {
        // In one layout, since a transition could be taken to order what these leave out.
        const auto in_general = [](auto make) {
            return [make](Scenario& scenario, Dependencies& list) {
                scenario.layouts = Layouts::general;
                make(scenario, list);
            };
        };
        add_mistake(name, "forgetting_depth", in_general(with_source(0, color_writes)));
        add_mistake(name, "to_color_reads",
                    in_general(with_destination(0, {color_attachment_output, color_attachment_read})));
        add_mistake(name, "forgetting_the_depth_test", without(2));
    }
    add_mistake("forward_msaa", "with_the_implicit_dependency", without(0));
    add_mistake("forward_msaa", "from_the_fragment_shader", with_source(0, {fragment_shader}));
    add_mistake("shadow_map", "forgetting_the_last_frame", without(0));
    add_mistake("shadow_map", "from_early_tests",
                with_source(1, {early_fragment_tests, depth_stencil_attachment_write}));
    add_mistake("shadow_map", "to_bottom_of_pipe", with_destination(1, {bottom_of_pipe}));
    add_mistake("post_processing", "to_input_reads_outside", with_destination(2, input_reads));
    add_mistake("post_processing", "without_access_masks",
                [](Scenario&, Dependencies& list) { list[1].src_scope.accesses = list[1].dst_scope.accesses = 0; });
    add_mistake("programmable_blending", "without_the_barrier", [](Scenario& scenario, Dependencies&) {
        scenario.subpasses[0].erase(scenario.subpasses[0].begin() + 1);
    });
}

} // namespace vksubpass
