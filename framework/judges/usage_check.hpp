// Judges the validation layer's messages on one call by the specification's rules.
#pragma once

#include "cases/catalog.hpp"
#include "gpu/instance.hpp"
#include "spec/usage.hpp"

namespace vksubpass {

// An invalid call must draw a broken rule, and no call may draw one that every reading finds unbroken.
Result judge_usage(const spec::Validity& validity, std::span<const gpu::Message> messages);

// Throws Unsupported where the verdict would rest on something newer than the layer.
Result run_usage(gpu::Session& session, const spec::Usage& usage, decltype(judge_usage) judge = judge_usage);
std::string explain_usage(const spec::Usage& usage);

struct UsageCheck : Check {
    // What the suite says of the call. The model alone decides a verdict; the project's tests hold the two together.
    enum class Claim { none, valid, unclear, invalid };

    spec::Usage usage;
    Claim claim = Claim::none;
    Features withheld;
    std::optional<spec::Usage> neighbour; // an invalid call whose rules this one is about as well

    [[nodiscard]] Topics topics() const override;
    [[nodiscard]] std::string explain() const override { return explain_usage(usage); }
    [[nodiscard]] Result run(gpu::Session& session) const override { return run_usage(session, usage); }
};

} // namespace vksubpass
