// Ray tracing pipelines, and acceleration structures that hold one triangle at a distance that stands for a value.
#pragma once

#include "gpu/render/workbench.hpp"

namespace vksubpass::gpu {

Program make_ray_program(Workbench& bench, const VkPipelineShaderStageCreateInfo& raygen);

// A top-level structure with one instance of a bottom-level one. Their distances add up.
class Structure {
public:
    // Each build of the top level within a submission takes its own slot of the input.
    Structure(Device& device, Owner& owner, uint32_t slots);

    [[nodiscard]] const VkAccelerationStructureKHR& handle() const { return top_; }

    // From three vertices at an address; from a triangle at distance 0 for address 0. A barrier follows it.
    void build_bottom(VkCommandBuffer commands, VkDeviceAddress vertices) const;
    void build_top(VkCommandBuffer commands, uint32_t slot, uint32_t distance) const;
    void barrier(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) const;

private:
    VkAccelerationStructureKHR create(Owner& owner, const VkAccelerationStructureGeometryKHR& geometry,
                                      VkDeviceSize& scratch);
    void build(VkCommandBuffer commands, VkAccelerationStructureKHR target,
               const VkAccelerationStructureGeometryKHR& geometry) const;

    Device& device_;
    Buffer input_; // the instances, then the triangle
    VkDeviceAddress instances_ = 0, triangle_ = 0, scratch_ = 0;
    VkAccelerationStructureKHR bottom_ = VK_NULL_HANDLE, top_ = VK_NULL_HANDLE;
};

} // namespace vksubpass::gpu
