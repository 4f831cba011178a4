#include "spec/scope.hpp"

#include <array>
#include <bit>

namespace vksubpass::spec {
namespace {

// For each of the 64 bits, the flags that it stands for.
using BitMap = std::array<uint64_t, 64>;

uint64_t union_of(const BitMap& map, uint64_t mask) {
    uint64_t result = 0;
    for (; mask != 0; mask &= mask - 1)
        result |= map[std::countr_zero(mask)];
    return result;
}

// The same union, a byte at a time: the model asks for millions.
class FastMap {
public:
    FastMap() = default;
    explicit FastMap(const BitMap& map) {
        for (size_t byte = 0; byte < 8; ++byte) {
            for (size_t bits = 1; bits < 256; ++bits)
                unions_[byte][bits] = unions_[byte][bits & (bits - 1)] | map[8 * byte + std::countr_zero(bits)];
        }
    }

    uint64_t operator()(uint64_t mask) const {
        uint64_t result = 0;
        for (size_t byte = 0; mask != 0; ++byte, mask >>= 8)
            result |= unions_[byte][mask & 0xff];
        return result;
    }

private:
    uint64_t unions_[8][256] = {};
};

uint64_t& entry(BitMap& map, uint64_t bit) {
    return map[std::countr_zero(bit)];
}

BitMap plain_flags(std::span<const FlagInfo> table) {
    BitMap map{};
    for (const FlagInfo& flag : table)
        entry(map, flag.bit) = flag.equivalent != 0 ? flag.equivalent : flag.bit;
    // ALL_GRAPHICS lists VERTEX_INPUT, which is compound itself.
    for (uint64_t& flags : map)
        flags = union_of(map, flags);
    return map;
}

// Each flag without a 32-bit twin goes to the smallest compound that has one, or else to the catch-all.
BitMap legacy_flags(std::span<const FlagInfo> table, const BitMap& plain) {
    BitMap map{};
    for (const FlagInfo& flag : table) {
        uint64_t best = 0;
        for (const FlagInfo& wider : table) {
            const uint64_t members = union_of(plain, wider.bit);
            if (wider.legacy.exists() && (union_of(plain, flag.bit) & ~members) == 0 &&
                (best == 0 || std::popcount(members) < std::popcount(union_of(plain, best))))
                best = wider.bit;
        }
        entry(map, flag.bit) = flag.legacy.exists() ? flag.bit : best;
    }
    return map;
}

struct Tables {
    BitMap stages = plain_flags(stage_table());
    BitMap accesses = plain_flags(access_table());
    BitMap first{}, second{}, legacy_stages{}, legacy_accesses{};
    Accesses writes = 0;
    FastMap plain_stages, plain_accesses, up_to, onward;

    // A compound stage reaches as far as its members do.
    [[nodiscard]] BitMap closure(BitMap map) const {
        for (size_t bit = 0; bit < map.size(); ++bit)
            map[bit] |= union_of(map, stages[bit]);
        return map;
    }

    Tables() {
        entry(stages, stage::top_of_pipe) = entry(stages, stage::bottom_of_pipe) = 0;
        entry(stages, stage::all_commands) = 0;
        entry(stages, stage::all_commands) = union_of(stages, ~stage::host);
        for (const FlagInfo& flag : stage_table()) {
            entry(first, flag.bit) = union_of(stages, flag.bit | flag.earlier);
            entry(second, flag.bit) = union_of(stages, flag.bit | flag.later);
        }
        entry(accesses, memory::memory_read) = entry(accesses, memory::memory_write) = 0;
        // The registry lists no plain flag for the reads of an acceleration structure build.
        entry(accesses, memory::shader_read) |= memory::shader_read;
        for (const FlagInfo& flag : access_table())
            if (flag.name.find("_WRITE") != std::string_view::npos)
                writes |= union_of(accesses, flag.bit);
        entry(accesses, memory::memory_read) = union_of(accesses, ~Accesses{0}) & ~writes;
        entry(accesses, memory::memory_write) = writes;
        entry(first, stage::bottom_of_pipe) = entry(second, stage::top_of_pipe) = union_of(stages, stage::all_commands);
        plain_stages = FastMap(stages);
        plain_accesses = FastMap(accesses);
        up_to = FastMap(closure(first));
        onward = FastMap(closure(second));
        legacy_stages = legacy_flags(stage_table(), stages);
        legacy_accesses = legacy_flags(access_table(), accesses);
    }
};

const Tables& tables() {
    static const Tables instance;
    return instance;
}

} // namespace

Stages expand_stages(Stages mask) {
    return tables().plain_stages(mask);
}
Accesses expand_accesses(Accesses mask) {
    return tables().plain_accesses(mask);
}

Stages first_scope(Stages mask) {
    return tables().up_to(mask);
}

Stages second_scope(Stages mask) {
    return tables().onward(mask);
}

bool has_write(Accesses mask) {
    return (expand_accesses(mask) & tables().writes) != 0;
}

bool is_legacy(Scope scope) {
    return to_legacy(scope) == scope;
}

Scope to_legacy(Scope scope) {
    return {union_of(tables().legacy_stages, scope.stages), union_of(tables().legacy_accesses, scope.accesses)};
}

std::string describe(Scope scope) {
    return stage_names(scope.stages) + "/" + access_names(scope.accesses);
}

} // namespace vksubpass::spec
