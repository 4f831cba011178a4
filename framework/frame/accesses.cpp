#include "frame/accesses.hpp"

namespace vksubpass {
namespace {

using Effect = ShaderAccess::Effect;

constexpr spec::Scope copy_read = {stage::copy, memory::transfer_read};
constexpr spec::Scope copy_write = {stage::copy, memory::transfer_write};
constexpr spec::Scope color_write = {stage::color_attachment_output, memory::color_attachment_write};
constexpr spec::Stages fragment_tests = stage::early_fragment_tests | stage::late_fragment_tests;

class Lister {
public:
    Lister(const Frame& frame, const Step& step) : frame_(frame), step_(step) {}

    std::vector<PlaneAccess> accesses;

    void operator()(const Draw& draw) {
        add_buffers(draw);
        add_shader(draw.shader);
        add_attachment_reads(draw);
        add_tests(draw);
        for (uint32_t index = 0; index < draw.outputs.count; ++index) {
            const spec::Accesses blended = draw.blend ? memory::color_attachment_read : 0;
            accesses.push_back({.plane = plane_at(step_.description().colors[draw.outputs.first + index], 0),
                                .scope = {stage::color_attachment_output, memory::color_attachment_write | blended},
                                .reads = draw.blend,
                                .writes = true,
                                .partial = may_skip_cells(draw),
                                .attachment = true});
        }
    }

    void operator()(const Dispatch& dispatch) {
        add_shader(dispatch.shader);
        if (dispatch.result_buffer != nowhere)
            write(dispatch.result_buffer, 0,
                  {info_of(dispatch.shader.stage).pipeline_stage, memory::shader_storage_write})
                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    }

    void operator()(const BuildAccelerationStructure& build) {
        if (build.vertex_buffer != nowhere) {
            PlaneAccess& input =
                read(build.vertex_buffer, 0, {stage::acceleration_structure_build, memory::shader_read});
            input.usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
            input.encoding = Encoding::triangle;
        }
        write(build.structure, 0, {stage::acceleration_structure_build, memory::acceleration_structure_write})
            .encoding = Encoding::byte_count;
    }

    void operator()(const Upload& upload) { write(upload.resource, upload.aspect, copy_write); }
    void operator()(const Clear& clear) { write(clear.resource, clear.aspect, {stage::clear, memory::transfer_write}); }

    void operator()(const Copy& copy) {
        read(copy.source, copy.aspect, copy_read);
        write(copy.destination, copy.aspect, copy_write);
    }

    void operator()(const ReadBack& back) {
        const bool by_host = frame_.resources[back.resource].read_by_host;
        read(back.resource, back.aspect, by_host ? spec::Scope{stage::host, memory::host_read} : copy_read);
    }

    void operator()(const ClearAttachment& clear) {
        const spec::Subpass& subpass = step_.description();
        const bool color = clear.aspect == VK_IMAGE_ASPECT_COLOR_BIT;
        write(step_.resource_at(color ? subpass.colors[clear.color_attachment] : subpass.depth_stencil), clear.aspect,
              color ? color_write : spec::Scope{fragment_tests, memory::depth_stencil_attachment_write})
            .attachment = true;
    }

    void operator()(const ClearOnLoad& clear) {
        const bool color = clear.aspect == VK_IMAGE_ASPECT_COLOR_BIT;
        write(step_.begun->attachments[clear.attachment], clear.aspect,
              color ? color_write : spec::Scope{stage::early_fragment_tests, memory::depth_stencil_attachment_write})
            .attachment = true;
    }

    void operator()(const Resolve& resolve) {
        read(resolve.source, resolve.aspect, {stage::color_attachment_output, memory::color_attachment_read})
            .attachment = true;
        write(resolve.destination, resolve.aspect, color_write).attachment = true;
    }

    template <class Other>
    void operator()(const Other& /*without_accesses*/) {}

private:
    static bool may_skip_cells(const Draw& draw) {
        return draw.depth_test.value_or(VK_COMPARE_OP_ALWAYS) != VK_COMPARE_OP_ALWAYS ||
               draw.stencil == Draw::Stencil::test || draw.predicate_buffer != nowhere ||
               draw.byte_count_buffer != nowhere;
    }

    [[nodiscard]] uint32_t plane_at(const spec::Reference& reference, VkImageAspectFlags aspect) const {
        return plane_of(step_.resource_at(reference), aspect);
    }

    PlaneAccess& read(uint32_t resource, VkImageAspectFlags aspect, spec::Scope scope) {
        return accesses.emplace_back(PlaneAccess{.plane = plane_of(resource, aspect), .scope = scope, .reads = true});
    }

    PlaneAccess& write(uint32_t resource, VkImageAspectFlags aspect, spec::Scope scope) {
        return accesses.emplace_back(PlaneAccess{.plane = plane_of(resource, aspect), .scope = scope, .writes = true});
    }

    void add_shader(const Shader& shader) {
        if (shader.resource == nowhere)
            return;
        const ShaderAccess& access = *shader.access;
        // In a feedback loop, a sampled read goes to what the pass has drawn.
        const bool in_loop = step_.pass != nullptr &&
                             std::ranges::any_of(step_.description().references(), [&](const spec::Reference& one) {
                                 return step_.resource_at(one) == shader.resource &&
                                        one.layout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
                             });
        accesses.push_back(
            {.plane = plane_of(shader.resource, sampled_aspect(frame_, shader.resource)),
             .scope = {info_of(shader.stage).pipeline_stage, access.accesses},
             .usage = access.usage,
             .reads = access.effect != Effect::store,
             .writes = access.writes(),
             .partial = shader.layer_shift != 0,
             .attachment = in_loop,
             .atomic = access.effect == Effect::atomic_or,
             .mirrored = shader.mirrored,
             .layer_shift = shader.layer_shift,
             .encoding = access.effect == Effect::ray_distance ? Encoding::byte_count : Encoding::plain});
    }

    void add_buffers(const Draw& draw) {
        const auto add = [&](uint32_t buffer, spec::Scope scope, VkBufferUsageFlags usage, Encoding encoding) {
            if (buffer == nowhere)
                return;
            const bool writes = spec::has_write(scope.accesses);
            accesses.push_back({.plane = plane_of(buffer, 0),
                                .scope = scope,
                                .usage = usage,
                                .reads = !writes,
                                .writes = writes,
                                .partial = draw.resume_counter_buffer != nowhere || draw.save_counter_buffer != nowhere,
                                .layer_shift = static_cast<int32_t>(draw.buffer_layer),
                                .one_layer = true,
                                .encoding = encoding});
        };
        constexpr VkBufferUsageFlags counter =
            VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
        add(draw.index_buffer, {stage::index_input, memory::index_read}, VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
            Encoding::indices);
        add(draw.vertex_buffer, {stage::vertex_attribute_input, memory::vertex_attribute_read},
            VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, Encoding::plain);
        add(draw.indirect_buffer, {stage::draw_indirect, memory::indirect_command_read},
            VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, Encoding::draw_arguments);
        add(draw.byte_count_buffer,
            {stage::draw_indirect, memory::indirect_command_read | memory::transform_feedback_counter_read}, counter,
            Encoding::byte_count);
        add(draw.predicate_buffer, {stage::conditional_rendering, memory::conditional_rendering_read},
            VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT, Encoding::predicates);
        add(draw.resume_counter_buffer, {stage::transform_feedback, memory::transform_feedback_counter_read}, counter,
            Encoding::byte_count);
        add(draw.save_counter_buffer, {stage::transform_feedback, memory::transform_feedback_counter_write}, counter,
            Encoding::byte_count);
        add(draw.transform_feedback_buffer, {stage::transform_feedback, memory::transform_feedback_write},
            VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT, Encoding::plain);
    }

    void add_attachment_reads(const Draw& draw) {
        const spec::Subpass& subpass = step_.description();
        for (const spec::Reference& input : std::span(subpass.inputs).subspan(draw.inputs.first, draw.inputs.count))
            read(step_.resource_at(input), input_aspect(frame_, step_, input),
                 {stage::fragment_shader, memory::input_attachment_read})
                .attachment = true;
        if (draw.shader.access->effect == Effect::shading_rate)
            read(step_.resource_at(subpass.shading_rate), 0,
                 {stage::fragment_shading_rate_attachment, memory::fragment_shading_rate_attachment_read})
                .encoding = Encoding::shading_rate;
        if (draw.shader.access->effect == Effect::fragment_size)
            read(step_.resource_at(step_.pass->density_map), 0,
                 {stage::fragment_density_process, memory::fragment_density_map_read})
                .encoding = Encoding::density;
    }

    // The vertex shader's value comes with early tests forced, and the fragment shader's replaces the depth, which
    // makes them late. Beside any other access they may be either.
    void add_tests(const Draw& draw) {
        const spec::Stages stages = draw.shader.access->effect != Effect::own_value ? fragment_tests
                                    : draw.shader.stage == ShaderStage::vertex      ? stage::early_fragment_tests
                                                                                    : stage::late_fragment_tests;
        const auto add = [&](VkImageAspectFlags aspect, bool compares, bool writes) {
            accesses.push_back({.plane = plane_at(step_.description().depth_stencil, aspect),
                                .scope = {stages, memory::depth_stencil_attachment_read |
                                                      (writes ? memory::depth_stencil_attachment_write : memory::none)},
                                .reads = compares,
                                .writes = writes,
                                .partial = may_skip_cells(draw),
                                .attachment = true});
        };
        if (draw.depth_test)
            add(VK_IMAGE_ASPECT_DEPTH_BIT, draw.depth_test != VK_COMPARE_OP_ALWAYS, draw.depth_write);
        if (draw.stencil != Draw::Stencil::off)
            add(VK_IMAGE_ASPECT_STENCIL_BIT, draw.stencil == Draw::Stencil::test, draw.stencil == Draw::Stencil::write);
    }

    const Frame& frame_;
    const Step& step_;
};

} // namespace

std::vector<PlaneAccess> accesses_of(const Frame& frame, const Step& step) {
    Lister lister(frame, step);
    std::visit(lister, step.command.action);
    return std::move(lister.accesses);
}

} // namespace vksubpass
