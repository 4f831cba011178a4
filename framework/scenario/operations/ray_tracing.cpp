// Acceleration structures: their builds, what a build reads, and ray queries.
#include "scenario/lowering.hpp"

namespace vksubpass {
namespace {

void lower_build(Lowering& lowering, const Operation& operation) {
    lowering.add(BuildAccelerationStructure{.structure = operation.resource});
}

// What a build read can be seen only by tracing the result.
void lower_build_input_read(Lowering& lowering, const Operation& operation) {
    const uint32_t structure = lowering.add_structure();
    lowering.add(BuildAccelerationStructure{.structure = structure, .vertex_buffer = operation.resource});
    lowering.add(
        PipelineBarrier{.masks = {.src = {stage::acceleration_structure_build, memory::acceleration_structure_write},
                                  .dst = {stage::ray_tracing_shader, memory::acceleration_structure_read}}});
    lowering.add(Dispatch{
        .shader = {.stage = ShaderStage::ray_generation, .access = &shader_access("trace"), .resource = structure},
        .result_buffer = lowering.add_buffer("result")});
}

void lower_ray_query(Lowering& lowering, const Operation& operation) {
    lowering.draw().shader = {
        .stage = operation.type->stage, .access = &shader_access("ray_query"), .resource = operation.resource};
}

} // namespace

void add_ray_tracing_operations(OperationTable& table) {
    const Features structures = {Feature::accelerationStructure, Feature::bufferDeviceAddress};
    table.push_back({.name = "build_input_read",
                     .medium = Medium::buffer,
                     .use = Use::build_input,
                     .effect = Effect::read,
                     .scope = {stage::acceleration_structure_build, memory::shader_read},
                     .place = Place::outside,
                     .features = structures | Features{Feature::rayTracingPipeline},
                     .encoding = Encoding::triangle,
                     .lower = lower_build_input_read});
    table.push_back({.name = "structure_build",
                     .medium = Medium::structure,
                     .use = Use::structure,
                     .effect = Effect::fill,
                     .scope = {stage::acceleration_structure_build, memory::acceleration_structure_write},
                     .place = Place::outside,
                     .features = structures,
                     .encoding = Encoding::byte_count,
                     .lower = lower_build});
    for (const ShaderStage stage : shader_access("ray_query").stages)
        table.push_back({.name = std::string(info_of(stage).name) + "_ray_query",
                         .medium = Medium::structure,
                         .use = Use::structure,
                         .effect = Effect::read,
                         .scope = {info_of(stage).pipeline_stage, memory::acceleration_structure_read},
                         .stage = stage,
                         .features = structures | Features{Feature::rayQuery},
                         .encoding = Encoding::byte_count,
                         .lower = lower_ray_query});
}

} // namespace vksubpass
