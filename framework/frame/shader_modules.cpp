#include "frame/shader_modules.hpp"

namespace vksubpass {
namespace {

using Effect = ShaderAccess::Effect;

// Without the GENERAL variant, a shader converts these alone.
bool is_simple(const Format& format) {
    return format.vulkan == VK_FORMAT_R32_UINT || format.aspect != VK_IMAGE_ASPECT_COLOR_BIT;
}

uint32_t variants_for_input(const Frame& frame, const Step& step) {
    const uint32_t plane = step.accesses[0].plane;
    const Format& format = format_of(frame, plane);
    const VkSampleCountFlagBits samples = frame.image_of(resource_of(plane)).samples;
    uint32_t variants = (format.is_float() ? variant::float_input : 0) | (is_simple(format) ? 0 : variant::general);
    if (samples != VK_SAMPLE_COUNT_1_BIT) {
        variants |= variant::multisample;
        variants |= samples == rasterization_samples(*step.pass, step.subpass) ? variant::per_sample : 0;
    }
    return variants;
}

uint32_t variants_for_draw(const Frame& frame, const Step& step, const Draw& draw) {
    uint32_t variants = step.is_multiview() ? variant::multiview : frame.layers > 1 ? variant::layered : 0;
    if (draw.outputs.count != 0) {
        const Format& format = format_of(frame, step.accesses.back().plane);
        variants |= (format.is_float() ? variant::float_output : 0) | (is_simple(format) ? 0 : variant::general);
    }
    if (draw.inputs.count != 0)
        variants |= variants_for_input(frame, step);
    if (frame.margin != 0 || draw.stencil == Draw::Stencil::write || draw.inputs.count > 1 || draw.outputs.count > 1)
        variants |= variant::general;
    return variants;
}

uint32_t variants_for(const Frame& frame, const Step& step, bool delays) {
    const Shader& shader = *step.shader();
    const auto* draw = step.as<Draw>();
    uint32_t variants = draw != nullptr ? variants_for_draw(frame, step, *draw) : 0;
    if (shader.access->takes_image())
        variants |= variants_for_input(frame, step);
    if ((delays && step.slow) || shader.layer_shift != 0 || shader.mixes)
        variants |= variant::general;
    const bool encodes = std::ranges::any_of(step.accesses, [&](const PlaneAccess& access) {
        return access.writes && access.encoding == Encoding::plain &&
               frame.resources[resource_of(access.plane)].encoding != Encoding::plain;
    });
    return variants | (encodes ? variant::encoded : 0);
}

} // namespace

bool draws_quad(const Draw& draw) {
    return draw.shader.stage == ShaderStage::fragment && !draw.tests_fragments();
}

bool is_tessellated(const Draw& draw) {
    return draw.shader.stage == ShaderStage::tessellation_control ||
           draw.shader.stage == ShaderStage::tessellation_evaluation;
}

bool draws_meshes(const Draw& draw) {
    return draw.shader.stage == ShaderStage::task || draw.shader.stage == ShaderStage::mesh;
}

std::vector<ShaderModule> modules_of(const Program& program, const Step& step, bool delays) {
    using enum ShaderStage;
    const Shader& shader = *step.shader();
    const uint32_t variants = variants_for(program.frame(), step, delays);
    std::vector<ShaderModule> modules;
    const auto add = [&](ShaderStage stage, std::string_view otherwise = "relay") {
        modules.push_back(
            {.stage = stage, .access = stage == shader.stage ? shader.access->name : otherwise, .variants = variants});
    };
    const auto* draw = step.as<Draw>();
    if (draw == nullptr) {
        add(shader.stage);
        if (shader.stage == ray_generation)
            add(closest_hit);
        return modules;
    }
    if (shader.stage == task)
        add(task);
    if (draws_meshes(*draw))
        add(mesh);
    else
        add(vertex, draws_quad(*draw) ? "quad" : draw->tests_fragments() ? "value" : "relay");
    if (is_tessellated(*draw)) {
        add(tessellation_control);
        add(tessellation_evaluation);
    }
    if (shader.stage == geometry)
        add(geometry);
    if (!draw->rasterizes())
        return modules;
    add(fragment, draw->tests_fragments() ? "early_tests" : "relay");
    ShaderModule& last = modules.back();
    if (draw->tests_fragments() && last.access == "value")
        last.access = "late_tests";
    last.inputs = draw->inputs.count != 0 ? draw->inputs : last.inputs;
    last.outputs = draw->outputs.count != 0 ? draw->outputs : last.outputs;
    return modules;
}

} // namespace vksubpass
