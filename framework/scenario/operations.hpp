// The table of operations: everything that a case can do to a resource.
#pragma once

#include "scenario/values.hpp"
#include "spec/features.hpp"
#include "spec/scope.hpp"

namespace vksubpass {

// Every resource is a grid of cells, one for each pixel of each layer.
enum class Medium { none, buffer, color, depth, stencil, structure };

// How an operation is connected to its resource.
enum class Use {
    none,
    storage_buffer,
    uniform_buffer,
    storage_image,
    sampled_image,
    input_attachment,
    feedback_loop, // sampled while it is a colour attachment
    attachment,    // colour or depth/stencil
    rate_attachment,
    density_map,
    indices,
    attributes,
    indirect,
    predicate,
    capture,
    counter,
    transfer,
    host,
    build_input,
    structure,
};

// What an operation does to the cells. Whatever a reader finds goes to a witness, which is checked.
enum class Effect {
    none,
    write,
    fill,     // one value in every cell
    combine,  // OR with the cell
    subtract, // value minus the cell
    write_counter,
    read,
    read_first,     // every invocation finds the first cell
    read_arguments, // finds what the last draw command's firstVertex adds to each vertex's number
    read_predicates,
    read_count,  // draws as many vertices as the counter says
    read_offset, // captures one vertex where the counter says
    read_density,
    read_distance,
    test_depth,
    test_stencil,
    copy,
};

enum class Command {
    none, // the render pass does it all
    draw,
    clear_attachment,
    dispatch,
    trace,
    build,
    copy,
    clear,
    host_read,
    barrier,
    barrier2,
};

// What the render pass does for an operation besides running its command.
enum class PassRole { none, clears, resolves_into, resolves_from };

struct Kind {
    std::string name;
    Medium medium = Medium::none;
    Use use = Use::none;
    Effect effect = Effect::none;
    spec::Scope scope; // of its command, in the narrowest 64-bit flags
    Command command = Command::draw;
    // The stage that runs shaders/accesses/<shader>.glsl, by its name in shaders/stages/.
    std::string_view stage = "vert";
    std::string_view shader = "value";
    Features features;
    uint32_t encoding = values::encoding_plain; // that it needs of what it reads
    PassRole role = PassRole::none;

    [[nodiscard]] bool writes() const;
    // Its result depends on what the resource held.
    [[nodiscard]] bool reads() const;
    // It writes what it found to a resource of its own.
    [[nodiscard]] bool has_witness() const;
    // A shader computes its addresses, so it can reach another pixel or another view's layer.
    [[nodiscard]] bool is_addressed() const;
    // It goes through the cells of one layer by vertex or command, not by pixel.
    [[nodiscard]] bool is_linear() const;
    [[nodiscard]] bool is_attachment() const;
    [[nodiscard]] bool is_barrier() const { return command == Command::barrier || command == Command::barrier2; }
    [[nodiscard]] bool needs_pass() const;
    [[nodiscard]] bool in_framebuffer_space() const { return (scope.stages & ~stage::framebuffer_space) == 0; }
    // Whether it can run in a subpass with a view mask, and in one that draws to several layers.
    [[nodiscard]] bool allows_multiview() const;
    [[nodiscard]] bool allows_layers() const;
    [[nodiscard]] bool allows_multisampling() const;
    [[nodiscard]] bool allows_encoding(uint32_t wanted) const;
};

std::span<const Kind> kinds();
// Null for an unknown name.
const Kind* find_kind(std::string_view name);

} // namespace vksubpass
