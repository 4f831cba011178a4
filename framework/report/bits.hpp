// A set of small numbers, with a bit for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace vksubpass {

class Bits {
public:
    void add(size_t number);
    [[nodiscard]] size_t count() const;
    [[nodiscard]] size_t count_common(const Bits& other) const;
    [[nodiscard]] std::vector<size_t> list() const;
    Bits operator&(const Bits& other) const;
    Bits operator|(const Bits& other) const;
    Bits operator-(const Bits& other) const;

private:
    std::vector<uint64_t> words_;
};

} // namespace vksubpass
