#include "gpu/render/pipeline_state.hpp"

#include "gpu/render/shaders.hpp"

namespace vksubpass::gpu {

PipelineState::PipelineState(const Plan& plan, const Step& step, bool may_be_slow)
    : kind(&step.kind()), variants(variants_of(plan, step, may_be_slow)), subpass(step.subpass),
      size(plan.scenario.size), margin(plan.scenario.margin), rasterizes(plan.rasterizes(step)),
      multisampled(kind->use == Use::attachment && plan.stores[step.accessed()].multisampled),
      pass(plan.passes[step.pass].info) {
    const std::vector<spec::Reference>& colors = pass.subpasses[subpass].colors;
    if (const uint32_t store = plan.color_target(step); store != nowhere)
        target = index_among(colors, plan.passes[step.pass], store);
    variants |= colors.size() > 1 ? variant::several_targets : 0;
    feedback_loop =
        std::ranges::count(colors, VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT, &spec::Reference::layout) != 0;
    pass.legacy = false;
    for (spec::Attachment& attachment : pass.attachments)
        attachment = {attachment.format, attachment.samples};
}

uint32_t variants_of(const Plan& plan, const Step& step, bool may_be_slow) {
    const Store& store = plan.stores[step.accessed()];
    uint32_t variants = (plan.is_multiview() ? variant::multiview : 0) | (plan.is_layered() ? variant::layered : 0) |
                        (store.format->is_float() ? variant::floating : 0) |
                        (store.multisampled ? variant::multisample : 0);
    if (store.encoding != values::encoding_plain && step.kind().writes() && step.kind().effect != Effect::write_counter)
        variants |= variant::encoded;
    const bool narrow = store.medium == Medium::color && store.format->channel_bits != 32;
    const bool in_halves = store.medium == Medium::stencil && step.kind().writes();
    if ((may_be_slow && step.slow) || step.operation.shift != 0 || plan.scenario.margin != 0 || narrow || in_halves)
        variants |= variant::general;
    if (step.kind().use == Use::input_attachment) {
        const Pass& pass = plan.passes[step.pass];
        variants |= index_among(pass.info.subpasses[step.subpass].inputs, pass, step.accessed()) == 1
                        ? variant::second_input
                        : 0;
    }
    return variants;
}

uint32_t index_among(std::span<const spec::Reference> references, const Pass& pass, uint32_t store) {
    const auto place = std::ranges::find(references, store, [&](const spec::Reference& one) {
        return one.used() ? pass.stores[one.attachment] : nowhere;
    });
    return static_cast<uint32_t>(place - references.begin());
}

} // namespace vksubpass::gpu
