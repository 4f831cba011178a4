// Compares what a device produced with what it should have, and names a wrong value.
#pragma once

#include "frame/oracle.hpp"
#include "frame/soundness.hpp"

namespace vksubpass {

struct WrongData {
    uint32_t plane = 0;
    uint32_t cell = 0; // the first wrong one
    uint32_t count = 0;
    bool unclear = false; // an unclear order can reach every wrong cell of the frame
    Cells expected;
    Cells actual;
};

// Each cell is judged by itself: an undefined one is not compared, and one that is certain comes before any that is
// not.
std::optional<WrongData> find_wrong_data(const Program& program, std::span<const Certainty> planes,
                                         const Contents& expected, const Contents& actual);

struct Diagnosis {
    std::string cause; // "stale: the value from before color_write in subpass 0"
    // The two steps whose wrong order explains the value, if any do, and the plane on which they conflict.
    const Step* first = nullptr;
    const Step* second = nullptr;
    uint32_t plane = 0;
};

Diagnosis diagnose(const Program& program, Round round, const WrongData& wrong);

} // namespace vksubpass
