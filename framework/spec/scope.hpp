// What a pair of stage and access masks stands for, once compound flags are spelled out.
#pragma once

#include "spec/flags.hpp"

namespace vksubpass::spec {

struct Scope {
    Stages stages = 0;
    Accesses accesses = 0;

    bool operator==(const Scope&) const = default;
    Scope operator|(const Scope& other) const { return {stages | other.stages, accesses | other.accesses}; }
};

// The plain stages that a mask names. TOP_OF_PIPE and BOTTOM_OF_PIPE name none, and ALL_COMMANDS all but HOST.
Stages expand_stages(Stages mask);
// The plain accesses that a mask names.
Accesses expand_accesses(Accesses mask);
// The plain stages in the first synchronization scope of a source mask: its own and the logically earlier ones.
Stages first_scope(Stages mask);
// The plain stages in the second synchronization scope of a destination mask: its own and the logically later ones.
Stages second_scope(Stages mask);

bool has_write(Accesses mask);

// [synchronization-framebuffer-regions]
constexpr bool in_framebuffer_space(Stages stages) {
    return (stages & ~stage::framebuffer_space) == 0;
}

// Whether a scope fits 32-bit masks, and the narrowest scope around it that does.
bool is_legacy(Scope scope);
Scope to_legacy(Scope scope);

// "FRAGMENT_SHADER/SHADER_WRITE"
std::string describe(Scope scope);

} // namespace vksubpass::spec
