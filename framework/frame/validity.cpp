// Vulkan's rules on the images and commands of a frame. Those on dependencies and barriers are the spec model's.
#include "frame/validity.hpp"

#include "base/errors.hpp"
#include "frame/layout_rules.hpp"
#include "frame/pass_rules.hpp"
#include "frame/shader_modules.hpp"
#include "frame/structure.hpp"
#include "spec/rules.hpp"

namespace vksubpass {
namespace {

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
        if (!view.filled)
            return;
        for (const VkImageAspectFlags aspect : each_aspect(spec::aspects_of(image.format)))
            check_layout(*this, view.layout, image.format, aspect);
    }

    void check_model(const spec::Validity& validity) const {
        if (!validity.valid())
            complain(validity.broken.empty() ? "it may break " + validity.unclear.front()
                                             : "it breaks " + validity.broken.front());
    }

    void check_pass(const spec::RenderPass& pass) const {
        spec::Validity validity = spec::check(pass, features_);
        // missing_path() has this rule, so that the race behind it can be told first, with its cure.
        for (std::vector<std::string>* rules : {&validity.broken, &validity.unclear})
            std::erase(*rules, "VUID-VkRenderPassCreateInfo2-None-03049");
        check_model(validity);
        check_attachments(*this, pass);
    }

    void check_step(const Step& step) const {
        for (const PlaneAccess& access : step.accesses) {
            const uint32_t resource = resource_of(access.plane);
            if (!frame_.is_image(resource))
                continue;
            if (!layout_allows(access, as_bit(aspect_of(frame_, access.plane))))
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
            check_scopes({.src = {next->signal_stages}, .dst = {next->wait_stages}}, next->legacy, false);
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
                check_layout(*this, image.new_layout, frame_.image_of(image.resource).format, aspect);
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
        const std::span<const Step> steps = program_.steps_of_pass(begin);
        for (const Step& step : steps) {
            for (const PlaneAccess& access : step.accesses) {
                if (access.scope.accesses == memory::input_attachment_read)
                    check_input_beside_other_aspect(steps, step, access);
                if (!access.attachment && access.usage != 0 &&
                    std::ranges::count(bound, resource_of(access.plane)) != 0)
                    check_attachment_in_descriptor(steps, step, access);
            }
        }
    }

    // [renderpass-aliasing]
    void check_aliases(const spec::RenderPass& pass, uint32_t one, uint32_t other) const {
        require((pass.attachments[one].flags & pass.attachments[other].flags &
                 VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) != 0,
                "attachments {} and {} share memory, so both need the flag MAY_ALIAS", one, other);
        std::vector<uint32_t> order; // in which the two take turns
        for (const spec::Subpass& subpass : pass.subpasses) {
            const std::vector<spec::Reference> references = subpass.references();
            const auto uses = [&](uint32_t attachment) {
                return std::ranges::count(references, attachment, &spec::Reference::attachment) != 0;
            };
            require(!uses(one) || !uses(other), "one subpass uses attachments {} and {}, which share memory", one,
                    other);
            for (const uint32_t attachment : {one, other}) {
                if (uses(attachment) && (order.empty() || order.back() != attachment))
                    order.push_back(attachment);
            }
        }
        require(order.size() == 2 && pass.attachments[order[1]].initial_layout == VK_IMAGE_LAYOUT_UNDEFINED,
                "of attachments {} and {}, one must be used after the other, from VK_IMAGE_LAYOUT_UNDEFINED", one,
                other);
    }

    [[nodiscard]] bool is_read_only(const PlaneAccess& access) const {
        return spec::is_read_only(access.layout, as_bit(aspect_of(frame_, access.plane)));
    }

    // [renderpass-feedbackloop]
    void check_input_beside_other_aspect(std::span<const Step> steps, const Step& step,
                                         const PlaneAccess& input) const {
        const uint32_t other_aspect = input.plane ^ 1;
        const bool written = std::ranges::any_of(steps, [&](const Step& other) {
            const PlaneAccess* access = other.access_to(other_aspect);
            return other.subpass == step.subpass && other.index != nowhere && access != nullptr && access->writes;
        });
        require(!written || is_read_only(input),
                "a subpass that writes one aspect of '{}' reads the other only in a read-only layout",
                name_of(resource_of(input.plane)));
    }

    // [renderpass-feedbackloop]
    void check_attachment_in_descriptor(std::span<const Step> steps, const Step& step,
                                        const PlaneAccess& access) const {
        const uint32_t resource = resource_of(access.plane);
        const bool written = std::ranges::any_of(steps, [&](const Step& other) {
            return std::ranges::any_of(other.accesses, [&](const PlaneAccess& one) {
                return one.writes && resource_of(one.plane) == resource;
            });
        });
        const spec::Reference& tested = step.description().depth_stencil;
        require(!written && tested.used() && step.resource_at(tested) == resource && is_read_only(access),
                "'{}' is an attachment, so a shader may sample it only in a feedback loop, or as the "
                "subpass's read-only depth/stencil attachment where the pass does not write it",
                name_of(resource));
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
