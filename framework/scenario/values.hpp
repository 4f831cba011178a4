// The data that operations write: the shaders' own functions, compiled for the host.
#pragma once

#include <bit>
#include <cstdint>

namespace vksubpass::values {

using uint = uint32_t;
constexpr uint floatBitsToUint(float value) {
    return std::bit_cast<uint>(value);
}

#define PURE constexpr
#include "shared.h"
#undef PURE

constexpr uint cell_value(const Parameters& p, uint cell) {
    return p.encoding == encoding_plain ? pattern(p.key, cell) & p.mask
                                        : encoded(p.encoding, p.key, p.width * p.height, cell);
}

} // namespace vksubpass::values
