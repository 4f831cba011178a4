// Dependencies that a render pass must have: between subpasses that share an attachment which one of them writes,
// and into a subpass that preserves an attachment. Each with the dependency absent, misplaced, direct and chained.
// And one that it must not have: out of a subpass that resolves in its shaders.
#include "judges/usage_suite.hpp"

namespace vksubpass::usage {
namespace {

const spec::Subpass writes{.colors = {{0}}}, reads{.inputs = {{0}}}, preserves{.preserves = {0}}, idle{};

Plan with(std::vector<spec::Subpass> subpasses, std::vector<Dependency> dependencies, unsigned spellings = 0) {
    return {.dependencies = std::move(dependencies),
            .spellings = spellings,
            .rest = {.attachments = {{.load_op = subpasses[0].colors.empty() ? VK_ATTACHMENT_LOAD_OP_LOAD
                                                                             : VK_ATTACHMENT_LOAD_OP_CLEAR}},
                     .subpasses = std::move(subpasses)}};
}

void shared_attachments(Cases& cases) {
    // vkCreateRenderPass has no such rule.
    cases.invalid("write_then_read_unjoined", with({writes, reads}, {}, rp2))
        .invalid("write_then_write_unjoined", with({writes, writes}, {}, rp2))
        .invalid("read_then_write_unjoined", with({reads, writes}, {}, rp2))
        .invalid("write_then_read_joined_only_to_external",
                 with({writes, reads}, {between(0, external), between(external, 1)}, rp2 | barrier2))
        .invalid("write_then_read_joined_halfway", with({writes, idle, reads}, {between(0, 1)}, rp2 | barrier2))
        .valid("write_then_read_joined", with({writes, reads}, {between(0, 1)}))
        .valid("write_then_read_joined_through_preserver",
               with({writes, preserves, reads}, {between(0, 1), between(1, 2)}))
        .valid("read_then_read_unjoined", with({reads, reads}, {}));
    Plan other_views = with({writes, reads}, {}, rp2);
    other_views.views = {0b01, 0b10};
    cases.unclear("write_then_read_unjoined_in_other_views", other_views);
}

void preserved_attachments(Cases& cases) {
    cases.invalid("preserve_unjoined", with({writes, preserves}, {}))
        .invalid("preserve_in_first_subpass", with({preserves, writes}, {between(0, 1)}))
        .invalid("preserve_joined_to_idle_subpass", with({writes, idle, preserves}, {between(1, 2)}))
        .valid("preserve_joined_to_writer", with({writes, preserves}, {between(0, 1)}))
        .valid("preserve_joined_to_preserver", with({writes, preserves, preserves}, {between(0, 1), between(1, 2)}))
        .unclear("preserve_joined_through_idle_subpass",
                 with({writes, idle, preserves}, {between(0, 1), between(1, 2)}));
}

// Either of two extensions has the flag.
void custom_resolves(Cases& cases, const std::string& name, Features on, Features off) {
    const spec::Subpass resolves{.flags = spec::custom_resolve};
    const auto plan = [&](std::vector<Dependency> dependencies) {
        return Plan{.dependencies = std::move(dependencies),
                    .on = on,
                    .off = off,
                    .rest = {.subpasses = {idle, resolves, idle}}};
    };
    cases.invalid(name + "_leads_on", plan({between(1, 2)}))
        .invalid(name + "_in_mid_chain", plan({between(0, 1), between(1, 2)}))
        .valid(name + "_ends_chain", plan({between(0, 1)}))
        .valid(name + "_beside_chain", plan({between(0, 1), between(0, 2)}))
        .valid(name + "_leads_to_external", plan({between(0, 1), between(1, external)}))
        .unclear(name + "_depends_on_itself", plan({between(1, 1)}));
}

} // namespace

USAGE_SUITE(usage_required,
            "The layer reports a render pass that lacks a dependency which it needs, or has one that it must not.") {
    shared_attachments(cases);
    preserved_attachments(cases);
    custom_resolves(cases, "custom_resolve", {}, {});
    custom_resolves(cases, "shader_resolve", {QCOM_render_pass_shader_resolve}, {customResolve});
}

} // namespace vksubpass::usage
