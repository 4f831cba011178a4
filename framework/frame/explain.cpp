#include "frame/describe.hpp"
#include "frame/json.hpp"
#include "frame/shader_modules.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

std::string names(std::string_view type, int64_t value) {
    return spec::enum_type(type).short_names(value);
}

std::string explain_resource(const Program& program, uint32_t index) {
    const Frame& frame = program.frame();
    const Resource& resource = frame.resources[index];
    std::string text = fmt::format("  '{}': ", resource.name);
    if (resource.type == Resource::Type::acceleration_structure) {
        text += "acceleration structure, one triangle";
    } else if (resource.type == Resource::Type::buffer) {
        text += "buffer, 32 bits a cell, usage " + names("VkBufferUsageFlagBits", program.buffer_usage(index));
    } else {
        const Image& image = frame.image_of(index);
        text += fmt::format(
            "view of image {} in allocation {}, {}, {} sample(s), mip level {}, from layer {}, aspects {}, usage {}",
            resource.image, image.allocation, spec::name_of(image.format), +image.samples, resource.mip_level,
            resource.base_layer, names("VkImageAspectFlagBits", resource.aspects),
            names("VkImageUsageFlagBits", program.image_usage(resource.image)));
    }
    return text + (resource.encoding == Encoding::plain ? "" : "; holds " + std::string(name_of(resource.encoding))) +
           "\n";
}

std::string explain_pipeline(const Step& step, const Draw& draw) {
    const std::string_view primitives = draws_meshes(draw)     ? "a triangle for each cell, from mesh workgroups"
                                        : is_tessellated(draw) ? "a patch for each cell"
                                        : draws_quad(draw)     ? "two triangles over the framebuffer"
                                                               : "a point for each cell";
    std::string text = fmt::format("{}; {} sample(s)", primitives, +rasterization_samples(*step.pass, step.subpass));
    if (!draw.rasterizes())
        text += "; rasterizer discard";
    if (draw.depth_test)
        text += fmt::format("; depth test {}, write {}", names("VkCompareOp", *draw.depth_test),
                            draw.depth_write ? "on" : "off");
    if (draw.stencil == Draw::Stencil::test)
        text += "; stencil test EQUAL to 0x80 under the mask 0x80";
    if (draw.stencil == Draw::Stencil::write)
        text += "; stencil REPLACE, in two draws with two reference values";
    for (uint32_t index = 0; index < step.description().colors.size(); ++index)
        text += fmt::format("; colour {} {}", index,
                            !draw.outputs.contains(index) ? "masked"
                            : draw.blend                  ? "blended with SUBTRACT, ONE, ONE"
                                                          : "written");
    return text;
}

std::string explain_module(const ShaderModule& module) {
    std::string text =
        fmt::format("shaders/stages/{}.glsl with shaders/accesses/{}.glsl", info_of(module.stage).file, module.access);
    for (uint32_t bits = module.variants; bits != 0; bits &= bits - 1)
        text += fmt::format(" -D{}", variant::names[std::countr_zero(bits)]);
    return text;
}

std::string explain_access(const Frame& frame, const PlaneAccess& access) {
    std::string text = fmt::format("{} {} at {}",
                                   !access.writes ? "reads"
                                   : access.reads ? "reads and writes"
                                                  : "writes",
                                   describe_plane(frame, access.plane), spec::describe(access.scope));
    if (frame.is_image(resource_of(access.plane)))
        text += ", in " + names("VkImageLayout", access.layout);
    if (access.mirrored)
        text += ", at the opposite pixel";
    if (access.layer_shift != 0)
        text += access.one_layer ? fmt::format(", in layer {}", access.layer_shift)
                                 : fmt::format(", in layer view{:+}", access.layer_shift);
    return text;
}

std::vector<std::string> details_of(const Program& program, const Step& step) {
    const Frame& frame = program.frame();
    std::vector<std::string> lines;
    lines.reserve(step.accesses.size());
    for (const PlaneAccess& access : step.accesses)
        lines.push_back(explain_access(frame, access));
    if (const auto* draw = step.as<Draw>())
        lines.push_back(explain_pipeline(step, *draw));
    for (const ShaderModule& module :
         step.shader() != nullptr ? modules_of(program, step, false) : std::vector<ShaderModule>())
        lines.push_back(explain_module(module));
    if (const auto* begin = step.as<BeginRenderPass>()) {
        lines.push_back(fmt::format("render pass {}{}{}", begin->render_pass,
                                    begin->imageless ? ", with an imageless framebuffer" : "",
                                    begin->secondary ? ", each subpass in a secondary command buffer" : ""));
        for (size_t index = 0; index < begin->attachments.size(); ++index)
            lines.push_back(
                fmt::format("attachment {} is '{}'", index, frame.resources[begin->attachments[index]].name));
    } else if (const auto* barrier = step.as<PipelineBarrier>()) {
        lines.push_back(fmt::format("vkCmdPipelineBarrier{} {}, flags {}{}", barrier->legacy ? "" : "2",
                                    spec::describe(barrier->masks), spec::dependency_flag_names(barrier->flags),
                                    barrier->memory_barrier ? ", for all memory" : ""));
        for (const ImageBarrier& image : barrier->image_barriers)
            lines.push_back(fmt::format("'{}' from {} to {}", frame.resources[image.resource].name,
                                        names("VkImageLayout", image.old_layout),
                                        names("VkImageLayout", image.new_layout)));
    } else if (const auto* set = step.as<SetEvent>()) {
        lines.push_back(fmt::format("vkCmdSetEvent{} {}", set->legacy ? "" : "2", spec::describe(set->masks)));
    } else if (const auto* next = step.as<NextSubmission>(); next != nullptr && next->wait_stages != 0) {
        lines.push_back(fmt::format("vkQueueSubmit{} signals a semaphore at {}, which the next waits for at {}",
                                    next->legacy ? "" : "2", spec::stage_names(next->signal_stages),
                                    spec::stage_names(next->wait_stages)));
    }
    return lines;
}

} // namespace

std::string explain(const Program& program) {
    const Frame& frame = program.frame();
    const VkRect2D area = frame.render_area();
    std::string text = fmt::format("resources, each {}x{} cells in {} layer(s); render area {}x{} at ({}, {})\n",
                                   frame.size.width, frame.size.height, frame.layers, area.extent.width,
                                   area.extent.height, area.offset.x, area.offset.y);
    for (uint32_t index = 0; index < frame.resources.size(); ++index)
        text += explain_resource(program, index);
    text += "commands\n";
    for (const Step& step : program.steps()) {
        const bool nested = step.pass != nullptr && step.as<BeginRenderPass>() == nullptr &&
                            step.as<NextSubpass>() == nullptr && step.as<EndRenderPass>() == nullptr;
        const std::string_view indent = nested ? "    " : "  ";
        text += fmt::format("{}{}{}{}\n", indent, keyword_of(step.command), step.command.label.empty() ? "" : ": ",
                            step.command.label);
        for (const std::string& line : details_of(program, step))
            text += fmt::format("{}    {}\n", indent, line);
    }
    for (size_t index = 0; index < frame.render_passes.size(); ++index)
        text += fmt::format("render pass {}, {}", index, spec::describe(frame.render_passes[index]));
    return text;
}

} // namespace vksubpass
