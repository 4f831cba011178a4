#include "layers/adversary/batch.hpp"

#include "layers/adversary/host.hpp"

#include <bit>

namespace vksubpass::adversary {
namespace {

class Builder {
public:
    explicit Builder(const Adversary& device) : device_(device) {}

    void operator()(const BeginPass& begin) {
        require_modelled(
            std::ranges::count(begin.pass->attachments, VK_ATTACHMENT_LOAD_OP_NONE, &spec::Attachment::load_op) == 0,
            "LOAD_OP_NONE");
        std::vector<spec::Binding> bindings;
        bindings.reserve(begin.resources.size());
        for (const uint32_t resource : begin.resources)
            bindings.push_back({resource, layer_bits(0, begin.framebuffer.layers)});
        batch_.timeline.begin_pass(*begin.pass, std::move(bindings));
        batch_.passes.push_back(open_ = &begin);
        subpass_ = 0;
    }

    void operator()(const NextSubpass&) {
        batch_.timeline.next_subpass();
        ++subpass_;
        for (const spec::Reference& use : subpass().references()) {
            if (is_lost(*open_->pass, use.attachment, subpass_))
                batch_.constraints.losses.push_back({{open_->resources[use.attachment], pass_number()}, subpass_});
        }
    }

    void operator()(const EndPass&) {
        batch_.timeline.end_pass();
        open_ = nullptr;
    }

    void operator()(const std::vector<spec::Barrier>& barriers) { batch_.timeline.barrier(barriers); }

    void operator()(const Action& action) {
        for (const uint32_t image : action.feedback) {
            require_modelled(use_of(image).layout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT,
                             "the feedback-loop layout for an image that is not an attachment of the subpass");
        }
        const std::vector<spec::Access> accesses = open_ != nullptr ? in_every_view(action) : action.accesses;
        // The stages executed matter only to the strict reading.
        const uint32_t position = batch_.timeline.command(accesses, 0);
        batch_.actions[position] = {&action, pass_number(), subpass_};
        Constraints& constraints = batch_.constraints;
        // A coarse fragment could straddle two tiles.
        if (action.once || open_ == nullptr || subpass().shading_rate.used() || open_->pass->density_map.used())
            constraints.untileable.insert(position);
        if (device_.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU && std::ranges::any_of(accesses, can_hang))
            constraints.pinned.insert(position);
        for (const uint32_t resource : action.atomic)
            constraints.atomic.emplace(position, resource);
    }

    Batch finish() {
        std::set<uint32_t> mapped;
        for (const spec::Event& event : batch_.timeline.events()) {
            const Resource& resource = device_.resources.at(event.resource);
            if (resource.info.samples > VK_SAMPLE_COUNT_1_BIT)
                batch_.constraints.opaque.insert(event.resource);
            if (event.writes && !mapped_bytes(device_, resource).empty())
                mapped.insert(event.resource);
        }
        std::vector<spec::Access> reads;
        reads.reserve(mapped.size());
        for (const uint32_t resource : mapped)
            reads.push_back({resource, {stage::host, memory::host_read}});
        batch_.timeline.command(reads, stage::host);
        return std::move(batch_);
    }

private:
    // Building or traversing an acceleration structure from stale data can take a GPU down.
    static bool can_hang(const spec::Access& access) {
        return (access.scope.accesses & (memory::acceleration_structure_read | memory::acceleration_structure_write)) !=
               0;
    }

    [[nodiscard]] const spec::Subpass& subpass() const { return open_->pass->subpasses[subpass_]; }
    [[nodiscard]] uint32_t pass_number() const {
        return open_ != nullptr ? static_cast<uint32_t>(batch_.passes.size()) - 1 : spec::nowhere;
    }

    // How the current subpass has an image as an attachment, if it does.
    [[nodiscard]] spec::Reference use_of(uint32_t resource) const {
        for (const spec::Reference& use : open_ != nullptr ? subpass().references() : std::vector<spec::Reference>()) {
            if (open_->resources[use.attachment] == resource)
                return use;
        }
        return {};
    }

    // With no layers yet where the access goes to those that the view renders.
    [[nodiscard]] std::vector<spec::Access> in_one_view(const Action& action) const {
        std::vector<spec::Access> accesses = action.accesses;
        for (spec::Access& access : accesses) {
            access.attachment = use_of(access.resource).used();
            access.layers = access.scope.accesses == memory::input_attachment_read ? 0 : access.layers;
        }
        const auto add = [&](const spec::Reference& use, spec::Scope scope, bool attachment = true) {
            for (spec::Accesses left = use.used() ? scope.accesses : 0; left != 0; left &= left - 1) {
                accesses.push_back({open_->resources[use.attachment],
                                    {scope.stages, left & ~(left - 1)},
                                    attachment ? 0 : spec::all_layers,
                                    0,
                                    attachment});
            }
        };
        for (const VkClearAttachment& clear : action.cleared) {
            if (clear.aspectMask != VK_IMAGE_ASPECT_COLOR_BIT)
                add(subpass().depth_stencil,
                    {stage::early_fragment_tests | stage::late_fragment_tests, memory::depth_stencil_attachment_write});
            else if (clear.colorAttachment != VK_ATTACHMENT_UNUSED)
                add(subpass().colors[clear.colorAttachment],
                    {stage::color_attachment_output, memory::color_attachment_write});
        }
        if (const Pipeline* pipeline = action.pipeline.get(); pipeline != nullptr && pipeline->rasterizes) {
            for (size_t index = 0; index < pipeline->colors.size(); ++index)
                add(subpass().colors[index], {stage::color_attachment_output, pipeline->colors[index]});
            add(subpass().depth_stencil, pipeline->depth_stencil);
            add(subpass().shading_rate,
                {stage::fragment_shading_rate_attachment, memory::fragment_shading_rate_attachment_read}, false);
            add(open_->pass->density_map, {stage::fragment_density_process, memory::fragment_density_map_read}, false);
        }
        return accesses;
    }

    [[nodiscard]] std::vector<spec::Access> in_every_view(const Action& action) const {
        const std::vector<spec::Access> each = in_one_view(action);
        const uint32_t mask = subpass().view_mask;
        std::vector<spec::Access> accesses;
        for (uint32_t views = std::max(mask, 1U); views != 0; views &= views - 1) {
            for (spec::Access access : each) {
                access.view = std::countr_zero(views);
                if (access.layers == 0)
                    access.layers = mask != 0 ? 1U << access.view : layer_bits(0, open_->framebuffer.layers);
                accesses.push_back(access);
            }
        }
        return accesses;
    }

    const Adversary& device_;
    Batch batch_;
    const BeginPass* open_ = nullptr;
    uint32_t subpass_ = 0;
};

} // namespace

Batch make_batch(const Adversary& device, std::span<const std::shared_ptr<const Command>> commands) {
    Builder builder(device);
    for (const auto& command : commands)
        std::visit(builder, *command);
    return builder.finish();
}

} // namespace vksubpass::adversary
