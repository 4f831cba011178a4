// Buffers that the fixed-function stages of a draw read or write.
#include "scenario/lowering.hpp"

namespace vksubpass {
namespace {

struct Row {
    std::string_view name;
    Use use;
    spec::Scope scope;
    Encoding encoding;
    uint32_t Draw::* buffer;
    ShaderStage stage; // and access, of the shader that shows what was read
    std::string_view access;
};

constexpr ShaderStage vertex = ShaderStage::vertex;
constexpr spec::Accesses counter_read = memory::transform_feedback_counter_read;

constexpr Row rows[] = {
    // clang-format off
    {"index_read",          Use::vertex_input,       {stage::index_input, memory::index_read},                              Encoding::indices,        &Draw::index_buffer,              vertex, "vertex_index"},
    {"attribute_read",      Use::vertex_input,       {stage::vertex_attribute_input, memory::vertex_attribute_read},        Encoding::plain,          &Draw::vertex_buffer,             vertex, "attribute_read"},
    {"indirect_read",       Use::vertex_input,       {stage::draw_indirect, memory::indirect_command_read},                 Encoding::draw_arguments, &Draw::indirect_buffer,           vertex, "vertex_index"},
    {"predicate_read",      Use::predicate,          {stage::conditional_rendering, memory::conditional_rendering_read},    Encoding::predicates,     &Draw::predicate_buffer,          ShaderStage::fragment, "value"},
    {"capture_write",       Use::transform_feedback, {stage::transform_feedback, memory::transform_feedback_write},         Encoding::plain,          &Draw::transform_feedback_buffer, vertex, "capture"},
    {"counter_write",       Use::transform_feedback, {stage::transform_feedback, memory::transform_feedback_counter_write}, Encoding::byte_count,     &Draw::save_counter_buffer,       vertex, "capture"},
    {"counter_resume_read", Use::transform_feedback, {stage::transform_feedback, counter_read},                             Encoding::byte_count,     &Draw::resume_counter_buffer,     vertex, "capture"},
    {"counter_draw_read",   Use::transform_feedback, {stage::draw_indirect, memory::indirect_command_read | counter_read},  Encoding::byte_count,     &Draw::byte_count_buffer,         vertex, "value"},
    // clang-format on
};

void lower_row(const Row& row, Lowering& lowering, const Operation& operation) {
    Draw& draw = lowering.draw();
    draw.shader = {.stage = row.stage, .access = &shader_access(row.access)};
    draw.*row.buffer = operation.resource;
    draw.buffer_layer = operation.shift;
    // A counter counts what is captured.
    if (row.access == "capture" && draw.transform_feedback_buffer == nowhere)
        draw.transform_feedback_buffer = lowering.add_buffer("result");
}

} // namespace

void add_fixed_function_operations(OperationTable& table) {
    for (const Row& row : rows) {
        table.push_back({.name = std::string(row.name),
                         .medium = Medium::buffer,
                         .use = row.use,
                         .effect = spec::has_write(row.scope.accesses) ? Effect::write : Effect::read,
                         .scope = row.scope,
                         .stage = row.stage,
                         .features = row.use == Use::predicate            ? Features{Feature::conditionalRendering}
                                     : row.use == Use::transform_feedback ? Features{Feature::transformFeedback}
                                                                          : Features{},
                         .encoding = row.encoding,
                         .lower = std::bind_front(lower_row, std::cref(row))});
    }
}

} // namespace vksubpass
