// Judges a driver by the bytes that a scenario leaves.
#pragma once

#include "cases/catalog.hpp"
#include "gpu/instance.hpp"
#include "scenario/diagnosis.hpp"

namespace vksubpass {

// What the submissions of one plan came to.
struct Rendering {
    uint32_t submissions = 0;
    uint32_t wrong_submissions = 0;
    std::optional<WrongData> first_wrong;
    std::vector<gpu::Message> messages;

    void record(const Plan& plan, Round round, const Contents& expected, const Contents& actual);
};

// Wrong data fails the driver, unless the specification is unclear about the plan. Messages only ever warn.
Result judge_rendering(const Plan& plan, const Rendering& rendering);

// The operations and dependencies of a plan, with those between two steps marked.
PassGraph graph_of(const Plan& plan, uint32_t first_step, uint32_t second_step);

Result run_on_driver(const Plan& plan, gpu::Session& session);

} // namespace vksubpass
