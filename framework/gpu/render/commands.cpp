#include "gpu/render/commands.hpp"

#include "spec/create_info.hpp"

namespace vksubpass::gpu {
namespace {

VkMemoryBarrier memory_barrier(const spec::Masks& masks) {
    return {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
            .srcAccessMask = static_cast<VkAccessFlags>(masks.src.accesses),
            .dstAccessMask = static_cast<VkAccessFlags>(masks.dst.accesses)};
}

VkPipelineStageFlags legacy_stages(spec::Scope scope) {
    return static_cast<VkPipelineStageFlags>(scope.stages);
}

// Each operator records one kind of step.
class StepRecorder {
public:
    StepRecorder(const RunContext& context, VkCommandBuffer commands, uint32_t index)
        : context_(context), device_(context.device), frame_(context.program.frame()),
          resources_(context.objects.resources), commands_(commands), index_(index),
          step_(context.program.steps()[index]), own_(context.objects.steps[index]) {}

    void operator()(const Draw& draw) {
        bind(VK_PIPELINE_BIND_POINT_GRAPHICS);
        const uint32_t cells = parameters_.area_width * parameters_.area_height;
        const auto offset_of = [&](uint32_t cell) {
            return VkDeviceSize{draw.buffer_layer * cells + cell} * sizeof(uint32_t);
        };
        if (draws_meshes(draw)) {
            CALL(device_, vkCmdDrawMeshTasksEXT, commands_, (cells + 31) / 32, 1, 1);
        } else if (draw.index_buffer != nowhere) {
            CALL(device_, vkCmdBindIndexBuffer, commands_, buffer(draw.index_buffer), offset_of(0),
                 VK_INDEX_TYPE_UINT32);
            CALL(device_, vkCmdDrawIndexed, commands_, cells, 1, 0, 0, 0);
        } else if (draw.vertex_buffer != nowhere) {
            const VkDeviceSize offset = offset_of(0);
            CALL(device_, vkCmdBindVertexBuffers, commands_, 0, 1, &buffer(draw.vertex_buffer), &offset);
            draw_cells(draw);
        } else if (draw.indirect_buffer != nowhere) {
            CALL(device_, vkCmdDrawIndirect, commands_, buffer(draw.indirect_buffer), offset_of(last_group(cells, 4)),
                 1, 0);
        } else if (draw.byte_count_buffer != nowhere) {
            CALL(device_, vkCmdDrawIndirectByteCountEXT, commands_, 1, 0, buffer(draw.byte_count_buffer), 0, 0,
                 sizeof(uint32_t));
        } else if (draw.predicate_buffer != nowhere) {
            draw_predicated(draw, offset_of(last_group(cells, predicated_draws)));
        } else if (draw.transform_feedback_buffer != nowhere) {
            capture(draw, cells);
        } else if (draw.stencil == Draw::Stencil::write) {
            write_stencil(draw);
        } else {
            draw_cells(draw);
        }
    }

    void operator()(const Dispatch& dispatch) {
        const auto [width, height] = frame_.size;
        if (dispatch.shader.stage == ShaderStage::compute) {
            bind(VK_PIPELINE_BIND_POINT_COMPUTE);
            CALL(device_, vkCmdDispatch, commands_, (width + 7) / 8, (height + 7) / 8, frame_.layers);
            return;
        }
        bind(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
        const Pipeline& pipeline = own_.pipeline;
        const VkStridedDeviceAddressRegionKHR none = {};
        CALL(device_, vkCmdTraceRaysKHR, commands_, &pipeline.raygen, &pipeline.miss, &pipeline.hit, &none, width,
             height, frame_.layers);
    }

    // The bottom level is built once, unless it is what the step is about.
    void operator()(const BuildAccelerationStructure& build) const {
        const AccelerationStructure& structure = resources_.structure(build.structure);
        const auto slot = static_cast<uint32_t>(resources_.place_of(index_));
        if (slot == 0 || build.vertex_buffer != nowhere)
            structure.build_bottom(commands_, own_.build_input);
        structure.build_top(commands_, slot, build.vertex_buffer != nowhere ? 0 : own_cell());
    }

    void operator()(const Upload& upload) const {
        if (frame_.is_image(upload.resource)) {
            const VkBufferImageCopy region = image_region(upload.resource, upload.aspect);
            CALL(device_, vkCmdCopyBufferToImage, commands_, resources_.staging(), resources_.image(upload.resource),
                 layout(0), 1, &region);
        } else {
            const VkBufferCopy region = {.srcOffset = resources_.place_of(index_), .size = buffer_size()};
            CALL(device_, vkCmdCopyBuffer, commands_, resources_.staging(), buffer(upload.resource), 1, &region);
        }
    }

    void operator()(const ReadBack& back) const {
        if (frame_.is_image(back.resource)) {
            const VkBufferImageCopy region = image_region(back.resource, back.aspect);
            CALL(device_, vkCmdCopyImageToBuffer, commands_, resources_.image(back.resource), layout(0),
                 resources_.readback(), 1, &region);
        } else if (!frame_.resources[back.resource].read_by_host) {
            const VkBufferCopy region = {.dstOffset = resources_.place_of(index_), .size = buffer_size()};
            CALL(device_, vkCmdCopyBuffer, commands_, buffer(back.resource), resources_.readback(), 1, &region);
        }
    }

    void operator()(const Copy& copy) const {
        if (frame_.is_image(copy.source)) {
            const VkImageCopy region = {.srcSubresource = resources_.layers(copy.source, copy.aspect),
                                        .dstSubresource = resources_.layers(copy.destination, copy.aspect),
                                        .extent = extent()};
            CALL(device_, vkCmdCopyImage, commands_, resources_.image(copy.source), layout(0),
                 resources_.image(copy.destination), layout(1), 1, &region);
        } else {
            const VkBufferCopy region = {.size = buffer_size()};
            CALL(device_, vkCmdCopyBuffer, commands_, buffer(copy.source), buffer(copy.destination), 1, &region);
        }
    }

    void operator()(const Clear& clear) const {
        if (!frame_.is_image(clear.resource)) {
            CALL(device_, vkCmdFillBuffer, commands_, buffer(clear.resource), 0, buffer_size(), own_cell());
            return;
        }
        const VkClearValue value = clear_value();
        const VkImageSubresourceRange range = resources_.range(clear.resource, clear.aspect);
        VkImage image = resources_.image(clear.resource);
        if (clear.aspect == VK_IMAGE_ASPECT_COLOR_BIT)
            CALL(device_, vkCmdClearColorImage, commands_, image, layout(0), &value.color, 1, &range);
        else
            CALL(device_, vkCmdClearDepthStencilImage, commands_, image, layout(0), &value.depthStencil, 1, &range);
    }

    void operator()(const ClearAttachment& clear) const {
        const VkClearAttachment attachment = {
            .aspectMask = clear.aspect, .colorAttachment = clear.color_attachment, .clearValue = clear_value()};
        const VkClearRect rectangle = {.rect = frame_.render_area(), .layerCount = instances()};
        CALL(device_, vkCmdClearAttachments, commands_, 1, &attachment, 1, &rectangle);
    }

    void operator()(const PipelineBarrier& barrier) const {
        if (barrier.legacy)
            legacy_barrier(barrier);
        else
            barrier2(barrier);
    }

    void operator()(const SetEvent& set) const {
        if (set.legacy) {
            CALL(device_, vkCmdSetEvent, commands_, own_.event, legacy_stages(set.masks.src));
            return;
        }
        const VkMemoryBarrier2 memory = spec::memory_barrier2(set.masks);
        const VkDependencyInfo info = {
            .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &memory};
        CALL(device_, vkCmdSetEvent2, commands_, own_.event, &info);
    }

    void operator()(const WaitEvent& /*wait*/) const {
        const std::vector<Step>& steps = context_.program.steps();
        auto earlier =
            std::count_if(steps.data(), &step_, [](const Step& one) { return one.as<WaitEvent>() != nullptr; });
        const auto setter = std::ranges::find_if(
            steps, [&](const Step& one) { return one.as<SetEvent>() != nullptr && earlier-- == 0; });
        const SetEvent& set = *setter->as<SetEvent>();
        const VkEvent* event = &context_.objects.steps[setter - steps.begin()].event;
        if (set.legacy) {
            const VkMemoryBarrier memory = memory_barrier(set.masks);
            CALL(device_, vkCmdWaitEvents, commands_, 1, event, legacy_stages(set.masks.src),
                 legacy_stages(set.masks.dst), 1, &memory, 0, nullptr, 0, nullptr);
            return;
        }
        const VkMemoryBarrier2 memory = spec::memory_barrier2(set.masks);
        const VkDependencyInfo info = {
            .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &memory};
        CALL(device_, vkCmdWaitEvents2, commands_, 1, event, &info);
    }

    template <class Other>
    void operator()(const Other& /*not_recorded_here*/) const {}

private:
    [[nodiscard]] const VkBuffer& buffer(uint32_t resource) const { return resources_.buffer(resource).handle; }
    [[nodiscard]] VkDeviceSize buffer_size() const { return frame_.cells() * sizeof(uint32_t); }
    [[nodiscard]] VkImageLayout layout(size_t access) const { return step_.accesses[access].layout; }
    [[nodiscard]] VkExtent3D extent() const {
        return {.width = frame_.size.width, .height = frame_.size.height, .depth = 1};
    }
    [[nodiscard]] uint32_t instances() const { return step_.is_multiview() ? 1 : frame_.layers; }
    [[nodiscard]] uint32_t own_cell() const { return uniform_cell(context_.program, index_, context_.round); }
    [[nodiscard]] VkClearValue clear_value() const {
        return format_of(frame_, step_.accesses[0].plane).clear_value(own_cell());
    }

    [[nodiscard]] VkBufferImageCopy image_region(uint32_t resource, VkImageAspectFlags aspect) const {
        return {.bufferOffset = resources_.place_of(index_),
                .imageSubresource = resources_.layers(resource, aspect),
                .imageExtent = extent()};
    }

    void push() const {
        CALL(device_, vkCmdPushConstants, commands_, own_.layout, VK_SHADER_STAGE_ALL, 0, sizeof(parameters_),
             &parameters_);
    }

    void bind(VkPipelineBindPoint point) {
        CALL(device_, vkCmdBindPipeline, commands_, point, own_.pipeline.handle);
        if (own_.set != VK_NULL_HANDLE)
            CALL(device_, vkCmdBindDescriptorSets, commands_, point, own_.layout, 0, 1, &own_.set, 0, nullptr);
        parameters_ = parameters_of(context_.program, index_, context_.round);
        parameters_.spin = step_.slow ? context_.spin : 0;
        push();
    }

    void draw_cells(const Draw& draw) const {
        CALL(device_, vkCmdDraw, commands_, draws_quad(draw) ? 6 : parameters_.area_width * parameters_.area_height,
             instances(), 0, 0);
    }

    void draw_predicated(const Draw& draw, VkDeviceSize first_predicate) {
        const uint32_t key = parameters_.key;
        for (uint32_t number = 0; number < predicated_draws; ++number) {
            const VkConditionalRenderingBeginInfoEXT condition = {
                .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
                .buffer = buffer(draw.predicate_buffer),
                .offset = first_predicate + number * sizeof(uint32_t)};
            parameters_.key = predicated_key(key, number);
            push();
            CALL(device_, vkCmdBeginConditionalRenderingEXT, commands_, &condition);
            draw_cells(draw);
            CALL(device_, vkCmdEndConditionalRenderingEXT, commands_);
        }
    }

    void capture(const Draw& draw, uint32_t cells) const {
        const VkDeviceSize offset = 0;
        const auto counter = [&](uint32_t resource) { return resource != nowhere ? &buffer(resource) : nullptr; };
        const VkBuffer *resumed = counter(draw.resume_counter_buffer), *saved = counter(draw.save_counter_buffer);
        CALL(device_, vkCmdBindTransformFeedbackBuffersEXT, commands_, 0, 1, &buffer(draw.transform_feedback_buffer),
             &offset, nullptr);
        CALL(device_, vkCmdBeginTransformFeedbackEXT, commands_, 0, resumed != nullptr ? 1 : 0, resumed, nullptr);
        CALL(device_, vkCmdDraw, commands_,
             resumed != nullptr ? 1
             : saved != nullptr ? counted_vertices(parameters_.key)
                                : cells,
             1, 0, 0);
        CALL(device_, vkCmdEndTransformFeedbackEXT, commands_, 0, saved != nullptr ? 1 : 0, saved, nullptr);
    }

    void write_stencil(const Draw& draw) {
        for (const uint32_t top_bit : {0U, 1U}) {
            parameters_.stencil_half = 1 + top_bit;
            push();
            CALL(device_, vkCmdSetStencilReference, commands_, VK_STENCIL_FACE_FRONT_AND_BACK,
                 stencil_value(parameters_.key, top_bit));
            draw_cells(draw);
        }
    }

    // Both versions of the structure have these members.
    template <class Barrier>
    std::vector<Barrier> image_barriers(const PipelineBarrier& barrier, Barrier common) const {
        std::vector<Barrier> barriers;
        for (const ImageBarrier& image : barrier.image_barriers) {
            common.oldLayout = image.old_layout;
            common.newLayout = image.new_layout;
            common.srcQueueFamilyIndex = common.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
            common.image = resources_.image(image.resource);
            common.subresourceRange = resources_.range(image.resource, image.aspects);
            barriers.push_back(common);
        }
        return barriers;
    }

    void legacy_barrier(const PipelineBarrier& barrier) const {
        const VkMemoryBarrier memory = memory_barrier(barrier.masks);
        const auto images =
            image_barriers(barrier, VkImageMemoryBarrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                                         .srcAccessMask = memory.srcAccessMask,
                                                         .dstAccessMask = memory.dstAccessMask});
        CALL(device_, vkCmdPipelineBarrier, commands_, legacy_stages(barrier.masks.src),
             legacy_stages(barrier.masks.dst), barrier.flags, barrier.memory_barrier ? 1 : 0, &memory, 0, nullptr,
             static_cast<uint32_t>(images.size()), images.data());
    }

    void barrier2(const PipelineBarrier& barrier) const {
        VkMemoryBarrier2 memory = spec::memory_barrier2(barrier.masks);
        const auto images =
            image_barriers(barrier, VkImageMemoryBarrier2{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                                          .srcStageMask = memory.srcStageMask,
                                                          .srcAccessMask = memory.srcAccessMask,
                                                          .dstStageMask = memory.dstStageMask,
                                                          .dstAccessMask = memory.dstAccessMask});
        // Here the stages are in the barriers, so an execution dependency is a memory barrier without accesses.
        if (!barrier.memory_barrier)
            memory.srcAccessMask = memory.dstAccessMask = 0;
        const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                       .dependencyFlags = barrier.flags,
                                       .memoryBarrierCount = barrier.memory_barrier || images.empty() ? 1U : 0U,
                                       .pMemoryBarriers = &memory,
                                       .imageMemoryBarrierCount = static_cast<uint32_t>(images.size()),
                                       .pImageMemoryBarriers = images.data()};
        CALL(device_, vkCmdPipelineBarrier2, commands_, &info);
    }

    const RunContext& context_;
    const Device& device_;
    const Frame& frame_;
    const Resources& resources_;
    VkCommandBuffer commands_;
    uint32_t index_;
    const Step& step_;
    const StepObjects& own_;
    values::Parameters parameters_{};
};

} // namespace

void record_step(const RunContext& context, VkCommandBuffer commands, uint32_t step) {
    std::visit(StepRecorder(context, commands, step), context.program.steps()[step].command.action);
}

} // namespace vksubpass::gpu
