// One step towards the plainest call: fewer parts, fewer bits, and the vertex shader in the place of any other stage.
#include "fuzz/calls.hpp"

#include <bit>
#include <functional>

namespace vksubpass::usage {
namespace {

using namespace spec;

constexpr Scope plainest = {.stages = stage::vertex_shader};

std::vector<RenderPass*> passes_of(Usage& usage) {
    auto* reuse = std::get_if<Reuse>(&usage.call);
    return reuse != nullptr ? std::vector{&usage.pass, &reuse->made_for} : std::vector{&usage.pass};
}

// The masks that count.
std::vector<Masks*> masks_of(Usage& usage) {
    std::vector<Masks*> all;
    for (RenderPass* pass : passes_of(usage))
        for (Dependency& dependency : pass->dependencies)
            all.push_back(dependency.is_chained() ? &dependency.barrier : &dependency.masks);
    if (auto* barrier = std::get_if<SubpassBarrier>(&usage.call))
        for (Masks& masks : barrier->barriers)
            all.push_back(&masks);
    return all;
}

void remove_subpass(RenderPass& pass, uint32_t index) {
    set_role(pass, index, Role::none);
    pass.subpasses.erase(pass.subpasses.begin() + index);
    for (Dependency& dependency : pass.dependencies)
        for (uint32_t* end : {&dependency.src, &dependency.dst})
            if (*end != external && *end != 0 && *end >= index)
                --*end;
}

class Steps {
public:
    explicit Steps(const Usage& usage) : usage_(usage), validity_(check(usage)) {}

    std::vector<Usage> all() {
        whole_call();
        size_t dependencies = 0;
        for (const RenderPass* pass : passes_of(usage_))
            dependencies = std::max(dependencies, pass->dependencies.size());
        for (size_t index = 0; index < dependencies; ++index)
            step_passes([&](RenderPass& pass) {
                if (index < pass.dependencies.size())
                    pass.dependencies = {pass.dependencies[index]};
            });
        for (size_t index = 0; index < dependencies; ++index)
            dependency(index);
        subpasses();
        barrier();
        flags();
        for (Scope Masks::* side : {&Masks::src, &Masks::dst})
            scopes(side);
        for (const Feature feature : usage_.features.list())
            step([&](Usage& usage) { usage.features.remove(feature); });
        return std::move(steps_);
    }

private:
    // A call that breaks a further rule is no simpler, whatever it has lost.
    [[nodiscard]] bool is_no_worse(const Usage& changed) const {
        const Validity now = check(changed);
        return now.broken.size() <= validity_.broken.size() &&
               now.broken.size() + now.unclear.size() <= validity_.broken.size() + validity_.unclear.size();
    }

    void step(const std::function<void(Usage&)>& change) {
        Usage changed = usage_;
        change(changed);
        if (changed != usage_ && std::ranges::count(steps_, changed) == 0 && is_fit(changed) && is_no_worse(changed))
            steps_.push_back(std::move(changed));
    }

    // Two passes that are compared change together, and then each alone.
    void step_passes(const std::function<void(RenderPass&)>& change) {
        step([&](Usage& usage) {
            for (RenderPass* pass : passes_of(usage))
                change(*pass);
        });
        for (size_t index = 0; index < passes_of(usage_).size(); ++index)
            step([&](Usage& usage) { change(*passes_of(usage)[index]); });
    }

    void whole_call() {
        step([](Usage& usage) { usage.call = Create{}; });
        step([](Usage& usage) {
            if (const Features least = features_for(usage); (least | usage.features) == usage.features)
                usage.features = least;
        });
        step_passes([](RenderPass& pass) { pass.legacy = false; });
        step_passes([](RenderPass& pass) { pass.multiview_counts.reset(); });
        step_passes([](RenderPass& pass) { pass.correlation_masks.clear(); });
    }

    void dependency(size_t index) {
        step_passes([&](RenderPass& pass) {
            if (index < pass.dependencies.size())
                pass.dependencies.erase(pass.dependencies.begin() + index);
        });
        const auto change = [&](void (*edit)(Dependency&)) {
            step_passes([&](RenderPass& pass) {
                if (index < pass.dependencies.size())
                    edit(pass.dependencies[index]);
            });
        };
        change([](Dependency& own) {
            own = {.src = own.src,
                   .dst = own.dst,
                   .masks = own.effective(),
                   .flags = own.flags,
                   .view_offset = own.view_offset};
        });
        change([](Dependency& own) { own.chain.assign(own.is_chained() ? 1 : 0, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2); });
        change([](Dependency& own) { own.masks = own.is_chained() ? Masks{} : own.masks; });
        change([](Dependency& own) { own.view_offset = 0; });
    }

    void subpasses() {
        for (uint32_t index = 0; index < usage_.pass.subpasses.size(); ++index) {
            step([&](Usage& usage) {
                for (RenderPass* pass : passes_of(usage))
                    remove_subpass(*pass, index);
                if (auto* barrier = std::get_if<SubpassBarrier>(&usage.call);
                    barrier != nullptr && barrier->subpass != 0 && barrier->subpass >= index)
                    --barrier->subpass;
            });
            step_passes([&](RenderPass& pass) { set_role(pass, index, Role::none); });
            step_passes([&](RenderPass& pass) { pass.subpasses[index].flags = 0; });
            step_passes([&](RenderPass& pass) {
                pass.subpasses[index].view_mask = std::min(pass.subpasses[index].view_mask, 1U);
            });
        }
        step_passes([](RenderPass& pass) {
            for (Subpass& subpass : pass.subpasses)
                subpass.view_mask = 0;
        });
    }

    void barrier() {
        const auto* barrier = std::get_if<SubpassBarrier>(&usage_.call);
        if (barrier == nullptr)
            return;
        step([](Usage& usage) { std::get<SubpassBarrier>(usage.call).kind = SubpassBarrier::Kind::memory; });
        for (const Role role : {Role::color, Role::color_and_input})
            step([&](Usage& usage) {
                if (usage.pass.attachments.size() <= 1)
                    return;
                usage.pass.attachments.resize(1);
                set_role(usage.pass, barrier->subpass, role);
                std::get<SubpassBarrier>(usage.call).attachment = 0;
            });
        for (size_t index = 0; barrier->barriers.size() > 1 && index < barrier->barriers.size(); ++index)
            step([&](Usage& usage) {
                std::vector<Masks>& barriers = std::get<SubpassBarrier>(usage.call).barriers;
                barriers.erase(barriers.begin() + index);
            });
    }

    // A change to each of some fields at once, since a barrier often has to match its dependency, and to each alone.
    template <class Fields, class Change>
    void step_fields(Fields fields, Change change) {
        const size_t count = fields(usage_).size();
        if (count > 1)
            step([&](Usage& usage) { std::ranges::for_each(fields(usage), change); });
        for (size_t index = 0; index < count; ++index)
            step([&](Usage& usage) { change(fields(usage)[index]); });
    }

    template <class Fields>
    void step_bits(Fields fields, bool keep_one) {
        uint64_t bits = 0;
        for (const auto* field : fields(usage_))
            bits |= *field;
        for (; bits != 0; bits &= bits - 1)
            step_fields(fields, [&, bit = uint64_t{1} << std::countr_zero(bits)](auto* field) {
                if (!keep_one || *field != bit)
                    *field &= ~bit;
            });
    }

    void flags() {
        step_bits(
            [](Usage& usage) {
                std::vector<VkDependencyFlags*> all;
                for (RenderPass* pass : passes_of(usage))
                    for (Dependency& dependency : pass->dependencies)
                        all.push_back(&dependency.flags);
                if (auto* barrier = std::get_if<SubpassBarrier>(&usage.call))
                    all.push_back(&barrier->flags);
                return all;
            },
            false);
    }

    void scopes(Scope Masks::* side) {
        const auto fields = [side](uint64_t Scope::* field) {
            return [=](Usage& usage) {
                std::vector<uint64_t*> all;
                for (Masks* masks : masks_of(usage))
                    all.push_back(&(masks->*side.*field));
                return all;
            };
        };
        step_fields(masks_of, [&](Masks* masks) { masks->*side = plainest; });
        step_bits(fields(&Scope::accesses), false);
        step_bits(fields(&Scope::stages), true);
        // Next to the plainest stage comes the plainest in framebuffer space.
        step_fields(fields(&Scope::stages), [](Stages* stages) { *stages = plainest.stages; });
        step_fields(fields(&Scope::stages),
                    [](Stages* stages) { *stages = *stages == plainest.stages ? *stages : stage::fragment_shader; });
    }

    Usage usage_;
    Validity validity_;
    std::vector<Usage> steps_;
};

} // namespace

std::vector<Usage> simpler(const Usage& usage) {
    return Steps(usage).all();
}

} // namespace vksubpass::usage
