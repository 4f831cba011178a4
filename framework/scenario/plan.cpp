#include "scenario/plan.hpp"

#include "scenario/passes.hpp"
#include "spec/rules.hpp"

#include <numeric>

namespace vksubpass {
namespace {

uint32_t bit(Use use) {
    return 1U << static_cast<int>(use);
}

VkFormat usual_format(const Store& store, bool blended) {
    if (store.medium == Medium::depth)
        return VK_FORMAT_D16_UNORM;
    if (store.medium == Medium::stencil)
        return VK_FORMAT_D32_SFLOAT_S8_UINT;
    if (store.encoding == values::encoding_rate)
        return VK_FORMAT_R8_UINT;
    if (store.encoding == values::encoding_density)
        return VK_FORMAT_R8G8_UNORM;
    return blended ? VK_FORMAT_R16G16_SFLOAT : VK_FORMAT_R32_UINT;
}

class Planner {
public:
    explicit Planner(Scenario scenario) : plan_{std::move(scenario)} {}

    Plan finish() && {
        const Scenario& scenario = plan_.scenario;
        const uint32_t views = std::reduce(scenario.view_masks.begin(), scenario.view_masks.end(), 0U, std::bit_or());
        plan_.layers = std::max<uint32_t>(scenario.layers, std::bit_width(views));
        plan_.area = render_area(scenario.size, scenario.margin);
        Scenario::each_operation(scenario, [&](const Operation& operation, bool /*in_pass*/) {
            while (plan_.stores.size() <= operation.resource)
                plan_.stores.push_back(store_for(scenario, static_cast<uint32_t>(plan_.stores.size())));
        });

        plan_.passes.emplace_back();
        add_outside(scenario.before, Phase::before);
        emit(Instruction::Code::cut, 0);
        for (uint32_t subpass = 0; subpass < scenario.subpasses.size(); ++subpass) {
            emit(subpass == 0 ? Instruction::Code::begin_pass : Instruction::Code::next_subpass, 0);
            for (const Operation& operation : scenario.subpasses[subpass])
                add_step({operation, Phase::pass, 0, subpass});
        }
        emit(Instruction::Code::end_pass, 0);
        emit(Instruction::Code::cut, 0);
        add_outside(scenario.after, Phase::after);
        describe_passes(plan_);
        return std::move(plan_);
    }

private:
    void emit(Instruction::Code code, size_t index) { plan_.program.push_back({code, static_cast<uint32_t>(index)}); }

    void add_outside(std::span<const Operation> operations, Phase phase) {
        for (const Operation& operation : operations) {
            if (!operation.kind->needs_pass()) {
                add_step({operation, phase});
                continue;
            }
            const auto pass = static_cast<uint32_t>(plan_.passes.size());
            plan_.passes.emplace_back();
            emit(Instruction::Code::begin_pass, pass);
            add_step({operation, phase, pass});
            emit(Instruction::Code::end_pass, pass);
        }
    }

    uint32_t add_store(Store store, Use use) {
        store.owner = static_cast<uint32_t>(plan_.steps.size());
        store.uses = bit(use);
        plan_.stores.push_back(store);
        return static_cast<uint32_t>(plan_.stores.size()) - 1;
    }

    uint32_t add_plain_store(Medium medium, Use use) {
        return add_store({medium, find_format(VK_FORMAT_R32_UINT, medium)}, use);
    }

    uint32_t witness_for(const Step& step) {
        const Kind& kind = step.kind();
        if (kind.effect == Effect::copy) {
            Store copy = plan_.stores[step.operation.resource];
            copy.multisampled = false;
            return add_store(copy, kind.use);
        }
        if (kind.effect == Effect::write_counter || kind.effect == Effect::read_offset)
            return add_plain_store(Medium::buffer, Use::capture);
        if (kind.command != Command::draw)
            return kind.has_witness() ? add_plain_store(Medium::buffer, Use::storage_buffer) : nowhere;
        const Targets targets =
            step.phase == Phase::pass && kind.is_addressed() ? plan_.scenario.targets : Targets::readers;
        if (targets == Targets::shared && shared_target_ != nowhere)
            return shared_target_;
        if (targets == Targets::readers && !kind.has_witness())
            return nowhere;
        const uint32_t target = add_plain_store(Medium::color, Use::attachment);
        return targets == Targets::shared ? shared_target_ = target : target;
    }

    void add_step(Step step) {
        const Kind& kind = step.kind();
        step.witness = witness_for(step);
        if (kind.role == PassRole::resolves_into) {
            Store source = plan_.stores[step.operation.resource];
            source.multisampled = true;
            step.helper = add_store(source, Use::attachment);
        } else if (kind.use == Use::build_input) {
            step.helper = add_plain_store(Medium::structure, Use::structure);
        }
        uint32_t earlier_barriers = 0;
        for (Step& earlier : plan_.steps) {
            earlier_barriers += earlier.kind().is_barrier() && earlier.subpass == step.subpass;
            if (earlier.operation.resource == step.operation.resource && !kind.is_barrier()) {
                earlier.slow = earlier.slow || earlier.kind().writes() || kind.writes();
                step.writer_number = std::max(step.writer_number, earlier.writer_number);
            }
        }
        step.writer_number += kind.writes();
        for (uint32_t index = 0; kind.is_barrier() && index < plan_.scenario.dependencies.size(); ++index) {
            const Dependency& dependency = plan_.scenario.dependencies[index];
            if (dependency.src == step.subpass && dependency.dst == step.subpass && earlier_barriers-- == 0)
                step.dependency = index;
        }
        emit(Instruction::Code::step, plan_.steps.size());
        plan_.steps.push_back(step);
    }

    Plan plan_;
    uint32_t shared_target_ = nowhere;
};

Features multiview_features(const Features& features) {
    Features more = {Feature::multiview};
    for (const auto& [stage, feature] : {std::pair(Feature::tessellationShader, Feature::multiviewTessellationShader),
                                         std::pair(Feature::geometryShader, Feature::multiviewGeometryShader),
                                         std::pair(Feature::meshShader, Feature::multiviewMeshShader)}) {
        if (features.has(stage))
            more.add(feature);
    }
    return more;
}

} // namespace

VkImageAspectFlags Store::aspect() const {
    return medium == Medium::color   ? VK_IMAGE_ASPECT_COLOR_BIT
           : medium == Medium::depth ? VK_IMAGE_ASPECT_DEPTH_BIT
                                     : VK_IMAGE_ASPECT_STENCIL_BIT;
}

uint32_t Plan::views(const Step& step) const {
    return is_multiview() && step.phase == Phase::pass ? scenario.view_masks[step.subpass] : all_layers();
}

uint32_t Plan::layer_reached(const Step& step, uint32_t view) const {
    const uint32_t layer = (step.kind().is_linear() ? 0 : view) + step.operation.shift;
    return layer < layers ? layer : nowhere;
}

uint32_t Plan::color_target(const Step& step) const {
    if (step.kind().use == Use::attachment && step.kind().medium == Medium::color)
        return step.accessed();
    return step.witness != nowhere && stores[step.witness].medium == Medium::color ? step.witness : nowhere;
}

bool Plan::rasterizes(const Step& step) const {
    return step.kind().in_framebuffer_space() || color_target(step) != nowhere;
}

spec::Barrier Plan::barrier(const Step& step) const {
    const spec::Dependency& allowed = passes.front().info.dependencies[step.dependency];
    return {allowed.effective(), allowed.flags, step.kind().use == Use::none ? nowhere : step.operation.resource};
}

Plan make_plan(Scenario scenario) {
    return Planner(std::move(scenario)).finish();
}

Store store_for(const Scenario& scenario, uint32_t resource) {
    const Resource given = resource < scenario.resources.size() ? scenario.resources[resource] : Resource{};
    Store store = {.medium = Medium::buffer, .multisampled = given.multisampled};
    bool blended = false;
    Scenario::each_operation(scenario, [&](const Operation& operation, bool /*in_pass*/) {
        const Kind& kind = *operation.kind;
        if (operation.resource != resource || kind.is_barrier())
            return;
        store.medium = kind.medium;
        store.uses |= bit(kind.use);
        store.encoding =
            std::max(store.encoding, kind.medium == Medium::stencil ? values::encoding_stencil : kind.encoding);
        store.multisampled = store.multisampled || kind.role == PassRole::resolves_from;
        blended = blended || kind.effect == Effect::subtract;
    });
    if (store.uses == 0)
        return {Medium::buffer, find_format(VK_FORMAT_R32_UINT, Medium::buffer)};
    const VkFormat usual = usual_format(store, blended);
    const bool fixed = usual != VK_FORMAT_R32_UINT ? store.medium == Medium::color : store.used_as(Use::storage_image);
    const bool special = given.format == VK_FORMAT_R8G8_UNORM;
    if (given.format == VK_FORMAT_UNDEFINED || given.format == usual)
        store.format = find_format(usual, store.medium);
    else if (!fixed && !special)
        store.format = find_format(given.format, store.medium);
    if (store.used_as(Use::storage_image) && usual != VK_FORMAT_R32_UINT)
        store.format = nullptr;
    return store;
}

Features features_of(const Plan& plan) {
    Features features;
    for (const Step& step : plan.steps)
        features |= step.kind().features;
    if (plan.is_multiview())
        features |= multiview_features(features);
    if (plan.is_layered())
        features.add(Feature::EXT_shader_viewport_index_layer);
    for (const Pass& pass : plan.passes) {
        features |= spec::features_for(pass.info);
        if (!pass.info.legacy)
            features.add(Feature::KHR_create_renderpass2);
        if (std::ranges::any_of(pass.info.subpasses, [](const spec::Subpass& one) { return one.colors.size() > 1; }))
            features.add(Feature::independentBlend);
    }
    return features;
}

} // namespace vksubpass
