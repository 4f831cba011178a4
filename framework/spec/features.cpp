#include "spec/features.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace vksubpass {
namespace {

// clang-format off
#define FEATURE(name, extension, type, structure) \
    {Feature::name, #name, extension, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##structure, \
     sizeof(VkPhysicalDevice##type), offsetof(VkPhysicalDevice##type, name)}
#define CORE(name) \
    {Feature::name, #name, "", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, \
     sizeof(VkPhysicalDeviceFeatures2), offsetof(VkPhysicalDeviceFeatures2, features.name)}
#define EXTENSION(name) {Feature::name, "VK_" #name, "VK_" #name}
// clang-format on

constexpr FeatureInfo feature_rows[] = {
    CORE(independentBlend),
    CORE(geometryShader),
    CORE(tessellationShader),
    CORE(vertexPipelineStoresAndAtomics),
    CORE(fragmentStoresAndAtomics),
    FEATURE(multiview, "", MultiviewFeatures, MULTIVIEW_FEATURES),
    FEATURE(multiviewGeometryShader, "", MultiviewFeatures, MULTIVIEW_FEATURES),
    FEATURE(multiviewTessellationShader, "", MultiviewFeatures, MULTIVIEW_FEATURES),
    FEATURE(synchronization2, "VK_KHR_synchronization2", Synchronization2Features, SYNCHRONIZATION_2_FEATURES),
    FEATURE(maintenance8, "VK_KHR_maintenance8", Maintenance8FeaturesKHR, MAINTENANCE_8_FEATURES_KHR),
    FEATURE(conditionalRendering, "VK_EXT_conditional_rendering", ConditionalRenderingFeaturesEXT,
            CONDITIONAL_RENDERING_FEATURES_EXT),
    FEATURE(transformFeedback, "VK_EXT_transform_feedback", TransformFeedbackFeaturesEXT,
            TRANSFORM_FEEDBACK_FEATURES_EXT),
    FEATURE(taskShader, "VK_EXT_mesh_shader", MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT),
    FEATURE(meshShader, "VK_EXT_mesh_shader", MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT),
    FEATURE(multiviewMeshShader, "VK_EXT_mesh_shader", MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT),
    FEATURE(attachmentFragmentShadingRate, "VK_KHR_fragment_shading_rate", FragmentShadingRateFeaturesKHR,
            FRAGMENT_SHADING_RATE_FEATURES_KHR),
    FEATURE(shadingRateImage, "VK_NV_shading_rate_image", ShadingRateImageFeaturesNV, SHADING_RATE_IMAGE_FEATURES_NV),
    FEATURE(fragmentDensityMap, "VK_EXT_fragment_density_map", FragmentDensityMapFeaturesEXT,
            FRAGMENT_DENSITY_MAP_FEATURES_EXT),
    FEATURE(fragmentDensityMapDynamic, "VK_EXT_fragment_density_map", FragmentDensityMapFeaturesEXT,
            FRAGMENT_DENSITY_MAP_FEATURES_EXT),
    FEATURE(fragmentDensityMapNonSubsampledImages, "VK_EXT_fragment_density_map", FragmentDensityMapFeaturesEXT,
            FRAGMENT_DENSITY_MAP_FEATURES_EXT),
    FEATURE(attachmentFeedbackLoopLayout, "VK_EXT_attachment_feedback_loop_layout",
            AttachmentFeedbackLoopLayoutFeaturesEXT, ATTACHMENT_FEEDBACK_LOOP_LAYOUT_FEATURES_EXT),
    FEATURE(bufferDeviceAddress, "VK_KHR_buffer_device_address", BufferDeviceAddressFeatures,
            BUFFER_DEVICE_ADDRESS_FEATURES),
    FEATURE(accelerationStructure, "VK_KHR_acceleration_structure", AccelerationStructureFeaturesKHR,
            ACCELERATION_STRUCTURE_FEATURES_KHR),
    FEATURE(rayTracingPipeline, "VK_KHR_ray_tracing_pipeline", RayTracingPipelineFeaturesKHR,
            RAY_TRACING_PIPELINE_FEATURES_KHR),
    FEATURE(rayQuery, "VK_KHR_ray_query", RayQueryFeaturesKHR, RAY_QUERY_FEATURES_KHR),
    FEATURE(rayTracingMaintenance1, "VK_KHR_ray_tracing_maintenance1", RayTracingMaintenance1FeaturesKHR,
            RAY_TRACING_MAINTENANCE_1_FEATURES_KHR),
    FEATURE(micromap, "VK_EXT_opacity_micromap", OpacityMicromapFeaturesEXT, OPACITY_MICROMAP_FEATURES_EXT),
    FEATURE(subpassShading, "VK_HUAWEI_subpass_shading", SubpassShadingFeaturesHUAWEI, SUBPASS_SHADING_FEATURES_HUAWEI),
    FEATURE(invocationMask, "VK_HUAWEI_invocation_mask", InvocationMaskFeaturesHUAWEI, INVOCATION_MASK_FEATURES_HUAWEI),
    FEATURE(clustercullingShader, "VK_HUAWEI_cluster_culling_shader", ClusterCullingShaderFeaturesHUAWEI,
            CLUSTER_CULLING_SHADER_FEATURES_HUAWEI),
    CORE(sampleRateShading),
    FEATURE(imagelessFramebuffer, "VK_KHR_imageless_framebuffer", ImagelessFramebufferFeatures,
            IMAGELESS_FRAMEBUFFER_FEATURES),
    FEATURE(separateDepthStencilLayouts, "VK_KHR_separate_depth_stencil_layouts", SeparateDepthStencilLayoutsFeatures,
            SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES),
    FEATURE(timelineSemaphore, "VK_KHR_timeline_semaphore", TimelineSemaphoreFeatures, TIMELINE_SEMAPHORE_FEATURES),
    FEATURE(rasterizationOrderColorAttachmentAccess, "VK_EXT_rasterization_order_attachment_access",
            RasterizationOrderAttachmentAccessFeaturesEXT, RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT),
    FEATURE(rasterizationOrderDepthAttachmentAccess, "VK_EXT_rasterization_order_attachment_access",
            RasterizationOrderAttachmentAccessFeaturesEXT, RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT),
    FEATURE(rasterizationOrderStencilAttachmentAccess, "VK_EXT_rasterization_order_attachment_access",
            RasterizationOrderAttachmentAccessFeaturesEXT, RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT),
    // Newer than the oldest headers that we build with. Its structure has one switch, like that of maintenance8.
    {Feature::customResolve, "customResolve", "VK_EXT_custom_resolve", static_cast<VkStructureType>(1000628000),
     sizeof(VkPhysicalDeviceMaintenance8FeaturesKHR), offsetof(VkPhysicalDeviceMaintenance8FeaturesKHR, maintenance8)},
    EXTENSION(KHR_create_renderpass2),
    EXTENSION(KHR_depth_stencil_resolve),
    EXTENSION(EXT_shader_viewport_index_layer),
    EXTENSION(KHR_maintenance8),
    EXTENSION(KHR_maintenance9),
    EXTENSION(EXT_attachment_feedback_loop_layout),
    EXTENSION(EXT_conditional_rendering),
    EXTENSION(EXT_transform_feedback),
    EXTENSION(EXT_mesh_shader),
    EXTENSION(KHR_fragment_shading_rate),
    EXTENSION(NV_shading_rate_image),
    EXTENSION(EXT_fragment_density_map),
    EXTENSION(KHR_acceleration_structure),
    EXTENSION(KHR_ray_tracing_pipeline),
    EXTENSION(NV_ray_tracing),
    EXTENSION(EXT_blend_operation_advanced),
    EXTENSION(NV_device_generated_commands),
    EXTENSION(EXT_descriptor_buffer),
    EXTENSION(KHR_video_decode_queue),
    EXTENSION(KHR_video_encode_queue),
    EXTENSION(NV_optical_flow),
    EXTENSION(QCOM_tile_shading),
    EXTENSION(ARM_data_graph),
    EXTENSION(NV_cooperative_vector),
    EXTENSION(EXT_memory_decompression),
    EXTENSION(KHR_copy_memory_indirect),
    EXTENSION(EXT_descriptor_heap),
    EXTENSION(EXT_load_store_op_none),
    EXTENSION(KHR_load_store_op_none),
    EXTENSION(QCOM_render_pass_shader_resolve),
    EXTENSION(KHR_ray_query),
    EXTENSION(KHR_ray_tracing_maintenance1),
    EXTENSION(EXT_opacity_micromap),
    EXTENSION(HUAWEI_subpass_shading),
    EXTENSION(HUAWEI_invocation_mask),
};
static_assert(std::size(feature_rows) == static_cast<size_t>(Feature::count) &&
              std::ranges::is_sorted(feature_rows, {}, &FeatureInfo::feature));

// The extensions that became core, or that need others on top of Vulkan 1.1.
struct ExtensionInfo {
    std::string_view name;
    uint32_t core;
    std::array<std::string_view, 3> needs;
};

constexpr uint32_t never = UINT32_MAX;
constexpr ExtensionInfo extension_rows[] = {
    {"VK_KHR_create_renderpass2", VK_API_VERSION_1_2},
    {"VK_KHR_depth_stencil_resolve", VK_API_VERSION_1_2, {"VK_KHR_create_renderpass2"}},
    {"VK_KHR_buffer_device_address", VK_API_VERSION_1_2},
    {"VK_KHR_shader_float_controls", VK_API_VERSION_1_2},
    {"VK_KHR_spirv_1_4", VK_API_VERSION_1_2, {"VK_KHR_shader_float_controls"}},
    {"VK_EXT_descriptor_indexing", VK_API_VERSION_1_2},
    {"VK_KHR_image_format_list", VK_API_VERSION_1_2},
    {"VK_KHR_imageless_framebuffer", VK_API_VERSION_1_2, {"VK_KHR_image_format_list"}},
    {"VK_KHR_separate_depth_stencil_layouts", VK_API_VERSION_1_2, {"VK_KHR_create_renderpass2"}},
    {"VK_KHR_timeline_semaphore", VK_API_VERSION_1_2},
    {"VK_KHR_synchronization2", VK_API_VERSION_1_3},
    {"VK_EXT_mesh_shader", never, {"VK_KHR_spirv_1_4"}},
    {"VK_KHR_fragment_shading_rate", never, {"VK_KHR_create_renderpass2"}},
    {"VK_KHR_acceleration_structure",
     never,
     {"VK_KHR_deferred_host_operations", "VK_EXT_descriptor_indexing", "VK_KHR_buffer_device_address"}},
    {"VK_KHR_ray_tracing_pipeline", never, {"VK_KHR_acceleration_structure", "VK_KHR_spirv_1_4"}},
    {"VK_KHR_ray_query", never, {"VK_KHR_acceleration_structure", "VK_KHR_spirv_1_4"}},
    // Only the null driver, which has Vulkan 1.3, is asked for the rest.
    {"VK_KHR_ray_tracing_maintenance1", never, {"VK_KHR_acceleration_structure"}},
    {"VK_EXT_opacity_micromap", never, {"VK_KHR_acceleration_structure"}},
    {"VK_HUAWEI_invocation_mask", never, {"VK_KHR_ray_tracing_pipeline"}},
    {"VK_KHR_video_decode_queue", never, {"VK_KHR_video_queue"}},
    {"VK_KHR_video_encode_queue", never, {"VK_KHR_video_queue"}},
    {"VK_QCOM_tile_shading", never, {"VK_QCOM_tile_properties"}},
    {"VK_ARM_data_graph", never, {"VK_KHR_maintenance5", "VK_KHR_deferred_host_operations"}},
    {"VK_EXT_descriptor_heap", never, {"VK_KHR_maintenance5"}},
};

void add_extension(std::vector<std::string_view>& extensions, std::string_view name, uint32_t api_version) {
    if (name.empty() || std::ranges::find(extensions, name) != extensions.end())
        return;
    const auto* row = std::ranges::find(extension_rows, name, &ExtensionInfo::name);
    if (row != std::end(extension_rows)) {
        if (api_version >= row->core)
            return;
        for (const std::string_view needed : row->needs)
            add_extension(extensions, needed, api_version);
    }
    extensions.push_back(name);
}

} // namespace

std::vector<Feature> Features::list() const {
    std::vector<Feature> features;
    for (const FeatureInfo& row : feature_rows)
        if (has(row.feature))
            features.push_back(row.feature);
    return features;
}

std::vector<std::string> Features::names() const {
    std::vector<std::string> names;
    for (const Feature feature : list())
        names.emplace_back(name_of(feature));
    return names;
}

std::vector<std::string> Features::names_with_extensions() const {
    std::vector<std::string> all = names();
    for (const Feature feature : list())
        if (const std::string_view name = info_of(feature).extension;
            !name.empty() && std::ranges::count(all, name) == 0)
            all.emplace_back(name);
    return all;
}

std::span<const FeatureInfo> feature_table() {
    return feature_rows;
}

const FeatureInfo& info_of(Feature feature) {
    return feature_rows[static_cast<size_t>(feature)];
}

Features all_features() {
    Features all;
    for (const FeatureInfo& row : feature_rows)
        all.add(row.feature);
    return all;
}

std::vector<std::string_view> extensions_for(const Features& features, uint32_t api_version) {
    std::vector<std::string_view> extensions;
    for (const Feature feature : features.list())
        add_extension(extensions, info_of(feature).extension, api_version);
    return extensions;
}

std::string_view name_of(Feature feature) {
    return info_of(feature).name;
}

std::optional<Feature> feature_named(std::string_view name) {
    const auto* row = std::ranges::find(feature_rows, name, &FeatureInfo::name);
    return row == std::end(feature_rows) ? std::nullopt : std::optional(row->feature);
}

} // namespace vksubpass
