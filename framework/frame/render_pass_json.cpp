// A render pass as JSON, for frames and for the calls of usage cases alike.
#include "frame/codec.hpp"

namespace vksubpass::codec {
namespace {

using namespace spec;

const std::vector<VkStructureType> barrier_alone = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};

Codec<Attachment> attachment() {
    const auto load_op = vulkan<VkAttachmentLoadOp>("VkAttachmentLoadOp");
    const auto store_op = vulkan<VkAttachmentStoreOp>("VkAttachmentStoreOp");
    return object<Attachment>({field("format", &Attachment::format, vulkan<VkFormat>("VkFormat"), true),
                               field("samples", &Attachment::samples, sample_count()),
                               field("load_op", &Attachment::load_op, load_op),
                               field("store_op", &Attachment::store_op, store_op),
                               field("stencil_load_op", &Attachment::stencil_load_op, load_op),
                               field("stencil_store_op", &Attachment::stencil_store_op, store_op),
                               field("initial_layout", &Attachment::initial_layout, layout()),
                               field("final_layout", &Attachment::final_layout, layout()),
                               field("stencil_initial_layout", &Attachment::stencil_initial_layout, present(layout())),
                               field("stencil_final_layout", &Attachment::stencil_final_layout, present(layout())),
                               field("flags", &Attachment::flags, vulkan<VkFlags>("VkAttachmentDescriptionFlagBits"))});
}

// A number, or the word for the one that has all bits set.
Codec<uint32_t> index_or(const std::string& word, const std::string& full_name) {
    return {[=](const Input& given, const Context& context) {
                if (given.is_string() && !given.get_ref<const std::string&>().starts_with("0x")) {
                    read_choice(given, context, {word, full_name});
                    return ~0U;
                }
                return number<uint32_t>().read(given, context);
            },
            [=](uint32_t value, const Context&) { return value == ~0U ? Output(word) : Output(value); }};
}

Codec<Reference> reference() {
    return object<Reference>(
        {field("attachment", &Reference::attachment, index_or("UNUSED", "VK_ATTACHMENT_UNUSED"), true),
         field("layout", &Reference::layout, layout()),
         field("stencil_layout", &Reference::stencil_layout, present(layout())),
         field("aspects", &Reference::aspects, vulkan<VkFlags>("VkImageAspectFlagBits"))});
}

Codec<Subpass> subpass() {
    const Codec<Reference> one = reference();
    const auto mode = vulkan<VkResolveModeFlagBits>("VkResolveModeFlagBits");
    return object<Subpass>({field("flags", &Subpass::flags, vulkan<VkFlags>("VkSubpassDescriptionFlagBits")),
                            field("view_mask", &Subpass::view_mask, number<uint32_t>()),
                            field("inputs", &Subpass::inputs, list(one)), field("colors", &Subpass::colors, list(one)),
                            field("resolves", &Subpass::resolves, list(one)),
                            field("depth_stencil", &Subpass::depth_stencil, one),
                            field("depth_stencil_resolve", &Subpass::depth_stencil_resolve, one),
                            field("depth_resolve_mode", &Subpass::depth_resolve_mode, mode),
                            field("stencil_resolve_mode", &Subpass::stencil_resolve_mode, mode),
                            field("shading_rate", &Subpass::shading_rate, one),
                            field_at<Subpass>(
                                "shading_rate_texel_width",
                                [](auto& own) -> auto& { return own.shading_rate_texel.width; }, number<uint32_t>()),
                            field_at<Subpass>(
                                "shading_rate_texel_height",
                                [](auto& own) -> auto& { return own.shading_rate_texel.height; }, number<uint32_t>()),
                            field("preserves", &Subpass::preserves, list(number<uint32_t>()))});
}

// A barrier brings the usual chain with it, so that only another chain has to be given.
Codec<Dependency> dependency() {
    const Codec<uint32_t> place = index_or("EXTERNAL", "VK_SUBPASS_EXTERNAL");
    const auto structure_type = vulkan<VkStructureType>("VkStructureType");
    const Codec<std::vector<VkStructureType>> chain = list(structure_type);
    const auto access3 = vulkan<uint64_t>("VkAccessFlagBits3KHR");
    const Field<Dependency> barrier = {"memory_barrier2",
                                       [](Dependency& one, const Input& given, const Context& context) {
                                           one.barrier = masks().read(given, context);
                                           one.chain = barrier_alone;
                                       },
                                       [](const Dependency& one, const Context& context) {
                                           return one.is_chained() || one.barrier != Masks{}
                                                      ? masks().write(one.barrier, context)
                                                      : Output();
                                       }};
    const Field<Dependency> other_chain = {"chain",
                                           [chain](Dependency& one, const Input& given, const Context& context) {
                                               one.chain = chain.read(given, context);
                                           },
                                           [chain](const Dependency& one, const Context& context) {
                                               const bool usual = one.chain == barrier_alone ||
                                                                  (one.chain.empty() && one.barrier == Masks{});
                                               return usual ? Output() : chain.write(one.chain, context);
                                           }};
    return object(with_masks<Dependency>({field("src_subpass", &Dependency::src, place, true),
                                          field("dst_subpass", &Dependency::dst, place, true),
                                          field("flags", &Dependency::flags, vulkan<VkFlags>("VkDependencyFlagBits")),
                                          field("view_offset", &Dependency::view_offset, number<int32_t>()), barrier,
                                          other_chain, field("src_access_mask3", &Dependency::src_access3, access3),
                                          field("dst_access_mask3", &Dependency::dst_access3, access3),
                                          field("type", &Dependency::type, structure_type)},
                                         &Dependency::masks, 2));
}

} // namespace

const Codec<Stages>& stages() {
    static const auto codec = vulkan<Stages>("VkPipelineStageFlagBits2");
    return codec;
}

const Codec<Accesses>& accesses() {
    static const auto codec = vulkan<Accesses>("VkAccessFlagBits2");
    return codec;
}

const Codec<VkImageLayout>& layout() {
    static const auto codec = vulkan<VkImageLayout>("VkImageLayout");
    return codec;
}

const Codec<VkSampleCountFlagBits>& sample_count() {
    static const Codec<VkSampleCountFlagBits> codec = {
        vulkan<VkSampleCountFlagBits>("VkSampleCountFlagBits").read,
        [](VkSampleCountFlagBits count, const Context&) { return Output(static_cast<uint32_t>(count)); }};
    return codec;
}

const Codec<Masks>& masks() {
    struct Holder {
        Masks masks;
    };
    static const Codec<Holder> held = object(with_masks<Holder>({}, &Holder::masks, 0));
    static const Codec<Masks> codec = {
        [](const Input& given, const Context& context) { return held.read(given, context).masks; },
        [](const Masks& value, const Context& context) { return held.write({value}, context); }};
    return codec;
}

const Codec<RenderPass>& render_pass() {
    static const Codec<RenderPass> codec =
        object<RenderPass>({field("legacy", &RenderPass::legacy, boolean()),
                            field("attachments", &RenderPass::attachments, list(attachment())),
                            field("subpasses", &RenderPass::subpasses, list(subpass())),
                            field("dependencies", &RenderPass::dependencies, list(dependency())),
                            field("correlation_masks", &RenderPass::correlation_masks, list(number<uint32_t>())),
                            field("density_map", &RenderPass::density_map, reference()),
                            field("multiview_counts", &RenderPass::multiview_counts,
                                  present(object<MultiviewCounts>(
                                      {field("subpasses", &MultiviewCounts::subpasses, number<uint32_t>()),
                                       field("dependencies", &MultiviewCounts::dependencies, number<uint32_t>())})))});
    return codec;
}

} // namespace vksubpass::codec
