// Judges the validation layer's messages on one call by the specification's rules.
#pragma once

#include "cases/generator.hpp"
#include "judges/layer_verdict.hpp"
#include "spec/usage.hpp"

namespace vksubpass {

// An invalid call must draw a broken rule, and no call may draw one that every reading finds unbroken.
LayerVerdict judge_usage(const spec::Validity& validity, std::span<const gpu::Message> messages);

struct UsageCheck : Specimen {
    // What the suite says of the call. The model alone decides a verdict; the project's tests hold the two together.
    enum class Claim { none, valid, unclear, invalid };

    explicit UsageCheck(spec::Usage call) : usage(std::move(call)) {}

    spec::Usage usage;
    Claim claim = Claim::none;
    Features withheld;
    std::optional<spec::Usage> neighbour; // an invalid call whose rules this one is about as well

    [[nodiscard]] Topics topics() const override;
    [[nodiscard]] std::string explain() const override;
    // Throws Unsupported where what the call tests is newer than the layer.
    [[nodiscard]] Result run(gpu::Session& session) const override;
    [[nodiscard]] std::string_view kind() const override { return "usage"; }
    [[nodiscard]] nlohmann::ordered_json save() const override;
    [[nodiscard]] std::vector<std::unique_ptr<Specimen>> simpler() const override;
};

} // namespace vksubpass
