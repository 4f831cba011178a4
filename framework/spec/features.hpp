// The features and extensions that cases turn on or leave off, under Vulkan's own names.
#pragma once

#include <bitset>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vksubpass {

enum class Feature {
    independentBlend,
    geometryShader,
    tessellationShader,
    vertexPipelineStoresAndAtomics,
    fragmentStoresAndAtomics,
    multiview,
    multiviewGeometryShader,
    multiviewTessellationShader,
    synchronization2,
    maintenance8,
    conditionalRendering,
    transformFeedback,
    taskShader,
    meshShader,
    multiviewMeshShader,
    attachmentFragmentShadingRate,
    shadingRateImage,
    fragmentDensityMap,
    fragmentDensityMapDynamic,
    fragmentDensityMapNonSubsampledImages,
    attachmentFeedbackLoopLayout,
    bufferDeviceAddress,
    accelerationStructure,
    rayTracingPipeline,
    rayQuery,
    KHR_create_renderpass2,
    KHR_depth_stencil_resolve,
    EXT_shader_viewport_index_layer,
    count
};

// Features, and extensions that are wanted by themselves. A feature brings its own extension along.
class Features {
public:
    Features() = default;
    Features(std::initializer_list<Feature> features) {
        for (const Feature feature : features)
            add(feature);
    }

    void add(Feature feature) { bits_.set(static_cast<size_t>(feature)); }
    [[nodiscard]] bool has(Feature feature) const { return bits_.test(static_cast<size_t>(feature)); }
    Features& operator|=(const Features& other) {
        bits_ |= other.bits_;
        return *this;
    }
    bool operator==(const Features&) const = default;

    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::bitset<static_cast<size_t>(Feature::count)> bits_;
};

// "multiview", "VK_KHR_create_renderpass2"
std::string_view name_of(Feature feature);
std::optional<Feature> feature_named(std::string_view name);

} // namespace vksubpass
