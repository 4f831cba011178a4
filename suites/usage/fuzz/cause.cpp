// A failure's cause: what went wrong with which kinds of rule, and the traits of the call that checks tend to turn on.
// A call as drawn has many traits, and shrinking leaves those that the failure needs.
#include "spec/flag_rules.hpp"
#include "usage/fuzz/specimen.hpp"

#include <set>

namespace vksubpass::usage {
namespace {

using namespace spec;

// Rules that differ only in the API, the side or the flag, and the traits that a check of them turns on.
struct Family {
    std::string_view name;
    std::string_view rules;
    std::string_view traits;
};

constexpr Family families[] = {
    {"by_region", "02243 02245", "chained no_source mixed_source"},
    {"framebuffer_space", "06809 06810", "chained"},
    {"graphics_stage", "00837 00838 03054 03055", "core_stage"},
    {"support", "00868 00869 03088 03089 03914 03915 03924 03925 03928 11771 11772", "all_stages"},
    {"extension_access", "03920 03922 03923", ""},
    {"parameter", "parameter", "chained"},
    {"view_local", "03059", "mixed_views"},
    {"correlation", "03057", "mixed_views"},
    {"shared_attachment", "03049", ""},
    {"preserve", "10915 10916", ""},
    {"queue", "06451 06452 06453 06454", "video_stage"},
    {"compatible", "00904 02684 06020", "chained"},
    {"self_dependency", "07889", "other_flags other_stages other_accesses several_dependencies"},
    {"framebuffer_space", "07890", ""},
    {"by_region", "07891", ""},
    {"graphics_stage", "07892", "image"},
    {"feedback_image", "04073", ""},
    {"stage_feature_without_rule", "feature", "disabled_stage"},
    {"access_without_rule", "flags", "structure_read"},
    {"no_id", "none", "disabled_stage"},
};

// By the last part of the ID.
const Family* family_of(const std::string& id) {
    const std::string last = id.empty() ? "none" : id.substr(id.rfind('-') + 1);
    const auto* found = std::ranges::find_if(
        families, [&](const Family& family) { return family.rules.find(last) != std::string_view::npos; });
    return found != std::end(families) ? found : nullptr;
}

using Words = std::set<std::string>;

void note(Words& traits, bool holds, const char* trait) {
    if (holds)
        traits.insert(trait);
}

void note_dependency(Words& traits, const Dependency& dependency, const Vocabulary& device) {
    const Masks& masks = dependency.effective();
    const Scope both = masks.src | masks.dst;
    const Stages inside =
        (dependency.src != external ? masks.src.stages : 0) | (dependency.dst != external ? masks.dst.stages : 0);
    const bool self = dependency.src == dependency.dst;
    note(traits, dependency.is_chained(), "chained");
    note(traits, self && masks.src.stages == 0, "no_source");
    note(traits,
         self && (masks.src.stages & stage::framebuffer_space) != 0 &&
             (masks.src.stages & ~stage::framebuffer_space) != 0,
         "mixed_source");
    note(traits,
         (inside & (stage::compute_shader | stage::host | expand_stages(stage::transfer) | stage::transfer) &
          Vocabulary({}).wide.stages) != 0,
         "core_stage");
    note(traits, (both.stages & (stage::all_graphics | stage::all_commands)) != 0, "all_stages");
    note(traits, (both.stages & unsupported_on(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0, "video_stage");
    note(traits, (both.stages & device.disabled_stages()) != 0, "disabled_stage");
    note(traits, (both.accesses & memory::acceleration_structure_read) != 0, "structure_read");
}

// Whether no self-dependency has all the bits that the command has, in each field.
void note_barrier(Words& traits, const RenderPass& pass, const SubpassBarrier& barrier) {
    const auto none_has = [&](auto has) {
        return std::ranges::none_of(pass.dependencies, [&](const Dependency& own) {
            return own.src == barrier.subpass && own.dst == own.src && has(own);
        });
    };
    note(traits, none_has([&](const Dependency& own) { return own.flags == barrier.flags; }), "other_flags");
    for (const Masks& masks : barrier.effective()) {
        const auto within = [&](uint64_t Scope::* field) {
            return [&, field](const Dependency& own) {
                return (masks.src.*field & ~(own.effective().src.*field)) == 0 &&
                       (masks.dst.*field & ~(own.effective().dst.*field)) == 0;
            };
        };
        note(traits, none_has(within(&Scope::stages)), "other_stages");
        note(traits, none_has(within(&Scope::accesses)), "other_accesses");
    }

    note(traits, barrier.kind == SubpassBarrier::Kind::image, "image");
}

Words traits_of(const Usage& usage) {
    Words traits;
    note(traits, usage.pass.dependencies.size() > 1, "several_dependencies");
    const auto without_views = std::ranges::count(usage.pass.subpasses, 0U, &Subpass::view_mask);
    note(traits, without_views != 0 && without_views != std::ssize(usage.pass.subpasses), "mixed_views");
    const Vocabulary device(usage.features);
    for (const Dependency& dependency : usage.pass.dependencies)
        note_dependency(traits, dependency, device);
    if (const auto* reuse = std::get_if<Reuse>(&usage.call))
        for (const Dependency& dependency : reuse->made_for.dependencies)
            note_dependency(traits, dependency, device);
    if (const auto* barrier = std::get_if<SubpassBarrier>(&usage.call))
        note_barrier(traits, usage.pass, *barrier);
    return traits;
}

} // namespace

std::string cause_of(const Usage& usage, const Result& failure) {
    constexpr const char* calls[] = {"create", "barrier", "begin", "reuse"};
    std::string key = calls[usage.call.index()];
    const Family* family = nullptr;
    if (!failure.findings.empty()) {
        const Finding& first = failure.findings.front();
        family = family_of(first.id);
        key += first.kind == Finding::Kind::missed ? " missed " : " false ";
        key += family != nullptr ? family->name : first.id;
    }
    for (const std::string& trait : traits_of(usage))
        if (family == nullptr || family->traits.find(trait) != std::string_view::npos)
            key += " with " + trait;
    return key;
}

} // namespace vksubpass::usage
