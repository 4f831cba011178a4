// The rules of vkCreateRenderPass and vkCreateRenderPass2.
#include "spec/flag_rules.hpp"

#include <bit>

namespace vksubpass::spec {
namespace {

constexpr VkDependencyFlags all_stages_transfer = VK_DEPENDENCY_QUEUE_FAMILY_OWNERSHIP_TRANSFER_USE_ALL_STAGES_BIT_KHR;

class PassRules {
public:
    PassRules(const RenderPass& pass, const Features& features, uint32_t release)
        : pass_(pass), device_(features), multiview_(pass.legacy ? pass.multiview_info() : std::nullopt),
          structure_(pass.legacy ? "VkSubpassDependency" : "VkSubpassDependency2"), ruling_(release) {}

    Validity check(uint32_t max_views) {
        for (size_t index = 0; index < pass_.dependencies.size(); ++index) {
            const Dependency& dependency = pass_.dependencies[index];
            check_subpasses(dependency);
            check_flags(dependency);
            check_custom_resolve(dependency);
            check_views(dependency, view_offset(index));
            check_masks(dependency);
        }
        check_view_masks(max_views);
        check_correlation();
        check_preserved();
        check_shared_attachments();
        return ruling_.take();
    }

private:
    // A rule of the dependency, and one of the create info, under its name in each API.
    template <class Broken>
    void dependency_rule(Broken broken, std::string_view legacy, std::string_view current) {
        ruling_.add(broken, structure_, "-", pass_.legacy ? legacy : current);
    }
    template <class Broken>
    void pass_rule(Broken broken, std::string_view legacy, std::string_view current) {
        ruling_.add(broken, pass_.legacy ? "VkRenderPassCreateInfo-" : "VkRenderPassCreateInfo2-",
                    pass_.legacy ? legacy : current);
    }
    // A rule that belongs to different structures in the two APIs.
    void moved_rule(bool broken, std::string_view legacy, std::string_view current) {
        ruling_.add(broken, pass_.legacy ? legacy : current);
    }

    // The legacy API carries view masks and offsets in arrays with lengths of their own.
    [[nodiscard]] uint32_t view_mask_count() const {
        return pass_.legacy ? multiview_.value_or(MultiviewCounts{}).subpasses
                            : static_cast<uint32_t>(pass_.subpasses.size());
    }
    [[nodiscard]] uint32_t view_mask(uint32_t subpass) const {
        return subpass < view_mask_count() && subpass < pass_.subpasses.size() ? pass_.subpasses[subpass].view_mask : 0;
    }
    [[nodiscard]] int32_t view_offset(size_t index) const {
        return !pass_.legacy || (multiview_ && index < multiview_->dependencies) ? pass_.dependencies[index].view_offset
                                                                                 : 0;
    }
    [[nodiscard]] uint32_t all_views() const {
        uint32_t views = 0;
        for (uint32_t subpass = 0; subpass < view_mask_count(); ++subpass)
            views |= view_mask(subpass);
        return views;
    }

    void check_subpasses(const Dependency& dependency) {
        const auto out_of_range = [&](uint32_t subpass) {
            return subpass != external && subpass >= pass_.subpasses.size();
        };
        pass_rule(out_of_range(dependency.src), "pDependencies-06866", "srcSubpass-02526");
        pass_rule(out_of_range(dependency.dst), "pDependencies-06867", "dstSubpass-02527");
        dependency_rule(dependency.src != external && dependency.src > dependency.dst, "srcSubpass-00864",
                        "srcSubpass-03084");
        dependency_rule(dependency.src == external && dependency.dst == external, "srcSubpass-00865",
                        "srcSubpass-03085");
    }

    void check_flags(const Dependency& dependency) {
        ruling_.add((dependency.flags & ~device_.dependency_flags) != 0, structure_, "-dependencyFlags-parameter");
        dependency_rule((dependency.flags & all_stages_transfer) != 0, "dependencyFlags-10203",
                        "dependencyFlags-10204");
    }

    // Such a subpass must be the last of a chain. A self-dependency may or may not count as leading on from it.
    void check_custom_resolve(const Dependency& dependency) {
        const bool leads_on = dependency.src < pass_.subpasses.size() && dependency.dst != external &&
                              (pass_.subpasses[dependency.src].flags & custom_resolve) != 0;
        ruling_.add(answer(leads_on) & (answer(dependency.src < dependency.dst) | Answer::maybe),
                    pass_.legacy ? "VkSubpassDescription-flags-03343" : "VkSubpassDescription2-flags-04909");
    }

    [[nodiscard]] bool knows_all_commands() const { return ruling_.release() >= since::all_commands_in_subpass; }

    // Until ALL_COMMANDS was allowed by name, it could be read as naming stages of other pipelines.
    [[nodiscard]] Answer leaves_subpass(Stages stages) const {
        return leaves_graphics(stages) |
               (answer((stages & stage::all_commands) != 0 && !knows_all_commands()) & Answer::maybe);
    }

    void check_views(const Dependency& dependency, int32_t offset) {
        const bool local = (dependency.flags & view_local) != 0;
        const bool self = dependency.src == dependency.dst;
        dependency_rule(local && dependency.src == external, "dependencyFlags-02520", "dependencyFlags-03090");
        dependency_rule(local && dependency.dst == external, "dependencyFlags-02521", "dependencyFlags-03091");
        moved_rule(offset != 0 && self, "VkRenderPassCreateInfo-pNext-01930", "VkSubpassDependency2-viewOffset-02530");
        moved_rule(offset != 0 && !local, "VkRenderPassCreateInfo-pNext-02512",
                   "VkSubpassDependency2-dependencyFlags-03092");
        moved_rule(self && !local && std::popcount(view_mask(dependency.src)) > 1,
                   "VkSubpassDependency-srcSubpass-00872", "VkRenderPassCreateInfo2-pDependencies-03060");
        // The legacy rule speaks only of passes that chain the multiview structure.
        pass_rule(answer(local && all_views() == 0) & (pass_.legacy && !multiview_ ? Answer::maybe : Answer::yes),
                  "pNext-02514", "viewMask-03059");
    }

    void check_masks(const Dependency& dependency) {
        if (!pass_.legacy)
            check_chain(dependency);
        if (pass_.legacy || !dependency.is_chained()) {
            check_masks(dependency, dependency.masks, false);
        } else {
            check_masks(dependency, dependency.barrier, true);
            // The dependency's own masks "are ignored", yet no rule on them says so.
            ruling_.doubting([&] { check_masks(dependency, dependency.masks, false); });
        }
    }

    void check_masks(const Dependency& dependency, const Masks& masks, bool wide) {
        check_side("src", dependency.src, masks.src, wide, pass_.legacy ? "00868" : "03088");
        check_side("dst", dependency.dst, masks.dst, wide, pass_.legacy ? "00869" : "03089");
        pass_rule(answer(dependency.src != external) & leaves_subpass(masks.src.stages), "pDependencies-00837",
                  "pDependencies-03054");
        pass_rule(answer(dependency.dst != external) & leaves_subpass(masks.dst.stages), "pDependencies-00838",
                  "pDependencies-03055");

        const Answer from_framebuffer =
            answer(dependency.src == dependency.dst) & has_framebuffer_stage(masks.src.stages);
        dependency_rule(from_framebuffer & has_other_than_framebuffer_stages(masks.dst.stages), "srcSubpass-06809",
                        "srcSubpass-06810");
        // The prose asks for BY_REGION whatever the destination is.
        const Answer to_framebuffer = answer((masks.dst.stages & stage::framebuffer_space) != 0) | Answer::maybe;
        dependency_rule(from_framebuffer & to_framebuffer & answer((dependency.flags & by_region) == 0),
                        "srcSubpass-02243", "srcSubpass-02245");
    }

    void check_side(std::string_view side, uint32_t subpass, Scope scope, bool wide, std::string_view support_rule) {
        const MaskSite site{.side = side,
                            .narrows = subpass == external || !knows_all_commands() ? Answer::maybe : Answer::yes};
        LegacyOwner owner{.stages = structure_, .accesses = structure_, .support_rule = std::string(structure_)};
        owner.support_rule.append("-").append(side).append("AccessMask-").append(support_rule);
        if (wide)
            check_wide_masks(ruling_, device_, scope, site, "VkMemoryBarrier2", &owner);
        else
            check_legacy_masks(ruling_, device_, scope, site, owner);
    }

    void check_chain(const Dependency& dependency) {
        ruling_.add(dependency.type != VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2, structure_, "-sType-sType");
        for (const VkStructureType link : dependency.chain) {
            ruling_.add(std::ranges::count(dependency.chain, link) > 1, structure_, "-sType-unique");
            if (link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR) {
                ruling_.add(link != VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, structure_, "-pNext-pNext");
                continue;
            }
            // Without its extension it breaks the general rule on chains, which has no ID of its own.
            ruling_.add(answer(!device_.features.intersects({Feature::maintenance8, Feature::KHR_maintenance8})) &
                            Answer::maybe,
                        structure_, "-pNext-pNext");
            // No such flag has been defined.
            ruling_.add(dependency.src_access3 != 0, "VkMemoryBarrierAccessFlags3KHR-srcAccessMask3-parameter");
            ruling_.add(dependency.dst_access3 != 0, "VkMemoryBarrierAccessFlags3KHR-dstAccessMask3-parameter");
        }
    }

    void check_view_masks(uint32_t max_views) {
        const uint32_t views = all_views();
        for (uint32_t subpass = 0; subpass < view_mask_count(); ++subpass)
            pass_rule(views != 0 && view_mask(subpass) == 0, "pNext-02513", "viewMask-03058");
        moved_rule(views != 0 && !device_.features.has(Feature::multiview),
                   "VkRenderPassMultiviewCreateInfo-multiview-06555", "VkSubpassDescription2-multiview-06558");
        moved_rule(static_cast<uint32_t>(std::bit_width(views)) > max_views,
                   "VkRenderPassMultiviewCreateInfo-pViewMasks-06697", "VkSubpassDescription2-viewMask-06706");
        if (multiview_) {
            const auto differs = [](uint32_t count, const auto& items) { return count != 0 && count != items.size(); };
            ruling_.add(differs(multiview_->subpasses, pass_.subpasses), "VkRenderPassCreateInfo-pNext-01928");
            ruling_.add(differs(multiview_->dependencies, pass_.dependencies), "VkRenderPassCreateInfo-pNext-01929");
        }
    }

    void check_correlation() {
        pass_rule(all_views() == 0 && !pass_.correlation_masks.empty(), "pNext-02515", "viewMask-03057");
        uint32_t seen = 0;
        for (const uint32_t mask : pass_.correlation_masks) {
            moved_rule((seen & mask) != 0, "VkRenderPassMultiviewCreateInfo-pCorrelationMasks-00841",
                       "VkRenderPassCreateInfo2-pCorrelatedViewMasks-03056");
            seen |= mask;
        }
    }

    [[nodiscard]] bool uses(uint32_t subpass, uint32_t attachment) const {
        return std::ranges::count(pass_.subpasses[subpass].references(), attachment, &Reference::attachment) != 0;
    }

    // The rule does not say where the dependency must lead.
    void check_preserved() {
        for (uint32_t subpass = 0; subpass < pass_.subpasses.size(); ++subpass) {
            for (const uint32_t attachment : pass_.subpasses[subpass].preserves) {
                Answer handed_on = Answer::no;
                for (const Dependency& dependency : pass_.dependencies)
                    if (dependency.src < subpass &&
                        (uses(dependency.src, attachment) ||
                         std::ranges::count(pass_.subpasses[dependency.src].preserves, attachment) != 0))
                        handed_on = handed_on | answer(dependency.dst == subpass) | Answer::maybe;
                pass_rule(!handed_on, "None-10915", "None-10916");
            }
        }
    }

    // Clearing, discarding and storing are writes; whether a draw writes is not known yet.
    [[nodiscard]] Answer writes(uint32_t index, uint32_t attachment) const {
        const Subpass& subpass = pass_.subpasses[index];
        const auto in = [&](const auto& references) {
            return std::ranges::count(references, attachment, &Reference::attachment) != 0;
        };
        if (in(subpass.resolves) || subpass.depth_stencil_resolve.attachment == attachment)
            return Answer::yes;
        const Attachment& described = pass_.attachments[attachment];
        bool target = in(subpass.colors);
        bool writing_load = false, writing_store = false;
        for (const auto aspect : {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
            const Reference& tested = subpass.depth_stencil;
            const bool writable = aspect == VK_IMAGE_ASPECT_COLOR_BIT ||
                                  (tested.attachment == attachment && !is_read_only(tested.layout_of(aspect), aspect));
            if ((aspects_of(described.format) & aspect) == 0 || !writable)
                continue;
            target |= aspect != VK_IMAGE_ASPECT_COLOR_BIT;
            writing_load |= described.load_writes(aspect);
            writing_store |= described.store_op_of(aspect) != VK_ATTACHMENT_STORE_OP_NONE;
        }
        bool first = true, last = true;
        for (uint32_t other = 0; other < pass_.subpasses.size(); ++other) {
            if (uses(other, attachment)) {
                first = first && other >= index;
                last = last && other <= index;
            }
        }
        return answer(target) & (answer((first && writing_load) || (last && writing_store)) | Answer::maybe);
    }

    // Each view of an attachment is like an attachment of its own, which the rule on shared ones does not mention.
    [[nodiscard]] Answer share_views(uint32_t first, uint32_t second) const {
        return answer(all_views() == 0 || (view_mask(first) & view_mask(second)) != 0) | Answer::maybe;
    }

    // The legacy API has no such rule.
    void check_shared_attachments() {
        if (pass_.legacy)
            return;
        for (uint32_t first = 0; first < pass_.subpasses.size(); ++first) {
            std::vector<bool> reached(pass_.subpasses.size());
            reached[first] = true;
            for (uint32_t second = first + 1; second < pass_.subpasses.size(); ++second) {
                reached[second] = std::ranges::any_of(pass_.dependencies, [&](const Dependency& dependency) {
                    return dependency.dst == second && dependency.src < second && reached[dependency.src];
                });
                for (uint32_t attachment = 0; !reached[second] && attachment < pass_.attachments.size(); ++attachment)
                    if (uses(first, attachment) && uses(second, attachment))
                        ruling_.add((writes(first, attachment) | writes(second, attachment)) &
                                        share_views(first, second),
                                    "VkRenderPassCreateInfo2-None-03049");
            }
        }
    }

    const RenderPass& pass_;
    Vocabulary device_;
    std::optional<MultiviewCounts> multiview_;
    std::string_view structure_;
    Ruling ruling_;
};

} // namespace

Validity check(const RenderPass& pass, const Features& features, uint32_t max_views, uint32_t release) {
    return PassRules(pass, features, release).check(max_views);
}

} // namespace vksubpass::spec
