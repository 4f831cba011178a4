#include "scenario/generator.hpp"

#include "base/random.hpp"
#include "scenario/repair.hpp"
#include "scenario/soundness.hpp"

namespace vksubpass {
namespace {

// Neighbours in a run share the choices that decide which device they need, since a device costs more than a case.
constexpr uint64_t run_length = 128;

struct Palette {
    Spelling spelling;
    bool multiview;
    std::vector<const Kind*> kinds;
};

Palette choose_palette(Random random) {
    Palette palette = {random.pick({Spelling::rp1, Spelling::rp2, Spelling::barrier2}), random.one_in(3)};
    using enum Feature;
    Features allowed = random.pick<Features>({{},
                                              {},
                                              {},
                                              {tessellationShader},
                                              {geometryShader},
                                              {meshShader},
                                              {meshShader, taskShader},
                                              {transformFeedback},
                                              {conditionalRendering}});
    allowed |= {vertexPipelineStoresAndAtomics, fragmentStoresAndAtomics};
    if (palette.spelling != Spelling::rp1)
        allowed |= {KHR_create_renderpass2, KHR_depth_stencil_resolve};
    for (const Kind& kind : kinds()) {
        if (!kind.is_barrier() && kind.effect != Effect::none && (kind.features | allowed) == allowed)
            palette.kinds.push_back(&kind);
    }
    return palette;
}

class Builder {
public:
    Builder(const Palette& palette, Random& random) : palette_(palette), random_(random) {}

    Scenario build() {
        choose_surroundings();
        for (uint32_t resource = 0; resource < media_.size(); ++resource)
            try_add(scenario_.before, resource, 3);
        for (uint32_t subpass = 0; subpass < scenario_.subpasses.size(); ++subpass)
            fill_subpass(subpass);
        for (uint32_t resource = 0; resource < media_.size(); ++resource)
            try_add(scenario_.after, resource, 3);
        for (int links = random_.between(0, 2); links > 0; --links)
            add_chain();
        return std::move(scenario_);
    }

private:
    void choose_surroundings() {
        scenario_.spelling = palette_.spelling;
        // Short passes are the more frequent: they are quicker, and as likely to hold a given pair.
        const int most = random_.between(2, 12);
        scenario_.subpasses.resize(random_.between(2, most));
        scenario_.size = random_.pick<Size>({{16, 16}, {32, 32}, {32, 32}, {37, 21}, {72, 14}});
        scenario_.margin = random_.one_in(8) ? 3 : 0;
        scenario_.layouts = random_.pick({Layouts::general, Layouts::general, Layouts::optimal, Layouts::transitioned});
        scenario_.targets = random_.one_in(4) ? Targets::separate : Targets::readers;
        scenario_.recording = static_cast<Recording>(random_.one_in(3) ? random_.below(4) : 0);
        if (palette_.multiview) {
            const bool equal = random_.one_in(2);
            for (size_t subpass = 0; subpass < scenario_.subpasses.size(); ++subpass)
                scenario_.view_masks.push_back(equal ? 0b111 : random_.between(1, 7));
            scenario_.layers = 3;
            scenario_.layouts = equal ? scenario_.layouts : Layouts::general;
        }
        for (int count = random_.between(1, 3); count > 0; --count) {
            const Medium medium = random_.pick(
                {Medium::buffer, Medium::buffer, Medium::color, Medium::color, Medium::depth, Medium::stencil});
            const Format format = random_.pick(formats());
            const bool usual =
                format.medium != medium || format.number == Format::Number::unorm || format.vulkan == VK_FORMAT_S8_UINT;
            media_.push_back(medium);
            scenario_.resources.push_back({usual ? VK_FORMAT_UNDEFINED : format.vulkan});
        }
        unread_writes_.resize(media_.size());
    }

    // Adds an operation on a resource, one time in `odds`, if one can be found that fits.
    bool try_add(std::vector<Operation>& operations, uint32_t resource, uint32_t odds) {
        for (int attempts = random_.one_in(odds) ? 60 : 0; attempts > 0; --attempts) {
            Operation operation = {random_.pick(palette_.kinds), resource};
            const Kind& kind = *operation.kind;
            // A third write in a row would hide the order of the first two.
            if (kind.medium != media_[resource] || (kind.writes() && unread_writes_[resource] == 2))
                continue;
            operation.mirrored = kind.is_addressed() && random_.one_in(2);
            operation.shift =
                palette_.multiview && kind.is_addressed() && random_.one_in(2) ? random_.between(-2, 2) : 0;
            operations.push_back(operation);
            if (flaw(scenario_).empty()) {
                unread_writes_[resource] = kind.writes() ? unread_writes_[resource] + 1 : 0;
                return true;
            }
            operations.pop_back();
        }
        return false;
    }

    void fill_subpass(uint32_t subpass) {
        std::vector<Operation>& operations = scenario_.subpasses[subpass];
        const uint32_t resource = random_.below(media_.size());
        if (!try_add(operations, resource, 1))
            return;
        if (media_.size() > 1 && try_add(operations, (resource + 1) % media_.size(), 4))
            return;
        if (!random_.one_in(8))
            return;
        const bool local = operations.front().kind->in_framebuffer_space();
        scenario_.dependencies.push_back(
            {.src = subpass, .dst = subpass, .flags = (local ? by_region : 0) | (palette_.multiview ? view_local : 0)});
        operations.push_back(op(palette_.spelling == Spelling::barrier2 ? "barrier2" : "barrier"));
        if (!try_add(operations, resource, 1)) {
            operations.pop_back();
            scenario_.dependencies.pop_back();
        }
    }

    // Offers a way round a direct dependency: through a middle subpass, by execution alone.
    void add_chain() {
        const auto count = static_cast<uint32_t>(scenario_.subpasses.size());
        if (count < 3)
            return;
        const uint32_t middle = 1 + random_.below(count - 2);
        const spec::Scope link = {random_.pick({stage::vertex_shader, stage::fragment_shader})};
        scenario_.dependencies.push_back({.src = random_.below(middle), .dst = middle, .dst_scope = link});
        scenario_.dependencies.push_back(
            {.src = middle, .dst = middle + 1 + random_.below(count - middle - 1), .src_scope = link});
    }

    const Palette& palette_;
    Random& random_;
    Scenario scenario_;
    std::vector<Medium> media_;
    std::vector<uint32_t> unread_writes_;
};

// Takes each chance to make a dependency weaker, or to spell it another way, that leaves the scenario sound.
void tighten(Scenario& scenario, Random& random) {
    for (Dependency& dependency : scenario.dependencies) {
        const auto attempt = [&](VkDependencyFlags flag, int32_t offset) {
            const Dependency kept = dependency;
            dependency.flags |= flag;
            dependency.view_offset = offset;
            if (!is_sound(scenario))
                dependency = kept;
        };
        if (dependency.src == dependency.dst)
            continue;
        if (random.one_in(2))
            attempt(by_region, 0);
        if (!scenario.view_masks.empty() && dependency.src != external && dependency.dst != external) {
            const auto shift = [&](uint32_t subpass) {
                return scenario.subpasses[subpass].empty() ? 0 : scenario.subpasses[subpass].front().shift;
            };
            attempt(view_local, shift(dependency.dst) - shift(dependency.src));
        }
        if (scenario.spelling == Spelling::barrier2 && random.one_in(3))
            dependency.decoy = {{stage::top_of_pipe}, {stage::bottom_of_pipe}};
        else if (scenario.spelling == Spelling::barrier2 && random.one_in(4))
            dependency.chain = Chain::nothing;
    }
}

} // namespace

Scenario generate_scenario(uint64_t seed, uint64_t index) {
    const Palette palette = choose_palette(Random(~seed, index / run_length));
    for (Random random(seed, index);;) {
        Scenario scenario = Builder(palette, random).build();
        if (!flaw(scenario).empty() || !repair(scenario) || scenario.dependencies.empty())
            continue;
        tighten(scenario, random);
        if (is_sound(scenario))
            return scenario;
    }
}

} // namespace vksubpass
