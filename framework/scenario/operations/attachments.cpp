// Operations that go through the framebuffer, and what the render pass itself does to an attachment.
#include "scenario/layouts.hpp"
#include "scenario/lowering.hpp"

#include <stdexcept>

namespace vksubpass {
namespace {

constexpr spec::Accesses tested = memory::depth_stencil_attachment_read;
constexpr spec::Accesses replaced = tested | memory::depth_stencil_attachment_write;
constexpr spec::Scope color_write = {stage::color_attachment_output, memory::color_attachment_write};

// The draw of an operation that writes or tests an attachment, which need not be the operation's own resource.
void draw_to(Lowering& lowering, const OperationType& type, uint32_t resource) {
    Draw& draw = lowering.draw();
    if (type.medium == Medium::color) {
        draw.blend = type.effect == Effect::blend;
        lowering.add_output(resource);
        // A draw that copied an attachment onto itself would leave no trace.
        draw.shader.mixes = draw.inputs.count != 0 && lowering.pass().has_input(resource);
        return;
    }
    lowering.pass().depth_stencil(resource);
    if (draw.shader.access->effect == ShaderAccess::Effect::own_value)
        draw.shader.stage = type.stage;
    if (type.medium == Medium::stencil) {
        draw.stencil = type.writes() ? Draw::Stencil::write : Draw::Stencil::test;
    } else {
        draw.depth_test = type.effect == Effect::write ? VK_COMPARE_OP_ALWAYS : VK_COMPARE_OP_LESS;
        draw.depth_write = type.writes();
    }
}

void lower_draw(Lowering& lowering, const Operation& operation) {
    draw_to(lowering, *operation.type, operation.resource);
}

void lower_input_read(Lowering& lowering, const Operation& operation) {
    Draw& draw = lowering.draw();
    draw.shader = {.stage = ShaderStage::fragment, .access = &shader_access("input_read")};
    const uint32_t index = lowering.pass().input(operation.resource, operation.type->aspect());
    if (draw.inputs.count == 0)
        draw.inputs.first = index;
    if (index != draw.inputs.first + draw.inputs.count++)
        throw std::invalid_argument("the input attachments of one draw must be neighbours in their subpass");
}

void lower_feedback_read(Lowering& lowering, const Operation& operation) {
    lowering.pass().target(operation.resource, operation.type->aspect());
    lowering.draw().shader = {.access = &shader_access("sampled_read"), .resource = operation.resource};
}

void lower_load(Lowering& lowering, const Operation& operation) {
    lowering.pass().target(operation.resource, operation.type->aspect());
}

void lower_load_clear(Lowering& lowering, const Operation& operation) {
    lowering.pass().clear_on_load(operation.resource, operation.type->aspect());
}

void lower_clear_command(Lowering& lowering, const Operation& operation) {
    const VkImageAspectFlags aspect = operation.type->aspect();
    lowering.pass().target(operation.resource, aspect);
    const uint32_t index = aspect == VK_IMAGE_ASPECT_COLOR_BIT ? lowering.pass().color(operation.resource) : 0;
    lowering.add(ClearAttachment{.aspect = aspect, .color_attachment = index});
}

// A draw to a multisampled image of the operation's own, which is resolved into the resource.
void lower_resolve_write(Lowering& lowering, const Operation& operation) {
    const VkImageAspectFlags aspect = operation.type->aspect();
    const uint32_t source = lowering.add_image_like(operation.resource, "samples", true, attachment_layout(aspect));
    draw_to(lowering, *operation.type, source);
    lowering.pass().resolve(source, operation.resource, aspect);
}

void lower_resolve_read(Lowering& lowering, const Operation& operation) {
    const VkImageAspectFlags aspect = operation.type->aspect();
    const uint32_t result = lowering.add_image_like(operation.resource, "result", false, attachment_layout(aspect));
    lowering.pass().resolve(operation.resource, result, aspect);
}

void lower_rate_read(Lowering& lowering, const Operation& operation) {
    lowering.pass().shading_rate(operation.resource);
    lowering.draw().shader.access = &shader_access("rate_read");
}

void lower_density_read(Lowering& lowering, const Operation& operation) {
    lowering.pass().density_map(operation.resource);
    lowering.draw().shader.access = &shader_access("density_read");
}

void add_draws(OperationTable& table) {
    const auto add = [&](std::string name, Medium medium, Effect effect, spec::Scope scope) {
        table.push_back(
            {.name = std::move(name),
             .medium = medium,
             .use = Use::attachment,
             .effect = effect,
             .scope = scope,
             .stage = scope.stages == stage::early_fragment_tests ? ShaderStage::vertex : ShaderStage::fragment,
             .lower = lower_draw});
    };
    add("color_write", Medium::color, Effect::write, color_write);
    add("color_blend", Medium::color, Effect::blend,
        color_write | spec::Scope{.accesses = memory::color_attachment_read});
    for (const auto& [word, medium] : std::span(image_media).subspan(1)) {
        const std::string aspect(word);
        add(aspect + "_late_write", medium, Effect::write, {stage::late_fragment_tests, replaced});
        add(aspect + "_early_write", medium, Effect::write, {stage::early_fragment_tests, replaced});
        add(aspect + "_early_test", medium, Effect::test, {stage::early_fragment_tests, tested});
        add(aspect + "_late_test", medium, Effect::test, {stage::late_fragment_tests, tested});
    }
    // As scenes are drawn: only the nearer fragments write.
    add("depth_less_write", Medium::depth, Effect::test_and_write, {stage::early_fragment_tests, replaced});
}

// The operations that colour, depth and stencil have in common.
void add_common(OperationTable& table, const std::string& aspect, Medium medium) {
    const bool color = medium == Medium::color;
    const spec::Scope drawn = color ? color_write : spec::Scope{stage::late_fragment_tests, replaced};
    const spec::Scope cleared = color ? color_write
                                      : spec::Scope{stage::early_fragment_tests | stage::late_fragment_tests,
                                                    memory::depth_stencil_attachment_write};
    const Features resolve =
        color ? Features{} : Features{Feature::KHR_create_renderpass2, Feature::KHR_depth_stencil_resolve};
    const auto add = [&](std::string_view name, OperationType type) {
        type.name = aspect + std::string(name);
        type.medium = medium;
        type.use = type.use == Use::none ? Use::attachment : type.use;
        table.push_back(std::move(type));
    };
    add("_input_read", {.use = Use::input_attachment,
                        .effect = Effect::read,
                        .scope = {stage::fragment_shader, memory::input_attachment_read},
                        .lower = lower_input_read});
    add("_load", {.place = Place::render_pass, .lower = lower_load});
    add("_load_clear",
        {.effect = Effect::fill, .place = Place::render_pass, .role = PassRole::clears, .lower = lower_load_clear});
    add("_clear_command", {.effect = Effect::fill, .scope = cleared, .lower = lower_clear_command});
    add("_resolve_write", {.effect = Effect::write,
                           .scope = drawn,
                           .features = resolve,
                           .role = PassRole::resolves_into,
                           .lower = lower_resolve_write});
    add("_resolve_read", {.effect = Effect::read,
                          .place = Place::render_pass,
                          .features = resolve,
                          .role = PassRole::resolves_from,
                          .lower = lower_resolve_read});
    if (medium != Medium::stencil)
        add("_feedback_read", {.use = Use::feedback_loop,
                               .effect = Effect::read,
                               .scope = {stage::fragment_shader, memory::shader_sampled_read},
                               .features = {Feature::attachmentFeedbackLoopLayout},
                               .lower = lower_feedback_read});
}

} // namespace

void add_attachment_operations(OperationTable& table) {
    add_draws(table);
    for (const auto& [aspect, medium] : image_media)
        add_common(table, std::string(aspect), medium);
    table.push_back({.name = "shading_rate_read",
                     .medium = Medium::color,
                     .use = Use::rate_attachment,
                     .effect = Effect::read,
                     .scope = {stage::fragment_shading_rate_attachment, memory::fragment_shading_rate_attachment_read},
                     .features = {Feature::attachmentFragmentShadingRate, Feature::KHR_create_renderpass2},
                     .encoding = Encoding::shading_rate,
                     .lower = lower_rate_read});
    table.push_back({.name = "density_map_read",
                     .medium = Medium::color,
                     .use = Use::density_map,
                     .effect = Effect::read,
                     .scope = {stage::fragment_density_process, memory::fragment_density_map_read},
                     .features = {Feature::fragmentDensityMap, Feature::fragmentDensityMapDynamic},
                     .encoding = Encoding::density,
                     .lower = lower_density_read});
}

} // namespace vksubpass
