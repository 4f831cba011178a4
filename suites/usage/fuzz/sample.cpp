// A fixed sample of what `vksubpass fuzz --target layer` draws: the same calls whatever --seed says.
// A failure is shrunk on the spot, so that it names its cause and shows a minimal input.
#include "cases/shrink.hpp"
#include "gpu/errors.hpp"
#include "usage/fuzz/specimen.hpp"

#include <fmt/format.h>

namespace vksubpass::usage {
namespace {

constexpr uint64_t sample_seed = 0x5a3b1e;
constexpr uint64_t sample_size = 400;
constexpr uint64_t stride = 13; // spreads the sample over some twenty devices

class SampleCheck : public Check {
public:
    explicit SampleCheck(uint64_t number)
        : usage_(generate(sample_seed, number * stride)), specimen_(specimen_of(usage_)) {}

    [[nodiscard]] Topics topics() const override { return specimen_->topics(); }
    [[nodiscard]] std::string explain() const override { return specimen_->explain(); }
    [[nodiscard]] Result run(gpu::Session& session) const override {
        Failure failure{specimen_of(usage_), specimen_->run(session)};
        if (failure.result.status == Status::fail) {
            const auto run_simpler = [&](const Specimen& simpler) {
                try {
                    return simpler.run(session);
                } catch (const Unsupported&) {
                    return Result{.status = Status::skip};
                }
            };
            shrink(failure, run_simpler, std::chrono::seconds(10));
            failure.result.reason += ", once shrunk to " + cause_name("usage", failure);
        }
        return failure.result;
    }

private:
    spec::Usage usage_;
    std::unique_ptr<Specimen> specimen_;
};

std::vector<Case> sample() {
    std::vector<Case> cases;
    cases.reserve(sample_size);
    for (uint64_t number = 0; number < sample_size; ++number)
        cases.push_back({fmt::format("usage_sample.generated_{:03}", number),
                         [number] { return std::make_unique<SampleCheck>(number); }});
    return cases;
}

[[maybe_unused]] const bool registered =
    register_suite({"usage_sample", Target::layer,
                    "The layer judges generated render passes and barriers as the specification does.", sample});

} // namespace
} // namespace vksubpass::usage
