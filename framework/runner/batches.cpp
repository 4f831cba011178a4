#include "runner/batches.hpp"

#include "spec/features.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace vksubpass {
namespace {

// A driver's devices take so long to make that it pays to build each case for its exact features.
uint64_t device_of(const PlannedCase& planned, const Settings& settings) {
    if (planned.job.target != Target::driver)
        return planned.item->device_key;
    Features features;
    try {
        for (const std::string& name : planned.item->build()->required())
            if (const std::optional<Feature> feature = feature_named(name))
                features.add(*feature);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the case's own result will say why
    }
    std::set<std::string_view> names;
    for (const Feature feature : features.list())
        if (info_of(feature).size != 0)
            names.insert(name_of(feature));
    for (const std::string_view extension :
         extensions_for(features, settings.api_version != 0 ? settings.api_version : VK_API_VERSION_1_3))
        names.insert(extension);
    return std::hash<std::string>()(fmt::format("{}", fmt::join(names, " ")));
}

} // namespace

std::vector<Batch> by_device(std::vector<PlannedCase>& cases, const Batch& positions, const Settings& settings) {
    std::map<uint64_t, Batch> of_device;
    for (const size_t position : positions) {
        cases[position].device = device_of(cases[position], settings);
        of_device[cases[position].device].push_back(position);
    }
    std::vector<Batch> batches;
    batches.reserve(of_device.size());
    for (auto& [device, batch] : of_device)
        batches.push_back(std::move(batch));
    return batches;
}

BatchQueue::BatchQueue(const std::vector<Batch>& batches, size_t most_cases)
    : batches_(batches.begin(), batches.end()), most_cases_(most_cases) {}

Batch BatchQueue::take(End end) {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty())
        return {};
    const auto batch = end == End::front ? batches_.begin() : batches_.end() - 1;
    const auto rest = batch->begin() + static_cast<ptrdiff_t>(std::min(most_cases_, batch->size()));
    Batch taken(batch->begin(), rest);
    batch->erase(batch->begin(), rest);
    if (batch->empty())
        batches_.erase(batch);
    return taken;
}

} // namespace vksubpass
