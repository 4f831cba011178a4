// The table of operations: everything that a scenario can do to a resource. Each family has a file in operations/.
#pragma once

#include "frame/frame.hpp"

#include <functional>

namespace vksubpass {

class Lowering;
struct Operation;

// What kind of resource an operation works on. A structure is an acceleration structure.
enum class Medium { none, buffer, color, depth, stencil, structure };

// How an operation is connected to its resource. The order matters: OperationType asks for ranges of these.
enum class Use {
    none,
    storage_buffer,
    uniform_buffer,
    storage_image,
    sampled_image,
    input_attachment,
    feedback_loop, // sampled while it is an attachment
    attachment,    // colour or depth/stencil
    rate_attachment,
    density_map,
    vertex_input, // indices, attributes and indirect arguments
    predicate,
    transform_feedback,
    transfer,
    host,
    build_input,
    structure,
    image_barrier,
};

// What an operation does to the cells. Whatever a reader finds goes to a resource of its own, its result.
// Those that write come last.
enum class Effect {
    none,
    read,
    test, // a depth or stencil test, whose result is the fragments that pass
    write,
    fill, // one value in every cell
    atomic,
    blend,
    test_and_write,
};

enum class Place {
    subpass,     // a draw or an attachment clear
    render_pass, // a load or resolve, with no command
    outside,
    barrier, // in a subpass
    link,    // a barrier, event or semaphore outside the pass
};

// What the render pass does for an operation besides running its command.
enum class PassRole { none, clears, resolves_into, resolves_from };

struct OperationType {
    std::string name;
    Medium medium = Medium::none;
    Use use = Use::none;
    Effect effect = Effect::none;
    spec::Scope scope; // of its command, in the narrowest 64-bit flags
    Place place = Place::subpass;
    ShaderStage stage = ShaderStage::fragment; // that makes the access or the value
    Features features;
    Encoding encoding = Encoding::plain; // that it needs of its resource
    PassRole role = PassRole::none;
    // Adds the operation's commands and attachments to the frame.
    std::function<void(Lowering&, const Operation&)> lower;

    [[nodiscard]] bool writes() const { return effect >= Effect::write; }
    // Its result depends on what the resource held.
    [[nodiscard]] bool reads() const { return !synchronizes() && effect != Effect::write && effect != Effect::fill; }
    [[nodiscard]] bool has_result() const {
        return effect == Effect::read || effect == Effect::test || effect == Effect::test_and_write;
    }
    [[nodiscard]] bool synchronizes() const { return place == Place::barrier || place == Place::link; }
    [[nodiscard]] bool needs_pass() const { return place == Place::subpass || place == Place::render_pass; }
    // A shader computes its addresses, so it can reach another pixel or another view's layer.
    [[nodiscard]] bool is_addressed() const { return use >= Use::storage_buffer && use <= Use::sampled_image; }
    [[nodiscard]] bool is_attachment() const { return use >= Use::input_attachment && use <= Use::density_map; }
    // It goes through the cells of one layer by vertex or command, not by pixel.
    [[nodiscard]] bool is_linear() const { return use >= Use::vertex_input && use <= Use::transform_feedback; }
    [[nodiscard]] bool in_framebuffer_space() const { return spec::in_framebuffer_space(scope.stages); }
    // Colour, depth or stencil; 0 for what is no image.
    [[nodiscard]] VkImageAspectFlags aspect() const;
};

struct Operation {
    const OperationType* type = nullptr;
    uint32_t resource = 0;
    bool mirrored = false; // each invocation reaches the cell opposite its own, across the render area
    int32_t shift = 0;     // each view reaches the layer this far from its own; a linear operation, this layer
    bool joined = false;   // it is part of the same draw as the operation before it
    spec::Masks masks;     // of a link

    bool operator==(const Operation&) const = default;
};

std::span<const OperationType> operation_types();

// The operation of that name in the table. Throws std::invalid_argument for an unknown one.
Operation op(std::string_view name, uint32_t resource = 0);
// Leaves alone an operation that cannot reach another pixel, so that it can be applied to a whole matrix.
Operation mirrored(Operation operation);
Operation shifted(Operation operation, int32_t shift);
// "pipeline_barrier", "event" or "semaphore", or one of those with a 2. A semaphore has only the stages.
Operation link(std::string_view name, spec::Scope src_scope, spec::Scope dst_scope);
// Makes the operations one draw: its colour writes take what its reads find, under its depth and stencil tests.
// A draw has one shader that matters, so its reads are input attachments, or else one access of a shader.
std::vector<Operation> one_draw(std::vector<Operation> operations);

// The families.
using OperationTable = std::vector<OperationType>;
void add_attachment_operations(OperationTable& table);
void add_fixed_function_operations(OperationTable& table);
void add_ray_tracing_operations(OperationTable& table);
void add_shader_operations(OperationTable& table);
void add_synchronization_operations(OperationTable& table);
void add_transfer_operations(OperationTable& table);

// The three media of images, with the word that begins the names of their operations.
constexpr std::pair<std::string_view, Medium> image_media[] = {
    {"color", Medium::color}, {"depth", Medium::depth}, {"stencil", Medium::stencil}};

} // namespace vksubpass
