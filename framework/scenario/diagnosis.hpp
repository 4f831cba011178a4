// Compares what a device produced with what it should have, and names a wrong value.
#pragma once

#include "scenario/expected.hpp"

namespace vksubpass {

struct WrongData {
    uint32_t store = 0;
    uint32_t cell = 0; // the first wrong one
    uint32_t count = 0;
    Cells expected;
    Cells actual;
    std::string cause; // "stale: the value from before color_write in subpass 0"
    // The two steps whose wrong order explains the value, if any do.
    uint32_t first_step = nowhere;
    uint32_t second_step = nowhere;
};

bool matches(const Plan& plan, const Contents& expected, const Contents& actual);

// For contents that do not match.
WrongData diagnose(const Plan& plan, Round round, const Contents& expected, const Contents& actual);

// "the witness of color_input_read in subpass 1"
std::string describe_store(const Plan& plan, uint32_t store);

} // namespace vksubpass
