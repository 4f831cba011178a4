#include "frame/program.hpp"

#include "frame/accesses.hpp"

#include <ranges>

namespace vksubpass {
namespace {

// These barriers order everything against the fill and the readback, and nothing within the frame.
constexpr spec::Scope filling = {stage::transfer, memory::transfer_write};
constexpr spec::Scope everything = {stage::all_commands, memory::memory_read | memory::memory_write};
constexpr spec::Scope any_write = {stage::all_commands, memory::memory_write};

// A plane that no command reads starts with values that no command can copy into it.
constexpr uint32_t tag_of_unread_fill = 15;

VkImageUsageFlags attachment_usage(VkFormat format) {
    return spec::aspects_of(format) == VK_IMAGE_ASPECT_COLOR_BIT ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                                 : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
}

} // namespace

class Program::Builder {
public:
    explicit Builder(Program& program)
        : program_(program), frame_(program.frame_), layouts_(program.plane_count(), VK_IMAGE_LAYOUT_UNDEFINED) {}

    void build() {
        program_.steps_.reserve(frame_.commands.size() + 2 * frame_.resources.size() + 4);
        add_fill();
        for (uint32_t index = 0; index < frame_.commands.size(); ++index)
            add_command(index);
        add_readback();
        tag_steps();
        find_slow_steps_and_unread_fills();
        complete_usage();
    }

private:
    Step& add(Command command, uint32_t index = nowhere) {
        Step& step = program_.steps_.emplace_back(place_);
        step.command = std::move(command);
        step.index = index;
        step.views = step.is_multiview() ? step.description().view_mask : frame_.all_layers();
        step.accesses = accesses_of(frame_, step);
        for (PlaneAccess& access : step.accesses) {
            access.layout = layouts_[access.plane];
            usage_of(resource_of(access.plane)) |= access.usage;
        }
        if (const auto* barrier = step.as<PipelineBarrier>()) {
            for (const ImageBarrier& image : barrier->image_barriers) {
                for (const VkImageAspectFlags aspect : each_aspect(image.aspects)) {
                    expect_layout(index, image.resource, aspect, image.old_layout);
                    set_layout(image.resource, aspect, image.new_layout);
                }
            }
        }
        return step;
    }

    VkFlags& usage_of(uint32_t resource) {
        return frame_.is_image(resource) ? program_.image_usage_[frame_.resources[resource].image]
                                         : program_.buffer_usage_[resource];
    }

    [[nodiscard]] VkImageAspectFlags all_aspects(uint32_t resource) const {
        return spec::aspects_of(frame_.image_of(resource).format);
    }

    void expect_layout(uint32_t command, uint32_t resource, VkImageAspectFlags aspect, VkImageLayout expected) {
        const VkImageLayout actual = layouts_[plane_of(resource, aspect)];
        if (expected != VK_IMAGE_LAYOUT_UNDEFINED && !program_.mismatch_ &&
            spec::layout_for_aspect(expected, as_bit(aspect)) != spec::layout_for_aspect(actual, as_bit(aspect)))
            program_.mismatch_ = {.command = command, .resource = resource, .expected = expected, .actual = actual};
    }

    void set_layout(uint32_t resource, VkImageAspectFlags aspect, VkImageLayout layout) {
        layouts_[plane_of(resource, aspect)] = layout;
        VkImageUsageFlags& usage = usage_of(resource);
        if (layout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT)
            usage |= VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT | VK_IMAGE_USAGE_SAMPLED_BIT;
        else if (layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL)
            read_by_shaders_.push_back(resource);
        else if (layout == VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR)
            usage |= VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
        else if (layout == VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT)
            usage |= VK_IMAGE_USAGE_FRAGMENT_DENSITY_MAP_BIT_EXT;
        else if (layout != VK_IMAGE_LAYOUT_GENERAL && layout != VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL &&
                 layout != VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL)
            usage |= attachment_usage(frame_.image_of(resource).format);
        // Using one image leaves those that share its memory in no layout.
        for (uint32_t other = 0; other < frame_.resources.size(); ++other) {
            if (frame_.are_aliases(resource, other))
                layouts_[2 * other] = layouts_[2 * other + 1] = VK_IMAGE_LAYOUT_UNDEFINED;
        }
    }

    void add_fill() {
        PipelineBarrier before = {.masks = {.src = {stage::top_of_pipe}, .dst = filling}};
        PipelineBarrier after = {.masks = {.src = filling, .dst = everything}};
        std::vector<Command::Action> fills;
        bool builds = false, host_reads_density_map = false;
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            const Resource& resource = frame_.resources[index];
            if (!resource.filled)
                continue;
            if (frame_.is_image(index)) {
                constexpr VkImageLayout filled_in = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
                before.image_barriers.push_back({.resource = index,
                                                 .aspects = all_aspects(index),
                                                 .old_layout = VK_IMAGE_LAYOUT_UNDEFINED,
                                                 .new_layout = filled_in});
                after.image_barriers.push_back({.resource = index,
                                                .aspects = all_aspects(index),
                                                .old_layout = filled_in,
                                                .new_layout = resource.layout});
            }
            for (const VkImageAspectFlags aspect : each_aspect(resource.aspects)) {
                if (resource.type == Resource::Type::acceleration_structure)
                    fills.emplace_back(BuildAccelerationStructure{.structure = index});
                else if (frame_.is_image(index) && frame_.image_of(index).samples != VK_SAMPLE_COUNT_1_BIT)
                    fills.emplace_back(Clear{.resource = index, .aspect = aspect}); // it takes no copy
                else
                    fills.emplace_back(Upload{.resource = index, .aspect = aspect});
            }
            builds = builds || resource.type == Resource::Type::acceleration_structure;
            host_reads_density_map = host_reads_density_map || resource.encoding == Encoding::full_density;
        }
        add({before});
        for (Command::Action& fill : fills)
            add({std::move(fill), "the fill"});
        if (builds)
            add({PipelineBarrier{
                .masks = {.src = {stage::acceleration_structure_build, memory::acceleration_structure_write},
                          .dst = everything}}});
        add({after});
        if (host_reads_density_map) {
            add({PipelineBarrier{.masks = {.src = any_write, .dst = {stage::host, memory::host_read}}}});
            add({WaitOnHost{}});
        }
    }

    void add_readback() {
        PipelineBarrier before = {.masks = {.src = any_write, .dst = {stage::transfer, memory::transfer_read}}};
        std::vector<Command> reads;
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            const Resource& resource = frame_.resources[index];
            if (!resource.checked)
                continue;
            if (frame_.is_image(index)) {
                const VkImageAspectFlags aspects = all_aspects(index);
                const bool apart = std::popcount(aspects) == 2 && layouts_[2 * index] != layouts_[2 * index + 1];
                for (const VkImageAspectFlags part : apart ? each_aspect(aspects) : std::span(&aspects, 1))
                    before.image_barriers.push_back({.resource = index,
                                                     .aspects = part,
                                                     .old_layout = layouts_[plane_of(index, part)],
                                                     .new_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL});
            }
            for (const VkImageAspectFlags aspect : each_aspect(resource.aspects))
                reads.push_back({ReadBack{.resource = index, .aspect = aspect},
                                 resource.read_by_host ? "host_read" : "the readback"});
        }
        add({before});
        for (Command& read : reads)
            add(std::move(read));
    }

    void add_command(uint32_t index) {
        const Command& command = frame_.commands[index];
        if (const auto* begin = command.as<BeginRenderPass>()) {
            place_ = {.begun = begin, .pass = &frame_.render_passes[begin->render_pass], .instance = instances_++};
            add(command, index);
            begin_pass(index);
            enter_subpass();
        } else if (command.as<NextSubpass>() != nullptr) {
            leave_subpass();
            ++place_.subpass;
            add(command, index);
            enter_subpass();
        } else if (command.as<EndRenderPass>() != nullptr) {
            leave_subpass();
            add(command, index);
            end_pass();
            place_ = {};
        } else {
            add(command, index);
        }
    }

    void begin_pass(uint32_t command) {
        const spec::RenderPass& pass = *place_.pass;
        loaded_.assign(pass.attachments.size(), false);
        for (uint32_t index = 0; index < pass.attachments.size(); ++index) {
            const uint32_t resource = place_.begun->attachments[index];
            for (const VkImageAspectFlags aspect : each_aspect(all_aspects(resource)))
                expect_layout(command, resource, aspect, pass.attachments[index].initial_layout_of(as_bit(aspect)));
            const bool rates = std::ranges::any_of(
                pass.subpasses, [&](const spec::Subpass& subpass) { return subpass.shading_rate.attachment == index; });
            usage_of(resource) |= rates ? VkFlags{VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR}
                                  : pass.density_map.attachment == index
                                      ? VkFlags{VK_IMAGE_USAGE_FRAGMENT_DENSITY_MAP_BIT_EXT}
                                      : attachment_usage(pass.attachments[index].format);
        }
    }

    void enter_subpass() {
        for (const spec::Reference& input : place_.description().inputs) {
            if (input.used())
                usage_of(place_.resource_at(input)) |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
        }
        for (const spec::Reference& reference : place_.description().references()) {
            const uint32_t resource = place_.resource_at(reference);
            for (const VkImageAspectFlags aspect : each_aspect(all_aspects(resource)))
                set_layout(resource, aspect, reference.layout_of(as_bit(aspect)));
            if (loaded_[reference.attachment])
                continue;
            loaded_[reference.attachment] = true;
            for (const VkImageAspectFlags aspect : each_aspect(frame_.resources[resource].aspects)) {
                if (place_.pass->attachments[reference.attachment].load_op_of(as_bit(aspect)) ==
                    VK_ATTACHMENT_LOAD_OP_CLEAR)
                    add({ClearOnLoad{.attachment = reference.attachment, .aspect = aspect}, "the clearing load"});
            }
        }
    }

    void leave_subpass() {
        const spec::Subpass& subpass = place_.description();
        const auto resolve = [&](const spec::Reference& source, const spec::Reference& target) {
            if (!source.used() || !target.used())
                return;
            const uint32_t from = place_.resource_at(source), to = place_.resource_at(target);
            for (const VkImageAspectFlags aspect : each_aspect(frame_.resources[to].aspects))
                add({Resolve{.source = from, .destination = to, .aspect = aspect}, "the resolve"});
        };
        for (size_t index = 0; index < subpass.resolves.size(); ++index)
            resolve(subpass.colors[index], subpass.resolves[index]);
        resolve(subpass.depth_stencil, subpass.depth_stencil_resolve);
    }

    // Of attachments that share memory, the one that was used last keeps a layout.
    void end_pass() {
        for (uint32_t index = 0; index < place_.pass->attachments.size(); ++index) {
            const uint32_t resource = place_.begun->attachments[index];
            const spec::Attachment& attachment = place_.pass->attachments[index];
            for (const VkImageAspectFlags aspect : each_aspect(all_aspects(resource))) {
                if (!loaded_[index] || layouts_[plane_of(resource, aspect)] != VK_IMAGE_LAYOUT_UNDEFINED)
                    set_layout(resource, aspect, attachment.final_layout_of(as_bit(aspect)));
            }
        }
    }

    void tag_steps() {
        std::vector<uint32_t> tags(program_.plane_count());
        for (Step& step : program_.steps_) {
            if (!is_under_test(step))
                continue;
            // A copy or resolve carries its source's values, and so its tag, along.
            const bool carries = step.as<Copy>() != nullptr || step.as<Resolve>() != nullptr;
            for (const PlaneAccess& access : step.accesses) {
                if (access.writes || carries)
                    step.tag = std::max(step.tag, tags[access.plane] + (carries ? 0 : 1));
            }
            for (const PlaneAccess& access : step.accesses)
                tags[access.plane] = access.writes ? step.tag : tags[access.plane];
        }
    }

    void find_slow_steps_and_unread_fills() {
        std::vector<bool> read_later(program_.plane_count()), written_later(program_.plane_count());
        for (Step& step : std::views::reverse(program_.steps_)) {
            const bool by_host = step.as<ReadBack>() != nullptr && step.accesses[0].scope.stages == stage::host;
            if (!is_under_test(step) && !by_host) {
                if (step.writes() && !read_later[step.accesses[0].plane])
                    step.tag = tag_of_unread_fill;
                continue;
            }
            for (const PlaneAccess& access : step.accesses)
                step.slow = step.slow || written_later[access.plane] || (access.writes && read_later[access.plane]);
            for (const PlaneAccess& access : step.accesses) {
                read_later[access.plane] = read_later[access.plane] || access.reads;
                written_later[access.plane] = written_later[access.plane] || access.writes;
            }
        }
    }

    void complete_usage() {
        for (const uint32_t resource : read_by_shaders_) {
            if ((usage_of(resource) & VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT) == 0)
                usage_of(resource) |= VK_IMAGE_USAGE_SAMPLED_BIT;
        }
        for (VkImageUsageFlags& usage : program_.image_usage_) {
            if ((usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) == 0)
                usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        }
    }

    Program& program_;
    const Frame& frame_;
    Step place_; // what each new step starts from: the open pass and subpass
    uint32_t instances_ = 0;
    std::vector<VkImageLayout> layouts_; // by plane
    std::vector<bool> loaded_;           // by attachment of the open pass: whether some subpass has used it
    std::vector<uint32_t> read_by_shaders_;
};

Program::Program(Frame frame) : frame_(std::move(frame)) {
    for (const Image& image : frame_.images)
        image_usage_.push_back(image.usage);
    for (const Resource& resource : frame_.resources)
        buffer_usage_.push_back(resource.usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    Builder(*this).build();
}

std::span<const Step> Program::steps_of_pass(const Step& begin) const {
    const Step* end = std::find_if(&begin, steps_.data() + steps_.size(),
                                   [&](const Step& step) { return step.instance != begin.instance; });
    return {&begin, end};
}

uint32_t Program::layer_reached(const PlaneAccess& access, uint32_t view) const {
    const uint32_t layer = (access.one_layer ? 0 : view) + access.layer_shift;
    return layer < frame_.layers ? layer : nowhere;
}

const Shader* Step::shader() const {
    if (const auto* draw = as<Draw>())
        return &draw->shader;
    const auto* dispatch = as<Dispatch>();
    return dispatch != nullptr ? &dispatch->shader : nullptr;
}

const PlaneAccess* Step::access_to(uint32_t plane) const {
    const auto access = std::ranges::find(accesses, plane, &PlaneAccess::plane);
    return access == accesses.end() ? nullptr : &*access;
}

VkImageAspectFlags sampled_aspect(const Frame& frame, uint32_t resource) {
    return each_aspect(frame.resources[resource].aspects).front();
}

VkImageAspectFlags input_aspect(const Frame& frame, const Step& step, const spec::Reference& input) {
    return input.aspects != 0 ? each_aspect(input.aspects).front() : sampled_aspect(frame, step.resource_at(input));
}

VkSampleCountFlagBits rasterization_samples(const spec::RenderPass& pass, uint32_t subpass) {
    const spec::Subpass& description = pass.subpasses[subpass];
    const auto color = std::ranges::find_if(description.colors, &spec::Reference::used);
    const spec::Reference& any = color != description.colors.end() ? *color : description.depth_stencil;
    return any.used() ? pass.attachments[any.attachment].samples : VK_SAMPLE_COUNT_1_BIT;
}

} // namespace vksubpass
