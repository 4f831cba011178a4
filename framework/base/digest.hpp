// A short name for a text, the same on every platform. It tells texts apart, and is no defence against forgery.
#pragma once

#include "base/random.hpp"

#include <fmt/format.h>
#include <string_view>

namespace vksubpass {

inline std::string digest_of(std::string_view text) {
    uint64_t hash = 0;
    for (const char letter : text)
        hash = Random(hash, static_cast<unsigned char>(letter)).next();
    return fmt::format("{:016x}", hash);
}

} // namespace vksubpass
