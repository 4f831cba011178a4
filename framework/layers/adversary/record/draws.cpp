// Records draws, dispatches and the ray tracing commands, each with the accesses that it makes.
#include "layers/adversary/record/record.hpp"

namespace vksubpass::adversary {
namespace {

using Uses = std::vector<Use>;

constexpr spec::Scope indirect_read = {.stages = stage::draw_indirect, .accesses = memory::indirect_command_read};
constexpr VkDeviceSize word = 4;

// From the address to the end of its buffer. An address of 0 stands for an input that is left out.
void add_addressed(const Adversary& device, Uses& uses, VkDeviceAddress address, spec::Scope scope) {
    for (const auto& [number, resource] : device.resources) {
        if (resource.address != 0 && address >= resource.address && address - resource.address < resource.size)
            return uses.push_back(
                inexact(buffer_use(device, number, address - resource.address, VK_WHOLE_SIZE, scope)));
    }
    refuse_if(address != 0, Unmodelled::unknown_address);
}

Action with_state(const Recording& recording, std::string_view name, VkPipelineBindPoint point) {
    Action action = {.name = name, .pipeline = recording.bound.at(point).pipeline};
    if (!action.pipeline)
        throw std::out_of_range("no pipeline is bound");
    action.draw = action.pipeline->state;
    for (const Recording::StateCall& state : recording.state) {
        if (state.dynamic && !action.pipeline->is_dynamic(*state.dynamic))
            continue;
        if (state.call)
            action.state.push_back(state.call);
        if (state.apply)
            state.apply(action.draw);
    }
    action.once = std::ranges::any_of(action.pipeline->uses, [](const ShaderUse& use) {
        return use.descriptor.reads && use.descriptor.writes && use.stage != stage::fragment_shader;
    });
    return action;
}

// Each conditional command reads the predicate itself, which is the latest moment that Vulkan allows.
void add_conditional_call(const Adversary& device, const Recording& recording, Action& action, Call call) {
    if (!recording.condition)
        return action.calls.push_back(std::move(call));
    const VkConditionalRenderingBeginInfoEXT condition = *recording.condition;
    action.uses.push_back(
        buffer_use(device, condition.buffer, condition.offset, word,
                   {.stages = stage::conditional_rendering, .accesses = memory::conditional_rendering_read}));
    action.calls.emplace_back([condition, call = std::move(call)](const Table& vk, VkCommandBuffer to) {
        vk.vkCmdBeginConditionalRenderingEXT(to, &condition);
        call(vk, to);
        vk.vkCmdEndConditionalRenderingEXT(to);
    });
}

void record_shaded(Adversary& device, VkCommandBuffer buffer, std::string_view name, VkPipelineBindPoint point,
                   const Uses& uses, Call call) {
    Recording& recording = device.recordings.at(buffer);
    Action alone = with_state(recording, name, point);
    Action& action = recording.capture ? *recording.capture : alone;
    action.uses.insert(action.uses.end(), uses.begin(), uses.end());
    action.sets.push_back(recording.bound.at(point).sets);
    for (const uint32_t binding : action.pipeline->vertex_bindings) {
        if (const std::optional<Use>& input = recording.vertex_buffers[binding])
            action.uses.push_back(*input);
    }
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        action.calls.push_back(std::move(call));
    else
        add_conditional_call(device, recording, action, std::move(call));
    if (!recording.capture)
        record(device, buffer, std::move(alone));
}

// A command's name, as a template argument.
template <size_t size>
struct Name {
    constexpr Name(const char (&given)[size]) { std::copy_n(given, size, text); }

    char text[size]{};
};

// `Parameters` is the structure that an indirect draw of its kind reads.
template <Name name, auto command, typename Parameters, typename... Arguments>
void record_draw(Adversary& device, VkCommandBuffer buffer, Uses uses, Arguments... arguments) {
    const std::optional<Use>& indices = device.recordings.at(buffer).index_buffer;
    if (indices && std::is_same_v<Parameters, VkDrawIndexedIndirectCommand>)
        uses.push_back(*indices);
    record_shaded(device, buffer, name.text, VK_PIPELINE_BIND_POINT_GRAPHICS, uses, call_with<command>(arguments...));
}

template <Name name, auto command, typename Parameters, typename... Arguments>
void draw(Adversary& device, VkCommandBuffer buffer, Arguments... arguments) {
    record_draw<name, command, Parameters>(device, buffer, {}, arguments...);
}

template <typename Parameters>
Use parameters_of(const Adversary& device, VkBuffer parameters, VkDeviceSize offset, uint32_t count, uint32_t stride) {
    const VkDeviceSize size = count == 0 ? 0 : VkDeviceSize{count - 1} * stride + sizeof(Parameters);
    Use use = buffer_use(device, parameters, offset, size, indirect_read);
    use.footprint.exact = count == 1 || stride == sizeof(Parameters);
    return use;
}

template <Name name, auto command, typename Parameters>
void draw_indirect(Adversary& device, VkCommandBuffer buffer, VkBuffer parameters, VkDeviceSize offset, uint32_t count,
                   uint32_t stride) {
    record_draw<name, command, Parameters>(device, buffer,
                                           {parameters_of<Parameters>(device, parameters, offset, count, stride)},
                                           parameters, offset, count, stride);
}

template <Name name, auto command, typename Parameters>
void draw_indirect_count(Adversary& device, VkCommandBuffer buffer, VkBuffer parameters, VkDeviceSize offset,
                         VkBuffer counter, VkDeviceSize counter_offset, uint32_t most, uint32_t stride) {
    record_draw<name, command, Parameters>(
        device, buffer,
        {inexact(parameters_of<Parameters>(device, parameters, offset, most, stride)),
         buffer_use(device, counter, counter_offset, word, indirect_read)},
        parameters, offset, counter, counter_offset, most, stride);
}

void draw_byte_count(Adversary& device, VkCommandBuffer buffer, uint32_t instances, uint32_t first_instance,
                     VkBuffer counter, VkDeviceSize counter_offset, uint32_t offset, uint32_t stride) {
    // The specification names each of the two accesses for this read, in different chapters.
    const spec::Scope read = indirect_read | spec::Scope{.accesses = memory::transform_feedback_counter_read};
    record_draw<"vkCmdDrawIndirectByteCountEXT", &Table::vkCmdDrawIndirectByteCountEXT, VkDrawIndirectCommand>(
        device, buffer, {buffer_use(device, counter, counter_offset, word, read)}, instances, first_instance, counter,
        counter_offset, offset, stride);
}

template <Name name, auto command, typename... Arguments>
void dispatch(Adversary& device, VkCommandBuffer buffer, Arguments... arguments) {
    record_shaded(device, buffer, name.text, VK_PIPELINE_BIND_POINT_COMPUTE, {}, call_with<command>(arguments...));
}

void dispatch_indirect(Adversary& device, VkCommandBuffer buffer, VkBuffer parameters, VkDeviceSize offset) {
    record_shaded(device, buffer, "vkCmdDispatchIndirect", VK_PIPELINE_BIND_POINT_COMPUTE,
                  {parameters_of<VkDispatchIndirectCommand>(device, parameters, offset, 1, 0)},
                  call_with<&Table::vkCmdDispatchIndirect>(parameters, offset));
}

using Region = VkStridedDeviceAddressRegionKHR;

void trace_rays(Adversary& device, VkCommandBuffer buffer, const Region* generation, const Region* miss,
                const Region* hit, const Region* callable, uint32_t x, uint32_t y, uint32_t z) {
    const std::array tables = {*generation, *miss, *hit, *callable};
    Uses uses;
    for (const Region& table : tables) {
        add_addressed(device, uses, table.size != 0 ? table.deviceAddress : 0,
                      {.stages = stage::ray_tracing_shader,
                       .accesses = VK_ACCESS_2_SHADER_BINDING_TABLE_READ_BIT_KHR | memory::shader_read});
    }
    record_shaded(device, buffer, "vkCmdTraceRaysKHR", VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, uses,
                  [=](const Table& vk, VkCommandBuffer to) {
                      vk.vkCmdTraceRaysKHR(to, &tables[0], &tables[1], &tables[2], &tables[3], x, y, z);
                  });
}

template <auto command>
void add_counters(const Adversary& device, Action& action, spec::Accesses access, uint32_t first, uint32_t count,
                  const VkBuffer* given_counters, const VkDeviceSize* given_offsets) {
    const std::vector counters = copy_of(given_counters, count);
    const std::vector offsets = copy_of(given_offsets, count);
    for (size_t index = 0; index < counters.size(); ++index) {
        if (counters[index] != VK_NULL_HANDLE) {
            action.uses.push_back(buffer_use(device, counters[index], offsets.empty() ? 0 : offsets[index], word,
                                             {.stages = stage::transform_feedback, .accesses = access}));
        }
    }
    action.calls.emplace_back([=](const Table& vk, VkCommandBuffer to) {
        (vk.*command)(to, first, count, data_or_null(counters), data_or_null(offsets));
    });
}

void begin_capture(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* counters,
                   const VkDeviceSize* offsets) {
    Recording& recording = device.recordings.at(buffer);
    Action& action = recording.capture.emplace(
        with_state(recording, "a draw with transform feedback", VK_PIPELINE_BIND_POINT_GRAPHICS));
    action.once = true;
    for (const auto& [binding, use] : recording.capture_buffers)
        action.uses.push_back(use);
    add_counters<&Table::vkCmdBeginTransformFeedbackEXT>(device, action, memory::transform_feedback_counter_read, first,
                                                         count, counters, offsets);
}

void end_capture(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* counters,
                 const VkDeviceSize* offsets) {
    Action action = std::exchange(device.recordings.at(buffer).capture, std::nullopt).value();
    add_counters<&Table::vkCmdEndTransformFeedbackEXT>(device, action, memory::transform_feedback_counter_write, first,
                                                       count, counters, offsets);
    record(device, buffer, std::move(action));
}

void clear_attachments(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkClearAttachment* attachments,
                       uint32_t rect_count, const VkClearRect* rects) {
    Action action = {.name = "vkCmdClearAttachments",
                     .cleared = copy_of(attachments, count),
                     .cleared_rects = copy_of(rects, rect_count),
                     .once = true};
    add_conditional_call(
        device, device.recordings.at(buffer), action,
        [=, cleared = action.cleared, rects = action.cleared_rects](const Table& vk, VkCommandBuffer to) {
            vk.vkCmdClearAttachments(to, count, cleared.data(), rect_count, rects.data());
        });
    record(device, buffer, std::move(action));
}

Uses build_uses(const Adversary& device, const VkAccelerationStructureBuildGeometryInfoKHR& info) {
    constexpr spec::Stages stage = stage::acceleration_structure_build;
    constexpr spec::Scope write = {.stages = stage, .accesses = memory::acceleration_structure_write};
    const Structure& built = device.structures.at(info.dstAccelerationStructure);
    Uses uses = {buffer_use(device, built.resource, built.offset, built.size, write)};
    add_addressed(device, uses, info.scratchData.deviceAddress, write);
    const auto read = [&](VkDeviceOrHostAddressConstKHR input) {
        add_addressed(device, uses, input.deviceAddress, {.stages = stage, .accesses = memory::shader_read});
    };
    for (const VkAccelerationStructureGeometryKHR& geometry : std::span(info.pGeometries, info.geometryCount)) {
        const VkAccelerationStructureGeometryDataKHR& data = geometry.geometry;
        if (geometry.geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
            layer::allow_only(data.triangles.pNext, {});
            read(data.triangles.vertexData);
            read(data.triangles.transformData);
            if (data.triangles.indexType != VK_INDEX_TYPE_NONE_KHR)
                read(data.triangles.indexData);
        } else if (geometry.geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
            read(data.aabbs.data);
        } else {
            read(data.instances.data);
            add_bottom_levels(device, uses, stage);
        }
    }
    return uses;
}

void build_structures(Adversary& device, VkCommandBuffer buffer, uint32_t count,
                      const VkAccelerationStructureBuildGeometryInfoKHR* infos,
                      const VkAccelerationStructureBuildRangeInfoKHR* const* all_ranges) {
    for (uint32_t index = 0; index < count; ++index) {
        VkAccelerationStructureBuildGeometryInfoKHR info = infos[index];
        refuse_if(info.mode != VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR, Unmodelled::structure_update);
        std::vector geometries = copy_of(info.pGeometries, info.geometryCount);
        for (const auto* geometry : copy_of(std::exchange(info.ppGeometries, nullptr), info.geometryCount))
            geometries.push_back(*geometry);
        info.pGeometries = geometries.data();
        record_plain(device, buffer, "vkCmdBuildAccelerationStructuresKHR", build_uses(device, info),
                     [info, geometries, ranges = copy_of(all_ranges[index], info.geometryCount)](const Table& vk,
                                                                                                 VkCommandBuffer to) {
                         VkAccelerationStructureBuildGeometryInfoKHR kept = info;
                         kept.pGeometries = geometries.data();
                         const VkAccelerationStructureBuildRangeInfoKHR* first_range = ranges.data();
                         vk.vkCmdBuildAccelerationStructuresKHR(to, 1, &kept, &first_range);
                     });
    }
}

} // namespace

#define NAMED_HOOK(command, function, ...) GUARDED_HOOK(command, function<#command, &Table::command, __VA_ARGS__>)

Hooks draw_hooks() {
    using Count = uint32_t;
    return {NAMED_HOOK(vkCmdDraw, draw, VkDrawIndirectCommand, Count, Count, Count, Count),
            NAMED_HOOK(vkCmdDrawIndexed, draw, VkDrawIndexedIndirectCommand, Count, Count, Count, int32_t, Count),
            NAMED_HOOK(vkCmdDrawMeshTasksEXT, draw, VkDrawMeshTasksIndirectCommandEXT, Count, Count, Count),
            NAMED_HOOK(vkCmdDrawIndirect, draw_indirect, VkDrawIndirectCommand),
            NAMED_HOOK(vkCmdDrawIndexedIndirect, draw_indirect, VkDrawIndexedIndirectCommand),
            NAMED_HOOK(vkCmdDrawMeshTasksIndirectEXT, draw_indirect, VkDrawMeshTasksIndirectCommandEXT),
            NAMED_HOOK(vkCmdDrawIndirectCount, draw_indirect_count, VkDrawIndirectCommand),
            NAMED_HOOK(vkCmdDrawIndexedIndirectCount, draw_indirect_count, VkDrawIndexedIndirectCommand),
            NAMED_HOOK(vkCmdDispatch, dispatch, Count, Count, Count),
            NAMED_HOOK(vkCmdDispatchBase, dispatch, Count, Count, Count, Count, Count, Count),
            GUARDED_HOOK(vkCmdDispatchIndirect, dispatch_indirect),
            GUARDED_HOOK(vkCmdDrawIndirectByteCountEXT, draw_byte_count),
            GUARDED_HOOK(vkCmdTraceRaysKHR, trace_rays),
            GUARDED_HOOK(vkCmdBeginTransformFeedbackEXT, begin_capture),
            GUARDED_HOOK(vkCmdEndTransformFeedbackEXT, end_capture),
            GUARDED_HOOK(vkCmdClearAttachments, clear_attachments),
            GUARDED_HOOK(vkCmdBuildAccelerationStructuresKHR, build_structures)};
}

} // namespace vksubpass::adversary
