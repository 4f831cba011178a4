#include "frame/shader_modules.hpp"
#include "frame/validity.hpp"
#include "spec/rules.hpp"

namespace vksubpass {
namespace {

using enum Feature;

class Needs {
public:
    explicit Needs(const Program& program) : program_(program), frame_(program.frame()) {}

    Features list() {
        for (const Step& step : program_.steps()) {
            step_ = &step;
            std::visit([&](const auto& action) { add(action); }, step.command.action);
        }
        for (uint32_t image = 0; image < frame_.images.size(); ++image) {
            if ((program_.image_usage(image) & VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT) != 0)
                features_.add(attachmentFeedbackLoopLayout);
        }
        if (std::ranges::count(frame_.resources, Resource::Type::acceleration_structure, &Resource::type) != 0)
            features_ |= {accelerationStructure, bufferDeviceAddress};
        return features_;
    }

private:
    void add_shader(const Shader& shader) {
        const ShaderStageInfo& stage = info_of(shader.stage);
        features_ |= stage.features | shader.access->features;
        if (shader.access->writes())
            features_ |= stage.store_features;
    }

    void add(const Dispatch& dispatch) { add_shader(dispatch.shader); }

    void add(const Draw& draw) {
        add_shader(draw.shader);
        if (step_->is_multiview()) {
            add_if(is_tessellated(draw), multiviewTessellationShader);
            add_if(draw.shader.stage == ShaderStage::geometry, multiviewGeometryShader);
            add_if(draws_meshes(draw), multiviewMeshShader);
        } else {
            add_if(frame_.layers > 1, EXT_shader_viewport_index_layer);
        }
        add_if(draw.predicate_buffer != nowhere, conditionalRendering);
        add_if(draw.byte_count_buffer != nowhere, transformFeedback);
        // Write masks choose among the colour attachments.
        add_if(draw.outputs.count != 0 && draw.outputs.count < step_->description().colors.size(), independentBlend);
        if (draw.inputs.count != 0)
            add_if((modules_of(program_, *step_, false).back().variants & variant::per_sample) != 0, sampleRateShading);
    }

    void add(const BeginRenderPass& begin) {
        const spec::RenderPass& pass = *step_->pass;
        features_ |= spec::features_for(pass);
        add_if(!pass.legacy, KHR_create_renderpass2);
        add_if(begin.imageless, imagelessFramebuffer);
        for (const spec::Subpass& subpass : pass.subpasses)
            add_if(subpass.shading_rate.used(), attachmentFragmentShadingRate);
        if (pass.density_map.used()) {
            features_ |= {fragmentDensityMap, fragmentDensityMapNonSubsampledImages};
            add_if(frame_.resources[step_->resource_at(pass.density_map)].flags != 0, fragmentDensityMapDynamic);
        }
    }

    // Flags need the same features in a barrier, an event or a semaphore as in a barrier within a subpass.
    void add_scopes(const spec::Masks& masks, bool legacy) {
        features_ |= spec::features_for(spec::RenderPass{}, {.legacy = legacy, .barriers = {masks}});
    }

    void add(const PipelineBarrier& barrier) {
        add_if(!barrier.legacy, synchronization2);
        if (step_->index != nowhere && step_->pass == nullptr)
            add_scopes(barrier.masks, barrier.legacy);
        for (const ImageBarrier& image : barrier.image_barriers) {
            add_if(image.aspects != spec::aspects_of(frame_.image_of(image.resource).format),
                   separateDepthStencilLayouts);
            features_ |= spec::features_for(image.new_layout);
        }
    }

    void add(const SetEvent& set) { add_scopes(set.masks, set.legacy); }

    void add(const NextSubmission& next) {
        add_if(!next.legacy, synchronization2);
        if (next.wait_stages != 0)
            add_scopes({.src = {next.signal_stages}, .dst = {next.wait_stages}}, next.legacy);
    }

    template <class Other>
    void add(const Other& /*needing_nothing*/) {}

    void add_if(bool needed, Feature feature) {
        if (needed)
            features_.add(feature);
    }

    const Program& program_;
    const Frame& frame_;
    const Step* step_ = nullptr;
    Features features_;
};

} // namespace

Features features_of(const Program& program) {
    return Needs(program).list();
}

} // namespace vksubpass
