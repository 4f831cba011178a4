// Render passes that differ in a dependency are not compatible. One field changes at a time, those of a chained barrier
// too, and a framebuffer, a secondary command buffer and a pipeline that were made for one pass are used in the other.
#include "judges/usage_suite.hpp"

namespace vksubpass::usage {
namespace {

using Object = spec::Reuse::Object;
using Change = void (*)(Plan&);

const Plan original{.dependencies = {between(external, 0),
                                     {.src = 0,
                                      .dst = 2,
                                      .masks = {{stage::vertex_shader, memory::shader_write},
                                                {stage::vertex_shader, memory::shader_read}},
                                      .flags = view_local}},
                    .views = {0b11, 0b11, 0b11},
                    .rest = {.attachments = {{}}, .subpasses = {{}, {.colors = {{0}}}}}};

constexpr std::pair<const char*, Change> breaking_changes[] = {
    {"src_subpass", [](Plan& plan) { plan.dependencies[1].src = 1; }},
    {"dst_subpass", [](Plan& plan) { plan.dependencies[1].dst = 1; }},
    {"src_stage", [](Plan& plan) { plan.dependencies[1].masks.src.stages = stage::fragment_shader; }},
    {"dst_stage", [](Plan& plan) { plan.dependencies[1].masks.dst.stages = stage::fragment_shader; }},
    {"src_access", [](Plan& plan) { plan.dependencies[1].masks.src.accesses = memory::none; }},
    {"dst_access", [](Plan& plan) { plan.dependencies[1].masks.dst.accesses = memory::uniform_read; }},
    {"src_wide_stage", [](Plan& plan) { plan.dependencies[0].masks.src.stages |= stage::copy; }},
    {"dst_wide_access", [](Plan& plan) { plan.dependencies[1].masks.dst.accesses = memory::shader_storage_read; }},
    {"by_region_flag", [](Plan& plan) { plan.dependencies[1].flags |= by_region; }},
    {"view_local_flag", [](Plan& plan) { plan.dependencies[1].flags = 0; }},
    {"view_offset", [](Plan& plan) { plan.dependencies[1].view_offset = -1; }},
    {"external_dependency", [](Plan& plan) { plan.dependencies[0].masks.src.stages = stage::transfer; }},
    {"fewer_dependencies", [](Plan& plan) { plan.dependencies.pop_back(); }},
    {"more_dependencies", [](Plan& plan) { plan.dependencies.push_back(between(1, 2)); }},
    {"view_mask", [](Plan& plan) { plan.views[2] = 0b01; }},
    {"correlation_mask", [](Plan& plan) { plan.rest.correlation_masks = {0b11}; }},
};

constexpr std::pair<const char*, Change> harmless_changes[] = {
    {"nothing", [](Plan&) {}},
    {"load_operation", [](Plan& plan) { plan.rest.attachments[0].load_op = VK_ATTACHMENT_LOAD_OP_DONT_CARE; }},
    {"final_layout",
     [](Plan& plan) { plan.rest.attachments[0].final_layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL; }},
};

// These change how the same dependencies are spelled.
constexpr std::pair<const char*, Change> unclear_changes[] = {
    {"order_of_dependencies", [](Plan& plan) { std::swap(plan.dependencies[0], plan.dependencies[1]); }},
    {"masks_to_chain", [](Plan& plan) { plan.dependencies[1] = chained(plan.dependencies[1]); }},
};

Plan reuse(Object object, Plan used_in, Change change) {
    Plan made_for = used_in;
    change(made_for);
    used_in.call = spec::Reuse{.object = object, .made_for = pass_of(made_for)};
    return used_in;
}

void ignored_masks(Cases& cases, const std::string& prefix, Object object) {
    Plan decoyed = original;
    decoyed.dependencies[1] = chained(decoyed.dependencies[1]);
    decoyed.dependencies[1].masks = {plain, plain};
    cases
        .invalid(prefix + "chained_stage_beside_same_masks",
                 reuse(object, decoyed,
                       [](Plan& plan) { plan.dependencies[1].barrier.dst.stages = stage::fragment_shader; }))
        .unclear(prefix + "ignored_masks", reuse(object, decoyed, [](Plan& plan) { plan.dependencies[1].masks = {}; }));
}

} // namespace

USAGE_SUITE(usage_compatibility,
            "The layer finds two render passes incompatible when any field of a dependency differs.") {
    const std::pair<std::string, Object> objects[] = {{"framebuffer_changing_", Object::framebuffer},
                                                      {"secondary_changing_", Object::secondary},
                                                      {"pipeline_changing_", Object::pipeline}};
    for (const auto& [prefix, object] : objects) {
        for (const auto& [name, change] : breaking_changes)
            cases.invalid(prefix + name, reuse(object, original, change));
        for (const auto& [name, change] : harmless_changes)
            cases.valid(prefix + name, reuse(object, original, change));
        for (const auto& [name, change] : unclear_changes)
            cases.unclear(prefix + name, reuse(object, original, change));
        ignored_masks(cases, prefix, object);
    }
}

} // namespace vksubpass::usage
