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

} // namespace vksubpass::values
