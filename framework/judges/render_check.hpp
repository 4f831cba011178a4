// Judges a driver by the bytes that a frame leaves.
#pragma once

#include "cases/catalog.hpp"
#include "frame/diagnosis.hpp"
#include "gpu/instance.hpp"

namespace vksubpass {

// What the runs of one frame came to.
struct Rendering {
    uint32_t submissions = 0;
    uint32_t wrong_submissions = 0; // of the kind of `wrong`
    std::optional<WrongData> wrong; // the first that is certain, or else the first
    Round round;                    // in which it came
    std::vector<gpu::Message> messages;

    void record(const Program& program, const Soundness& known, Round now, const Contents& actual);
};

// Wrong data fails the driver, except in cells that an unclear order can reach. Messages only ever warn.
Result judge_rendering(const Program& program, const Soundness& known, const Rendering& rendering);

// The commands and dependencies of a frame's first render pass, with those between two steps marked.
PassGraph graph_of(const Program& program, const Step* first = nullptr, const Step* second = nullptr);

// What --external-barriers runs in the place of a program. Throws Unsupported where there is no such thing.
Program with_barriers(const Program& program);

Result run_on_driver(const Program& given, gpu::Session& session);

// How hard to try for a race on a device.
struct Provocation {
    uint32_t submissions;
    uint32_t spin; // rounds of idle work in each invocation of a shader that others wait for
};

constexpr Provocation on_software = {.submissions = 2, .spin = 0}, on_gpu = {.submissions = 4, .spin = 2000};

} // namespace vksubpass
