// A scenario as a case, listed or generated, for the driver or for the layer.
#pragma once

#include "cases/generator.hpp"
#include "scenario/plan.hpp"

namespace vksubpass {

class PlanCheck : public Specimen {
public:
    PlanCheck(Plan plan, Target target) : plan_(std::move(plan)), target_(target) {}

    // Throws SetupError for a scenario that is invalid, or that races and is meant for a driver.
    static std::unique_ptr<Specimen> load(const nlohmann::json& saved, Target target);

    [[nodiscard]] Topics topics() const override;
    [[nodiscard]] std::string explain() const override;
    [[nodiscard]] Result run(gpu::Session& session) const override;
    [[nodiscard]] nlohmann::json save() const override;
    [[nodiscard]] std::vector<std::unique_ptr<Specimen>> simpler() const override;
    [[nodiscard]] std::string cause(const Result& failure) const override;

private:
    Plan plan_;
    Target target_;
};

} // namespace vksubpass
