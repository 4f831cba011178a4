// The data that commands write: the shaders' own functions, compiled for the host.
#pragma once

#include <bit>
#include <cstdint>

namespace vksubpass {
namespace values {

using uint = uint32_t;
constexpr uint floatBitsToUint(float value) {
    return std::bit_cast<uint>(value);
}

#define PURE constexpr
#include "shared.h"
#undef PURE

constexpr uint cell_value(const Parameters& p, uint cell) {
    return p.encoding == encoding_plain ? pattern(p.key, cell) : encoded(p.encoding, p.key, p.width * p.height, cell);
}

} // namespace values

// How the values in a resource are shaped, so that each is valid input for what reads it, fresh or stale.
enum class Encoding : uint32_t {
    plain = values::encoding_plain,
    indices = values::encoding_indices,
    draw_arguments = values::encoding_draw_arguments,
    predicates = values::encoding_predicates,
    byte_count = values::encoding_byte_count,
    triangle = values::encoding_triangle,
    shading_rate = values::encoding_shading_rate,
    density = values::encoding_density,
    full_density = values::encoding_full_density,
};

} // namespace vksubpass
