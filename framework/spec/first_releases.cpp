// When rules, readings and extensions entered the specification, by the tags of its repository.
// Only what is newer than 1.3.239, the oldest layer that the suite is run on, is listed.
#include "spec/usage.hpp"

namespace vksubpass::spec {
namespace {

constexpr std::pair<std::string_view, uint32_t> rule_releases[] = {
    {"07946", 243}, {"07949", 243}, {"10203", 305}, {"10204", 305}, {"10751", 313}, {"10752", 313},
    {"10753", 313}, {"10754", 313}, {"10758", 314}, {"10915", 326}, {"10916", 326},
};

constexpr std::pair<Feature, uint32_t> feature_releases[] = {
    {Feature::KHR_video_encode_queue, 274}, // provisional until then
    {Feature::maintenance8, 305},
    {Feature::KHR_maintenance8, 305},
    {Feature::NV_cooperative_vector, 307},
    {Feature::QCOM_tile_shading, 312},
    {Feature::KHR_maintenance9, 317},
    {Feature::ARM_data_graph, 319},
    {Feature::KHR_copy_memory_indirect, 328},
    {Feature::EXT_memory_decompression, 330},
    {Feature::EXT_descriptor_heap, 340},
};

void keep_newer(Novelty& newest, bool applies, uint32_t release, std::string_view what) {
    if (applies && release > newest.release)
        newest = {release, std::string(what)};
}

void note_readings(Novelty& newest, uint32_t subpass, Scope scope) {
    keep_newer(newest, subpass != external && (scope.stages & stage::all_commands) != 0, 315,
               "ALL_COMMANDS as ALL_GRAPHICS in a subpass");
    keep_newer(newest,
               (scope.stages & stage::fragment_shader) != 0 &&
                   (scope.accesses & (memory::color_attachment_read | memory::depth_stencil_attachment_read)) != 0,
               246, "attachment reads in the fragment shader");
}

} // namespace

Novelty newest_part(const Usage& usage, const Validity& validity) {
    Novelty newest;
    keep_newer(newest, std::holds_alternative<SubpassBarrier>(usage.call), 242,
               "today's rules on barriers in a subpass");
    for (const auto& [feature, release] : feature_releases)
        keep_newer(newest, usage.features.has(feature), release, name_of(feature));
    for (const std::string& vuid : validity.broken)
        for (const auto& [number, release] : rule_releases)
            if (vuid.ends_with(number))
                keep_newer(newest, true, release, "rule " + std::string(number));
    for (const Dependency& dependency : usage.pass.dependencies) {
        note_readings(newest, dependency.src, dependency.effective().src);
        note_readings(newest, dependency.dst, dependency.effective().dst);
    }
    return newest;
}

} // namespace vksubpass::spec
