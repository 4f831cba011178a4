#include "frame/structure.hpp"

#include "frame/complaint.hpp"
#include "frame/formats.hpp"

namespace vksubpass {
namespace {

using Effect = ShaderAccess::Effect;
using enum Resource::Type;

class Structure : public Complainer {
public:
    explicit Structure(const Frame& frame) : frame_(frame) {}

    void check() {
        check_size();
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            look_at("resources", index);
            check_resource(index);
        }
        for (uint32_t index = 0; index < frame_.render_passes.size(); ++index) {
            look_at("render_passes", index);
            check_pass(frame_.render_passes[index]);
        }
        for (uint32_t index = 0; index < frame_.commands.size(); ++index) {
            look_at("commands", index);
            require(frame_.commands[index].label.size() <= limit::name, "a label has at most {} bytes", limit::name);
            std::visit([&](const auto& action) { check_command(action); }, frame_.commands[index].action);
        }
        require(pass_ == nullptr, "the render pass has no end");
        look_at(nullptr, 0);
        require(shaders_ <= limit::shaders, "a frame has at most {} draws and dispatches", limit::shaders);
        require(bytes_ <= limit::bytes, "its resources and uploads take {} MiB, and the limit is {} MiB", bytes_ >> 20,
                limit::bytes >> 20);
        require(work_ * frame_.cells() <= limit::work, "its commands go through {} cells in all, and the limit is {}",
                work_ * frame_.cells(), limit::work);
    }

private:
    void check_size() const {
        const auto [width, height] = frame_.size;
        require(width - 1 < limit::side && height - 1 < limit::side && frame_.layers - 1 < limit::layers,
                "a frame has 1 to {} pixels a side and 1 to {} layers", limit::side, limit::layers);
        require(frame_.margin < width && frame_.margin <= (height - 1) / 2, "the margin leaves no render area");
        require(frame_.resources.size() <= limit::resources && frame_.commands.size() <= limit::commands,
                "a frame has at most {} resources and {} commands", limit::resources, limit::commands);
        require(!frame_.render_passes.empty() && frame_.render_passes.size() <= limit::commands,
                "a frame has 1 to {} render passes", limit::commands);
    }

    void check_resource(uint32_t index) {
        const Resource& resource = frame_.resources[index];
        require(!resource.name.empty() && resource.name.size() <= limit::name, "a name has 1 to {} bytes", limit::name);
        if (resource.type != image_view) {
            require(resource.aspects == 0, "only an image has aspects");
            bytes_ += uint64_t{4} * frame_.cells();
            return;
        }
        require(resource.image < frame_.images.size(), "its image does not exist");
        require(resource.mip_level <= limit::mip_level && resource.base_layer <= limit::base_layer,
                "the mip level is at most {} and the base layer at most {}", limit::mip_level, limit::base_layer);
        const Image& image = frame_.image_of(index);
        require(std::has_single_bit<uint32_t>(image.samples) && image.samples <= VK_SAMPLE_COUNT_64_BIT,
                "{} is no sample count", +image.samples);
        require(resource.aspects != 0 && (resource.aspects & ~spec::aspects_of(image.format)) == 0,
                "its aspects are not those of its format");
        for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(image.format))) {
            const Format* format = find_format(image.format, aspect);
            if (format == nullptr)
                complain(spec::name_of(image.format) + " is not among the formats that a frame can use");
            require(image.fallback_format == VK_FORMAT_UNDEFINED ||
                        (aspect != VK_IMAGE_ASPECT_COLOR_BIT && find_format(image.fallback_format, aspect) != nullptr &&
                         spec::aspects_of(image.fallback_format) == spec::aspects_of(image.format)),
                    "a fallback format is a depth or stencil format with the same aspects");
            const uint64_t texels = uint64_t{frame_.cells_per_layer()} * (resource.base_layer + frame_.layers);
            bytes_ += (texels << 2 * resource.mip_level) * image.samples * std::max(format->bytes, 4U);
        }
    }

    void check_pass(const spec::RenderPass& pass) const {
        require(pass.subpasses.size() - 1 < limit::subpasses && pass.dependencies.size() <= limit::dependencies &&
                    pass.attachments.size() <= limit::resources,
                "a render pass has 1 to {} subpasses, and at most {} dependencies and {} attachments", limit::subpasses,
                limit::dependencies, limit::resources);
        const auto check_attachment = [&](uint32_t attachment) {
            require(attachment < pass.attachments.size(), "it has no attachment {}", attachment);
        };
        if (pass.density_map.used())
            check_attachment(pass.density_map.attachment);
        for (const spec::Subpass& subpass : pass.subpasses) {
            require(subpass.colors.size() <= 32 && subpass.inputs.size() <= 32,
                    "a subpass has at most 32 colour and 32 input attachments");
            for (const spec::Reference& reference : subpass.references())
                check_attachment(reference.attachment);
            std::ranges::for_each(subpass.preserves, check_attachment);
            require(subpass.resolves.empty() || subpass.resolves.size() == subpass.colors.size(),
                    "a subpass has no resolve attachments, or as many as colour attachments");
            require((subpass.view_mask & ~frame_.all_layers()) == 0, "the view mask {:#x} needs more than {} layer(s)",
                    subpass.view_mask, frame_.layers);
        }
        for (const spec::Dependency& dependency : pass.dependencies) {
            for (const uint32_t subpass : {dependency.src, dependency.dst})
                require(subpass == external || subpass < pass.subpasses.size(),
                        "a dependency names subpass {}, which does not exist", subpass);
        }
    }

    void check_type(uint32_t resource, Resource::Type type, std::string_view role) const {
        constexpr std::string_view names[] = {"a buffer", "an image", "an acceleration structure"};
        require(resource < frame_.resources.size() && frame_.resources[resource].type == type, "its {} must be {}",
                role, names[static_cast<size_t>(type)]);
    }

    void check_aspect(uint32_t resource, VkImageAspectFlags aspect) const {
        require(resource < frame_.resources.size() && frame_.resources[resource].type != acceleration_structure,
                "it needs a buffer or an image");
        const VkImageAspectFlags aspects = frame_.resources[resource].aspects;
        require(aspects == 0 ? aspect == 0 : std::has_single_bit(aspect) && (aspects & aspect) != 0,
                "it needs one aspect of those that '{}' has", frame_.resources[resource].name);
    }

    void check_attached(std::span<const spec::Reference> references, uint32_t index, VkImageAspectFlags aspect,
                        std::string_view role) const {
        require(index < references.size() && references[index].used(), "the subpass has no {} attachment {}", role,
                index);
        if (aspect != 0)
            check_aspect(begun_->attachments[references[index].attachment], aspect);
    }

    void check_place(bool in_pass) const {
        require((pass_ != nullptr) == in_pass, "it must be {} a render pass", in_pass ? "inside" : "outside");
    }

    void check_shader(const Shader& shader) {
        ++shaders_;
        ++work_;
        const ShaderAccess& access = *shader.access;
        require(std::ranges::count(access.stages, shader.stage) != 0, "there is no {} shader for the access {}",
                info_of(shader.stage).name, access.name);
        if (!access.binding)
            require(shader.resource == nowhere, "the access {} takes no resource", access.name);
        else
            check_type(shader.resource,
                       access.takes_image()                                ? image_view
                       : access.binding == Binding::acceleration_structure ? acceleration_structure
                                                                           : buffer,
                       "resource");
    }

    void check_command(const Draw& draw) {
        check_place(true);
        check_shader(draw.shader);
        require(draw.shader.stage < ShaderStage::compute, "a draw needs a graphics stage");
        const spec::Subpass& subpass = pass_->subpasses[subpass_];
        const Effect effect = draw.shader.access->effect;
        require(draw.inputs.count <= limit::attachments_of_draw && draw.outputs.count <= limit::attachments_of_draw,
                "a draw has at most {} inputs and as many outputs", limit::attachments_of_draw);
        require((effect == Effect::load_inputs) == (draw.inputs.count != 0),
                "inputs and the access input_read go together");
        require((draw.inputs.count != 0 || draw.inputs.first == 0) &&
                    (draw.outputs.count != 0 || draw.outputs.first == 0),
                "a range of no attachments begins at 0");
        for (uint32_t index = 0; index < draw.inputs.count; ++index) {
            check_attached(subpass.inputs, draw.inputs.first + index, 0, "input");
            if (const VkImageAspectFlags aspects = subpass.inputs[draw.inputs.first + index].aspects)
                check_attached(subpass.inputs, draw.inputs.first + index, aspects & ~(aspects - 1),
                               "input"); // the lowest, which is the one read
        }
        for (uint32_t index = 0; index < draw.outputs.count; ++index)
            check_attached(subpass.colors, draw.outputs.first + index, VK_IMAGE_ASPECT_COLOR_BIT, "colour");
        require(draw.depth_test || !draw.depth_write, "a depth write needs a depth test, if only ALWAYS");
        if (draw.depth_test)
            check_attached({&subpass.depth_stencil, 1}, 0, VK_IMAGE_ASPECT_DEPTH_BIT, "depth");
        if (draw.stencil != Draw::Stencil::off)
            check_attached({&subpass.depth_stencil, 1}, 0, VK_IMAGE_ASPECT_STENCIL_BIT, "stencil");
        if (effect == Effect::shading_rate)
            check_attached({&subpass.shading_rate, 1}, 0, VK_IMAGE_ASPECT_COLOR_BIT, "shading rate");
        if (effect == Effect::fragment_size)
            check_attached({&pass_->density_map, 1}, 0, VK_IMAGE_ASPECT_COLOR_BIT, "density map");
        check_buffers(draw);
    }

    // Each of these buffers goes with the one shader that shows what was read from it.
    void check_buffers(const Draw& draw) const {
        const Effect effect = draw.shader.access->effect;
        uint32_t sources = 0;
        const auto check = [&](uint32_t resource, std::string_view role, std::string_view access, ShaderStage stage) {
            if (resource == nowhere)
                return;
            check_type(resource, buffer, role);
            require(draw.shader.access->name == access && draw.shader.stage == stage,
                    "a {} needs the access {} in the {} stage", role, access, info_of(stage).name);
            ++sources;
        };
        check(draw.index_buffer, "index buffer", "vertex_index", ShaderStage::vertex);
        check(draw.indirect_buffer, "indirect buffer", "vertex_index", ShaderStage::vertex);
        check(draw.vertex_buffer, "vertex buffer", "attribute_read", ShaderStage::vertex);
        check(draw.byte_count_buffer, "byte count buffer", "value", ShaderStage::vertex);
        check(draw.predicate_buffer, "predicate buffer", "value", ShaderStage::fragment);
        check(draw.transform_feedback_buffer, "transform feedback buffer", "capture", ShaderStage::vertex);
        const bool needs_source = effect == Effect::vertex_index || effect == Effect::vertex_attribute ||
                                  effect == Effect::transform_feedback;
        require(sources == 1 || (sources == 0 && !needs_source), "the access {} needs one buffer for the draw to use",
                draw.shader.access->name);
        sources = 0;
        check(draw.resume_counter_buffer, "counter buffer", "capture", ShaderStage::vertex);
        check(draw.save_counter_buffer, "counter buffer", "capture", ShaderStage::vertex);
        require(sources <= 1, "a draw resumes from a counter or saves one, not both");
        require(draw.buffer_layer < frame_.layers, "the frame has no layer {}", draw.buffer_layer);
    }

    void check_command(const Dispatch& dispatch) {
        check_place(false);
        check_shader(dispatch.shader);
        require(dispatch.shader.stage >= ShaderStage::compute, "a dispatch needs the compute or ray_generation stage");
        if (dispatch.shader.access->writes())
            require(dispatch.result_buffer == nowhere, "a shader that writes has no result buffer");
        else
            check_type(dispatch.result_buffer, buffer, "result buffer");
    }

    void check_command(const BuildAccelerationStructure& build) const {
        check_place(false);
        check_type(build.structure, acceleration_structure, "structure");
        if (build.vertex_buffer != nowhere)
            check_type(build.vertex_buffer, buffer, "vertex buffer");
    }

    void check_transfer(uint32_t resource, VkImageAspectFlags aspect) {
        check_place(false);
        check_aspect(resource, aspect);
        ++work_;
    }

    void check_command(const Upload& upload) {
        check_transfer(upload.resource, upload.aspect);
        bytes_ += uint64_t{frame_.cells()} * format_of(frame_, plane_of(upload.resource, upload.aspect)).bytes;
    }

    void check_command(const Clear& clear) { check_transfer(clear.resource, clear.aspect); }

    void check_command(const Copy& copy) {
        check_transfer(copy.source, copy.aspect);
        check_aspect(copy.destination, copy.aspect);
    }

    void check_command(const ClearAttachment& clear) {
        check_place(true);
        ++work_;
        const spec::Subpass& subpass = pass_->subpasses[subpass_];
        require(clear.aspect != 0, "it needs an aspect");
        if (clear.aspect == VK_IMAGE_ASPECT_COLOR_BIT)
            check_attached(subpass.colors, clear.color_attachment, clear.aspect, "colour");
        else
            check_attached({&subpass.depth_stencil, 1}, 0, clear.aspect, "depth/stencil");
    }

    void check_command(const BeginRenderPass& begin) {
        check_place(false);
        require(begin.render_pass < frame_.render_passes.size(), "there is no render pass {}", begin.render_pass);
        begun_ = &begin;
        pass_ = &frame_.render_passes[begin.render_pass];
        subpass_ = 0;
        require(begin.attachments.size() == pass_->attachments.size(), "the render pass has {} attachment(s), not {}",
                pass_->attachments.size(), begin.attachments.size());
        for (size_t index = 0; index < begin.attachments.size(); ++index) {
            check_type(begin.attachments[index], image_view, "attachment");
            const Image& image = frame_.image_of(begin.attachments[index]);
            const spec::Attachment& attachment = pass_->attachments[index];
            if (image.format != attachment.format || image.samples != attachment.samples)
                complain(fmt::format("attachment {} is {} with {} sample(s), but '{}' is {} with {}", index,
                                     spec::name_of(attachment.format), +attachment.samples,
                                     frame_.resources[begin.attachments[index]].name, spec::name_of(image.format),
                                     +image.samples));
            work_ += attachment.load_op == VK_ATTACHMENT_LOAD_OP_CLEAR ? 1 : 0;
        }
        for (const spec::Subpass& subpass : pass_->subpasses) {
            for (size_t index = 0; index < subpass.resolves.size(); ++index)
                check_resolve(subpass.colors[index], subpass.resolves[index]);
            check_resolve(subpass.depth_stencil, subpass.depth_stencil_resolve);
        }
    }

    void check_resolve(const spec::Reference& source, const spec::Reference& target) {
        if (!target.used())
            return;
        ++work_;
        require(source.used() && frame_.resources[begun_->attachments[source.attachment]].aspects ==
                                     frame_.resources[begun_->attachments[target.attachment]].aspects,
                "resolve attachment {} needs a source with the same aspects", target.attachment);
    }

    void check_command(const NextSubpass& /*next*/) {
        check_place(true);
        require(++subpass_ < pass_->subpasses.size(), "the render pass has no further subpass");
    }

    void check_command(const EndRenderPass& /*end*/) {
        check_place(true);
        require(subpass_ + 1 == pass_->subpasses.size(), "the render pass has a further subpass");
        pass_ = nullptr;
    }

    void check_command(const PipelineBarrier& barrier) const {
        require(barrier.image_barriers.size() <= limit::resources, "it has too many image barriers");
        for (const ImageBarrier& image : barrier.image_barriers) {
            check_type(image.resource, image_view, "image barrier's resource");
            require(image.aspects != 0 &&
                        (image.aspects & ~spec::aspects_of(frame_.image_of(image.resource).format)) == 0,
                    "an image barrier has aspects that the format lacks");
        }
    }

    void check_command(const SetEvent& /*set*/) {
        check_place(false);
        ++events_;
    }

    void check_command(const WaitEvent& /*wait*/) {
        check_place(false);
        require(events_-- > 0, "no event is left to wait for");
    }

    void check_command(const NextCommandBuffer& /*next*/) const { check_place(false); }
    void check_command(const NextSubmission& /*next*/) const { check_place(false); }

    template <class Internal>
    void check_command(const Internal& /*step*/) const {
        complain("it is no command");
    }

    const Frame& frame_;
    const BeginRenderPass* begun_ = nullptr;
    const spec::RenderPass* pass_ = nullptr;
    uint32_t subpass_ = 0;
    uint32_t shaders_ = 0;
    uint32_t events_ = 0;
    uint64_t bytes_ = 0;
    uint64_t work_ = 0;
};

} // namespace

std::string malformation(const Frame& frame) {
    Structure structure(frame);
    return structure.first_complaint([&] { structure.check(); });
}

} // namespace vksubpass
