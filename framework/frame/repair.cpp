#include "frame/repair.hpp"

#include "frame/soundness.hpp"
#include "frame/structure.hpp"
#include "frame/validity.hpp"

namespace vksubpass {
namespace {

// An external dependency takes the place of the implicit one, which can uncover another race.
constexpr int most_rounds = 3;

void add_remedy(std::vector<spec::Dependency>& added, const spec::Dependency& remedy) {
    auto same = std::ranges::find_if(
        added, [&](const spec::Dependency& one) { return one.src == remedy.src && one.dst == remedy.dst; });
    if (same == added.end())
        same = added.insert(added.end(), {.src = remedy.src, .dst = remedy.dst});
    same->masks = {.src = same->masks.src | remedy.effective().src, .dst = same->masks.dst | remedy.effective().dst};
}

spec::Dependency spelled(spec::Dependency dependency, bool chained) {
    if (chained)
        dependency.move_masks_to_barrier();
    else
        dependency.masks = spec::to_legacy(dependency.masks);
    return dependency;
}

} // namespace

// An attachment is lost in a subpass that depends on one holding it, unless that subpass holds it too.
// The text makes no exception for one that has already been stored. [renderpass-attachment-contents]
void preserve_attachments(spec::RenderPass& pass) {
    std::vector<std::vector<bool>> holds;
    for (uint32_t number = 0; number < pass.subpasses.size(); ++number) {
        spec::Subpass& subpass = pass.subpasses[number];
        std::vector<bool>& own = holds.emplace_back(pass.attachments.size());
        for (const spec::Reference& reference : subpass.references())
            own[reference.attachment] = true;
        subpass.preserves.clear();
        for (uint32_t attachment = 0; attachment < own.size(); ++attachment) {
            // An alias gives its memory up to the next.
            if (own[attachment] || (pass.attachments[attachment].flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) != 0)
                continue;
            own[attachment] = std::ranges::any_of(pass.dependencies, [&](const spec::Dependency& dependency) {
                return dependency.dst == number && dependency.src < number && holds[dependency.src][attachment];
            });
            if (own[attachment])
                subpass.preserves.push_back(attachment);
        }
    }
}

bool is_sound(const Frame& frame) {
    const std::optional<Program> program = program_if_valid(frame);
    return program && is_sound(*program);
}

bool add_missing_dependencies(Frame& frame, bool chained) {
    for (int round = 0; round < most_rounds; ++round) {
        if (!malformation(frame).empty())
            return false;
        const Program program(frame);
        if (!invalidity(program).empty())
            return false;
        const FrameTimeline timeline(program);
        std::vector<std::vector<spec::Dependency>> added(frame.render_passes.size());
        const std::vector<spec::Race> races = spec::races(timeline, spec::Reading::strict);
        if (races.empty())
            break;
        for (const spec::Race& race : races) {
            if (const spec::Remedy remedy = spec::remedy_for(timeline, race);
                remedy.kind == spec::Remedy::Kind::dependency)
                add_remedy(added[timeline.render_pass_of(remedy.pass)], remedy.dependency);
        }
        for (size_t index = 0; index < added.size(); ++index) {
            spec::RenderPass& pass = frame.render_passes[index];
            for (const spec::Dependency& dependency : added[index])
                pass.dependencies.push_back(spelled(dependency, chained && !pass.legacy));
            preserve_attachments(pass);
        }
    }
    return is_sound(frame);
}

void drop_spare_dependencies(Frame& frame) {
    for (spec::RenderPass& pass : frame.render_passes) {
        for (size_t index = pass.dependencies.size(); index-- > 0;) {
            if (pass.dependencies[index].src == pass.dependencies[index].dst)
                continue;
            spec::RenderPass kept = pass;
            pass.dependencies.erase(pass.dependencies.begin() + static_cast<ptrdiff_t>(index));
            preserve_attachments(pass);
            if (!is_sound(frame))
                pass = std::move(kept);
        }
    }
}

} // namespace vksubpass
