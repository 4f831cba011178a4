// Random calls: the generator of `vksubpass fuzz --kind usage`, and a sample of them for every run.
// The sample has a seed of its own, so its cases are the same whatever --seed says.
#include "fuzz/calls.hpp"
#include "judges/usage_json.hpp"
#include "judges/usage_suite.hpp"

#include <fmt/format.h>

namespace vksubpass::usage {
namespace {

constexpr uint64_t sample_seed = 0x5a3b1e;
constexpr uint64_t sample_size = 400;
constexpr uint64_t stride = 13; // spreads the sample over some twenty devices

std::unique_ptr<Specimen> generated(uint64_t seed, uint64_t index) {
    return std::make_unique<UsageCheck>(generate(seed, index));
}

std::vector<Case> sample() {
    std::vector<Case> cases;
    cases.reserve(sample_size);
    for (uint64_t number = 0; number < sample_size; ++number)
        cases.push_back({.name = fmt::format("usage_sample.generated_{:03}", number),
                         .build = [number] { return generated(sample_seed, number * stride); },
                         .source = std::source_location::current()});
    return cases;
}

[[maybe_unused]] const bool registered[] = {
    register_generator(
        {.kind = "usage",
         .target = Target::layer,
         .weight = 200,
         .generate = generated,
         .load = [](const nlohmann::json& saved) { return std::make_unique<UsageCheck>(from_json(saved)); },
         .load_format1 =
             [](const nlohmann::json& saved) { return std::make_unique<UsageCheck>(from_format1(saved)); }}),
    register_suite({.name = "usage_sample",
                    .target = Target::layer,
                    .purpose = "The layer judges generated render passes and barriers as the specification does.",
                    .cases = sample}),
};

} // namespace
} // namespace vksubpass::usage
