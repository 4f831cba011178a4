#include "scenario/soundness.hpp"

#include "scenario/model.hpp"
#include "spec/rules.hpp"

#include <array>
#include <fmt/format.h>
#include <numeric>

namespace vksubpass {
namespace {

std::string_view flaw_in_size(const Scenario& scenario) {
    size_t operations = 0;
    bool known = true;
    Scenario::each_operation(scenario, [&](const Operation& operation, bool /*in_pass*/) {
        ++operations;
        known = known && operation.kind != nullptr && operation.resource < max_resources;
    });
    if (scenario.subpasses.empty() || scenario.subpasses.size() > max_subpasses)
        return "a scenario has 1 to 64 subpasses";
    if (operations == 0 || operations > max_operations || scenario.dependencies.size() > max_dependencies)
        return "a scenario has 1 to 256 operations and at most 256 dependencies";
    if (!known || scenario.resources.size() > max_resources)
        return "a scenario has at most 64 resources";
    if (scenario.size.width - 1 >= max_side || scenario.size.height - 1 >= max_side || scenario.layers - 1 >= 32)
        return "a scenario has 1 to 256 pixels a side and 1 to 32 layers";
    if (scenario.margin >= scenario.size.width || scenario.margin > (scenario.size.height - 1) / 2)
        return "the margin leaves no render area";
    if (!scenario.view_masks.empty() &&
        (scenario.view_masks.size() != scenario.subpasses.size() || std::ranges::count(scenario.view_masks, 0U) != 0))
        return "either no subpass has a view mask or each has one that is not 0";
    for (const Dependency& dependency : scenario.dependencies) {
        for (const uint32_t subpass : {dependency.src, dependency.dst}) {
            if (subpass != external && subpass >= scenario.subpasses.size())
                return "a dependency names a subpass that does not exist";
        }
        if (dependency.src != external ? dependency.src > dependency.dst : dependency.dst == external)
            return "a dependency runs backwards, or from outside to outside";
    }
    return {};
}

// The operations of one subpass, or of one side of the pass.
struct Context {
    const Scenario& scenario;
    uint32_t layers;
    Phase phase;
    uint32_t subpass;
    std::span<const Operation> operations;
};

std::string_view flaw_in_placement(const Context& context, const Operation& operation) {
    const Kind& kind = *operation.kind;
    const bool in_pass = context.phase == Phase::pass;
    if (in_pass ? !kind.needs_pass() && !kind.is_barrier() : kind.is_barrier())
        return "the command is not allowed there";
    if (kind.command == Command::host_read && context.phase != Phase::after)
        return "submission itself orders what the host did before it";
    if (!in_pass &&
        (kind.use == Use::feedback_loop || kind.use == Use::rate_attachment || kind.use == Use::density_map))
        return "it is used in the pass under test only";
    const bool resolves = kind.role == PassRole::resolves_into || kind.role == PassRole::resolves_from;
    const auto may_join = [&](const Operation& other) {
        return &other == &operation || (resolves && other.kind->role == kind.role &&
                                        (other.kind->medium == Medium::color) != (kind.medium == Medium::color));
    };
    if (in_pass && (resolves || kind.use == Use::rate_attachment) && !std::ranges::all_of(context.operations, may_join))
        return "a resolve or a shading-rate attachment needs a subpass of its own";
    if (kind.use == Use::density_map && (context.scenario.subpasses.size() > 1 || context.operations.size() > 1))
        return "a density map needs a render pass of its own";
    return {};
}

std::string_view flaw_in_reach(const Context& context, const Operation& operation) {
    const Kind& kind = *operation.kind;
    const Scenario& scenario = context.scenario;
    const bool multiview = !scenario.view_masks.empty();
    const uint32_t cells = scenario.size.width * scenario.size.height;
    if (multiview ? !kind.allows_multiview() : context.layers > 1 && !kind.allows_layers())
        return "the operation cannot run in several views or layers";
    if (operation.mirrored && !kind.is_addressed())
        return "only a shader can reach another pixel";
    const bool shiftable = multiview && context.phase == Phase::pass && (kind.is_addressed() || kind.is_linear());
    const int32_t lowest = kind.is_linear() ? 0 : -31;
    if (operation.shift != 0 &&
        (!shiftable || operation.shift < lowest || operation.shift >= static_cast<int32_t>(context.layers)))
        return "the operation cannot reach that layer";
    if ((kind.is_linear() || kind.use == Use::build_input || kind.use == Use::rate_attachment) &&
        (scenario.margin != 0 || cells < 32))
        return "the operation needs the whole target, of 32 pixels or more";
    const auto has_other_views = [&](uint32_t mask) { return (mask & ~scenario.view_masks[context.subpass]) != 0; };
    // A load operation clears each view at its own first use. No rule keeps a resolve within the view mask.
    if (kind.role != PassRole::none && context.phase == Phase::pass && multiview &&
        (kind.role == PassRole::clears ? std::ranges::any_of(scenario.view_masks, has_other_views)
                                       : has_other_views(~0U >> (32 - context.layers))))
        return "a clearing load needs every view of the pass, and a resolve every layer";
    if (kind.use == Use::uniform_buffer && cells * context.layers > 4096)
        return "a uniform buffer holds at most 4,096 cells";
    return {};
}

std::string_view flaw_in_resource(const Context& context, const Operation& operation) {
    const Kind& kind = *operation.kind;
    const Store store = store_for(context.scenario, operation.resource);
    if (kind.medium != store.medium)
        return "they use different kinds of resource";
    if (!kind.allows_encoding(store.encoding))
        return "the writer cannot produce values that are valid for the reader";
    if (store.format == nullptr)
        return "no format suits both";
    if (store.multisampled && !kind.allows_multisampling())
        return "only attachment writes, input attachments and resolves take several samples";
    const bool foreign_to_loop =
        kind.use != Use::feedback_loop && (kind.use != Use::attachment || kind.role != PassRole::none);
    if (store.used_as(Use::feedback_loop) &&
        (foreign_to_loop || context.phase != Phase::pass || context.scenario.layouts != Layouts::general))
        return "a feedback loop joins draws of the pass under test";
    return {};
}

std::string_view flaw_in_subpass(const Context& context) {
    std::vector<uint32_t> colors, inputs, depths;
    uint32_t witnesses = 0, barriers = 0;
    bool single = false, multiple = false;
    for (const Operation& operation : context.operations) {
        const Kind& kind = *operation.kind;
        barriers += kind.is_barrier();
        const bool target = kind.use == Use::attachment || kind.use == Use::feedback_loop;
        std::vector<uint32_t>& role = !target ? inputs : kind.medium == Medium::color ? colors : depths;
        if ((target || kind.use == Use::input_attachment) && std::ranges::count(role, operation.resource) == 0)
            role.push_back(operation.resource);
        witnesses +=
            kind.command == Command::draw && (kind.has_witness() || context.scenario.targets != Targets::readers);
        // A draw of any other sort covers only the centre of a pixel, or has a single-sampled witness.
        const bool multisampled = target && store_for(context.scenario, operation.resource).multisampled;
        (multisampled ? multiple : single) |= !kind.is_barrier();
    }
    if (colors.size() + witnesses > 4 || inputs.size() > 2 || depths.size() > 1)
        return "a subpass has at most four colour, two input and one depth/stencil attachment";
    if (single && multiple)
        return "the draws of a subpass share one sample count";
    const auto is_self = [&](const Dependency& one) {
        return one.src == context.subpass && one.dst == context.subpass;
    };
    if (barriers > std::ranges::count_if(context.scenario.dependencies, is_self))
        return "a barrier lacks its self-dependency";
    for (const Operation& operation : context.operations) {
        const auto is_among = [&](const std::vector<uint32_t>& role) {
            return std::ranges::count(role, operation.resource) != 0;
        };
        if (operation.kind->is_barrier() && operation.kind->use != Use::none &&
            !(is_among(inputs) && (is_among(colors) || is_among(depths))))
            return "an image barrier needs an attachment that is both input and output";
    }
    return {};
}

// Rules on the uses of one resource across the pass.
std::string_view flaw_in_pass(const Scenario& scenario, uint32_t layers) {
    struct Seen {
        bool as_attachment = false, otherwise = false;
        uint32_t blends = 0;
    };
    std::array<Seen, max_resources> seen;
    std::string_view found;
    Scenario::each_operation(scenario, [&](const Operation& operation, bool in_pass) {
        const Kind& kind = *operation.kind;
        Seen& resource = seen[operation.resource];
        resource.blends += kind.effect == Effect::subtract;
        if (resource.blends > 7)
            found = "more than seven blends are not exact";
        if (!in_pass || kind.is_barrier())
            return;
        if (kind.role == PassRole::clears && resource.as_attachment)
            found = "a load operation comes with the first use";
        if (kind.role == PassRole::resolves_into && resource.as_attachment)
            found = "a resolve target may change at any time in the pass";
        if (resource.as_attachment && store_for(scenario, operation.resource).used_as(Use::rate_attachment))
            found = "a shading-rate attachment takes external dependencies only";
        (kind.is_attachment() ? resource.as_attachment : resource.otherwise) = true;
        if (resource.as_attachment && resource.otherwise)
            found = "an attachment must not be used in another way during the pass";
    });
    const uint32_t views = std::reduce(scenario.view_masks.begin(), scenario.view_masks.end(), 0U, std::bit_or());
    if (views != 0 && scenario.layouts != Layouts::general && views != ~0U >> (32 - layers))
        found = "a render pass changes the layouts of its views' layers only";
    return found;
}

std::string_view flaw_in(const Context& context) {
    for (const Operation& operation : context.operations) {
        for (const auto check : {flaw_in_placement, flaw_in_reach, flaw_in_resource}) {
            const bool applies = check != flaw_in_resource || !operation.kind->is_barrier();
            if (const std::string_view found = applies ? check(context, operation) : ""; !found.empty())
                return found;
        }
    }
    return context.phase == Phase::pass ? flaw_in_subpass(context) : std::string_view();
}

// Otherwise the step's subpass stores the attachment, which is a write.
bool used_later(const Plan& plan, const Step& step) {
    return std::any_of(&step + 1, plan.steps.data() + plan.steps.size(), [&](const Step& later) {
        return later.pass == step.pass && later.subpass > step.subpass &&
               later.operation.resource == step.operation.resource;
    });
}

// Two subpasses that share an attachment, or a transform feedback buffer, need a path of dependencies whatever its
// masks.
bool lacks_required_path(const Plan& plan) {
    const spec::RenderPass& pass = plan.passes.front().info;
    std::vector<uint64_t> ancestors(pass.subpasses.size());
    for (uint32_t subpass = 0; subpass < ancestors.size(); ++subpass) {
        ancestors[subpass] = uint64_t{1} << subpass;
        for (const spec::Dependency& dependency : pass.dependencies) {
            if (dependency.dst == subpass && dependency.src != external)
                ancestors[subpass] |= ancestors[dependency.src];
        }
    }
    for (const Step& second : plan.steps) {
        for (const Step& first : std::span(plan.steps.data(), &second)) {
            if (first.pass != 0 || second.pass != 0 || (ancestors[second.subpass] >> first.subpass & 1) != 0)
                continue;
            const bool same = first.operation.resource == second.operation.resource;
            const bool attachment = first.kind().is_attachment() && second.kind().is_attachment() &&
                                    (first.kind().writes() || second.kind().writes() || !used_later(plan, second));
            const bool captured = (first.kind().scope.stages & second.kind().scope.stages) == stage::transform_feedback;
            if ((same && (attachment || captured)) || (first.witness != nowhere && first.witness == second.witness))
                return true;
        }
    }
    return false;
}

// A read after the contents were discarded. The readback at the end is such a read.
bool reads_undefined(const Plan& plan, const spec::Timeline& timeline) {
    std::vector<uint32_t> undefined(plan.stores.size());
    for (const spec::Event& event : timeline.events()) {
        if (event.discards)
            undefined[event.resource] |= event.layers;
        else if (!event.writes && !(event.doubtful && event.origin == spec::Origin::resolve) &&
                 (undefined[event.resource] & event.layers) != 0)
            return true;
        else if (event.writes && event.origin != spec::Origin::transition && event.origin != spec::Origin::store)
            undefined[event.resource] &= plan.scenario.margin == 0 ? ~event.layers : ~0U;
    }
    return false;
}

} // namespace

std::string_view flaw(const Scenario& scenario) {
    if (const std::string_view found = flaw_in_size(scenario); !found.empty())
        return found;
    uint32_t layers = scenario.layers;
    for (const uint32_t mask : scenario.view_masks)
        layers = std::max<uint32_t>(layers, std::bit_width(mask));
    std::string_view found = flaw_in({scenario, layers, Phase::before, 0, scenario.before});
    for (uint32_t subpass = 0; subpass < scenario.subpasses.size() && found.empty(); ++subpass)
        found = flaw_in({scenario, layers, Phase::pass, subpass, scenario.subpasses[subpass]});
    if (found.empty())
        found = flaw_in({scenario, layers, Phase::after, 0, scenario.after});
    return found.empty() ? flaw_in_pass(scenario, layers) : found;
}

std::string invalidity(const Plan& plan) {
    const Features features = features_of(plan);
    if (plan.scenario.spelling == Spelling::rp1 && features.has(Feature::KHR_create_renderpass2))
        return "an operation needs vkCreateRenderPass2";
    if (lacks_required_path(plan))
        return "two subpasses that share an attachment or a transform feedback buffer have no dependency between them";
    const spec::RenderPass& pass = plan.passes.front().info;
    spec::Validity validity = spec::check(pass, features);
    for (const Step& step : plan.steps) {
        if (step.kind().is_barrier() && validity.valid()) {
            const spec::Barrier barrier = plan.barrier(step);
            validity = spec::check(
                pass, {step.kind().command == Command::barrier, step.subpass, barrier.flags, {barrier.masks}},
                features);
        }
    }
    if (validity.valid())
        return {};
    return validity.broken.empty() ? "it may break " + validity.unclear.front()
                                   : "it breaks " + validity.broken.front();
}

Soundness soundness(const Plan& plan) {
    if (std::string problem = invalidity(plan); !problem.empty())
        return {problem};
    const spec::Timeline timeline = timeline_of(plan);
    if (reads_undefined(plan, timeline))
        return {"it reads contents that were discarded"};
    if (spec::races(timeline, spec::Reading::strict).empty())
        return {};
    const std::vector<spec::Race> certain = spec::races(timeline, spec::Reading::generous);
    if (certain.empty())
        return {.unclear = true};
    const spec::Event& first = timeline.events()[certain.front().first];
    return {fmt::format("{} races with {} on resource {}", describe(first),
                        describe(timeline.events()[certain.front().second]), first.resource)};
}

} // namespace vksubpass
