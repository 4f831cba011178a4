// Vulkan's rules on a frame. Those on dependencies and barriers are the spec model's.
#include "frame/validity.hpp"

#include "base/errors.hpp"
#include "frame/complaint.hpp"
#include "frame/shader_modules.hpp"
#include "frame/structure.hpp"
#include "spec/rules.hpp"

namespace vksubpass {
namespace {

constexpr VkImageAspectFlagBits color = VK_IMAGE_ASPECT_COLOR_BIT, depth = VK_IMAGE_ASPECT_DEPTH_BIT,
                                stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

bool among(VkImageLayout layout, std::initializer_list<VkImageLayout> layouts) {
    return std::ranges::find(layouts, layout) != layouts.end();
}

bool is_universal(VkImageLayout layout) {
    return among(layout, {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT});
}

bool is_attachment_layout(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return spec::layout_for_aspect(layout, aspect) ==
           spec::layout_for_aspect(VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, aspect);
}

bool is_read_only_attachment_layout(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return spec::layout_for_aspect(layout, aspect) ==
           spec::layout_for_aspect(VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, aspect);
}

bool shaders_can_read(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return is_universal(layout) || layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
           is_read_only_attachment_layout(layout, aspect);
}

// Whether an image with that aspect can be in the layout at all.
bool suits(VkImageLayout layout, VkImageAspectFlagBits aspect) {
    return shaders_can_read(layout, aspect) || is_attachment_layout(layout, aspect) ||
           among(layout, {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}) ||
           (aspect == color && among(layout, {VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR,
                                              VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT}));
}

bool allows(const PlaneAccess& access, VkImageAspectFlagBits aspect) {
    const VkImageLayout layout = access.layout;
    if (layout == VK_IMAGE_LAYOUT_GENERAL)
        return true;
    if ((access.scope.accesses & (memory::transfer_read | memory::transfer_write)) != 0)
        return layout == (access.writes ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    if (access.usage == VK_IMAGE_USAGE_STORAGE_BIT)
        return false;
    if ((access.scope.accesses & (memory::shader_sampled_read | memory::input_attachment_read)) != 0)
        return shaders_can_read(layout, aspect);
    return !access.writes || !spec::is_read_only(layout, aspect);
}

// The model judges the masks of dependencies, so those of a barrier or event outside a pass are given to it as such.
spec::RenderPass pass_with_scopes(const spec::Masks& masks, bool legacy) {
    spec::RenderPass pass = {
        .subpasses = {{}},
        .dependencies = {{.src = external, .masks = {.src = masks.src, .dst = {stage::bottom_of_pipe}}},
                         {.dst = external, .masks = {.src = {stage::top_of_pipe}, .dst = masks.dst}}}};
    if (!legacy)
        std::ranges::for_each(pass.dependencies, &spec::Dependency::move_masks_to_barrier);
    return pass;
}

class Rules : public Complainer {
public:
    explicit Rules(const Program& program)
        : program_(program), frame_(program.frame()), features_(features_of(program)) {}

    void check() {
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            look_at("resources", index);
            if (frame_.is_image(index))
                check_view(index);
        }
        for (uint32_t index = 0; index < frame_.render_passes.size(); ++index) {
            look_at("render_passes", index);
            check_pass(frame_.render_passes[index]);
        }
        if (const std::optional<LayoutMismatch>& wrong = program_.layout_mismatch()) {
            look_at("commands", wrong->command);
            complain(fmt::format("it takes '{}' to be in {}, but it is in {}", name_of(wrong->resource),
                                 spec::name_of(wrong->expected), spec::name_of(wrong->actual)));
        }
        for (const Step& step : program_.steps()) {
            if (step.index != nowhere) {
                look_at("commands", step.index);
                check_step(step);
            }
        }
    }

private:
    [[nodiscard]] const std::string& name_of(uint32_t resource) const { return frame_.resources[resource].name; }

    void check_model(const spec::Validity& validity) const {
        if (!validity.valid())
            complain(validity.broken.empty() ? "it may break " + validity.unclear.front()
                                             : "it breaks " + validity.broken.front());
    }

    void check_layout(VkImageLayout layout, VkFormat format, VkImageAspectFlags aspect) const {
        if (!suits(layout, as_bit(aspect)))
            complain(fmt::format("an image of {} cannot be put in {}", spec::name_of(format), spec::name_of(layout)));
    }

    void check_view(uint32_t index) const {
        const Resource& view = frame_.resources[index];
        const Image& image = frame_.image_of(index);
        const VkImageUsageFlags usage = program_.image_usage(view.image);
        constexpr VkImageUsageFlags of_attachments = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                     VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                                     VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
        if (image.is_transient())
            require((usage & ~of_attachments) == VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT &&
                        (usage & of_attachments) != 0 && !view.filled && !view.checked,
                    "a transient image is an attachment and nothing else, so it is neither filled nor checked");
        if (image.samples != VK_SAMPLE_COUNT_1_BIT)
            require(view.mip_level == 0 && !view.checked,
                    "a multisampled image has no mip levels, and cannot be checked");
        for (const VkImageAspectFlags aspect : each_aspect(view.filled ? spec::aspects_of(image.format) : 0)) {
            if (aspect != 0)
                check_layout(view.layout, image.format, aspect);
        }
    }

    void check_pass(const spec::RenderPass& pass) const {
        spec::Validity validity = spec::check(pass, features_);
        // missing_path() has this rule, so that the race behind it can be told first, with its cure.
        for (std::vector<std::string>* rules : {&validity.broken, &validity.unclear})
            std::erase(*rules, "VUID-VkRenderPassCreateInfo2-None-03049");
        check_model(validity);
        for (const spec::Attachment& attachment : pass.attachments) {
            for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format))) {
                const VkImageLayout initial = attachment.initial_layout_of(as_bit(aspect));
                if (initial != VK_IMAGE_LAYOUT_UNDEFINED)
                    check_layout(initial, attachment.format, aspect);
                check_layout(attachment.final_layout_of(as_bit(aspect)), attachment.format, aspect);
                require(initial != VK_IMAGE_LAYOUT_UNDEFINED ||
                            attachment.load_op_of(as_bit(aspect)) != VK_ATTACHMENT_LOAD_OP_LOAD,
                        "an attachment cannot be loaded from VK_IMAGE_LAYOUT_UNDEFINED");
            }
            require(!pass.legacy || !(attachment.stencil_initial_layout || attachment.stencil_final_layout),
                    "separate stencil layouts need vkCreateRenderPass2");
        }
        if (pass.density_map.used()) {
            const spec::Attachment& map = pass.attachments[pass.density_map.attachment];
            require(map.load_op == VK_ATTACHMENT_LOAD_OP_LOAD && map.store_op == VK_ATTACHMENT_STORE_OP_DONT_CARE &&
                        among(pass.density_map.layout,
                              {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT}),
                    "a density map is loaded and not stored, in its own layout or the general one");
        }
        std::vector<bool> used(pass.attachments.size());
        for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
            check_roles(pass, subpass);
            check_references(pass, pass.subpasses[subpass], used);
        }
    }

    void check_roles(const spec::RenderPass& pass, uint32_t number) const {
        const spec::Subpass& subpass = pass.subpasses[number];
        const auto check = [&](const spec::Reference& reference, VkImageAspectFlags aspects, bool resolved) {
            if (!reference.used())
                return;
            const spec::Attachment& attachment = pass.attachments[reference.attachment];
            require((spec::aspects_of(attachment.format) & aspects) != 0,
                    "in subpass {}, attachment {} has the wrong kind of format", number, reference.attachment);
            require(attachment.samples == (resolved ? VK_SAMPLE_COUNT_1_BIT : rasterization_samples(pass, number)),
                    "in subpass {}, attachment {} has the wrong number of samples", number, reference.attachment);
            for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format))) {
                const VkImageLayout layout = reference.layout_of(as_bit(aspect));
                require(is_universal(layout) || is_attachment_layout(layout, as_bit(aspect)) ||
                            (aspect != color && !resolved && is_read_only_attachment_layout(layout, as_bit(aspect))),
                        "in subpass {}, attachment {} is in a layout that cannot be drawn to", number,
                        reference.attachment);
            }
        };
        const auto check_resolve = [&](const spec::Reference& source, const spec::Reference& target,
                                       VkImageAspectFlags aspects) {
            check(source, aspects, false);
            check(target, aspects, true);
            require(!target.used() ||
                        (source.used() && rasterization_samples(pass, number) != VK_SAMPLE_COUNT_1_BIT &&
                         pass.attachments[source.attachment].format == pass.attachments[target.attachment].format),
                    "subpass {} must resolve from a multisampled attachment of the same format", number);
        };
        for (size_t index = 0; index < subpass.colors.size(); ++index)
            check_resolve(subpass.colors[index], subpass.resolves.empty() ? spec::Reference{} : subpass.resolves[index],
                          color);
        check_resolve(subpass.depth_stencil, subpass.depth_stencil_resolve, depth | stencil);
        require(!pass.legacy || !(subpass.depth_stencil_resolve.used() || subpass.shading_rate.used()),
                "a depth/stencil resolve or a shading-rate attachment needs vkCreateRenderPass2");
        for (const spec::Reference& input : subpass.inputs) {
            if (!input.used())
                continue;
            const VkImageAspectFlags aspects = spec::aspects_of(pass.attachments[input.attachment].format);
            const VkImageAspectFlagBits read =
                as_bit(each_aspect(input.aspects != 0 ? input.aspects : aspects).front());
            require((input.aspects & ~aspects) == 0 && shaders_can_read(input.layout_of(read), read) &&
                        !among(input.layout,
                               {VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL}),
                    "in subpass {}, input attachment {} has an aspect or layout that cannot be read", number,
                    input.attachment);
        }
    }

    void check_references(const spec::RenderPass& pass, const spec::Subpass& subpass, std::vector<bool>& used) const {
        const std::vector<spec::Reference> all = subpass.references();
        const auto outputs = std::span(all).subspan(std::ranges::count_if(subpass.inputs, &spec::Reference::used));
        for (const spec::Reference& reference : all) {
            const uint32_t index = reference.attachment;
            const spec::Reference& first = *std::ranges::find(all, index, &spec::Reference::attachment);
            const auto as_output = std::ranges::count(outputs, index, &spec::Reference::attachment);
            require(first.layout == reference.layout && first.stencil_layout == reference.stencil_layout,
                    "a subpass has attachment {} in two layouts", index);
            require(as_output <= 1 && std::ranges::count(subpass.preserves, index) == 0,
                    "a subpass uses attachment {} in two ways that exclude each other", index);
            require(!pass.legacy || !reference.stencil_layout, "separate stencil layouts need vkCreateRenderPass2");
            const spec::Attachment& attachment = pass.attachments[index];
            for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(attachment.format)))
                require(
                    used[index] || attachment.load_op_of(as_bit(aspect)) != VK_ATTACHMENT_LOAD_OP_CLEAR ||
                        (as_output != 0 && !spec::is_read_only(reference.layout_of(as_bit(aspect)), as_bit(aspect))),
                    "attachment {} is cleared, but its first use only reads it", index);
        }
        for (const spec::Reference& reference : all)
            used[reference.attachment] = true;
    }

    void check_step(const Step& step) const {
        for (const PlaneAccess& access : step.accesses) {
            const uint32_t resource = resource_of(access.plane);
            if (!frame_.is_image(resource))
                continue;
            if (!allows(access, as_bit(aspect_of(frame_, access.plane))))
                complain(fmt::format("it cannot use '{}' in {}", name_of(resource), spec::name_of(access.layout)));
            require(access.attachment || !frame_.image_of(resource).is_transient(),
                    "'{}' is transient, and so can only be an attachment", name_of(resource));
            require(access.attachment || step.as<Clear>() != nullptr ||
                        frame_.image_of(resource).samples == VK_SAMPLE_COUNT_1_BIT,
                    "'{}' is multisampled", name_of(resource));
        }
        if (step.as<BeginRenderPass>() != nullptr)
            check_instance(step);
        else if (const auto* barrier = step.as<PipelineBarrier>())
            check_barrier(step, *barrier);
        else if (const auto* set = step.as<SetEvent>())
            check_scopes(set->masks, set->legacy, false);
        else if (const auto* next = step.as<NextSubmission>(); next != nullptr && next->wait_stages != 0)
            check_scopes({{next->signal_stages}, {next->wait_stages}}, next->legacy, false);
        else if (const auto* draw = step.as<Draw>())
            check_draw(step, *draw);
    }

    void check_draw(const Step& step, const Draw& draw) const {
        require(!step.is_multiview() || draw.transform_feedback_buffer == nowhere,
                "multiview forbids transform feedback");
        const bool tests_early =
            draw.tests_fragments() && modules_of(program_, step, false).back().access != "late_tests";
        require(!tests_early || (step.description().flags &
                                 ~VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT) == 0,
                "rasterization order for depth or stencil forbids early fragment tests");
    }

    void check_scopes(const spec::Masks& masks, bool legacy, bool with_host) const {
        const spec::Scope both = masks.src | masks.dst;
        require(!legacy || spec::is_legacy(both), "its flags need the command of synchronization2");
        require(with_host || (both.stages & stage::host) == 0, "it cannot have the host stage");
        const spec::Validity validity = spec::check(pass_with_scopes(masks, legacy), features_);
        require(validity.broken.empty(), "it has a flag that does not exist, or an access that its stages do not make");
    }

    void check_barrier(const Step& step, const PipelineBarrier& barrier) const {
        for (const ImageBarrier& image : barrier.image_barriers) {
            for (const VkImageAspectFlags aspect : each_aspect(image.aspects))
                check_layout(image.new_layout, frame_.image_of(image.resource).format, aspect);
        }
        if (step.pass == nullptr) {
            require((barrier.flags & ~by_region) == 0, "outside a render pass its only flag is BY_REGION");
            check_scopes(barrier.masks, barrier.legacy, true);
            return;
        }
        check_model(spec::check(
            *step.pass,
            spec::SubpassBarrier{
                .legacy = barrier.legacy, .subpass = step.subpass, .flags = barrier.flags, .barriers = {barrier.masks}},
            features_));
        const spec::Subpass& subpass = step.description();
        for (const ImageBarrier& image : barrier.image_barriers) {
            const auto is_it = [&](const spec::Reference& one) {
                return one.used() && step.resource_at(one) == image.resource;
            };
            require(image.old_layout == image.new_layout && std::ranges::any_of(subpass.inputs, is_it) &&
                        (std::ranges::any_of(subpass.colors, is_it) || is_it(subpass.depth_stencil)),
                    "an image barrier in a subpass keeps the layout of an attachment that is both input and output");
        }
    }

    void check_instance(const Step& begin) const {
        const std::vector<uint32_t>& bound = begin.begun->attachments;
        for (uint32_t one = 0; one < bound.size(); ++one) {
            for (uint32_t other = 0; other < one; ++other) {
                if (bound[one] == bound[other] || frame_.are_aliases(bound[one], bound[other]))
                    check_aliases(*begin.pass, other, one);
            }
        }
        check_other_uses(program_.steps_of_pass(begin));
    }

    // [renderpass-aliasing]
    void check_aliases(const spec::RenderPass& pass, uint32_t one, uint32_t other) const {
        require((pass.attachments[one].flags & pass.attachments[other].flags &
                 VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) != 0,
                "attachments {} and {} share memory, so both need the flag MAY_ALIAS", one, other);
        std::vector<uint32_t> order;
        for (const spec::Subpass& subpass : pass.subpasses) {
            const size_t before = order.size();
            for (const spec::Reference& reference : subpass.references()) {
                if (reference.attachment == one || reference.attachment == other)
                    order.push_back(reference.attachment);
            }
            require(order.size() == before || std::ranges::count(std::span(order).subspan(before), order.back()) ==
                                                  std::ssize(order) - static_cast<ptrdiff_t>(before),
                    "one subpass uses attachments {} and {}, which share memory", one, other);
        }
        order.erase(std::unique(order.begin(), order.end()), order.end());
        require(order.size() == 2 && pass.attachments[order[1]].initial_layout == VK_IMAGE_LAYOUT_UNDEFINED,
                "of attachments {} and {}, one must be used after the other, from VK_IMAGE_LAYOUT_UNDEFINED", one,
                other);
    }

    // [renderpass-feedbackloop]
    void check_other_uses(std::span<const Step> steps) const {
        for (const Step& step : steps) {
            for (const PlaneAccess& access : step.accesses) {
                const uint32_t resource = resource_of(access.plane);
                const auto writes_other_aspect = [&](const Step& other) {
                    const PlaneAccess* neighbour = other.access_to(access.plane ^ 1);
                    return other.subpass == step.subpass && other.index != nowhere && neighbour != nullptr &&
                           neighbour->writes;
                };
                if (access.scope.accesses == memory::input_attachment_read &&
                    std::ranges::any_of(steps, writes_other_aspect))
                    require(spec::is_read_only(access.layout, as_bit(aspect_of(frame_, access.plane))),
                            "a subpass that writes one aspect of '{}' reads the other only in a read-only layout",
                            name_of(resource));
                if (access.attachment || access.usage == 0 ||
                    std::ranges::count(step.begun->attachments, resource) == 0)
                    continue;
                const bool written = std::ranges::any_of(steps, [&](const Step& other) {
                    return std::ranges::any_of(other.accesses, [&](const PlaneAccess& one) {
                        return one.writes && resource_of(one.plane) == resource;
                    });
                });
                const spec::Reference& tested = step.description().depth_stencil;
                require(!written && tested.used() && step.resource_at(tested) == resource &&
                            spec::is_read_only(access.layout, as_bit(aspect_of(frame_, access.plane))),
                        "'{}' is an attachment, so a shader may sample it only in a feedback loop, or as the "
                        "subpass's read-only depth/stencil attachment where the pass does not write it",
                        name_of(resource));
            }
        }
    }

    const Program& program_;
    const Frame& frame_;
    Features features_;
};

} // namespace

std::string invalidity(const Program& program) {
    Rules rules(program);
    return rules.first_complaint([&] { rules.check(); });
}

Program valid_program(Frame frame) {
    if (const std::string reason = malformation(frame); !reason.empty())
        throw SetupError(reason);
    Program program(std::move(frame));
    if (const std::string reason = invalidity(program); !reason.empty())
        throw SetupError(reason);
    if (const std::string reason = beyond_the_tool(program); !reason.empty())
        throw SetupError(reason + " (a limit of this tool, not of Vulkan)");
    return program;
}

std::optional<Program> program_if_valid(Frame frame) {
    if (!malformation(frame).empty())
        return std::nullopt;
    Program program(std::move(frame));
    if (!invalidity(program).empty() || !beyond_the_tool(program).empty() || !missing_path(program).empty())
        return std::nullopt;
    return program;
}

} // namespace vksubpass
