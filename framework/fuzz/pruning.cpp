#include "fuzz/pruning.hpp"

#include "frame/repair.hpp"

namespace vksubpass {
namespace {

// `each_number` calls its argument on every number that refers to one of the items. Those that none refers to are
// removed, and the numbers are changed to match. Returns which items were kept.
template <class Item, class EachNumber>
std::vector<bool> compact(std::vector<Item>& items, EachNumber each_number) {
    std::vector<bool> used(items.size());
    each_number([&](uint32_t& number) {
        if (number != nowhere)
            used[number] = true;
    });
    std::vector<uint32_t> renumbered(items.size());
    std::vector<Item> kept;
    for (size_t index = 0; index < items.size(); ++index) {
        renumbered[index] = static_cast<uint32_t>(kept.size());
        if (used[index])
            kept.push_back(std::move(items[index]));
    }
    items = std::move(kept);
    each_number([&](uint32_t& number) { number = number == nowhere ? number : renumbered[number]; });
    return used;
}

template <class Item>
void keep(std::vector<Item>& items, const std::vector<bool>& used) {
    size_t index = 0;
    std::erase_if(items, [&](const Item& /*item*/) { return !used[index++]; });
}

template <class Visit>
void each_begin(Frame& frame, Visit visit) {
    for (Command& command : frame.commands) {
        if (auto* begin = command.as<BeginRenderPass>())
            visit(*begin);
    }
}

std::vector<uint32_t*> resources_named_by(Command& command) {
    if (auto* draw = command.as<Draw>())
        return {&draw->shader.resource,           &draw->index_buffer,          &draw->vertex_buffer,
                &draw->indirect_buffer,           &draw->byte_count_buffer,     &draw->predicate_buffer,
                &draw->transform_feedback_buffer, &draw->resume_counter_buffer, &draw->save_counter_buffer};
    if (auto* dispatch = command.as<Dispatch>())
        return {&dispatch->shader.resource, &dispatch->result_buffer};
    if (auto* build = command.as<BuildAccelerationStructure>())
        return {&build->structure, &build->vertex_buffer};
    if (auto* upload = command.as<Upload>())
        return {&upload->resource};
    if (auto* copy = command.as<Copy>())
        return {&copy->source, &copy->destination};
    if (auto* clear = command.as<Clear>())
        return {&clear->resource};
    std::vector<uint32_t*> named;
    if (auto* begin = command.as<BeginRenderPass>()) {
        for (uint32_t& resource : begin->attachments)
            named.push_back(&resource);
    } else if (auto* barrier = command.as<PipelineBarrier>()) {
        for (ImageBarrier& image : barrier->image_barriers)
            named.push_back(&image.resource);
    }
    return named;
}

// An attachment of no subpass stays if the pass changes its layout, since it may be there for that.
void drop_unused_attachments(Frame& frame, uint32_t number) {
    spec::RenderPass& pass = frame.render_passes[number];
    std::vector<uint32_t> transitioned;
    for (uint32_t index = 0; index < pass.attachments.size(); ++index) {
        const spec::Attachment& attachment = pass.attachments[index];
        if (attachment.initial_layout != attachment.final_layout &&
            attachment.initial_layout != VK_IMAGE_LAYOUT_UNDEFINED)
            transitioned.push_back(index);
    }
    const std::vector<bool> used = compact(pass.attachments, [&](auto visit) {
        std::ranges::for_each(transitioned, visit);
        visit(pass.density_map.attachment);
        for (spec::Subpass& subpass : pass.subpasses)
            each_reference(subpass, [&](spec::Reference& one) { visit(one.attachment); });
    });
    if (pass.attachments.size() == used.size())
        return;
    preserve_attachments(pass);
    each_begin(frame, [&](BeginRenderPass& begin) {
        if (begin.render_pass == number)
            keep(begin.attachments, used);
    });
}

bool uses_depth_or_stencil(const Command& command) {
    if (const auto* clear = command.as<ClearAttachment>())
        return clear->aspect != VK_IMAGE_ASPECT_COLOR_BIT;
    return command.as<Draw>() != nullptr && command.as<Draw>()->tests_fragments();
}

void drop_idle_references(spec::Subpass& subpass, std::span<Command> commands) {
    // A range stays whole, so only its first number needs changing. That comes last, since the others follow from it.
    const auto each_range = [&](IndexRange Draw::* member, auto visit) {
        for (Command& command : commands) {
            auto* draw = command.as<Draw>();
            if (draw == nullptr || (draw->*member).count == 0)
                continue;
            for (uint32_t offset = (draw->*member).count; --offset > 0;) {
                uint32_t further = (draw->*member).first + offset;
                visit(further);
            }
            visit((draw->*member).first);
        }
    };
    compact(subpass.inputs, [&](auto visit) { each_range(&Draw::inputs, visit); });
    const std::vector<bool> used = compact(subpass.colors, [&](auto visit) {
        each_range(&Draw::outputs, visit);
        for (uint32_t index = 0; index < subpass.resolves.size(); ++index) {
            uint32_t resolved = subpass.resolves[index].used() ? index : nowhere;
            visit(resolved);
        }
        for (Command& command : commands) {
            auto* clear = command.as<ClearAttachment>();
            if (clear != nullptr && clear->aspect == VK_IMAGE_ASPECT_COLOR_BIT)
                visit(clear->color_attachment);
        }
    });
    keep(subpass.resolves, used);
    if (!subpass.depth_stencil_resolve.used() && std::ranges::none_of(commands, uses_depth_or_stencil))
        subpass.depth_stencil = {};
}

} // namespace

void drop_unused_objects(Frame& frame) {
    compact(frame.render_passes,
            [&](auto visit) { each_begin(frame, [&](BeginRenderPass& begin) { visit(begin.render_pass); }); });
    for (uint32_t number = 0; number < frame.render_passes.size(); ++number)
        drop_unused_attachments(frame, number);
    compact(frame.resources, [&](auto visit) {
        for (Command& command : frame.commands) {
            for (uint32_t* resource : resources_named_by(command))
                visit(*resource);
        }
    });
    compact(frame.images, [&](auto visit) { std::ranges::for_each(frame.resources, visit, &Resource::image); });
    // An allocation has the number of its first image.
    const std::vector<Image> before = frame.images;
    for (Image& image : frame.images)
        image.allocation =
            static_cast<uint32_t>(std::ranges::find(before, image.allocation, &Image::allocation) - before.begin());
}

void drop_idle_references(Frame& frame) {
    spec::RenderPass* pass = nullptr;
    uint32_t subpass = 0;
    auto first = frame.commands.begin();
    for (auto command = first; command != frame.commands.end(); ++command) {
        if (const auto* begin = command->as<BeginRenderPass>()) {
            size_t instances = 0;
            each_begin(frame, [&](const BeginRenderPass& other) {
                instances += other.render_pass == begin->render_pass ? 1 : 0;
            });
            pass = instances == 1 ? &frame.render_passes[begin->render_pass] : nullptr;
            subpass = 0;
            first = command;
        } else if (pass != nullptr &&
                   (command->as<NextSubpass>() != nullptr || command->as<EndRenderPass>() != nullptr)) {
            const spec::Subpass before = pass->subpasses[subpass];
            drop_idle_references(pass->subpasses[subpass], {first, command});
            if (pass->subpasses[subpass++] != before)
                preserve_attachments(*pass);
            first = command;
        }
    }
}

} // namespace vksubpass
