// Each access of frame/shaders.cpp that computes its addresses, in each stage: "vertex_buffer_read" and the like.
#include "scenario/lowering.hpp"

namespace vksubpass {
namespace {

// The word for each stage in the names of operations, in the order of ShaderStage.
constexpr std::string_view stage_words[] = {"vertex", "control",  "evaluation", "geometry", "task",
                                            "mesh",   "fragment", "compute",    "raygen"};

Use use_of(Binding binding) {
    return binding == Binding::storage_buffer   ? Use::storage_buffer
           : binding == Binding::uniform_buffer ? Use::uniform_buffer
           : binding == Binding::storage_image  ? Use::storage_image
                                                : Use::sampled_image;
}

OperationType shader_operation(std::string name, Medium medium, ShaderStage stage, const ShaderAccess& access) {
    const ShaderStageInfo& info = info_of(stage);
    const bool draws = stage < ShaderStage::compute;
    const auto lower = [stage, draws, &access](Lowering& lowering, const Operation& operation) {
        const Shader shader = {.stage = stage,
                               .access = &access,
                               .resource = operation.resource,
                               .mirrored = operation.mirrored,
                               .layer_shift = operation.shift};
        if (draws)
            lowering.draw().shader = shader;
        else
            lowering.add(
                Dispatch{.shader = shader, .result_buffer = access.writes() ? nowhere : lowering.add_buffer("result")});
    };
    return {.name = std::move(name),
            .medium = medium,
            .use = use_of(*access.binding),
            .effect = !access.writes()                               ? Effect::read
                      : access.effect == ShaderAccess::Effect::store ? Effect::write
                                                                     : Effect::atomic,
            .scope = {info.pipeline_stage, access.accesses},
            .place = draws ? Place::subpass : Place::outside,
            .stage = stage,
            .features = info.features | (access.writes() ? info.store_features : Features{}),
            .lower = lower};
}

} // namespace

void add_shader_operations(OperationTable& table) {
    for (size_t stage = 0; stage < std::size(stage_words); ++stage) {
        for (const ShaderAccess& access : shader_accesses()) {
            if (access.is_addressed())
                table.push_back(shader_operation(std::string(stage_words[stage]) + "_" + std::string(access.name),
                                                 access.takes_image() ? Medium::color : Medium::buffer,
                                                 static_cast<ShaderStage>(stage), access));
        }
    }
    const ShaderAccess& sampled = shader_access("sampled_read");
    table.push_back(shader_operation("depth_sampled_read", Medium::depth, ShaderStage::fragment, sampled));
    table.push_back(shader_operation("depth_compute_read", Medium::depth, ShaderStage::compute, sampled));
}

} // namespace vksubpass
