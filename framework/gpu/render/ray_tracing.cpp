#include "gpu/render/ray_tracing.hpp"

#include <cstring>

namespace vksubpass::gpu {
namespace {

constexpr VkBufferUsageFlags addressed = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr float triangle_at_zero[] = {-1, -1, 0, 3, -1, 0, -1, 3, 0};

VkAccelerationStructureGeometryKHR triangle(VkDeviceAddress vertices) {
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
            .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
            .geometry = {.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                       .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                                       .vertexData = {.deviceAddress = vertices},
                                       .vertexStride = 3 * sizeof(float),
                                       .maxVertex = 2,
                                       .indexType = VK_INDEX_TYPE_NONE_KHR}},
            .flags = VK_GEOMETRY_OPAQUE_BIT_KHR};
}

VkAccelerationStructureGeometryKHR instance(VkDeviceAddress address) {
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
            .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
            .geometry = {.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                       .data = {.deviceAddress = address}}}};
}

VkAccelerationStructureBuildGeometryInfoKHR build_info(const VkAccelerationStructureGeometryKHR& geometry) {
    const bool top = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
            .type =
                top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
            .geometryCount = 1,
            .pGeometries = &geometry};
}

} // namespace

Pipeline make_ray_tracing_pipeline(DeviceCache& cache, const VkPipelineShaderStageCreateInfo& raygen,
                                   const VkPipelineShaderStageCreateInfo& closest_hit) {
    const Device& device = cache.device;
    const VkPipelineShaderStageCreateInfo stages[] = {raygen, closest_hit};
    const auto group = [](VkRayTracingShaderGroupTypeKHR type, uint32_t general, uint32_t hit) {
        return VkRayTracingShaderGroupCreateInfoKHR{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                    .type = type,
                                                    .generalShader = general,
                                                    .closestHitShader = hit,
                                                    .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                    .intersectionShader = VK_SHADER_UNUSED_KHR};
    };
    const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
        group(VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, VK_SHADER_UNUSED_KHR),
        group(VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, VK_SHADER_UNUSED_KHR, 1)};
    const VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                                    .stageCount = 2,
                                                    .pStages = stages,
                                                    .groupCount = 2,
                                                    .pGroups = groups,
                                                    .maxPipelineRayRecursionDepth = 1,
                                                    .layout = cache.layout(1).pipeline};
    VkPipeline pipeline =
        cache.owner.make("vkCreateRayTracingPipelinesKHR", VK_OBJECT_TYPE_PIPELINE, "ray_tracing_pipeline",
                         device.vk.vkDestroyPipeline, [&](VkPipeline* made) {
                             return device.vk.vkCreateRayTracingPipelinesKHR(device.handle, VK_NULL_HANDLE,
                                                                             VK_NULL_HANDLE, 1, &info, nullptr, made);
                         });

    // Handles are 32 bytes, and no device may align tables to more than 64. The third entry, all zeros, is no miss
    // shader.
    constexpr VkDeviceSize handle = 32, entry = 64;
    const Buffer table =
        cache.owner.buffer("shader_binding_table", 3 * entry, addressed | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
                           Mapping::for_writing);
    std::memset(table.mapped, 0, 3 * entry);
    note_write(device, table.mapped, 3 * entry);
    for (uint32_t index = 0; index < 2; ++index)
        CHECK(device, vkGetRayTracingShaderGroupHandlesKHR, device.handle, pipeline, index, 1, handle,
              table.mapped + index * entry);
    const VkDeviceAddress address = cache.owner.address(table);
    const auto region = [&](uint32_t index) {
        return VkStridedDeviceAddressRegionKHR{
            .deviceAddress = address + index * entry, .stride = handle, .size = handle};
    };
    return {.handle = pipeline, .raygen = region(0), .miss = region(2), .hit = region(1)};
}

AccelerationStructure::AccelerationStructure(Device& device, Owner& owner, const std::string& name, uint32_t slots)
    : device_(device) {
    const VkDeviceSize instances = slots * sizeof(VkAccelerationStructureInstanceKHR);
    input_ = owner.buffer(name + "_input", instances + sizeof(triangle_at_zero),
                          addressed | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
                          Mapping::for_writing);
    std::memcpy(input_.mapped + instances, triangle_at_zero, sizeof(triangle_at_zero));
    note_write(device, input_.mapped + instances, sizeof(triangle_at_zero));
    instances_ = owner.address(input_);
    triangle_ = instances_ + instances;
    bottom_ = create(owner, name + "_bottom", triangle(triangle_), bottom_scratch_);
    top_ = create(owner, name, instance(instances_), top_scratch_);
}

VkAccelerationStructureKHR AccelerationStructure::create(Owner& owner, const std::string& name,
                                                         const VkAccelerationStructureGeometryKHR& geometry,
                                                         VkDeviceAddress& scratch) {
    const VkAccelerationStructureBuildGeometryInfoKHR info = build_info(geometry);
    const uint32_t primitives = 1;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    owner.announce(name + "_sizes");
    CALL(device_, vkGetAccelerationStructureBuildSizesKHR, device_.handle,
         VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &primitives, &sizes);
    scratch = owner.address(owner.buffer(name + "_scratch", std::max<VkDeviceSize>(sizes.buildScratchSize, 4),
                                         addressed | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
    const Buffer buffer = owner.buffer(name + "_buffer", sizes.accelerationStructureSize,
                                       addressed | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
    return MAKE(owner, device_, AccelerationStructureKHR, ACCELERATION_STRUCTURE_KHR, name,
                VkAccelerationStructureCreateInfoKHR{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                     .buffer = buffer.handle,
                                                     .size = sizes.accelerationStructureSize,
                                                     .type = info.type});
}

void AccelerationStructure::build(VkCommandBuffer commands, VkAccelerationStructureKHR target,
                                  const VkAccelerationStructureGeometryKHR& geometry, VkDeviceAddress scratch) const {
    VkAccelerationStructureBuildGeometryInfoKHR info = build_info(geometry);
    info.dstAccelerationStructure = target;
    info.scratchData.deviceAddress = scratch;
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 1};
    const auto* const ranges = &range;
    CALL(device_, vkCmdBuildAccelerationStructuresKHR, commands, 1, &info, &ranges);
}

void AccelerationStructure::build_bottom(VkCommandBuffer commands, VkDeviceAddress vertices) const {
    build(commands, bottom_, triangle(vertices != 0 ? vertices : triangle_), bottom_scratch_);
    constexpr VkPipelineStageFlags building = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
    const VkMemoryBarrier built = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
                                   .dstAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR |
                                                    VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR};
    CALL(device_, vkCmdPipelineBarrier, commands, building, building, 0, 1, &built, 0, nullptr, 0, nullptr);
}

void AccelerationStructure::build_top(VkCommandBuffer commands, uint32_t slot, uint32_t distance) const {
    const VkAccelerationStructureDeviceAddressInfoKHR bottom = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = bottom_};
    const VkAccelerationStructureInstanceKHR moved = {
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, static_cast<float>(distance)}}},
        .mask = 0xff,
        .accelerationStructureReference =
            CALL(device_, vkGetAccelerationStructureDeviceAddressKHR, device_.handle, &bottom)};
    std::memcpy(input_.mapped + slot * sizeof(moved), &moved, sizeof(moved));
    note_write(device_, input_.mapped + slot * sizeof(moved), sizeof(moved));
    build(commands, top_, instance(instances_ + slot * sizeof(moved)), top_scratch_);
}

} // namespace vksubpass::gpu
