// The bytes that one step changed, so that its writes can be withheld without knowing their addresses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vksubpass::adversary {

class Delta {
public:
    Delta() = default;
    Delta(std::span<const uint8_t> before, std::span<const uint8_t> after);

    // Each leaves alone the bytes that something else has changed since.
    void undo(std::span<uint8_t> bytes) const;
    void redo(std::span<uint8_t> bytes) const;
    // Inverts in `bytes` each byte that still has the step's value in `real`.
    void invert(std::span<const uint8_t> real, std::span<uint8_t> bytes) const;
    // Writes the step's value again wherever `bytes` differs from `before`.
    void write_late(std::span<const uint8_t> before, std::span<uint8_t> bytes) const;

private:
    struct Byte {
        uint32_t offset;
        uint8_t before;
        uint8_t after;
    };

    std::vector<Byte> changes_;
};

} // namespace vksubpass::adversary
