#include "gpu/render/steps.hpp"

#include "gpu/render/pipelines.hpp"

namespace vksubpass::gpu {
namespace {

std::optional<Binding> binding_for(Use use) {
    switch (use) {
    case Use::storage_buffer:
        return Binding::storage_buffer;
    case Use::uniform_buffer:
        return Binding::uniform_buffer;
    case Use::storage_image:
        return Binding::storage_image;
    case Use::sampled_image:
    case Use::feedback_loop:
        return Binding::sampled_image;
    case Use::input_attachment:
        return Binding::input;
    case Use::structure:
    case Use::build_input:
        return Binding::structure;
    default:
        return std::nullopt;
    }
}

bool runs_shader(const Kind& kind) {
    return kind.command == Command::draw || kind.command == Command::dispatch || kind.stage == "rgen";
}

} // namespace

struct Steps::Recorder {
    const Steps& steps;
    VkCommandBuffer commands;
    uint32_t index;
    Round round;
    const Plan& plan = steps.plan_;
    const Stores& stores = steps.stores_;
    const VolkDeviceTable& vk = steps.bench_.device.vk;
    const Step& step = plan.steps[index];
    const Kind& kind = step.kind();
    const Prepared& prepared = steps.prepared_[index];
    const uint32_t resource = step.operation.resource;
    values::Parameters parameters = parameters_of(plan, index, round);

    void push() const {
        vk.vkCmdPushConstants(commands, steps.bench_.layout, VK_SHADER_STAGE_ALL, 0, sizeof(parameters), &parameters);
    }

    void bind(VkPipelineBindPoint point) {
        vk.vkCmdBindPipeline(commands, point, prepared.program.pipeline);
        if (prepared.set != VK_NULL_HANDLE)
            vk.vkCmdBindDescriptorSets(commands, point, steps.bench_.layout, 0, 1, &prepared.set, 0, nullptr);
        parameters.spin = step.slow ? steps.spin_ : 0;
        push();
    }

    [[nodiscard]] uint32_t cells() const { return parameters.area_width * parameters.area_height; }
    [[nodiscard]] uint32_t instances() const { return plan.is_layered() ? plan.layers : 1; }
    [[nodiscard]] uint32_t uniform_value() const { return values::cell_value(parameters, 0); }
    [[nodiscard]] VkDeviceSize offset_of(uint32_t cell) const {
        return (step.operation.shift * plan.cells_per_layer() + cell) * sizeof(uint32_t);
    }

    void draw_cells() const { vk.vkCmdDraw(commands, draws_quad(kind) ? 6 : cells(), instances(), 0, 0); }

    void draw() {
        bind(VK_PIPELINE_BIND_POINT_GRAPHICS);
        VkBuffer buffer = stores[resource].buffer.handle;
        if (kind.features.has(Feature::meshShader)) {
            vk.vkCmdDrawMeshTasksEXT(commands, (cells() + 31) / 32, 1, 1);
        } else if (kind.use == Use::indices) {
            vk.vkCmdBindIndexBuffer(commands, buffer, offset_of(0), VK_INDEX_TYPE_UINT32);
            vk.vkCmdDrawIndexed(commands, cells(), 1, 0, 0, 0);
        } else if (kind.use == Use::attributes) {
            const VkDeviceSize offset = offset_of(0);
            vk.vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &offset);
            draw_cells();
        } else if (kind.use == Use::indirect) {
            vk.vkCmdDrawIndirect(commands, buffer, offset_of(last_group(cells(), 4)), 1, 0);
        } else if (kind.use == Use::predicate) {
            draw_predicated(buffer);
        } else if (kind.effect == Effect::read_count) {
            vk.vkCmdDrawIndirectByteCountEXT(commands, 1, 0, buffer, 0, 0, sizeof(uint32_t));
        } else if (kind.use == Use::capture || kind.use == Use::counter) {
            capture(buffer);
        } else if (kind.medium == Medium::stencil && kind.writes()) {
            write_stencil();
        } else {
            draw_cells();
        }
    }

    void draw_predicated(VkBuffer predicates) {
        const uint32_t key = parameters.key;
        for (uint32_t draw = 0; draw < 16; ++draw) {
            const VkConditionalRenderingBeginInfoEXT condition = {
                VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, predicates,
                offset_of(last_group(cells(), 16) + draw)};
            parameters.key = predicated_key(key, draw);
            push();
            vk.vkCmdBeginConditionalRenderingEXT(commands, &condition);
            draw_cells();
            vk.vkCmdEndConditionalRenderingEXT(commands);
        }
    }

    void capture(VkBuffer buffer) const {
        const VkDeviceSize offset = 0;
        const uint32_t resumes = kind.effect == Effect::read_offset, saves = kind.effect == Effect::write_counter;
        VkBuffer target = kind.use == Use::capture ? buffer : stores[step.witness].buffer.handle;
        vk.vkCmdBindTransformFeedbackBuffersEXT(commands, 0, 1, &target, &offset, nullptr);
        vk.vkCmdBeginTransformFeedbackEXT(commands, 0, resumes, resumes != 0 ? &buffer : nullptr, nullptr);
        vk.vkCmdDraw(commands, resumes != 0 ? 1 : saves != 0 ? 1 + (parameters.key & 15) : cells(), 1, 0, 0);
        vk.vkCmdEndTransformFeedbackEXT(commands, 0, saves, saves != 0 ? &buffer : nullptr, nullptr);
    }

    // A draw has one reference value, so the cells of each of the two values are drawn in turn.
    void write_stencil() {
        for (const uint32_t half : {0U, 1U}) {
            parameters.stencil_half = 1 + half;
            push();
            vk.vkCmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_AND_BACK, (parameters.key & 0x7f) | half << 7);
            draw_cells();
        }
    }

    void clear_attachment() const {
        const Pass& pass = plan.passes[step.pass];
        const Store& store = plan.stores[resource];
        const VkClearAttachment clear = {store.aspect(),
                                         index_among(pass.info.subpasses[step.subpass].colors, pass, resource),
                                         store.format->clear_value(uniform_value())};
        const VkClearRect rectangle = {plan.area, 0, instances()};
        vk.vkCmdClearAttachments(commands, 1, &clear, 1, &rectangle);
    }

    void dispatch() {
        bind(VK_PIPELINE_BIND_POINT_COMPUTE);
        vk.vkCmdDispatch(commands, (parameters.width + 7) / 8, (parameters.height + 7) / 8, plan.layers);
    }

    void trace() {
        bind(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
        const VkStridedDeviceAddressRegionKHR none = {};
        const Program& program = prepared.program;
        vk.vkCmdTraceRaysKHR(commands, &program.raygen, &program.miss, &program.hit, &none, parameters.width,
                             parameters.height, plan.layers);
    }

    void build() {
        if (kind.writes()) {
            stores[resource].structure->build_top(commands, stores.slot_of_step(index), uniform_value());
            return;
        }
        // What a build read can be seen only by tracing the result.
        const Structure& built = *stores[step.helper].structure;
        built.build_bottom(commands, prepared.build_input);
        built.build_top(commands, 0, 0);
        built.barrier(commands, VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR,
                      VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR);
        trace();
    }

    void copy() const {
        if (kind.writes())
            stores.record_upload(commands, resource, step.layout, stores.slot_of_step(index),
                                 source_cells(plan, index, round));
        else
            stores.record_copy(commands, resource, step.layout, step.witness);
    }

    void barrier() const {
        const spec::Barrier scopes = plan.barrier(step);
        const auto [before, after] = scopes.masks;
        const uint32_t images = scopes.resource != nowhere;
        const VkImageMemoryBarrier image = images != 0
                                               ? stores.image_barrier(resource, step.layout, step.layout, scopes.masks)
                                               : VkImageMemoryBarrier{};
        if (kind.command == Command::barrier) {
            const VkMemoryBarrier global = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                            static_cast<VkAccessFlags>(before.accesses),
                                            static_cast<VkAccessFlags>(after.accesses)};
            vk.vkCmdPipelineBarrier(commands, static_cast<VkPipelineStageFlags>(before.stages),
                                    static_cast<VkPipelineStageFlags>(after.stages), scopes.flags, 1 - images, &global,
                                    0, nullptr, images, &image);
            return;
        }
        const VkMemoryBarrier2 global = {
            VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, before.stages, before.accesses, after.stages, after.accesses};
        const VkImageMemoryBarrier2 image2 = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                              nullptr,
                                              before.stages,
                                              before.accesses,
                                              after.stages,
                                              after.accesses,
                                              image.oldLayout,
                                              image.newLayout,
                                              image.srcQueueFamilyIndex,
                                              image.dstQueueFamilyIndex,
                                              image.image,
                                              image.subresourceRange};
        const VkDependencyInfo info = {
            VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, scopes.flags, 1 - images, &global, 0, nullptr, images, &image2};
        vk.vkCmdPipelineBarrier2(commands, &info);
    }
};

Steps::Steps(Workbench& bench, Owner& owner, const Plan& plan, const Stores& stores,
             std::span<const VkRenderPass> passes, const RenderOptions& options)
    : bench_(bench), plan_(plan), stores_(stores), spin_(options.spin) {
    owner.defer([&bench, kept = options.kept_pipelines] {
        bench.device.vk.vkResetDescriptorPool(bench.device.handle, bench.descriptors, 0);
        while (bench.pipelines.size() > kept)
            bench.pipelines.pop_back();
    });
    for (const Step& step : plan.steps) {
        Prepared& prepared = prepared_.emplace_back();
        if (!runs_shader(step.kind()))
            continue;
        prepared.program = step.kind().command == Command::draw
                               ? Program{pipeline_for(bench, {plan, step, spin_ != 0}, passes[step.pass])}
                               : bench.program(step.kind(), variants_of(plan, step, spin_ != 0));
        prepared.set = describe(step);
        if (step.kind().use == Use::build_input)
            prepared.build_input = owner.address(stores[step.operation.resource].buffer);
    }
}

VkDescriptorSet Steps::describe(const Step& step) const {
    const std::optional<Binding> binding = binding_for(step.kind().use);
    if (!binding)
        return VK_NULL_HANDLE;
    const Device& device = bench_.device;
    const VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                    bench_.descriptors, 1, &bench_.set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    require_success(device.vk.vkAllocateDescriptorSets(device.handle, &allocation, &set), "vkAllocateDescriptorSets");
    const auto write = [&](Binding place, const Storage& storage) {
        const VkDescriptorBufferInfo buffer = {storage.buffer.handle, 0, VK_WHOLE_SIZE};
        const VkDescriptorImageInfo image = {VK_NULL_HANDLE, storage.view, step.layout};
        const VkWriteDescriptorSetAccelerationStructureKHR structure = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1,
            storage.structure ? &storage.structure->handle() : nullptr};
        const VkWriteDescriptorSet update = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             storage.structure ? &structure : nullptr,
                                             set,
                                             place,
                                             0,
                                             1,
                                             descriptor_types[place],
                                             &image,
                                             &buffer};
        device.vk.vkUpdateDescriptorSets(device.handle, 1, &update, 0, nullptr);
    };
    write(*binding, stores_[step.kind().use == Use::build_input ? step.helper : step.operation.resource]);
    if (step.kind().command != Command::draw && step.witness != nowhere)
        write(Binding::witness, stores_[step.witness]);
    return set;
}

void Steps::record(VkCommandBuffer commands, uint32_t index, Round round) const {
    Recorder recorder = {*this, commands, index, round};
    switch (recorder.kind.command) {
    case Command::draw:
        return recorder.draw();
    case Command::clear_attachment:
        return recorder.clear_attachment();
    case Command::dispatch:
        return recorder.dispatch();
    case Command::trace:
        return recorder.trace();
    case Command::build:
        return recorder.build();
    case Command::copy:
        return recorder.copy();
    case Command::clear:
        return stores_.record_clear(commands, recorder.resource, recorder.step.layout, recorder.uniform_value());
    case Command::barrier:
    case Command::barrier2:
        return recorder.barrier();
    case Command::none:
    case Command::host_read:
        return;
    }
}

} // namespace vksubpass::gpu
