// The shaders that a frame can name: each access of shaders/accesses/ in each stage of shaders/stages/.
#pragma once

#include "spec/features.hpp"
#include "spec/scope.hpp"

namespace vksubpass {

enum class ShaderStage {
    vertex,
    tessellation_control,
    tessellation_evaluation,
    geometry,
    task,
    mesh,
    fragment,
    compute,
    ray_generation,
    closest_hit,
};

struct ShaderStageInfo {
    std::string_view name;
    std::string_view file; // in shaders/stages/
    VkShaderStageFlagBits flag;
    spec::Stages pipeline_stage;
    Features features;
    Features store_features; // what it needs besides, to write to memory
};

// In the order of ShaderStage.
std::span<const ShaderStageInfo> shader_stages();
const ShaderStageInfo& info_of(ShaderStage stage);

// The descriptor bindings that the shaders declare. Further input attachments follow the last.
enum class Binding : uint32_t {
    storage_buffer,
    uniform_buffer,
    storage_image,
    sampled_image,
    input_attachment,
    result_buffer,
    acceleration_structure,
    further_inputs,
};

struct ShaderAccess {
    // What an invocation does, and so what its result is.
    enum class Effect {
        own_value,
        store,     // writes its own value; the result is the complement
        atomic_or, // likewise, with an OR
        load,
        load_inputs,
        vertex_index,
        vertex_attribute,
        transform_feedback,
        shading_rate,
        fragment_size,
        ray_distance,
    };

    std::string_view name; // of its file in shaders/accesses/
    Effect effect;
    std::optional<Binding> binding; // of Shader::resource
    spec::Accesses accesses = 0;    // that the shader makes through it
    VkFlags usage = 0;              // that the buffer or image needs
    std::vector<ShaderStage> stages;
    Features features;

    [[nodiscard]] bool writes() const { return effect == Effect::store || effect == Effect::atomic_or; }
    // The shader computes its addresses, so it can reach another pixel or another view's layer.
    [[nodiscard]] bool is_addressed() const { return writes() || effect == Effect::load; }
    [[nodiscard]] bool takes_image() const {
        return binding == Binding::storage_image || binding == Binding::sampled_image;
    }
};

std::span<const ShaderAccess> shader_accesses();
// Throws std::invalid_argument for an unknown name.
const ShaderAccess& shader_access(std::string_view name);

} // namespace vksubpass
