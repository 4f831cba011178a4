// The features and extensions that cases turn on or leave off, under Vulkan's own names.
#pragma once

#include <bitset>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <vulkan/vulkan_core.h>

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
    rayTracingMaintenance1,
    micromap,
    subpassShading,
    invocationMask,
    clustercullingShader,
    sampleRateShading,
    imagelessFramebuffer,
    separateDepthStencilLayouts,
    timelineSemaphore,
    rasterizationOrderColorAttachmentAccess,
    rasterizationOrderDepthAttachmentAccess,
    rasterizationOrderStencilAttachmentAccess,
    customResolve,
    KHR_create_renderpass2,
    KHR_depth_stencil_resolve,
    EXT_shader_viewport_index_layer,
    KHR_maintenance8,
    KHR_maintenance9,
    EXT_attachment_feedback_loop_layout,
    EXT_conditional_rendering,
    EXT_transform_feedback,
    EXT_mesh_shader,
    KHR_fragment_shading_rate,
    NV_shading_rate_image,
    EXT_fragment_density_map,
    KHR_acceleration_structure,
    KHR_ray_tracing_pipeline,
    NV_ray_tracing,
    EXT_blend_operation_advanced,
    NV_device_generated_commands,
    EXT_descriptor_buffer,
    KHR_video_decode_queue,
    KHR_video_encode_queue,
    NV_optical_flow,
    QCOM_tile_shading,
    ARM_data_graph,
    NV_cooperative_vector,
    EXT_memory_decompression,
    KHR_copy_memory_indirect,
    EXT_descriptor_heap,
    EXT_load_store_op_none,
    KHR_load_store_op_none,
    QCOM_render_pass_shader_resolve,
    KHR_ray_query,
    KHR_ray_tracing_maintenance1,
    EXT_opacity_micromap,
    HUAWEI_subpass_shading,
    HUAWEI_invocation_mask,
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
    void remove(Feature feature) { bits_.reset(static_cast<size_t>(feature)); }
    [[nodiscard]] bool has(Feature feature) const { return bits_.test(static_cast<size_t>(feature)); }
    Features& operator|=(const Features& other) {
        bits_ |= other.bits_;
        return *this;
    }
    Features operator|(Features other) const { return other |= *this; }
    bool operator==(const Features&) const = default;

    [[nodiscard]] bool intersects(const Features& other) const { return (bits_ & other.bits_).any(); }
    [[nodiscard]] std::vector<Feature> list() const;
    [[nodiscard]] std::vector<std::string> names() const;
    // Also the extension that each feature comes from: what --feature selects by.
    [[nodiscard]] std::vector<std::string> names_with_extensions() const;

private:
    std::bitset<static_cast<size_t>(Feature::count)> bits_;
};

// Where Vulkan keeps a feature's switch. An extension that is wanted by itself has none, and size 0.
struct FeatureInfo {
    Feature feature;
    std::string_view name;
    std::string_view extension; // empty where Vulkan 1.1 has the feature
    VkStructureType structure{};
    size_t size = 0;   // of the structure
    size_t offset = 0; // of the switch in it
};

// In the order of Feature.
std::span<const FeatureInfo> feature_table();
const FeatureInfo& info_of(Feature feature);
Features all_features();

// The extensions that a device of this Vulkan version enables for the features, with all that those depend on.
// Each view is of a whole string literal.
std::vector<std::string_view> extensions_for(const Features& features, uint32_t api_version);

// "multiview", "VK_KHR_create_renderpass2"
std::string_view name_of(Feature feature);
std::optional<Feature> feature_named(std::string_view name);

} // namespace vksubpass
