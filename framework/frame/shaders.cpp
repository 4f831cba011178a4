#include "frame/shaders.hpp"

#include <algorithm>
#include <stdexcept>

namespace vksubpass {

std::span<const ShaderStageInfo> shader_stages() {
    using enum Feature;
    static const Features vertex_stores = {vertexPipelineStoresAndAtomics};
    static const Features rays = {rayTracingPipeline, accelerationStructure, bufferDeviceAddress};
    static const ShaderStageInfo table[] = {
        // clang-format off
        // name                     file     flag                                         pipeline stage                         features                  to store
        {"vertex",                  "vert",  VK_SHADER_STAGE_VERTEX_BIT,                  stage::vertex_shader,                  {},                       vertex_stores},
        {"tessellation_control",    "tesc",  VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,    stage::tessellation_control_shader,    {tessellationShader},     vertex_stores},
        {"tessellation_evaluation", "tese",  VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, stage::tessellation_evaluation_shader, {tessellationShader},     vertex_stores},
        {"geometry",                "geom",  VK_SHADER_STAGE_GEOMETRY_BIT,                stage::geometry_shader,                {geometryShader},         vertex_stores},
        {"task",                    "task",  VK_SHADER_STAGE_TASK_BIT_EXT,                stage::task_shader,                    {taskShader, meshShader}, vertex_stores},
        {"mesh",                    "mesh",  VK_SHADER_STAGE_MESH_BIT_EXT,                stage::mesh_shader,                    {meshShader},             vertex_stores},
        {"fragment",                "frag",  VK_SHADER_STAGE_FRAGMENT_BIT,                stage::fragment_shader,                {},                       {fragmentStoresAndAtomics}},
        {"compute",                 "comp",  VK_SHADER_STAGE_COMPUTE_BIT,                 stage::compute_shader,                 {},                       {}},
        {"ray_generation",          "rgen",  VK_SHADER_STAGE_RAYGEN_BIT_KHR,              stage::ray_tracing_shader,             rays,                     {}},
        {"closest_hit",             "rchit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,         stage::ray_tracing_shader,             rays,                     {}},
        // clang-format on
    };
    return table;
}

const ShaderStageInfo& info_of(ShaderStage stage) {
    return shader_stages()[static_cast<size_t>(stage)];
}

std::span<const ShaderAccess> shader_accesses() {
    using enum ShaderStage;
    using enum ShaderAccess::Effect;
    static const std::vector<ShaderStage> any = {
        vertex, tessellation_control, tessellation_evaluation, geometry, task, mesh, fragment, compute, ray_generation};
    constexpr spec::Accesses read = memory::shader_storage_read, write = memory::shader_storage_write;
    static const ShaderAccess table[] = {
        // clang-format off
        // name            effect              binding                          accesses                             usage                               stages
        {"value",          own_value,          {},                              0,                                   0,                                  {vertex, fragment}},
        {"buffer_write",   store,              Binding::storage_buffer,         write,                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, any},
        {"buffer_atomic",  atomic_or,          Binding::storage_buffer,         read | write,                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, any},
        {"buffer_read",    load,               Binding::storage_buffer,         read,                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, any},
        {"uniform_read",   load,               Binding::uniform_buffer,         memory::uniform_read,                VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, any},
        {"image_write",    store,              Binding::storage_image,          write,                               VK_IMAGE_USAGE_STORAGE_BIT,         any},
        {"image_read",     load,               Binding::storage_image,          read,                                VK_IMAGE_USAGE_STORAGE_BIT,         any},
        {"sampled_read",   load,               Binding::sampled_image,          memory::shader_sampled_read,         VK_IMAGE_USAGE_SAMPLED_BIT,         any},
        {"input_read",     load_inputs,        {},                              0,                                   0,                                  {fragment}},
        {"vertex_index",   vertex_index,       {},                              0,                                   0,                                  {vertex}},
        {"attribute_read", vertex_attribute,   {},                              0,                                   0,                                  {vertex}},
        {"capture",        transform_feedback, {},                              0,                                   0,                                  {vertex}, {Feature::transformFeedback}},
        {"rate_read",      shading_rate,       {},                              0,                                   0,                                  {fragment}},
        {"density_read",   fragment_size,      {},                              0,                                   0,                                  {fragment}},
        {"ray_query",      ray_distance,       Binding::acceleration_structure, memory::acceleration_structure_read, 0,                                  {vertex, fragment}, {Feature::rayQuery}},
        {"trace",          ray_distance,       Binding::acceleration_structure, memory::acceleration_structure_read, 0,                                  {ray_generation}},
        // clang-format on
    };
    return table;
}

const ShaderAccess& shader_access(std::string_view name) {
    const auto access = std::ranges::find(shader_accesses(), name, &ShaderAccess::name);
    if (access == shader_accesses().end())
        throw std::invalid_argument("no shader access is named '" + std::string(name) + "'");
    return *access;
}

} // namespace vksubpass
