#include "judges/usage_json.hpp"

#include "frame/codec.hpp"
#include "fuzz/calls.hpp"

namespace vksubpass::usage {
namespace {

using namespace spec;
using namespace codec;

Codec<Features> features() {
    return {.read =
                [](const Input& given, const Context& context) {
                    const std::vector<std::string> names = all_features().names();
                    const Codec<std::vector<Feature>> listed = list(choice<Feature>(names));
                    Features read;
                    for (const Feature feature : listed.read(given, context))
                        read.add(feature);
                    return read;
                },
            .write = [](const Features& value, const Context&) { return Output(value.names()); }};
}

// A field that is there if the call is of one type.
template <class Call>
Field<Usage> call_field(const std::string& key, const Codec<Call>& call) {
    return {.key = key,
            .read =
                [call](Usage& usage, const Input& given, const Context& context) {
                    if (!std::holds_alternative<Create>(usage.call))
                        context.refuse("a case makes only one call");
                    usage.call = call.read(given, context);
                },
            .write =
                [call](const Usage& usage, const Context& context) {
                    const Call* held = std::get_if<Call>(&usage.call);
                    return held != nullptr ? call.write(*held, context) : Output();
                }};
}

Codec<Usage> usage_codec(const std::string& pass_key, const Codec<RenderPass>& pass,
                         const Codec<Masks>& barrier_masks) {
    const auto barrier = object<SubpassBarrier>(
        {field("legacy", &SubpassBarrier::legacy, boolean()),
         field("subpass", &SubpassBarrier::subpass, number<uint32_t>()),
         field("flags", &SubpassBarrier::flags, vulkan<VkFlags>("VkDependencyFlagBits")),
         field("barriers", &SubpassBarrier::barriers, list(barrier_masks)),
         field("kind", &SubpassBarrier::kind, choice<SubpassBarrier::Kind>({"memory", "buffer", "image"})),
         field("attachment", &SubpassBarrier::attachment, number<uint32_t>()),
         field("old_layout", &SubpassBarrier::old_layout, layout()),
         field("new_layout", &SubpassBarrier::new_layout, layout()),
         field("changes_queue_family", &SubpassBarrier::changes_queue_family, boolean())});
    const auto begin = object<Begin>({field("legacy", &Begin::legacy, boolean()),
                                      field("queue_flags", &Begin::queue, vulkan<VkFlags>("VkQueueFlagBits"), true)});
    const auto reuse = object<Reuse>(
        {field("object", &Reuse::object, choice<Reuse::Object>({"framebuffer", "secondary", "pipeline"}), true),
         field("made_for", &Reuse::made_for, pass, true)});
    return object<Usage>({field("features", &Usage::features, features()), field(pass_key, &Usage::pass, pass, true),
                          call_field("barrier", barrier), call_field("begin", begin), call_field("reuse", reuse)});
}

const Codec<Usage>& current() {
    static const Codec<Usage> codec = usage_codec("render_pass", render_pass(), masks());
    return codec;
}

// Format 1 had names of its own, and one attachment at most, which a word for each subpass placed.
Codec<Usage> format1() {
    const auto old_masks = object<Masks>(
        {field_at<Masks>(
             "src_stages", [](auto& one) -> auto& { return one.src.stages; }, stages()),
         field_at<Masks>(
             "src_accesses", [](auto& one) -> auto& { return one.src.accesses; }, accesses()),
         field_at<Masks>(
             "dst_stages", [](auto& one) -> auto& { return one.dst.stages; }, stages()),
         field_at<Masks>("dst_accesses", [](auto& one) -> auto& { return one.dst.accesses; }, accesses())});
    const auto dependency = object<Dependency>(
        {field("src", &Dependency::src, number<uint32_t>()), field("dst", &Dependency::dst, number<uint32_t>()),
         field("masks", &Dependency::masks, old_masks), field("flags", &Dependency::flags, number<uint32_t>()),
         field("view_offset", &Dependency::view_offset, number<int32_t>()),
         field("chain", &Dependency::chain, list(vulkan<VkStructureType>("VkStructureType"))),
         field("barrier", &Dependency::barrier, old_masks)});
    struct OldSubpass {
        uint32_t view_mask = 0;
        Role role = Role::none;
    };
    const auto subpasses =
        list(object<OldSubpass>({field("view_mask", &OldSubpass::view_mask, number<uint32_t>()),
                                 field("attachment", &OldSubpass::role,
                                       choice<Role>({"none", "color", "input", "color_and_input", "preserve"}))}));
    const auto read_subpasses = [subpasses](RenderPass& pass, const Input& given, const Context& context) {
        for (const OldSubpass& subpass : subpasses.read(given, context)) {
            pass.subpasses.push_back({.view_mask = subpass.view_mask});
            if (subpass.role != Role::none)
                set_role(pass, pass.subpasses.size() - 1, subpass.role);
        }
    };
    const auto counts =
        object<MultiviewCounts>({field("subpasses", &MultiviewCounts::subpasses, number<uint32_t>()),
                                 field("dependencies", &MultiviewCounts::dependencies, number<uint32_t>())});
    const auto pass =
        object<RenderPass>({field("legacy", &RenderPass::legacy, boolean()),
                            {.key = "subpasses", .read = read_subpasses},
                            field("dependencies", &RenderPass::dependencies, list(dependency)),
                            field("correlation_masks", &RenderPass::correlation_masks, list(number<uint32_t>())),
                            field("multiview_counts", &RenderPass::multiview_counts, present(counts))});
    return usage_codec("pass", pass, old_masks);
}

Usage read_with(const Codec<Usage>& codec, const nlohmann::json& given) {
    const Context context = {.path = "case"};
    Usage usage = codec.read(given, context);
    if (const std::string fault = unfitness(usage); !fault.empty())
        context.refuse(fault);
    return usage;
}

} // namespace

nlohmann::ordered_json to_json(const Usage& usage) {
    return current().write(usage, {});
}

Usage from_json(const nlohmann::json& given) {
    return read_with(current(), given);
}

Usage from_format1(const nlohmann::json& given) {
    return read_with(format1(), given);
}

} // namespace vksubpass::usage
