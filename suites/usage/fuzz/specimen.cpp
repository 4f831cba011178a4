#include "usage/fuzz/specimen.hpp"

#include "judges/usage_check.hpp"
#include "layers/null_driver/identity.hpp"
#include "spec/flag_rules.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace vksubpass::usage {
namespace {

using namespace spec;

// A false message often comes in the place of one for some other rule. It leads, so that shrinking can drop that rule.
Result judge_stray_message_first(const Validity& validity, std::span<const gpu::Message> messages) {
    Result result = judge_usage(validity, messages);
    if (!result.findings.empty() && result.findings.front().kind == Finding::Kind::wrong_id) {
        Validity optional = validity;
        std::ranges::move(std::exchange(optional.broken, {}), std::back_inserter(optional.unclear));
        const std::string id = judge_usage(optional, messages).findings.front().id;
        result.findings.insert(result.findings.begin(),
                               {Finding::Kind::false_positive, id, "'" + id + "' names no broken rule"});
    }
    return result;
}

class UsageSpecimen : public Specimen {
public:
    explicit UsageSpecimen(Usage usage) { check_.usage = std::move(usage); }

    [[nodiscard]] Topics topics() const override { return check_.topics(); }
    [[nodiscard]] std::string explain() const override { return check_.explain(); }
    [[nodiscard]] Result run(gpu::Session& session) const override {
        return run_usage(session, check_.usage, judge_stray_message_first);
    }
    [[nodiscard]] std::string_view kind() const override { return "usage"; }
    [[nodiscard]] nlohmann::ordered_json save() const override { return usage::save(check_.usage); }
    [[nodiscard]] std::string cause(const Result& failure) const override { return cause_of(check_.usage, failure); }
    [[nodiscard]] std::vector<std::unique_ptr<Specimen>> simpler() const override {
        std::vector<std::unique_ptr<Specimen>> all;
        std::ranges::transform(usage::simpler(check_.usage), std::back_inserter(all), specimen_of);
        return all;
    }

private:
    UsageCheck check_;
};

bool fits_32_bits(const Masks& masks) {
    const Scope both = masks.src | masks.dst;
    return (both.stages | both.accesses) <= UINT32_MAX;
}

std::string unfitness_of(const Dependency& dependency, bool legacy) {
    if (!fits_32_bits(dependency.masks))
        return "a dependency's own masks have only 32 bits";
    if (legacy && (!dependency.chain.empty() || dependency.type != Dependency{}.type))
        return "a dependency of vkCreateRenderPass has no sType or chain";
    if (dependency.chain.size() > longest_list)
        return "a chain is longer than 64";
    for (const VkStructureType link : dependency.chain)
        if (link != VK_STRUCTURE_TYPE_MEMORY_BARRIER && link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_2 &&
            link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR)
            return "a chain holds something other than a memory barrier's structures";
    if (!dependency.is_chained() && dependency.barrier != Masks{})
        return "a dependency has a barrier that is not in its chain";
    return "";
}

std::string unfitness_of(const RenderPass& pass) {
    const MultiviewCounts counts = pass.multiview_counts.value_or(MultiviewCounts{});
    if (pass.subpasses.empty() ||
        std::max({pass.subpasses.size(), pass.dependencies.size(), pass.correlation_masks.size(),
                  size_t{counts.subpasses}, size_t{counts.dependencies}}) > longest_list)
        return "a pass has 1 to 64 subpasses, and at most 64 of anything else";
    for (const Dependency& dependency : pass.dependencies)
        if (std::string fault = unfitness_of(dependency, pass.legacy); !fault.empty())
            return fault;
    return "";
}

std::string unfitness_of(const Usage&, const Create&) {
    return "";
}

std::string unfitness_of(const Usage&, const Begin& begin) {
    return std::ranges::count(null_driver::queue_families, begin.queue) == 0
               ? "the null driver has no such queue family"
               : "";
}

std::string unfitness_of(const Usage& usage, const Reuse& reuse) {
    if (!std::ranges::equal(usage.pass.subpasses, reuse.made_for.subpasses, {}, role_of, role_of) ||
        reuse.made_for.multiview_counts)
        return "the two passes may differ only in dependencies and views";
    return unfitness_of(reuse.made_for);
}

std::string unfitness_of(const Usage& usage, const SubpassBarrier& barrier) {
    if (barrier.subpass >= usage.pass.subpasses.size() || barrier.barriers.size() > longest_list)
        return "a command has at most 64 barriers, in a subpass that exists";
    if (barrier.kind == SubpassBarrier::Kind::image && usage.pass.attachments.empty())
        return "an image barrier needs an attachment";
    if (barrier.legacy && !std::ranges::all_of(barrier.barriers, fits_32_bits))
        return "the masks of vkCmdPipelineBarrier have only 32 bits";
    Stages stages = 0;
    for (const Masks& masks : barrier.barriers)
        stages |= masks.src.stages | masks.dst.stages;
    constexpr VkDependencyFlags flags =
        by_region | view_local | VK_DEPENDENCY_DEVICE_GROUP_BIT | VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT;
    if ((barrier.flags & ~flags) != 0 || (stages & unsupported_on(null_driver::universal_family)) != 0)
        return "the barrier has a flag or a stage with rules beyond those on subpasses";
    return "";
}

std::string unfitness_of(const Features& features) {
    using enum Feature;
    if (std::ranges::count_if(std::array{fragmentDensityMap, attachmentFragmentShadingRate, shadingRateImage},
                              [&](Feature feature) { return features.has(feature); }) > 1)
        return "a device may have only one of fragmentDensityMap, attachmentFragmentShadingRate and shadingRateImage";
    if (features.intersects({multiviewGeometryShader, multiviewTessellationShader, multiviewMeshShader}) &&
        !features.has(multiview))
        return "a feature needs multiview";
    return "";
}

[[maybe_unused]] const bool registered = register_generator(
    {"usage", Target::layer, 2000, [](uint64_t seed, uint64_t index) { return specimen_of(generate(seed, index)); },
     [](const nlohmann::json& saved) { return specimen_of(load(saved)); }});

} // namespace

Role role_of(const Subpass& subpass) {
    if (!subpass.preserves.empty())
        return Role::preserve;
    if (subpass.colors.empty())
        return subpass.inputs.empty() ? Role::none : Role::input;
    return subpass.inputs.empty() ? Role::color : Role::color_and_input;
}

void set_role(RenderPass& pass, size_t index, Role role) {
    Subpass& subpass = pass.subpasses[index];
    subpass.colors.assign(role == Role::color || role == Role::color_and_input ? 1 : 0, {0});
    subpass.inputs.assign(role == Role::input || role == Role::color_and_input ? 1 : 0, {0});
    subpass.preserves.assign(role == Role::preserve ? 1 : 0, 0);
    pass.attachments.resize(std::ranges::count(pass.subpasses, Role::none, role_of) == std::ssize(pass.subpasses) ? 0
                                                                                                                  : 1);
}

std::string unfitness(const Usage& usage) {
    for (const std::string& fault :
         {unfitness_of(usage.features), unfitness_of(usage.pass),
          std::visit([&](const auto& call) { return unfitness_of(usage, call); }, usage.call)})
        if (!fault.empty())
            return fault;
    if (usage.pass.multiview_counts && !(usage.pass.legacy && std::holds_alternative<Create>(usage.call)))
        return "multiview counts are for a call of vkCreateRenderPass";
    return can_be_set_up(usage) ? "" : "the call needs a render pass that is itself invalid";
}

std::unique_ptr<Specimen> specimen_of(Usage usage) {
    return std::make_unique<UsageSpecimen>(std::move(usage));
}

} // namespace vksubpass::usage
