#include "fuzz/simpler_frames.hpp"

#include "frame/repair.hpp"
#include "frame/validity.hpp"
#include "frame/weakening.hpp"
#include "fuzz/pruning.hpp"

#include <utility>

namespace vksubpass {
namespace {

template <class Item>
void erase_range(std::vector<Item>& items, size_t begin, size_t end) {
    items.erase(items.begin() + static_cast<ptrdiff_t>(begin), items.begin() + static_cast<ptrdiff_t>(end));
}

// The commands that begin, advance and end one render pass instance.
struct Instance {
    uint32_t render_pass;
    std::vector<size_t> boundaries;
};

std::vector<Instance> instances_in(const Frame& frame) {
    std::vector<Instance> instances;
    for (size_t index = 0; index < frame.commands.size(); ++index) {
        const Command& command = frame.commands[index];
        if (const auto* begin = command.as<BeginRenderPass>())
            instances.push_back({.render_pass = begin->render_pass, .boundaries = {index}});
        else if (command.as<NextSubpass>() != nullptr || command.as<EndRenderPass>() != nullptr)
            instances.back().boundaries.push_back(index);
    }
    return instances;
}

void remove_subpass(Frame& frame, const Instance& instance, uint32_t subpass) {
    const size_t kept = subpass == 0 ? 1 : 0; // the command that begins the pass stays, and the next boundary goes
    erase_range(frame.commands, instance.boundaries[subpass] + kept, instance.boundaries[subpass + 1] + kept);
    spec::RenderPass& pass = frame.render_passes[instance.render_pass];
    erase_range(pass.subpasses, subpass, subpass + 1);
    std::erase_if(pass.dependencies,
                  [&](const spec::Dependency& one) { return one.src == subpass || one.dst == subpass; });
    for (spec::Dependency& dependency : pass.dependencies) {
        dependency.src -= dependency.src != external && dependency.src > subpass ? 1 : 0;
        dependency.dst -= dependency.dst != external && dependency.dst > subpass ? 1 : 0;
    }
    preserve_attachments(pass);
}

void use_general_layouts(Frame& frame) {
    const auto simplify = [](VkImageLayout& layout) {
        layout = layout == VK_IMAGE_LAYOUT_UNDEFINED ? layout : VK_IMAGE_LAYOUT_GENERAL;
    };
    for (Resource& resource : frame.resources)
        simplify(resource.layout);
    for (spec::RenderPass& pass : frame.render_passes) {
        for (spec::Attachment& attachment : pass.attachments) {
            simplify(attachment.initial_layout);
            simplify(attachment.final_layout);
            attachment.stencil_initial_layout = attachment.stencil_final_layout = std::nullopt;
        }
        for (spec::Subpass& subpass : pass.subpasses)
            each_reference(subpass,
                           [](spec::Reference& one) { one = {.attachment = one.attachment, .aspects = one.aspects}; });
    }
    for (Command& command : frame.commands) {
        if (auto* barrier = command.as<PipelineBarrier>()) {
            for (ImageBarrier& image : barrier->image_barriers) {
                simplify(image.old_layout);
                simplify(image.new_layout);
            }
        }
    }
}

void remove_chains(Frame& frame) {
    for (spec::RenderPass& pass : frame.render_passes) {
        for (spec::Dependency& dependency : pass.dependencies) {
            const spec::Masks masks = dependency.effective();
            dependency.masks = {.src = spec::to_legacy(masks.src), .dst = spec::to_legacy(masks.dst)};
            dependency.barrier = {};
            dependency.chain.clear();
        }
    }
}

// Of an image, and of each attachment that describes it.
void set_format(Frame& frame, uint32_t image, VkFormat format) {
    frame.images[image].format = format;
    for (const Command& command : frame.commands) {
        const auto* begin = command.as<BeginRenderPass>();
        for (size_t index = 0; begin != nullptr && index < begin->attachments.size(); ++index) {
            spec::Attachment& attachment = frame.render_passes[begin->render_pass].attachments[index];
            attachment.format = frame.image_of(begin->attachments[index]).format;
        }
    }
}

void settle_formats(Frame& frame, bool falls_back) {
    for (uint32_t image = 0; image < frame.images.size(); ++image) {
        const VkFormat fallback = std::exchange(frame.images[image].fallback_format, VK_FORMAT_UNDEFINED);
        if (falls_back && fallback != VK_FORMAT_UNDEFINED)
            set_format(frame, image, fallback);
    }
}

class Simplifier {
public:
    Simplifier(const Frame& frame, bool sound) : frame_(frame), sound_(sound) {}

    std::vector<Frame> list() {
        offer_removals();
        offer_plainer_surroundings();
        offer_plainer_passes();
        offer_plainer_resources();
        offer_plainer_draws();
        for (const Size size : {Size{8, 4}, Size{16, 16}, Size{32, 32}, Size{frame_.size.width / 2, frame_.size.height},
                                Size{frame_.size.width, frame_.size.height / 2}}) {
            if (size.width * size.height < frame_.cells_per_layer() && size.width * size.height >= 32)
                offer([&](Frame& one) { one.size = size; });
        }
        return std::move(simpler_);
    }

private:
    // `repairs` is off for a change that weakens a dependency, which the repair would only undo.
    template <class Change>
    void offer(Change change, bool repairs = true) {
        Frame changed = frame_;
        change(changed);
        if (changed == frame_)
            return;
        drop_unused_objects(changed);
        const bool chained = std::ranges::any_of(changed.render_passes, [](const spec::RenderPass& pass) {
            return std::ranges::any_of(pass.dependencies, &spec::Dependency::is_chained);
        });
        const bool fit = !sound_   ? program_if_valid(changed).has_value()
                         : repairs ? add_missing_dependencies(changed, chained)
                                   : is_sound(changed);
        if (fit && std::ranges::find(simpler_, changed) == simpler_.end())
            simpler_.push_back(std::move(changed));
    }

    // First without the attachments that only the removed commands used, then with them.
    template <class Removal>
    void offer_removal(Removal removal) {
        offer([&](Frame& one) {
            removal(one);
            drop_idle_references(one);
        });
        offer(removal);
    }

    void offer_removals() {
        const std::vector<Instance> instances = instances_in(frame_);
        for (const Instance& instance : instances) {
            const size_t begin = instance.boundaries.front(), end = instance.boundaries.back() + 1;
            offer_removal([&](Frame& one) {
                erase_range(one.commands, end, one.commands.size());
                erase_range(one.commands, 0, begin);
            });
            if (instances.size() > 1)
                offer([&](Frame& one) { erase_range(one.commands, begin, end); });
            const auto subpasses = static_cast<uint32_t>(instance.boundaries.size()) - 1;
            const bool shared = std::ranges::count(instances, instance.render_pass, &Instance::render_pass) > 1;
            for (uint32_t subpass = subpasses; subpasses > 1 && !shared && subpass-- > 0;)
                offer([&](Frame& one) { remove_subpass(one, instance, subpass); });
        }
        for (size_t index = 0; index < frame_.commands.size(); ++index) {
            const Command& command = frame_.commands[index];
            const bool paired = command.as<SetEvent>() != nullptr && index + 1 < frame_.commands.size() &&
                                frame_.commands[index + 1].as<WaitEvent>() != nullptr;
            if (command.as<BeginRenderPass>() == nullptr && command.as<NextSubpass>() == nullptr &&
                command.as<EndRenderPass>() == nullptr)
                offer_removal([&](Frame& one) { erase_range(one.commands, index, index + (paired ? 2 : 1)); });
        }
    }

    void offer_plainer_surroundings() {
        offer([](Frame& one) { one = without_views(std::move(one)); });
        offer(remove_chains);
        offer(use_general_layouts);
        offer([](Frame& one) { one.margin = 0; });
        for (size_t index = 0; index < frame_.commands.size(); ++index) {
            if (frame_.commands[index].as<BeginRenderPass>() == nullptr)
                continue;
            offer([&](Frame& one) { one.commands[index].as<BeginRenderPass>()->secondary = false; });
            offer([&](Frame& one) { one.commands[index].as<BeginRenderPass>()->imageless = false; });
        }
    }

    void offer_plainer_passes() {
        for (size_t number = 0; number < frame_.render_passes.size(); ++number) {
            const spec::RenderPass& pass = frame_.render_passes[number];
            const auto offer_pass = [&](auto change, bool repairs = true) {
                offer(
                    [&](Frame& one) {
                        change(one.render_passes[number]);
                        if (one.render_passes[number] != pass)
                            preserve_attachments(one.render_passes[number]);
                    },
                    repairs);
            };
            offer_pass([](spec::RenderPass& one) { one.density_map = {}; });
            for (size_t index = pass.dependencies.size(); index-- > 0;) {
                offer_pass([&](spec::RenderPass& one) { erase_range(one.dependencies, index, index + 1); }, false);
                offer_pass([&](spec::RenderPass& one) { one.dependencies[index].flags &= ~by_region; }, false);
            }
            for (size_t index = 0; index < pass.subpasses.size(); ++index) {
                offer_pass([&](spec::RenderPass& one) { one.subpasses[index].resolves.clear(); });
                offer_pass([&](spec::RenderPass& one) { one.subpasses[index].depth_stencil_resolve = {}; });
            }
            for (size_t index = 0; index < pass.attachments.size(); ++index) {
                offer_pass([&](spec::RenderPass& one) {
                    one.attachments[index].load_op = one.attachments[index].stencil_load_op =
                        VK_ATTACHMENT_LOAD_OP_LOAD;
                });
                offer_pass([&](spec::RenderPass& one) {
                    one.attachments[index].store_op = one.attachments[index].stencil_store_op =
                        VK_ATTACHMENT_STORE_OP_STORE;
                });
            }
        }
        offer(drop_idle_references);
    }

    void offer_plainer_resources() {
        // An exported program has no fallback, so it must name the format that this device took.
        offer([](Frame& one) { settle_formats(one, false); });
        offer([](Frame& one) { settle_formats(one, true); });
        for (uint32_t image = 0; image < frame_.images.size(); ++image) {
            if (spec::aspects_of(frame_.images[image].format) == VK_IMAGE_ASPECT_COLOR_BIT)
                offer([&](Frame& one) { set_format(one, image, VK_FORMAT_R32_UINT); });
            offer([&](Frame& one) { one.images[image].usage = 0; });
        }
        for (size_t index = 0; index < frame_.resources.size(); ++index)
            offer([&](Frame& one) { one.resources[index].mip_level = one.resources[index].base_layer = 0; });
    }

    void offer_plainer_draws() {
        for (size_t index = 0; index < frame_.commands.size(); ++index) {
            if (frame_.commands[index].as<Draw>() == nullptr)
                continue;
            const auto offer_draw = [&](auto change) {
                offer([&](Frame& one) { change(*one.commands[index].as<Draw>()); });
            };
            offer_draw([](Draw& draw) { draw.shader.mirrored = false; });
            offer_draw([](Draw& draw) { draw.inputs.count = std::min(draw.inputs.count, 1U); });
            offer_draw([](Draw& draw) { draw.outputs.count = std::min(draw.outputs.count, 1U); });
        }
    }

    const Frame& frame_;
    bool sound_;
    std::vector<Frame> simpler_;
};

} // namespace

std::vector<Frame> simpler_frames(const Frame& frame, bool sound) {
    return Simplifier(frame, sound).list();
}

} // namespace vksubpass
