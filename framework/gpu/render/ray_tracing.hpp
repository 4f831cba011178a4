// Ray tracing pipelines, and acceleration structures that hold one triangle at a distance that stands for a value.
#pragma once

#include "gpu/render/device_cache.hpp"

namespace vksubpass::gpu {

Pipeline make_ray_tracing_pipeline(DeviceCache& cache, const VkPipelineShaderStageCreateInfo& raygen,
                                   const VkPipelineShaderStageCreateInfo& closest_hit);

// A top-level structure with one instance of a bottom-level one. Their distances add up.
class AccelerationStructure {
public:
    // Each build of the top level within a run takes its own slot of the input.
    AccelerationStructure(Device& device, Owner& owner, const std::string& name, uint32_t slots);

    [[nodiscard]] const VkAccelerationStructureKHR& handle() const { return top_; }

    // From three vertices at an address; from a triangle at distance 0 for address 0. A barrier follows it.
    void build_bottom(VkCommandBuffer commands, VkDeviceAddress vertices) const;
    void build_top(VkCommandBuffer commands, uint32_t slot, uint32_t distance) const;

private:
    VkAccelerationStructureKHR create(Owner& owner, const std::string& name,
                                      const VkAccelerationStructureGeometryKHR& geometry, VkDeviceAddress& scratch);
    void build(VkCommandBuffer commands, VkAccelerationStructureKHR target,
               const VkAccelerationStructureGeometryKHR& geometry, VkDeviceAddress scratch) const;

    Device& device_;
    Buffer input_; // the instances, then the triangle
    VkDeviceAddress instances_ = 0, triangle_ = 0, bottom_scratch_ = 0, top_scratch_ = 0;
    VkAccelerationStructureKHR bottom_ = VK_NULL_HANDLE, top_ = VK_NULL_HANDLE;
};

} // namespace vksubpass::gpu
