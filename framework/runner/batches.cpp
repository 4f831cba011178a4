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
    std::vector<Batch> batches;
    std::map<uint64_t, size_t> batch_of;
    for (const size_t position : positions) {
        cases[position].device = device_of(cases[position], settings);
        const auto [known, is_new] = batch_of.try_emplace(cases[position].device, batches.size());
        if (is_new)
            batches.emplace_back();
        batches[known->second].push_back(position);
    }
    std::ranges::stable_sort(batches, std::greater(), &Batch::size);
    return batches;
}

BatchQueue::BatchQueue(const std::vector<Batch>& batches, size_t most_cases) {
    for (const Batch& batch : batches) {
        for (size_t first = 0; first < batch.size(); first += most_cases) {
            const std::span part = std::span(batch).subspan(first, std::min(most_cases, batch.size() - first));
            batches_.emplace_back(part.begin(), part.end());
        }
    }
}

Batch BatchQueue::take_first() {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty())
        return {};
    Batch batch = std::move(batches_.front());
    batches_.pop_front();
    return batch;
}

Batch BatchQueue::take_last() {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty())
        return {};
    Batch batch = std::move(batches_.back());
    batches_.pop_back();
    return batch;
}

} // namespace vksubpass
