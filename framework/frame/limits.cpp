// What Vulkan allows, but this tool has no shader for, or could not compute exactly, or could not race without harm.
#include "frame/complaint.hpp"
#include "frame/shader_modules.hpp"
#include "frame/validity.hpp"

namespace vksubpass {
namespace {

using Effect = ShaderAccess::Effect;

constexpr uint32_t uniform_buffer_cells = 4096;
constexpr uint32_t indexed_cells = 65536;
constexpr uint32_t most_blends = 7;
constexpr uint32_t most_tags = 14;

class Limits : public Complainer {
public:
    explicit Limits(const Program& program)
        : program_(program), frame_(program.frame()), blends_(program.plane_count()) {}

    void check() {
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            look_at("resources", index);
            check_resource(index);
        }
        for (const Step& step : program_.steps()) {
            if (!Program::is_under_test(step))
                continue;
            if (step.index != nowhere)
                look_at("commands", step.index);
            for (const PlaneAccess& access : step.accesses)
                check_access(step, access);
            if (const Shader* shader = step.shader())
                check_shader(step, *shader);
            if (const auto* draw = step.as<Draw>())
                check_draw(step, *draw);
            if (step.as<BeginRenderPass>() != nullptr)
                check_pass(step);
            if (const auto* barrier = step.as<PipelineBarrier>())
                check_barrier(*barrier);
        }
        // [VUID-VkDeviceCreateInfo-fragmentDensityMap-04483]
        const Features features = features_of(program_);
        require(!features.has(Feature::fragmentDensityMap) || !features.has(Feature::attachmentFragmentShadingRate),
                "no device has both density maps and shading-rate attachments on");
    }

private:
    void check_resource(uint32_t index) const {
        const Resource& resource = frame_.resources[index];
        require(resource.type != Resource::Type::acceleration_structure || (!resource.checked && frame_.layers == 1),
                "an acceleration structure has one layer, and is checked only through a shader that reads it");
        require(!resource.read_by_host || resource.type == Resource::Type::buffer, "the host reads only buffers");
        require(resource.encoding == Encoding::plain || resource.filled ||
                    resource.type == Resource::Type::acceleration_structure,
                "a resource with an encoding must be filled");
        const VkFormat format = frame_.is_image(index) ? frame_.image_of(index).format : VK_FORMAT_UNDEFINED;
        const bool densities = resource.encoding == Encoding::density || resource.encoding == Encoding::full_density;
        require(densities == (format == VK_FORMAT_R8G8_UNORM), "R8G8_UNORM and the density encodings go together");
        require(resource.encoding == Encoding::shading_rate
                    ? format == VK_FORMAT_R8_UINT
                    : densities || resource.encoding == Encoding::plain || !frame_.is_image(index),
                "its encoding does not suit its format");
        require(resource.flags == 0 ||
                    (resource.flags == VK_IMAGE_VIEW_CREATE_FRAGMENT_DENSITY_MAP_DYNAMIC_BIT_EXT && densities),
                "the only flag of a view is FRAGMENT_DENSITY_MAP_DYNAMIC, for a density map");
        constexpr VkImageUsageFlags common = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                             VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                                             VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
        constexpr VkBufferUsageFlags of_vulkan_1_0 = 2 * VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1;
        require(frame_.is_image(index) ? (frame_.image_of(index).usage & ~common) == 0
                                       : (resource.usage & ~of_vulkan_1_0) == 0,
                "it has a usage that only a command can ask for");
        for (uint32_t other = 0; other < index && frame_.is_image(index); ++other) {
            if (!frame_.is_image(other) || frame_.image_of(other).allocation != frame_.image_of(index).allocation)
                continue;
            const Resource& earlier = frame_.resources[other];
            const uint32_t apart =
                std::max(earlier.base_layer, resource.base_layer) - std::min(earlier.base_layer, resource.base_layer);
            if (earlier.image == resource.image)
                require(earlier.mip_level != resource.mip_level || apart >= frame_.layers, "it overlaps the view '{}'",
                        earlier.name);
            else
                require(!(earlier.filled && resource.filled) && !(earlier.checked && resource.checked),
                        "it shares memory with '{}', so only one of them can be filled, and only one checked",
                        earlier.name);
        }
    }

    // Whatever a fixed-function stage reads must be valid for it, also when a race makes it stale.
    void check_access(const Step& step, const PlaneAccess& access) const {
        const Resource& resource = frame_.resources[resource_of(access.plane)];
        require(access.encoding == Encoding::plain || access.encoding == resource.encoding,
                "'{}' lacks the encoding that this use needs", resource.name);
        for (const PlaneAccess& other : step.accesses)
            require(&other == &access || other.plane != access.plane ||
                        (other.attachment && access.attachment && !other.mirrored) || !(other.writes || access.writes),
                    "it both reads and writes '{}'", resource.name);
        if (const auto* copy = step.as<Copy>())
            require(&format_of(frame_, step.accesses[0].plane) == &format_of(frame_, step.accesses[1].plane) &&
                        frame_.is_image(copy->source) == frame_.is_image(copy->destination) &&
                        (!frame_.is_image(copy->source) || frame_.image_of(copy->source).fallback_format ==
                                                               frame_.image_of(copy->destination).fallback_format),
                    "a copy goes between resources of one kind and format");
        if (!access.writes || resource.encoding == Encoding::plain || access.encoding == resource.encoding)
            return;
        const Shader* shader = step.shader();
        bool encodes = step.as<Upload>() != nullptr;
        if (const auto* copy = step.as<Copy>())
            encodes = frame_.resources[copy->source].encoding == resource.encoding;
        else if (step.as<Clear>() != nullptr)
            encodes = resource.encoding == Encoding::byte_count || frame_.is_image(resource_of(access.plane));
        else if (shader != nullptr)
            encodes = std::ranges::count_if(step.accesses, &PlaneAccess::reads) == 0 &&
                      &access == step.accesses.data() && !shader->mixes &&
                      (access.attachment ? resource.encoding == Encoding::shading_rate && step.accesses.size() == 1
                                         : !frame_.is_image(resource_of(access.plane)));
        require(encodes && resource.encoding != Encoding::full_density,
                "it cannot write values in the encoding of '{}'", resource.name);
    }

    void check_shader(const Step& step, const Shader& shader) const {
        const ShaderAccess& access = *shader.access;
        require(access.is_addressed() || (!shader.mirrored && shader.layer_shift == 0),
                "only a shader that computes its addresses can reach another pixel or layer");
        require(shader.layer_shift == 0 || (step.is_multiview() && std::abs(int64_t{shader.layer_shift}) < 32),
                "a shift goes from one view to a layer less than 32 away");
        require(access.binding != Binding::uniform_buffer || frame_.cells() <= uniform_buffer_cells,
                "a uniform buffer holds at most {} cells", uniform_buffer_cells);
        if (access.takes_image()) {
            const Image& image = frame_.image_of(shader.resource);
            require(image.samples == VK_SAMPLE_COUNT_1_BIT && image.format != VK_FORMAT_R8G8_UNORM,
                    "no shader reads such an image");
            require(access.binding != Binding::storage_image || image.format == VK_FORMAT_R32_UINT,
                    "a storage image is R32_UINT");
        }
    }

    void check_draw(const Step& step, const Draw& draw) {
        const Effect effect = draw.shader.access->effect;
        const bool by_pixel = draw.shader.stage == ShaderStage::vertex || draw.shader.stage == ShaderStage::fragment;
        const bool by_buffer = std::ranges::any_of(step.accesses, &PlaneAccess::one_layer);
        const bool first_cell_only = effect == Effect::shading_rate || effect == Effect::fragment_size ||
                                     draw.byte_count_buffer != nowhere || draw.transform_feedback_buffer != nowhere;
        if (frame_.layers > 1)
            require(!first_cell_only &&
                        (step.is_multiview() ? draw.shader.stage != ShaderStage::task : by_pixel && !by_buffer),
                    "such a draw cannot run in several views or layers");
        require(draw.buffer_layer == 0 || by_buffer, "it has no buffer to read a layer of");
        if (by_buffer || effect == Effect::shading_rate)
            require(frame_.margin == 0 && frame_.cells_per_layer() >= 32 && frame_.cells_per_layer() <= indexed_cells &&
                        !draw.tests_fragments(),
                    "such a draw has no margin and no tests, and from 32 to {} pixels", indexed_cells);
        require(draw.transform_feedback_buffer == nowhere || draw.outputs.count == 0,
                "a draw with transform feedback has no outputs");
        require(by_pixel || !draw.rasterizes() ||
                    rasterization_samples(*step.pass, step.subpass) == VK_SAMPLE_COUNT_1_BIT,
                "only the vertex and fragment stages cover every sample");
        require(!draws_meshes(draw) || frame_.cells_per_layer() <= 32 * 65535, "it needs too many mesh workgroups");
        if (step.pass->density_map.used())
            require(effect == Effect::fragment_size ||
                        frame_.resources[step.resource_at(step.pass->density_map)].encoding == Encoding::full_density,
                    "only at full density is a draw's result known");
        check_tests(step, draw);
        check_attachments(step, draw);
    }

    void check_tests(const Step& step, const Draw& draw) const {
        if (!draw.tests_fragments())
            return;
        const Shader& shader = draw.shader;
        require(!shader.mixes || shader.access->effect != Effect::own_value,
                "a draw with tests cannot mix its own value");
        require(shader.access->effect == Effect::own_value ||
                    (shader.stage == ShaderStage::fragment && !shader.mirrored &&
                     (shader.access->effect == Effect::load || shader.access->effect == Effect::load_inputs)),
                "a draw with tests makes its own value, or reads one at its own pixel in the fragment shader");
        require(!draw.depth_test ||
                    (*draw.depth_test >= VK_COMPARE_OP_NEVER && *draw.depth_test <= VK_COMPARE_OP_ALWAYS),
                "its depth test does not exist");
        // Two equal depths could compare either way once they are rounded. Those of different tags are never equal.
        require(!draw.depth_write || draw.depth_test == VK_COMPARE_OP_ALWAYS || step.tag <= most_tags,
                "a depth test that writes is exact only among the first {} writers", most_tags);
    }

    void check_attachments(const Step& step, const Draw& draw) {
        const auto outputs = std::span(step.accesses).last(draw.outputs.count);
        const auto inputs = std::span(step.accesses).first(draw.inputs.count);
        for (const std::span<const PlaneAccess> group : {inputs, outputs}) {
            for (const PlaneAccess& access : group) {
                const Format& format = format_of(frame_, access.plane);
                require(format.is_float() == format_of(frame_, group[0].plane).is_float() &&
                            format.vulkan != VK_FORMAT_R8G8_UNORM,
                        "its inputs, and its outputs, are all integer or all floating point, and no density map");
            }
        }
        for (const PlaneAccess& input : inputs)
            require(inputs.size() == 1 || frame_.image_of(resource_of(input.plane)).samples == VK_SAMPLE_COUNT_1_BIT,
                    "a draw reads a multisampled input by itself");
        require(outputs.size() <= 1 ||
                    (draw.shader.access->effect == Effect::own_value &&
                     draw.shader.stage == (draw.tests_fragments() ? ShaderStage::vertex : ShaderStage::fragment)),
                "several outputs take the access value, in the vertex stage with tests and the fragment stage without");
        if (!draw.blend)
            return;
        for (const PlaneAccess& output : outputs)
            require(format_of(frame_, output.plane).vulkan == blended_format && ++blends_[output.plane] <= most_blends,
                    "blending is exact in R16G16_SFLOAT alone, and at most {} times", most_blends);
    }

    // The timeline lets the aspect that holds cells stand for one that holds none.
    void check_barrier(const PipelineBarrier& barrier) const {
        for (const ImageBarrier& image : barrier.image_barriers) {
            const Resource& view = frame_.resources[image.resource];
            const VkImageAspectFlags all = spec::aspects_of(frame_.image_of(image.resource).format);
            require(view.aspects == all || image.aspects == all,
                    "'{}' holds values in one aspect alone, so a barrier on it covers both", view.name);
        }
    }

    // So the aspect that holds none must not change its layout alone.
    void check_transitions(const spec::RenderPass& pass, uint32_t index, const Resource& view) const {
        constexpr VkImageAspectFlagBits depth = VK_IMAGE_ASPECT_DEPTH_BIT, stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
        const spec::Attachment& attachment = pass.attachments[index];
        if (spec::aspects_of(attachment.format) != (depth | stencil) || view.aspects == (depth | stencil))
            return;
        const VkImageAspectFlagBits own = view.aspects == depth ? depth : stencil,
                                    other = own == depth ? stencil : depth;
        const auto meaning = [&](VkImageLayout of_own, VkImageLayout of_other) {
            return std::pair(spec::layout_for_aspect(of_own, own), spec::layout_for_aspect(of_other, other));
        };
        std::pair now = meaning(attachment.initial_layout_of(own), attachment.initial_layout_of(other));
        const auto change_to = [&](VkImageLayout of_own, VkImageLayout of_other) {
            const std::pair next = meaning(of_own, of_other);
            require(next.first != now.first || next.second == now.second,
                    "'{}' holds values in one aspect alone, so the other cannot change its layout by itself",
                    view.name);
            now = next;
        };
        for (const spec::Subpass& subpass : pass.subpasses) {
            for (const spec::Reference& reference : subpass.references()) {
                if (reference.attachment == index)
                    change_to(reference.layout_of(own), reference.layout_of(other));
            }
        }
        change_to(attachment.final_layout_of(own), attachment.final_layout_of(other));
    }

    void check_pass(const Step& begin) const {
        const spec::RenderPass& pass = *begin.pass;
        std::vector<uint32_t> loaded(pass.attachments.size()); // of each, the views that earlier subpasses have used
        bool changes_layouts = false;
        for (const spec::Subpass& subpass : pass.subpasses) {
            constexpr VkSubpassDescriptionFlags in_order = spec::rasterization_order_flag(VK_IMAGE_ASPECT_COLOR_BIT) |
                                                           spec::rasterization_order_flag(VK_IMAGE_ASPECT_DEPTH_BIT) |
                                                           spec::rasterization_order_flag(VK_IMAGE_ASPECT_STENCIL_BIT);
            require((subpass.flags & ~in_order) == 0, "the only flags of a subpass are those of rasterization order");
            require(subpass.depth_resolve_mode == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT &&
                        subpass.stencil_resolve_mode == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                    "depth and stencil are resolved from sample zero");
            const auto check_target = [&](const spec::Reference& target) {
                // [renderpass-resolve-operations] It may change at any time in the pass, and in any layer.
                require(!target.used() || (loaded[target.attachment] == 0 &&
                                           (subpass.view_mask == 0 || subpass.view_mask == frame_.all_layers())),
                        "a resolve is the first use of its target, and covers every layer");
            };
            std::ranges::for_each(subpass.resolves, check_target);
            check_target(subpass.depth_stencil_resolve);
            for (const spec::Reference& reference : subpass.references()) {
                const spec::Attachment& attachment = pass.attachments[reference.attachment];
                const bool cleared = attachment.load_op == VK_ATTACHMENT_LOAD_OP_CLEAR ||
                                     attachment.stencil_load_op == VK_ATTACHMENT_LOAD_OP_CLEAR;
                require(!cleared || loaded[reference.attachment] == 0 ||
                            (subpass.view_mask & ~loaded[reference.attachment]) == 0,
                        "the first use of a cleared attachment has all its views");
                loaded[reference.attachment] |= std::max(subpass.view_mask, 1U);
                changes_layouts =
                    changes_layouts || reference.layout != attachment.initial_layout || reference.stencil_layout;
            }
        }
        for (const spec::Attachment& attachment : pass.attachments)
            changes_layouts = changes_layouts || attachment.initial_layout != attachment.final_layout;
        require(pass.all_views() == 0 || pass.all_views() == frame_.all_layers() || !changes_layouts,
                "a pass that changes layouts has a view for every layer");
        if (pass.density_map.used()) {
            const Resource& map = frame_.resources[begin.resource_at(pass.density_map)];
            require(map.encoding == (map.flags != 0 ? Encoding::density : Encoding::full_density),
                    "a dynamic density map has the encoding density, and any other full_density");
        }
        for (uint32_t attachment = 0; attachment < pass.attachments.size(); ++attachment)
            check_transitions(pass, attachment, frame_.resources[begin.begun->attachments[attachment]]);
        require(!pass.multiview_counts, "the multiview counts are those of the arrays");
    }

    const Program& program_;
    const Frame& frame_;
    std::vector<uint32_t> blends_; // by plane
};

} // namespace

std::string beyond_the_tool(const Program& program) {
    Limits limits(program);
    return limits.first_complaint([&] { limits.check(); });
}

} // namespace vksubpass
