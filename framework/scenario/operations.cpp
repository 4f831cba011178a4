#include "scenario/operations.hpp"

#include <algorithm>

namespace vksubpass {
namespace {

using namespace values;
using enum Feature;

struct ShaderStage {
    std::string_view name;
    std::string_view file;
    spec::Stages stage;
    Command command;
    Features features;
    Features store_features;
};

const ShaderStage shader_stages[] = {
    // clang-format off
    {"vertex",     "vert", stage::vertex_shader,           Command::draw,     {},                       {vertexPipelineStoresAndAtomics}},
    {"control",    "tesc", stage::tessellation_control_shader,    Command::draw,     {tessellationShader},     {vertexPipelineStoresAndAtomics}},
    {"evaluation", "tese", stage::tessellation_evaluation_shader, Command::draw,     {tessellationShader},     {vertexPipelineStoresAndAtomics}},
    {"geometry",   "geom", stage::geometry_shader,         Command::draw,     {geometryShader},         {vertexPipelineStoresAndAtomics}},
    {"task",       "task", stage::task_shader,             Command::draw,     {taskShader, meshShader}, {vertexPipelineStoresAndAtomics}},
    {"mesh",       "mesh", stage::mesh_shader,             Command::draw,     {meshShader},             {vertexPipelineStoresAndAtomics}},
    {"fragment",   "frag", stage::fragment_shader,         Command::draw,     {},                       {fragmentStoresAndAtomics}},
    {"compute",    "comp", stage::compute_shader,          Command::dispatch, {},                       {}},
    {"raygen",     "rgen", stage::ray_tracing_shader,             Command::trace,    {rayTracingPipeline, accelerationStructure, bufferDeviceAddress}, {}},
    // clang-format on
};

// A row here, with shaders/accesses/<shader>.glsl, makes an operation in each stage above.
struct ShaderAccess {
    std::string_view name;
    std::string_view shader;
    Medium medium;
    Use use;
    Effect effect;
    spec::Accesses accesses;
};

constexpr ShaderAccess shader_accesses[] = {
    // clang-format off
    {"buffer_write",  "buffer_write",  Medium::buffer, Use::storage_buffer, Effect::write,   memory::shader_storage_write},
    {"buffer_atomic", "buffer_atomic", Medium::buffer, Use::storage_buffer, Effect::combine, memory::shader_storage_read | memory::shader_storage_write},
    {"buffer_read",   "buffer_read",   Medium::buffer, Use::storage_buffer, Effect::read,    memory::shader_storage_read},
    {"uniform_read",  "uniform_read",  Medium::buffer, Use::uniform_buffer, Effect::read,    memory::uniform_read},
    {"image_write",   "image_write",   Medium::color,  Use::storage_image,  Effect::write,   memory::shader_storage_write},
    {"image_read",    "image_read",    Medium::color,  Use::storage_image,  Effect::read,    memory::shader_storage_read},
    {"sampled_read",  "sampled_read",  Medium::color,  Use::sampled_image,  Effect::read,    memory::shader_sampled_read},
    // clang-format on
};

void add_shader_operations(std::vector<Kind>& table) {
    for (const ShaderStage& stage : shader_stages) {
        for (const ShaderAccess& access : shader_accesses) {
            Kind& kind = table.emplace_back(Kind{std::string(stage.name) + "_" + std::string(access.name),
                                                 access.medium,
                                                 access.use,
                                                 access.effect,
                                                 {stage.stage, access.accesses},
                                                 stage.command,
                                                 stage.file,
                                                 access.shader,
                                                 stage.features});
            if (kind.writes())
                kind.features |= stage.store_features;
        }
    }
}

// The operations that colour, depth and stencil images have in common.
void add_image_operations(std::vector<Kind>& table, const std::string& name, Medium medium, const Kind& draw) {
    const bool color = medium == Medium::color;
    const spec::Scope clear = color ? draw.scope
                                    : spec::Scope{stage::early_fragment_tests | stage::late_fragment_tests,
                                                  memory::depth_stencil_attachment_write};
    const Features resolve = color ? Features{} : Features{KHR_create_renderpass2, KHR_depth_stencil_resolve};
    // clang-format off
    table.insert(table.end(), {
        {name + "_input_read",    medium, Use::input_attachment, Effect::read,  {stage::fragment_shader, memory::input_attachment_read}, Command::draw, "frag", "input_read"},
        {name + "_load",          medium, Use::attachment, Effect::none,  {}, Command::none},
        {name + "_load_clear",    medium, Use::attachment, Effect::fill,  {}, Command::none, {}, {}, {}, encoding_plain, PassRole::clears},
        {name + "_clear_command", medium, Use::attachment, Effect::fill,  clear, Command::clear_attachment},
        {name + "_resolve_write", medium, Use::attachment, Effect::write, draw.scope, Command::draw, draw.stage, draw.shader, resolve, encoding_plain, PassRole::resolves_into},
        {name + "_resolve_read",  medium, Use::attachment, Effect::copy,  {}, Command::none, {}, {}, resolve, encoding_plain, PassRole::resolves_from},
        {name + "_copy_write",    medium, Use::transfer,   Effect::write, {stage::copy, memory::transfer_write}, Command::copy},
        {name + "_copy_read",     medium, Use::transfer,   Effect::copy,  {stage::copy, memory::transfer_read}, Command::copy},
        {name + "_transfer_clear", medium, Use::transfer,  Effect::fill,  {stage::clear, memory::transfer_write}, Command::clear},
    });
    // clang-format on
}

std::vector<Kind> make_table() {
    constexpr spec::Accesses tested = memory::depth_stencil_attachment_read;
    constexpr spec::Accesses replaced = memory::depth_stencil_attachment_read | memory::depth_stencil_attachment_write;
    const Features structures = {accelerationStructure, bufferDeviceAddress};
    const Features queries = {accelerationStructure, bufferDeviceAddress, rayQuery};
    const Features rays = {accelerationStructure, bufferDeviceAddress, rayTracingPipeline};
    const Features densities = {fragmentDensityMap, fragmentDensityMapDynamic, fragmentDensityMapNonSubsampledImages};
    // clang-format off
    std::vector<Kind> table = {
        {"color_write",         Medium::color,   Use::attachment, Effect::write,        {stage::color_attachment_output, memory::color_attachment_write}, Command::draw, "frag", "value"},
        {"depth_late_write",    Medium::depth,   Use::attachment, Effect::write,        {stage::late_fragment_tests, replaced},  Command::draw, "frag", "late_tests"},
        {"stencil_late_write",  Medium::stencil, Use::attachment, Effect::write,        {stage::late_fragment_tests, replaced},  Command::draw, "frag", "late_tests"},
        {"color_blend",         Medium::color,   Use::attachment, Effect::subtract,     {stage::color_attachment_output, memory::color_attachment_read | memory::color_attachment_write}, Command::draw, "frag", "value"},
        {"depth_early_write",   Medium::depth,   Use::attachment, Effect::write,        {stage::early_fragment_tests, replaced}},
        {"stencil_early_write", Medium::stencil, Use::attachment, Effect::write,        {stage::early_fragment_tests, replaced}},
        {"depth_early_test",    Medium::depth,   Use::attachment, Effect::test_depth,   {stage::early_fragment_tests, tested}},
        {"depth_late_test",     Medium::depth,   Use::attachment, Effect::test_depth,   {stage::late_fragment_tests, tested},    Command::draw, "frag", "late_tests"},
        {"stencil_early_test",  Medium::stencil, Use::attachment, Effect::test_stencil, {stage::early_fragment_tests, tested}},
        {"stencil_late_test",   Medium::stencil, Use::attachment, Effect::test_stencil, {stage::late_fragment_tests, tested},    Command::draw, "frag", "late_tests"},
        {"depth_sampled_read",  Medium::depth,   Use::sampled_image, Effect::read,      {stage::fragment_shader, memory::shader_sampled_read}, Command::draw, "frag", "sampled_read"},
        {"depth_compute_read",  Medium::depth,   Use::sampled_image, Effect::read,      {stage::compute_shader, memory::shader_sampled_read},  Command::dispatch, "comp", "sampled_read"},
        {"color_feedback_read", Medium::color,   Use::feedback_loop, Effect::read,      {stage::fragment_shader, memory::shader_sampled_read}, Command::draw, "frag", "sampled_read", {attachmentFeedbackLoopLayout}},
        {"shading_rate_read",   Medium::color,   Use::rate_attachment, Effect::read_first, {stage::fragment_shading_rate_attachment, memory::fragment_shading_rate_attachment_read}, Command::draw, "frag", "rate_read", {attachmentFragmentShadingRate, KHR_create_renderpass2}, encoding_rate},
        {"density_map_read",    Medium::color,   Use::density_map, Effect::read_density, {stage::fragment_density_process, memory::fragment_density_map_read}, Command::draw, "frag", "density_read", densities, encoding_density},

        {"index_read",          Medium::buffer, Use::indices,    Effect::read,            {stage::index_input, memory::index_read}, Command::draw, "vert", "vertex_index", {}, encoding_index},
        {"attribute_read",      Medium::buffer, Use::attributes, Effect::read,            {stage::vertex_attribute_input, memory::vertex_attribute_read}, Command::draw, "vert", "attribute_read"},
        {"indirect_read",       Medium::buffer, Use::indirect,   Effect::read_arguments,  {stage::draw_indirect, memory::indirect_command_read}, Command::draw, "vert", "vertex_index", {}, encoding_indirect},
        {"predicate_read",      Medium::buffer, Use::predicate,  Effect::read_predicates, {stage::conditional_rendering, memory::conditional_rendering_read}, Command::draw, "frag", "value", {conditionalRendering}, encoding_predicate},
        {"capture_write",       Medium::buffer, Use::capture,    Effect::write,           {stage::transform_feedback, memory::transform_feedback_write}, Command::draw, "vert", "capture", {transformFeedback}},
        {"counter_write",       Medium::buffer, Use::counter,    Effect::write_counter,   {stage::transform_feedback, memory::transform_feedback_counter_write}, Command::draw, "vert", "capture", {transformFeedback}, encoding_count},
        {"counter_resume_read", Medium::buffer, Use::counter,    Effect::read_offset,     {stage::transform_feedback, memory::transform_feedback_counter_read}, Command::draw, "vert", "capture", {transformFeedback}, encoding_count},
        {"counter_draw_read",   Medium::buffer, Use::counter,    Effect::read_count,      {stage::draw_indirect, memory::indirect_command_read | memory::transform_feedback_counter_read}, Command::draw, "vert", "value", {transformFeedback}, encoding_count},
        {"buffer_copy_write",   Medium::buffer, Use::transfer,   Effect::write,           {stage::copy, memory::transfer_write}, Command::copy},
        {"buffer_copy_read",    Medium::buffer, Use::transfer,   Effect::copy,            {stage::copy, memory::transfer_read}, Command::copy},
        {"buffer_fill",         Medium::buffer, Use::transfer,   Effect::fill,            {stage::clear, memory::transfer_write}, Command::clear},
        {"host_read",           Medium::buffer, Use::host,       Effect::none,            {stage::host, memory::host_read}, Command::host_read},

        {"build_input_read",    Medium::buffer,    Use::build_input, Effect::read_distance, {stage::acceleration_structure_build, memory::shader_read}, Command::build, "rgen", "trace", rays, encoding_triangle},
        {"structure_build",     Medium::structure, Use::structure, Effect::fill,       {stage::acceleration_structure_build, memory::acceleration_structure_write}, Command::build, {}, {}, structures, encoding_count},
        {"vertex_ray_query",    Medium::structure, Use::structure, Effect::read_first, {stage::vertex_shader, memory::acceleration_structure_read}, Command::draw, "vert", "ray_query", queries, encoding_count},
        {"fragment_ray_query",  Medium::structure, Use::structure, Effect::read_first, {stage::fragment_shader, memory::acceleration_structure_read}, Command::draw, "frag", "ray_query", queries, encoding_count},

        // The nth barrier of a subpass has the scopes and flags of its nth self-dependency.
        {"barrier",             Medium::none, Use::none,       Effect::none, {}, Command::barrier},
        {"barrier2",            Medium::none, Use::none,       Effect::none, {}, Command::barrier2, {}, {}, {synchronization2}},
        {"image_barrier",       Medium::none, Use::transfer,   Effect::none, {}, Command::barrier},
        {"image_barrier2",      Medium::none, Use::transfer,   Effect::none, {}, Command::barrier2, {}, {}, {synchronization2}},
    };
    // clang-format on
    const Kind draws[] = {table[0], table[1], table[2]};
    add_image_operations(table, "color", Medium::color, draws[0]);
    add_image_operations(table, "depth", Medium::depth, draws[1]);
    add_image_operations(table, "stencil", Medium::stencil, draws[2]);
    add_shader_operations(table);
    return table;
}

template <class Value>
bool among(Value value, std::initializer_list<Value> values) {
    return std::ranges::find(values, value) != values.end();
}

} // namespace

bool Kind::writes() const {
    return among(effect, {Effect::write, Effect::fill, Effect::combine, Effect::subtract, Effect::write_counter});
}

bool Kind::reads() const {
    return !is_barrier() && !among(effect, {Effect::write, Effect::fill, Effect::write_counter});
}

bool Kind::has_witness() const {
    return !writes() && effect != Effect::none;
}

bool Kind::is_addressed() const {
    return among(use, {Use::storage_buffer, Use::uniform_buffer, Use::storage_image, Use::sampled_image});
}

bool Kind::is_linear() const {
    return among(use, {Use::indices, Use::attributes, Use::indirect, Use::predicate, Use::capture, Use::counter});
}

bool Kind::is_attachment() const {
    return among(use,
                 {Use::attachment, Use::input_attachment, Use::feedback_loop, Use::rate_attachment, Use::density_map});
}

bool Kind::needs_pass() const {
    return among(command, {Command::none, Command::draw, Command::clear_attachment});
}

bool Kind::allows_multiview() const {
    // Transform feedback is forbidden with it, a task shader has no view, and the rest see one layer only.
    return !among(use, {Use::capture, Use::counter, Use::rate_attachment, Use::density_map, Use::structure,
                        Use::build_input}) &&
           stage != "task";
}

bool Kind::allows_layers() const {
    return allows_multiview() && !is_linear() && (command != Command::draw || stage == "vert" || stage == "frag");
}

bool Kind::allows_multisampling() const {
    return use == Use::input_attachment || (use == Use::attachment && role != PassRole::resolves_into &&
                                            !among(effect, {Effect::test_depth, Effect::test_stencil}));
}

bool Kind::allows_encoding(uint32_t wanted) const {
    if (encoding != encoding_plain || wanted == encoding_plain || wanted == encoding_stencil)
        return encoding == wanted || encoding == encoding_plain;
    // These formats are made for one purpose, and the device need offer no more than transfers and colour writes.
    if (wanted == encoding_rate || wanted == encoding_density)
        return writes() && (use == Use::transfer || (wanted == encoding_rate && name == "color_write"));
    return !writes() || effect == Effect::write || (effect == Effect::fill && wanted == encoding_count);
}

std::span<const Kind> kinds() {
    static const std::vector<Kind> table = make_table();
    return table;
}

const Kind* find_kind(std::string_view name) {
    const auto kind = std::ranges::find(kinds(), name, &Kind::name);
    return kind == kinds().end() ? nullptr : &*kind;
}

} // namespace vksubpass
