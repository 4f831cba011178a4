// Measures the steps of one batch for the application's queries, and keeps its query pools up to date.
#pragma once

#include "layers/adversary/run/batch.hpp"
#include "layers/adversary/run/stream.hpp"

namespace vksubpass::adversary {

class Queries {
public:
    Queries(const layer::Device& device, Stream& stream, const Batch& batch)
        : device_(device), stream_(stream), batch_(batch), totals_(batch.measurements.size()) {}
    ~Queries();
    Queries(const Queries&) = delete;
    Queries& operator=(const Queries&) = delete;

    // Gives a call that adds what the given one does to some measurements. Outside a render pass.
    Call measured(std::span<const uint32_t> measurements, uint32_t views, Call call);
    // Only a timestamp or a copy of results has anything to run.
    void run(const PlacedQuery& placed);
    // Once the stream has finished.
    void update_pools(uint32_t up_to_position = spec::nowhere);

private:
    VkQueryPool add_pool(uint32_t measurement, uint32_t count);

    const layer::Device& device_;
    Stream& stream_;
    const Batch& batch_;
    std::vector<std::vector<uint64_t>> totals_; // for each measurement
    std::vector<VkQueryPool> pools_;
    size_t updated_ = 0; // commands of the batch
};

} // namespace vksubpass::adversary
