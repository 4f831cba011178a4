// Limits wide enough that no case is held back by them.
#include "layers/null_driver/commands.hpp"

namespace vksubpass::null_driver {
namespace {

constexpr uint32_t plenty = 1 << 20;

// Sets a run of neighbouring 32-bit fields.
void set_run(uint32_t& first, const uint32_t& last, uint32_t value) {
    const auto fields = (reinterpret_cast<uintptr_t>(&last) - reinterpret_cast<uintptr_t>(&first)) / sizeof(value) + 1;
    std::fill_n(&first, fields, value);
}

#define FILL(type, structure, ...)                                                                                     \
    fill_in<VkPhysicalDevice##type>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##structure, __VA_ARGS__)

// A property of Vulkan 1.1 or 1.2 has the same name in its own structure and in its version's.
void fill_core_properties(void* chain, uint32_t views) {
    const auto multiview = [=](auto& out) {
        out.maxMultiviewViewCount = views;
        out.maxMultiviewInstanceIndex = plenty;
    };
    const auto allocation = [](auto& out) {
        out.maxPerSetDescriptors = plenty;
        out.maxMemoryAllocationSize = VkDeviceSize{1} << 36;
    };
    const auto resolve = [](auto& out) {
        out.supportedDepthResolveModes = out.supportedStencilResolveModes =
            VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;
        out.independentResolveNone = out.independentResolve = VK_TRUE;
    };
    const auto driver = [](auto& out) { std::ranges::copy("vksubpass", out.driverName); };
    const auto buffers = [](auto& out) { out.maxBufferSize = VkDeviceSize{1} << 36; };
    FILL(MultiviewProperties, MULTIVIEW_PROPERTIES, multiview);
    FILL(Maintenance3Properties, MAINTENANCE_3_PROPERTIES, allocation);
    FILL(DepthStencilResolveProperties, DEPTH_STENCIL_RESOLVE_PROPERTIES, resolve);
    FILL(DriverProperties, DRIVER_PROPERTIES, driver);
    FILL(Maintenance4Properties, MAINTENANCE_4_PROPERTIES, buffers);
    FILL(Vulkan11Properties, VULKAN_1_1_PROPERTIES, [&](auto& out) {
        multiview(out);
        allocation(out);
        out.subgroupSize = 32;
    });
    FILL(Vulkan12Properties, VULKAN_1_2_PROPERTIES, [&](auto& out) {
        resolve(out);
        driver(out);
        set_run(out.maxPerStageDescriptorUpdateAfterBindSamplers, out.maxDescriptorSetUpdateAfterBindInputAttachments,
                plenty);
        out.maxTimelineSemaphoreValueDifference = UINT64_MAX;
        out.framebufferIntegerColorSampleCounts = 0x7f;
    });
    FILL(Vulkan13Properties, VULKAN_1_3_PROPERTIES, [&](auto& out) {
        buffers(out);
        out.minSubgroupSize = out.maxSubgroupSize = out.maxComputeWorkgroupSubgroups = 32;
        out.storageTexelBufferOffsetAlignmentBytes = out.uniformTexelBufferOffsetAlignmentBytes = 4;
    });
}

void fill_graphics_extensions(void* chain) {
    FILL(TransformFeedbackPropertiesEXT, TRANSFORM_FEEDBACK_PROPERTIES_EXT, [](auto& out) {
        out.maxTransformFeedbackStreams = out.maxTransformFeedbackBuffers = 4;
        out.maxTransformFeedbackBufferSize = VkDeviceSize{1} << 32;
        set_run(out.maxTransformFeedbackStreamDataSize, out.maxTransformFeedbackBufferDataStride, 2048);
        set_run(out.transformFeedbackQueries, out.transformFeedbackDraw, VK_TRUE);
    });
    FILL(MeshShaderPropertiesEXT, MESH_SHADER_PROPERTIES_EXT, [](auto& out) {
        set_run(out.maxTaskWorkGroupTotalCount, out.maxPreferredMeshWorkGroupInvocations, plenty);
        out.maxMeshMultiviewViewCount = 32;
        out.meshOutputPerVertexGranularity = out.meshOutputPerPrimitiveGranularity = 1;
    });
    FILL(FragmentShadingRatePropertiesKHR, FRAGMENT_SHADING_RATE_PROPERTIES_KHR, [](auto& out) {
        out.minFragmentShadingRateAttachmentTexelSize = {8, 8};
        out.maxFragmentShadingRateAttachmentTexelSize = {32, 32};
        out.maxFragmentShadingRateAttachmentTexelSizeAspectRatio = out.maxFragmentSizeAspectRatio = 4;
        out.layeredShadingRateAttachments = out.fragmentShadingRateNonTrivialCombinerOps = VK_TRUE;
        out.maxFragmentSize = {4, 4};
        out.maxFragmentShadingRateCoverageSamples = 16;
        out.maxFragmentShadingRateRasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
    });
    FILL(FragmentDensityMapPropertiesEXT, FRAGMENT_DENSITY_MAP_PROPERTIES_EXT, [](auto& out) {
        out.minFragmentDensityTexelSize = {8, 8};
        out.maxFragmentDensityTexelSize = {32, 32};
    });
}

// No case uses a descriptor heap, but the layer computes with these when the extension is on.
void fill_descriptor_heap([[maybe_unused]] void* chain) {
#ifdef VK_EXT_descriptor_heap
    FILL(DescriptorHeapPropertiesEXT, DESCRIPTOR_HEAP_PROPERTIES_EXT, [](auto& out) {
        out.samplerHeapAlignment = out.resourceHeapAlignment = descriptor_size;
        out.samplerDescriptorSize = out.imageDescriptorSize = out.bufferDescriptorSize = descriptor_size;
        out.samplerDescriptorAlignment = out.imageDescriptorAlignment = out.bufferDescriptorAlignment = descriptor_size;
        out.maxSamplerHeapSize = out.maxResourceHeapSize = plenty;
    });
#endif
}

void fill_ray_tracing_extensions(void* chain) {
    FILL(AccelerationStructurePropertiesKHR, ACCELERATION_STRUCTURE_PROPERTIES_KHR, [](auto& out) {
        out.maxGeometryCount = out.maxInstanceCount = out.maxPrimitiveCount = plenty;
        set_run(out.maxPerStageDescriptorAccelerationStructures,
                out.maxDescriptorSetUpdateAfterBindAccelerationStructures, plenty);
        out.minAccelerationStructureScratchOffsetAlignment = 128;
    });
    FILL(RayTracingPipelinePropertiesKHR, RAY_TRACING_PIPELINE_PROPERTIES_KHR, [](auto& out) {
        set_run(out.shaderGroupHandleSize, out.maxRayHitAttributeSize, 32);
        out.maxShaderGroupStride = out.maxRayDispatchInvocationCount = plenty;
    });
}

} // namespace

void fill_limits(VkPhysicalDeviceLimits& limits) {
    set_run(limits.maxImageDimension1D, limits.maxImageArrayLayers, 16384);
    set_run(limits.maxTexelBufferElements, limits.maxSamplerAllocationCount, 1 << 30);
    limits.maxPushConstantsSize = 256;
    limits.bufferImageGranularity = limits.nonCoherentAtomSize = 1;
    set_run(limits.maxBoundDescriptorSets, limits.maxDrawIndirectCount, plenty);
    // The layer sizes tables by these.
    limits.maxBoundDescriptorSets = limits.maxColorAttachments = limits.maxFragmentOutputAttachments = 8;
    limits.maxVertexInputAttributes = limits.maxVertexInputBindings = limits.maxViewports = 16;
    // Some releases multiply these by the counts in 32 bits.
    std::ranges::fill(limits.maxComputeWorkGroupSize, 1024);
    limits.maxSamplerLodBias = limits.maxSamplerAnisotropy = 16;
    limits.maxViewportDimensions[0] = limits.maxViewportDimensions[1] = 16384;
    limits.viewportBoundsRange[0] = -32768;
    limits.viewportBoundsRange[1] = 32767;
    limits.minMemoryMapAlignment = 16;
    limits.minTexelBufferOffsetAlignment = limits.minUniformBufferOffsetAlignment =
        limits.minStorageBufferOffsetAlignment = 4;
    limits.optimalBufferCopyOffsetAlignment = limits.optimalBufferCopyRowPitchAlignment = 1;
    set_run(limits.maxFramebufferWidth, limits.maxFramebufferLayers, 16384);
    set_run(limits.framebufferColorSampleCounts, limits.framebufferNoAttachmentsSampleCounts, 0x7f);
    set_run(limits.sampledImageColorSampleCounts, limits.storageImageSampleCounts, 0x7f);
    limits.maxSampleMaskWords = limits.discreteQueuePriorities = 2;
    set_run(limits.maxClipDistances, limits.maxCombinedClipAndCullDistances, 8);
    limits.pointSizeRange[0] = limits.lineWidthRange[0] = 1;
    limits.pointSizeRange[1] = limits.lineWidthRange[1] = 64;
}

void fill_extended_properties(void* chain, uint32_t views) {
    fill_core_properties(chain, views);
    fill_graphics_extensions(chain);
    fill_descriptor_heap(chain);
    fill_ray_tracing_extensions(chain);
}

} // namespace vksubpass::null_driver
