// From the tags of the specification's repository. Only what is newer than 1.3.239, the oldest layer that the suite is
// run on, is listed.
#include "spec/releases.hpp"

namespace vksubpass::spec {
namespace {

struct RuleHistory {
    std::string_view number;
    uint32_t first;
    uint32_t renumbered = UINT32_MAX;
    std::string_view new_number;
};

constexpr RuleHistory rule_histories[] = {
    {.number = "07946", .first = 243},
    {.number = "07949", .first = 243},
    {.number = "10203", .first = 305},
    {.number = "10204", .first = 305},
    {.number = "10670", .first = 312},
    {.number = "10671", .first = 312},
    {.number = "10751", .first = 313},
    {.number = "10752", .first = 313},
    {.number = "10753", .first = 313, .renumbered = 351, .new_number = "11541"},
    {.number = "10754", .first = 313},
    {.number = "10758", .first = 314},
    {.number = "10915", .first = 326},
    {.number = "10916", .first = 326},
    {.number = "11771", .first = 330},
    {.number = "11772", .first = 330},
    {.number = "11294", .first = 340},
};

constexpr std::pair<Feature, uint32_t> feature_releases[] = {
    {Feature::KHR_video_encode_queue, 274}, // provisional until then
    {Feature::KHR_load_store_op_none, 276},   {Feature::maintenance8, 305},
    {Feature::KHR_maintenance8, 305},         {Feature::NV_cooperative_vector, 307},
    {Feature::QCOM_tile_shading, 312},        {Feature::KHR_maintenance9, 317},
    {Feature::ARM_data_graph, 319},           {Feature::KHR_copy_memory_indirect, 328},
    {Feature::EXT_memory_decompression, 330}, {Feature::customResolve, 333},
    {Feature::EXT_descriptor_heap, 340},
};

} // namespace

std::optional<std::string> id_in_release(const std::string& vuid, uint32_t release) {
    if (vuid.ends_with("04909") && release < 319) // it then moved to another structure
        return "VUID-VkRenderPassCreateInfo2-flags-04909";
    for (const RuleHistory& rule : rule_histories) {
        if (!vuid.ends_with(rule.number))
            continue;
        if (release < rule.first)
            return std::nullopt;
        if (release >= rule.renumbered)
            return vuid.substr(0, vuid.size() - rule.number.size()).append(rule.new_number);
    }
    return vuid;
}

std::optional<Feature> feature_newer_than(const Features& features, uint32_t release) {
    for (const auto& [feature, first] : feature_releases) {
        if (features.has(feature) && first > release)
            return feature;
    }
    return std::nullopt;
}

} // namespace vksubpass::spec
