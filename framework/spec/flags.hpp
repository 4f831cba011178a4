// Short names for the stages, accesses and flags that cases and the model speak of.
#pragma once

#include "spec/registry.hpp"

namespace vksubpass {

namespace stage {
constexpr spec::Stages none = VK_PIPELINE_STAGE_2_NONE;
constexpr spec::Stages top_of_pipe = VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT;
constexpr spec::Stages draw_indirect = VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
constexpr spec::Stages vertex_input = VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT;
constexpr spec::Stages index_input = VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT;
constexpr spec::Stages vertex_attribute_input = VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT;
constexpr spec::Stages vertex_shader = VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT;
constexpr spec::Stages tessellation_control_shader = VK_PIPELINE_STAGE_2_TESSELLATION_CONTROL_SHADER_BIT;
constexpr spec::Stages tessellation_evaluation_shader = VK_PIPELINE_STAGE_2_TESSELLATION_EVALUATION_SHADER_BIT;
constexpr spec::Stages geometry_shader = VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT;
constexpr spec::Stages task_shader = VK_PIPELINE_STAGE_2_TASK_SHADER_BIT_EXT;
constexpr spec::Stages mesh_shader = VK_PIPELINE_STAGE_2_MESH_SHADER_BIT_EXT;
constexpr spec::Stages pre_rasterization_shaders = VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT;
constexpr spec::Stages transform_feedback = VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT;
constexpr spec::Stages conditional_rendering = VK_PIPELINE_STAGE_2_CONDITIONAL_RENDERING_BIT_EXT;
constexpr spec::Stages fragment_shading_rate_attachment = VK_PIPELINE_STAGE_2_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
constexpr spec::Stages fragment_density_process = VK_PIPELINE_STAGE_2_FRAGMENT_DENSITY_PROCESS_BIT_EXT;
constexpr spec::Stages early_fragment_tests = VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT;
constexpr spec::Stages fragment_shader = VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT;
constexpr spec::Stages late_fragment_tests = VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT;
constexpr spec::Stages color_attachment_output = VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT;
constexpr spec::Stages compute_shader = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
constexpr spec::Stages ray_tracing_shader = VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR;
constexpr spec::Stages acceleration_structure_build = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
constexpr spec::Stages transfer = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT;
constexpr spec::Stages copy = VK_PIPELINE_STAGE_2_COPY_BIT;
constexpr spec::Stages clear = VK_PIPELINE_STAGE_2_CLEAR_BIT;
constexpr spec::Stages host = VK_PIPELINE_STAGE_2_HOST_BIT;
constexpr spec::Stages bottom_of_pipe = VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT;
constexpr spec::Stages all_graphics = VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT;
constexpr spec::Stages all_commands = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr spec::Stages framebuffer_space =
    early_fragment_tests | fragment_shader | late_fragment_tests | color_attachment_output;
} // namespace stage

// Not "access", which POSIX has taken.
namespace memory {
constexpr spec::Accesses none = VK_ACCESS_2_NONE;
constexpr spec::Accesses indirect_command_read = VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT;
constexpr spec::Accesses index_read = VK_ACCESS_2_INDEX_READ_BIT;
constexpr spec::Accesses vertex_attribute_read = VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT;
constexpr spec::Accesses uniform_read = VK_ACCESS_2_UNIFORM_READ_BIT;
constexpr spec::Accesses input_attachment_read = VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT;
constexpr spec::Accesses shader_read = VK_ACCESS_2_SHADER_READ_BIT;
constexpr spec::Accesses shader_write = VK_ACCESS_2_SHADER_WRITE_BIT;
constexpr spec::Accesses shader_sampled_read = VK_ACCESS_2_SHADER_SAMPLED_READ_BIT;
constexpr spec::Accesses shader_storage_read = VK_ACCESS_2_SHADER_STORAGE_READ_BIT;
constexpr spec::Accesses shader_storage_write = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT;
constexpr spec::Accesses color_attachment_read = VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT;
constexpr spec::Accesses color_attachment_write = VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT;
constexpr spec::Accesses depth_stencil_attachment_read = VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT;
constexpr spec::Accesses depth_stencil_attachment_write = VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
constexpr spec::Accesses transfer_read = VK_ACCESS_2_TRANSFER_READ_BIT;
constexpr spec::Accesses transfer_write = VK_ACCESS_2_TRANSFER_WRITE_BIT;
constexpr spec::Accesses host_read = VK_ACCESS_2_HOST_READ_BIT;
constexpr spec::Accesses transform_feedback_write = VK_ACCESS_2_TRANSFORM_FEEDBACK_WRITE_BIT_EXT;
constexpr spec::Accesses transform_feedback_counter_read = VK_ACCESS_2_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT;
constexpr spec::Accesses transform_feedback_counter_write = VK_ACCESS_2_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;
constexpr spec::Accesses conditional_rendering_read = VK_ACCESS_2_CONDITIONAL_RENDERING_READ_BIT_EXT;
constexpr spec::Accesses fragment_shading_rate_attachment_read =
    VK_ACCESS_2_FRAGMENT_SHADING_RATE_ATTACHMENT_READ_BIT_KHR;
constexpr spec::Accesses fragment_density_map_read = VK_ACCESS_2_FRAGMENT_DENSITY_MAP_READ_BIT_EXT;
constexpr spec::Accesses acceleration_structure_read = VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR;
constexpr spec::Accesses acceleration_structure_write = VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR;
constexpr spec::Accesses memory_read = VK_ACCESS_2_MEMORY_READ_BIT;
constexpr spec::Accesses memory_write = VK_ACCESS_2_MEMORY_WRITE_BIT;
} // namespace memory

constexpr uint32_t external = VK_SUBPASS_EXTERNAL;
constexpr VkDependencyFlags by_region = VK_DEPENDENCY_BY_REGION_BIT;
constexpr VkDependencyFlags view_local = VK_DEPENDENCY_VIEW_LOCAL_BIT;

} // namespace vksubpass
