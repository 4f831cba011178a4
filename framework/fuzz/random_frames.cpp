#include "fuzz/random_frames.hpp"

#include "base/random.hpp"
#include "frame/formats.hpp"
#include "frame/repair.hpp"
#include "scenario/scenario.hpp"

#include <utility>

namespace vksubpass {
namespace {

// Neighbours in a run share the choices that decide which device they need, since a device costs more than a case.
constexpr uint64_t run_length = 128;

struct Palette {
    Spelling spelling;
    bool multiview;
    bool imageless;
    bool separate_layouts;
    bool operations_of_none;
    std::vector<const OperationType*> types;
};

Palette choose_palette(Random random) {
    Palette palette = {.spelling = random.pick({Spelling::rp1, Spelling::rp2, Spelling::barrier2}),
                       .multiview = random.one_in(3),
                       .imageless = random.one_in(6),
                       .separate_layouts = random.one_in(3),
                       .operations_of_none = random.one_in(3)};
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
    for (const OperationType& type : operation_types()) {
        if (!type.synchronizes() && type.effect != Effect::none && (type.features | allowed) == allowed)
            palette.types.push_back(&type);
    }
    return palette;
}

class Builder {
public:
    Builder(const Palette& palette, Random& random) : palette_(palette), random_(random) {}

    Scenario build() {
        choose_surroundings();
        for (int count = random_.between(1, 4); count > 0; --count)
            add_resource();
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
        scenario_.layouts =
            random_.pick({Layouts::general, Layouts::optimal, Layouts::transitioned, Layouts::read_only});
        if (palette_.separate_layouts && palette_.spelling != Spelling::rp1)
            scenario_.layouts = Layouts::separate;
        scenario_.targets = random_.one_in(4) ? Targets::separate : Targets::readers;
        scenario_.recording = static_cast<Recording>(random_.one_in(3) ? random_.below(4) : 0);
        scenario_.imageless = palette_.imageless;
        scenario_.unused_color = random_.one_in(6);
        if (palette_.multiview) {
            const bool equal = random_.one_in(2);
            for (size_t subpass = 0; subpass < scenario_.subpasses.size(); ++subpass)
                scenario_.view_masks.push_back(equal ? 0b111 : random_.between(1, 7));
            scenario_.layers = 3;
            scenario_.layouts = equal ? scenario_.layouts : Layouts::general;
        } else if (random_.one_in(12)) {
            scenario_.layers = 2;
        }
    }

    void add_resource() {
        const Medium medium =
            random_.pick({Medium::buffer, Medium::color, Medium::color, Medium::depth, Medium::stencil});
        const Format format = random_.pick(formats());
        const bool usual = format.aspect != OperationType{.medium = medium}.aspect() ||
                           format.vulkan == VK_FORMAT_R8G8_UNORM || format.vulkan == VK_FORMAT_S8_UINT;
        Attachment attachment = {.format = usual ? VK_FORMAT_UNDEFINED : format.vulkan};
        if (medium != Medium::buffer) {
            attachment.multisampled = random_.one_in(6);
            attachment.mip_level = !attachment.multisampled && random_.one_in(8) ? 1 : 0;
            attachment.base_layer = random_.one_in(8) ? 2 : 0;
        }
        scenario_.attachments.push_back(attachment);
        media_.push_back(medium);
        unread_writes_.push_back(0);
    }

    // Adds an operation on a resource, one time in `odds`, if one can be found that fits.
    bool try_add(std::vector<Operation>& operations, uint32_t resource, uint32_t odds) {
        for (int attempts = random_.one_in(odds) ? 60 : 0; attempts > 0; --attempts) {
            Operation operation = {.type = random_.pick(palette_.types), .resource = resource};
            const OperationType& type = *operation.type;
            // A stencil image has depth too, which is used now and then.
            const bool other_aspect =
                media_[resource] == Medium::stencil && type.medium == Medium::depth && resource % 2 == 0;
            // A third write in a row would hide the order of the first two.
            if ((type.medium != media_[resource] && !other_aspect) || (type.writes() && unread_writes_[resource] == 2))
                continue;
            operation.mirrored = type.is_addressed() && random_.one_in(2);
            operation.shift =
                palette_.multiview && type.is_addressed() && random_.one_in(2) ? random_.between(-2, 2) : 0;
            // What a reader finds may go straight to another attachment.
            operation.joined =
                type.name == "color_write" && !operations.empty() && operations.back().type->effect == Effect::read &&
                operations.back().type->place == Place::subpass && operations.back().resource != resource &&
                operations.back().type->use != Use::transform_feedback;
            operations.push_back(operation);
            if (flaw(scenario_).empty()) {
                unread_writes_[resource] = type.writes() ? unread_writes_[resource] + 1 : 0;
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
        for (uint32_t other = 1; other < media_.size(); ++other)
            try_add(operations, (resource + other) % media_.size(), 4);
        if (operations.size() > 1 || !random_.one_in(8))
            return;
        const bool local = operations.front().type->in_framebuffer_space();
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
        const spec::Scope link = {.stages = random_.pick({stage::vertex_shader, stage::fragment_shader})};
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

std::optional<Frame> sound_frame(const Scenario& scenario) {
    if (!flaw(scenario).empty())
        return std::nullopt;
    Frame frame = lower(complete(scenario));
    return add_missing_dependencies(frame, scenario.spelling == Spelling::barrier2) ? std::optional(std::move(frame))
                                                                                    : std::nullopt;
}

// Two more subpasses, on an attachment that takes over the memory of one that the pass is done with.
void add_heir(Scenario& scenario, uint32_t resource) {
    const auto heir = static_cast<uint32_t>(scenario.attachments.size());
    scenario.attachments.push_back({.memory_of = resource});
    std::erase_if(scenario.after, [&](const Operation& one) { return one.resource == resource; });
    for (const char* name : {"color_write", "color_input_read"}) {
        scenario.subpasses.push_back({op(name, heir)});
        if (!scenario.view_masks.empty())
            scenario.view_masks.push_back(scenario.view_masks.back());
    }
}

// One change to how the pass treats an attachment, which may well leave something undefined that is read.
void vary_attachment(Scenario& scenario, const Palette& palette, Random& random) {
    const uint32_t resource = random.below(scenario.attachments.size());
    const ResourceNeeds needs = needs_of(scenario, resource);
    Attachment& attachment = scenario.attachments[resource];
    if (needs.aspects == 0)
        return;
    switch (needs.attached ? random.below(7) : 7) {
    case 0:
        attachment.load_op = palette.operations_of_none ? load_op::none : load_op::dont_care;
        break;
    case 1:
        attachment.store_op = palette.operations_of_none ? store_op::none : store_op::dont_care;
        break;
    case 2:
        attachment.stencil_load_op = random.pick({load_op::clear, load_op::dont_care});
        attachment.stencil_store_op = random.pick({store_op::store, store_op::dont_care});
        break;
    case 3:
        attachment.from_undefined = true;
        break;
    case 4:
    case 5:
        attachment.transient = true;
        break;
    case 6:
        add_heir(scenario, resource);
        break;
    default:
        attachment.unused = std::ranges::none_of(scenario.subpasses, [&](const std::vector<Operation>& subpass) {
            return std::ranges::count(subpass, resource, &Operation::resource) != 0;
        });
    }
}

// Makes a change, and keeps it if the frame is still sound.
template <class Change>
void attempt(Frame& frame, Change change) {
    Frame changed = frame;
    change(changed);
    if (is_sound(changed))
        frame = std::move(changed);
}

// Moves the outer scope of an external dependency into a barrier, event or semaphore, with which it then chains.
void link_outside(Frame& frame, size_t index, Random& random) {
    spec::Dependency& dependency = frame.render_passes[0].dependencies[index];
    const bool legacy = !dependency.is_chained(), incoming = dependency.src == external;
    spec::Masks& masks = legacy ? dependency.masks : dependency.barrier;
    const spec::Scope joint = {.stages = random.pick({stage::vertex_shader, stage::color_attachment_output})};
    const spec::Masks outer = incoming ? spec::Masks{.src = std::exchange(masks.src, joint), .dst = joint}
                                       : spec::Masks{.src = joint, .dst = std::exchange(masks.dst, joint)};
    const std::vector<Command> links[] = {
        {{PipelineBarrier{.legacy = legacy, .masks = outer}}},
        {{SetEvent{.legacy = legacy, .masks = outer}}, {WaitEvent{}}},
        {{NextSubmission{.legacy = legacy,
                         .signal_stages = legacy ? stage::all_commands : outer.src.stages,
                         .wait_stages = outer.dst.stages}}}};
    auto place = std::ranges::find_if(frame.commands, [](const Command& command) {
        return command.as<BeginRenderPass>() != nullptr && command.as<BeginRenderPass>()->render_pass == 0;
    });
    if (!incoming)
        place = std::find_if(place, frame.commands.end(),
                             [](const Command& one) { return one.as<EndRenderPass>() != nullptr; }) +
                1;
    const std::vector<Command> link = random.pick(links);
    frame.commands.insert(place, link.begin(), link.end());
}

// Takes each chance to make a dependency weaker, or to spell it another way, that leaves the frame sound.
void tighten(Frame& frame, const Scenario& scenario, Random& random) {
    for (size_t index = 0; index < frame.render_passes[0].dependencies.size(); ++index) {
        const auto own = [index](Frame& one) -> spec::Dependency& { return one.render_passes[0].dependencies[index]; };
        const uint32_t src = own(frame).src, dst = own(frame).dst;
        if (src == dst)
            continue;
        if (random.one_in(2))
            attempt(frame, [&](Frame& one) { own(one).flags |= by_region; });
        if (src == external || dst == external) {
            if (random.one_in(3))
                attempt(frame, [&](Frame& one) { link_outside(one, index, random); });
        } else if (!scenario.view_masks.empty()) {
            const auto shift = [&](uint32_t subpass) {
                return scenario.subpasses[subpass].empty() ? 0 : scenario.subpasses[subpass].front().shift;
            };
            attempt(frame, [&](Frame& one) {
                own(one).flags |= view_local;
                own(one).view_offset = shift(dst) - shift(src);
            });
        }
        // Decoys, which a driver must ignore beside a chained barrier.
        if (own(frame).is_chained() && random.one_in(3))
            own(frame).masks = {.src = {.stages = stage::top_of_pipe}, .dst = {.stages = stage::bottom_of_pipe}};
    }
}

} // namespace

Frame generate_frame(uint64_t seed, uint64_t index) {
    const Palette palette = choose_palette(Random(~seed, index / run_length));
    for (Random random(seed, index);;) {
        Scenario scenario = Builder(palette, random).build();
        std::optional<Frame> frame = sound_frame(scenario);
        for (int changes = random.between(0, 3); frame && changes > 0; --changes) {
            Scenario varied = scenario;
            vary_attachment(varied, palette, random);
            if (std::optional<Frame> other = varied != scenario ? sound_frame(varied) : std::nullopt) {
                frame = std::move(other);
                scenario = std::move(varied);
            }
        }
        if (!frame)
            continue;
        drop_spare_dependencies(*frame);
        if (frame->render_passes[0].dependencies.empty())
            continue;
        tighten(*frame, scenario, random);
        return std::move(*frame);
    }
}

} // namespace vksubpass
