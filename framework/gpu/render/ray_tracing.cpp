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
                                       .vertexData = {vertices},
                                       .vertexStride = 3 * sizeof(float),
                                       .maxVertex = 2,
                                       .indexType = VK_INDEX_TYPE_NONE_KHR}},
            .flags = VK_GEOMETRY_OPAQUE_BIT_KHR};
}

VkAccelerationStructureGeometryKHR instance(VkDeviceAddress address) {
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
            .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
            .geometry = {.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                       .data = {address}}}};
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

Program make_ray_program(Workbench& bench, const VkPipelineShaderStageCreateInfo& raygen) {
    const Device& device = bench.device;
    const VkPipelineShaderStageCreateInfo stages[] = {raygen, bench.shader("rchit", "relay", 0)};
    constexpr auto group = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
    constexpr uint32_t unused = VK_SHADER_UNUSED_KHR;
    const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
        {group, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, unused, unused, unused},
        {group, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, unused, 1, unused, unused}};
    const VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                                    .stageCount = 2,
                                                    .pStages = stages,
                                                    .groupCount = 2,
                                                    .pGroups = groups,
                                                    .maxPipelineRayRecursionDepth = 1,
                                                    .layout = bench.layout};
    Program program;
    require_success(device.vk.vkCreateRayTracingPipelinesKHR(device.handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
                                                             nullptr, &program.pipeline),
                    "vkCreateRayTracingPipelinesKHR");
    bench.owner.own(program.pipeline, device.vk.vkDestroyPipeline);

    // Handles are 32 bytes, and no device may align tables to more than 64. The third entry, all zeros, is no miss
    // shader.
    constexpr VkDeviceSize handle = 32, entry = 64;
    const Buffer table =
        bench.owner.buffer(3 * entry, addressed | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, Mapping::for_writing);
    std::memset(table.mapped, 0, 3 * entry);
    for (uint32_t index = 0; index < 2; ++index) {
        require_success(device.vk.vkGetRayTracingShaderGroupHandlesKHR(device.handle, program.pipeline, index, 1,
                                                                       handle, table.mapped + index * entry),
                        "vkGetRayTracingShaderGroupHandlesKHR");
    }
    const VkDeviceAddress address = bench.owner.address(table);
    program.raygen = {address, handle, handle};
    program.hit = {address + entry, handle, handle};
    program.miss = {address + 2 * entry, handle, handle};
    return program;
}

Structure::Structure(Device& device, Owner& owner, uint32_t slots) : device_(device) {
    const VkDeviceSize instances = slots * sizeof(VkAccelerationStructureInstanceKHR);
    input_ = owner.buffer(instances + sizeof(triangle_at_zero),
                          addressed | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
                          Mapping::for_writing);
    std::memcpy(input_.mapped + instances, triangle_at_zero, sizeof(triangle_at_zero));
    instances_ = owner.address(input_);
    triangle_ = instances_ + instances;
    VkDeviceSize scratch = 4;
    bottom_ = create(owner, triangle(triangle_), scratch);
    top_ = create(owner, instance(instances_), scratch);
    scratch_ = owner.address(owner.buffer(scratch, addressed | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
}

VkAccelerationStructureKHR Structure::create(Owner& owner, const VkAccelerationStructureGeometryKHR& geometry,
                                             VkDeviceSize& scratch) {
    const VkAccelerationStructureBuildGeometryInfoKHR info = build_info(geometry);
    const uint32_t primitives = 1;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device_.vk.vkGetAccelerationStructureBuildSizesKHR(device_.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                       &info, &primitives, &sizes);
    scratch = std::max(scratch, sizes.buildScratchSize);
    const Buffer buffer = owner.buffer(sizes.accelerationStructureSize,
                                       addressed | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
    return MAKE(owner, device_.vk, AccelerationStructureKHR,
                {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, nullptr, 0, buffer.handle, 0,
                 sizes.accelerationStructureSize, info.type});
}

void Structure::build(VkCommandBuffer commands, VkAccelerationStructureKHR target,
                      const VkAccelerationStructureGeometryKHR& geometry) const {
    VkAccelerationStructureBuildGeometryInfoKHR info = build_info(geometry);
    info.dstAccelerationStructure = target;
    info.scratchData.deviceAddress = scratch_;
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 1};
    const auto* const ranges = &range;
    device_.vk.vkCmdBuildAccelerationStructuresKHR(commands, 1, &info, &ranges);
}

void Structure::build_bottom(VkCommandBuffer commands, VkDeviceAddress vertices) const {
    build(commands, bottom_, triangle(vertices != 0 ? vertices : triangle_));
    barrier(commands, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
            VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR | VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR);
}

void Structure::build_top(VkCommandBuffer commands, uint32_t slot, uint32_t distance) const {
    const VkAccelerationStructureDeviceAddressInfoKHR bottom = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, bottom_};
    const VkAccelerationStructureInstanceKHR moved = {
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, static_cast<float>(distance)}}},
        .mask = 0xff,
        .accelerationStructureReference =
            device_.vk.vkGetAccelerationStructureDeviceAddressKHR(device_.handle, &bottom)};
    std::memcpy(input_.mapped + slot * sizeof(moved), &moved, sizeof(moved));
    build(commands, top_, instance(instances_ + slot * sizeof(moved)));
}

void Structure::barrier(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) const {
    const VkMemoryBarrier built = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR, accesses};
    device_.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, stages, 0, 1,
                                    &built, 0, nullptr, 0, nullptr);
}

} // namespace vksubpass::gpu
