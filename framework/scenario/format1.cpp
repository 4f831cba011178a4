#include "scenario/format1.hpp"

#include "frame/codec.hpp"
#include "scenario/scenario.hpp"

namespace vksubpass {
namespace {

using namespace codec;

Codec<spec::Scope> scope() {
    const Codec<spec::Scope> both = object<spec::Scope>(
        {field("stages", &spec::Scope::stages, stages()), field("accesses", &spec::Scope::accesses, accesses())});
    return {.read = [both](const Input& given, const Context& context) {
        const spec::Scope read = both.read(given, context);
        if (((read.stages | read.accesses) & needed) != 0)
            context.expected("flags that exist", given);
        return read;
    }};
}

Codec<std::vector<Operation>> operations() {
    std::vector<std::string> names;
    for (const OperationType& type : operation_types())
        names.push_back(type.name);
    const Codec<const OperationType*> type = {.read = [names](const Input& given, const Context& context) {
        return &operation_types()[read_choice(given, context, names)];
    }};
    return list(object<Operation>(
        {field("kind", &Operation::type, type), field("resource", &Operation::resource, number<uint32_t>()),
         field("mirrored", &Operation::mirrored, boolean()), field("shift", &Operation::shift, number<int32_t>())}));
}

Codec<Dependency> dependency() {
    return object<Dependency>(
        {field("src", &Dependency::src, number<uint32_t>()), field("dst", &Dependency::dst, number<uint32_t>()),
         field("before", &Dependency::src_scope, scope()), field("after", &Dependency::dst_scope, scope()),
         field("flags", &Dependency::flags, number<uint32_t>()),
         field("view_offset", &Dependency::view_offset, number<int32_t>()),
         field("chain", &Dependency::chain,
               choice<Chain>({"barrier", "nothing", "flags3_then_barrier", "barrier_then_flags3"})),
         field_at<Dependency>(
             "decoy_before", [](auto& one) -> auto& { return one.ignored_masks.src; }, scope()),
         field_at<Dependency>("decoy_after", [](auto& one) -> auto& { return one.ignored_masks.dst; }, scope())});
}

Codec<Scenario> scenario_codec() {
    const auto attachment = object<Attachment>({field("format", &Attachment::format, vulkan<VkFormat>("VkFormat")),
                                                field("multisampled", &Attachment::multisampled, boolean())});
    const Codec<std::vector<Operation>> group = operations();
    return object<Scenario>(
        {field("resources", &Scenario::attachments, list(attachment)), field("before", &Scenario::before, group),
         field("subpasses", &Scenario::subpasses, list(group)), field("after", &Scenario::after, group),
         field("view_masks", &Scenario::view_masks, list(number<uint32_t>())),
         field("dependencies", &Scenario::dependencies, list(dependency())),
         field_at<Scenario>(
             "width", [](auto& one) -> auto& { return one.size.width; }, number<uint32_t>()),
         field_at<Scenario>(
             "height", [](auto& one) -> auto& { return one.size.height; }, number<uint32_t>()),
         field("margin", &Scenario::margin, number<uint32_t>()), field("layers", &Scenario::layers, number<uint32_t>()),
         field("layouts", &Scenario::layouts, choice<Layouts>({"general", "optimal", "transitioned"})),
         field("targets", &Scenario::targets, choice<Targets>({"readers", "separate", "shared"})),
         field("recording", &Scenario::recording,
               choice<Recording>({"primary", "secondary", "split_buffers", "split_submissions"})),
         field("spelling", &Scenario::spelling, present(choice<Spelling>({"rp1", "rp2", "barrier2"})))});
}

} // namespace

Frame frame_from_format1(const nlohmann::json& saved) {
    static const Codec<Scenario> codec = scenario_codec();
    const Context context = {.path = "case"};
    const Scenario scenario = codec.read(saved, context);
    if (const std::string_view reason = !scenario.spelling ? "it has no spelling" : flaw(scenario); !reason.empty())
        context.refuse("the scenario cannot be run: " + std::string(reason));
    return lower(complete(scenario));
}

} // namespace vksubpass
