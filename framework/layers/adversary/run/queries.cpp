#include "layers/adversary/run/queries.hpp"

#include "layers/adversary/record/record.hpp"

#include <cstring>

namespace vksubpass::adversary {
namespace {

using Kind = QueryCommand::Kind;

size_t result_size(const QueryPool& pool, VkQueryResultFlags flags) {
    const size_t values = pool.values_per_query() + ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0 ? 1 : 0);
    return values * ((flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(uint64_t) : sizeof(uint32_t));
}

// Calls `write` with the offset and the bytes of each value. Returns whether all the queries are available.
template <typename Write>
bool write_results(const QueryPool& pool, uint32_t first, uint32_t count, VkDeviceSize stride, VkQueryResultFlags flags,
                   Write write) {
    bool all_available = true;
    for (uint32_t query = 0; query < count; ++query) {
        const auto write_value = [&](size_t index, uint64_t value) {
            const auto narrow = static_cast<uint32_t>(value);
            if ((flags & VK_QUERY_RESULT_64_BIT) != 0)
                write(query * stride + index * sizeof value, &value, sizeof value);
            else
                write(query * stride + index * sizeof narrow, &narrow, sizeof narrow);
        };
        const std::vector<uint64_t>& values = pool.results.at(first + query);
        for (size_t index = 0; index < pool.values_per_query(); ++index) {
            if (!values.empty() || (flags & VK_QUERY_RESULT_PARTIAL_BIT) != 0)
                write_value(index, values.empty() ? 0 : values[index]);
        }
        if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0)
            write_value(pool.values_per_query(), values.empty() ? 0 : 1);
        all_available = all_available && !values.empty();
    }
    return all_available;
}

void reset(QueryPool& pool, uint32_t first, uint32_t count) {
    for (uint32_t query = first; query < first + count; ++query)
        pool.results.at(query).clear();
}

VkResult create_pool(Adversary& device, VkDevice, const VkQueryPoolCreateInfo* info, Allocator, VkQueryPool* handle) {
    if (info->queryType > VK_QUERY_TYPE_TIMESTAMP)
        throw Refusal(Unmodelled::query_type, "VkQueryType", info->queryType);
    auto pool = std::make_shared<QueryPool>();
    pool->info = {.sType = info->sType, .queryType = info->queryType, .pipelineStatistics = info->pipelineStatistics};
    pool->results.resize(info->queryCount);
    *handle = add_own_object(device.query_pools, pool);
    return VK_SUCCESS;
}

void reset_on_host(Adversary& device, VkDevice, VkQueryPool pool, uint32_t first, uint32_t count) {
    reset(*device.query_pools.at(pool), first, count);
}

VkResult get_results(Adversary& device, VkDevice, VkQueryPool pool, uint32_t first, uint32_t count, size_t, void* data,
                     VkDeviceSize stride, VkQueryResultFlags flags) {
    run_held(device);
    const auto write = [&](size_t offset, const void* bytes, size_t size) {
        std::memcpy(static_cast<char*>(data) + offset, bytes, size);
    };
    return write_results(*device.query_pools.at(pool), first, count, stride, flags, write) ? VK_SUCCESS : VK_NOT_READY;
}

void record_reset(Adversary& device, VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
    record(device, buffer,
           QueryCommand{.kind = Kind::reset, .pool = device.query_pools.at(pool), .first = first, .count = count});
}

void record_begin(Adversary& device, VkCommandBuffer buffer, VkQueryPool pool, uint32_t query,
                  VkQueryControlFlags flags) {
    record(device, buffer,
           QueryCommand{.kind = Kind::begin, .pool = device.query_pools.at(pool), .first = query, .flags = flags});
}

void record_end(Adversary& device, VkCommandBuffer buffer, VkQueryPool pool, uint32_t query) {
    record(device, buffer, QueryCommand{.kind = Kind::end, .pool = device.query_pools.at(pool), .first = query});
}

template <typename Stage>
void record_timestamp(Adversary& device, VkCommandBuffer buffer, Stage, VkQueryPool pool, uint32_t query) {
    record(device, buffer, QueryCommand{.kind = Kind::timestamp, .pool = device.query_pools.at(pool), .first = query});
}

void record_copy(Adversary& device, VkCommandBuffer buffer, VkQueryPool handle, uint32_t first, uint32_t count,
                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
    const std::shared_ptr<QueryPool>& pool = device.query_pools.at(handle);
    const VkDeviceSize size = count == 0 ? 0 : (count - 1) * stride + result_size(*pool, flags);
    Use write = buffer_use(device, target, offset, size, {.stages = stage::copy, .accesses = memory::transfer_write});
    write.footprint.exact = size == count * result_size(*pool, flags);
    record(device, buffer,
           QueryCommand{.kind = Kind::copy,
                        .pool = pool,
                        .first = first,
                        .count = count,
                        .flags = flags,
                        .buffer = target,
                        .offset = offset,
                        .stride = stride,
                        .uses = {write}});
}

} // namespace

Queries::~Queries() {
    for (VkQueryPool pool : pools_)
        device_.next.vkDestroyQueryPool(device_.handle, pool, nullptr);
}

// The results of its first `count` queries are added to the measurement. Multiview spreads a query over one for each
// view.
VkQueryPool Queries::add_pool(uint32_t measurement, uint32_t count) {
    const QueryPool& model = *batch_.measurements[measurement]->pool;
    VkQueryPoolCreateInfo info = model.info;
    // lavapipe writes a timestamp for each view of the last render pass, even after its end.
    info.queryCount = 32;
    VkQueryPool pool = VK_NULL_HANDLE;
    check(device_.next.vkCreateQueryPool(device_.handle, &info, nullptr, &pool));
    pools_.push_back(pool);
    device_.next.vkCmdResetQueryPool(stream_.next(), pool, 0, info.queryCount);
    stream_.when_done([this, pool, count, measurement, each = model.values_per_query()] {
        std::vector<uint64_t> values(each * count);
        check(device_.next.vkGetQueryPoolResults(device_.handle, pool, 0, count, values.size() * sizeof(uint64_t),
                                                 values.data(), each * sizeof(uint64_t),
                                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        totals_[measurement].resize(each);
        for (size_t index = 0; index < values.size(); ++index)
            totals_[measurement][index % each] += values[index];
    });
    return pool;
}

Call Queries::measured(std::span<const uint32_t> measurements, uint32_t views, Call call) {
    for (const uint32_t measurement : measurements) {
        call = [inner = std::move(call), pool = add_pool(measurement, std::max(std::popcount(views), 1)),
                flags = batch_.measurements[measurement]->flags](const Table& vk, VkCommandBuffer to) {
            vk.vkCmdBeginQuery(to, pool, 0, flags);
            inner(vk, to);
            vk.vkCmdEndQuery(to, pool, 0);
        };
    }
    return call;
}

void Queries::run(const PlacedQuery& placed) {
    const QueryCommand& command = *placed.command;
    if (command.kind == Kind::timestamp) {
        VkQueryPool pool = add_pool(placed.measurement, 1);
        return device_.next.vkCmdWriteTimestamp(stream_.next(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    }
    if (command.kind != Kind::copy)
        return;
    stream_.finish();
    update_pools(placed.position);
    VkCommandBuffer commands = stream_.next();
    write_results(*command.pool, command.first, command.count, command.stride, command.flags,
                  [&](size_t offset, const void* bytes, size_t size) {
                      device_.next.vkCmdUpdateBuffer(commands, command.buffer, command.offset + offset, size, bytes);
                  });
}

// Of the queries that multiview uses, the first may hold the whole result and the others zero.
void Queries::update_pools(uint32_t up_to_position) {
    for (; updated_ < batch_.queries.size() && batch_.queries[updated_].position < up_to_position; ++updated_) {
        const PlacedQuery& placed = batch_.queries[updated_];
        const QueryCommand& command = *placed.command;
        QueryPool& pool = *command.pool;
        if (command.kind == Kind::reset)
            reset(pool, command.first, command.count);
        if (command.kind != Kind::end && command.kind != Kind::timestamp)
            continue;
        for (uint32_t view = 0; view < placed.views; ++view) {
            std::vector<uint64_t>& values = pool.results.at(command.first + view);
            values = view == 0 ? totals_[placed.measurement] : std::vector<uint64_t>();
            values.resize(pool.values_per_query());
        }
    }
}

Hooks query_hooks() {
    return {GUARDED_HOOK(vkCreateQueryPool, create_pool),
            RELEASE_HOOK(QueryPool, query_pools),
            GUARDED_HOOK(vkResetQueryPool, reset_on_host),
            GUARDED_HOOK(vkGetQueryPoolResults, get_results),
            GUARDED_HOOK(vkCmdResetQueryPool, record_reset),
            GUARDED_HOOK(vkCmdBeginQuery, record_begin),
            GUARDED_HOOK(vkCmdEndQuery, record_end),
            GUARDED_HOOK(vkCmdWriteTimestamp, record_timestamp<VkPipelineStageFlagBits>),
            GUARDED_HOOK(vkCmdWriteTimestamp2, record_timestamp<VkPipelineStageFlags2>),
            GUARDED_HOOK(vkCmdCopyQueryPoolResults, record_copy)};
}

} // namespace vksubpass::adversary
