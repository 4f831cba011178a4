#include "frame/describe.hpp"

#include <set>
#include <utility>

namespace vksubpass {
namespace {

constexpr size_t most_pairs = 6;

class FactList {
public:
    explicit FactList(const Program& program) : program_(program), frame_(program.frame()) {}

    std::vector<std::pair<std::string, std::string>> list() {
        add_pairs();
        add_surroundings();
        for (const Step& step : program_.steps()) {
            if (Program::is_under_test(step))
                add_step(step);
        }
        add_pass(frame_.render_passes.front());
        return {facts_.begin(), facts_.end()};
    }

private:
    void add(std::string_view name, std::string_view value) { facts_.emplace(name, value); }
    void add_name(std::string_view name, std::string_view type, int64_t value) {
        add(name, spec::enum_type(type).short_names(value));
    }

    // Each access against the one before it on the same plane, where a dependency or barrier has to order them.
    void add_pairs() {
        std::vector<const Step*> last(program_.plane_count());
        size_t pairs = 0;
        for (const Step& step : program_.steps()) {
            for (const PlaneAccess& second : step.accesses) {
                if (!Program::is_under_test(step) && second.scope.stages != stage::host)
                    continue;
                const Step* earlier = std::exchange(last[second.plane], &step);
                if (earlier == nullptr || earlier == &step)
                    continue;
                const PlaneAccess& first = *earlier->access_to(second.plane);
                const bool by_pass = earlier->index == nowhere || step.index == nowhere;
                const bool within = earlier->instance == step.instance && earlier->subpass == step.subpass;
                if ((first.writes || second.writes) && !(by_pass && within) && ++pairs <= most_pairs)
                    add_pair(*earlier, first, step, second);
            }
        }
    }

    void add_pair(const Step& earlier, const PlaneAccess& first, const Step& later, const PlaneAccess& second) {
        add("boundary", boundary_between(earlier, later));
        add("hazard", hazard_between(first, second));
        const auto add_side = [&](const std::string& side, const Step& step, const PlaneAccess& access) {
            if (!step.command.label.empty())
                add(side + " operation", step.command.label);
            add(side + " stage", spec::stage_names(spec::to_legacy(access.scope).stages));
            add(side + " access", spec::access_names(spec::to_legacy(access.scope).accesses));
            add(side + " path", access.attachment          ? "the framebuffer"
                                : access.one_layer         ? "a fixed-function stage"
                                : step.shader() != nullptr ? "a shader"
                                                           : "a transfer or the host");
        };
        add_side("source", earlier, first);
        add_side("destination", later, second);
        const uint32_t resource = resource_of(first.plane);
        if (!frame_.is_image(resource)) {
            add("resource",
                frame_.resources[resource].type == Resource::Type::buffer ? "buffer" : "acceleration structure");
            return;
        }
        add_name("resource", "VkImageAspectFlagBits", aspect_of(frame_, first.plane));
        add_name("format", "VkFormat", frame_.image_of(resource).format);
        add("samples", std::to_string(frame_.image_of(resource).samples));
        add("layout transition", first.layout != second.layout ? "yes" : "no");
    }

    void add_surroundings() {
        const uint32_t pixels = frame_.cells_per_layer();
        add("size", pixels <= 4096 ? "small" : pixels < 1'000'000 ? "medium" : "large");
        if (frame_.margin != 0)
            add("render area", "offset");
        for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
            const Resource& resource = frame_.resources[index];
            if (resource.mip_level != 0 || resource.base_layer != 0)
                add("view", resource.mip_level != 0 ? "of a higher mip level" : "from a higher layer");
            if (frame_.is_image(index) && frame_.image_of(index).is_transient())
                add("memory", "transient");
            for (uint32_t other = 0; other < index; ++other) {
                if (frame_.are_aliases(index, other))
                    add("memory", "shared");
            }
        }
    }

    void add_step(const Step& step) {
        if (const Shader* shader = step.shader()) {
            add("shader stage", info_of(shader->stage).name);
            add("shader access", shader->access->name);
        }
        if (const auto* draw = step.as<Draw>(); draw != nullptr && draw->inputs.count != 0)
            add_name("input attachment", "VkImageAspectFlagBits", aspect_of(frame_, step.accesses[0].plane));
        if (const auto* resolve = step.as<Resolve>()) {
            add("resolve", resolve->aspect == VK_IMAGE_ASPECT_COLOR_BIT ? "colour" : "depth/stencil");
            add("resolve in",
                step.subpass + 1 == step.pass->subpasses.size() ? "the last subpass" : "an earlier subpass");
        }
        if (const auto* begin = step.as<BeginRenderPass>(); begin != nullptr && begin->render_pass == 0) {
            add("recording", begin->secondary ? "secondary" : "inline");
            add("framebuffer", begin->imageless ? "imageless" : "with views");
            add("views", step.is_multiview() ? "multiview" : frame_.layers > 1 ? "layered" : "one");
        }
        if (step.as<PipelineBarrier>() != nullptr)
            add("barrier", step.pass != nullptr ? "in a subpass" : "outside the pass");
        if (step.as<SetEvent>() != nullptr)
            add("barrier", "an event");
        if (const auto* next = step.as<NextSubmission>())
            add("split", next->wait_stages != 0 ? "by a semaphore" : "submissions");
        if (step.as<NextCommandBuffer>() != nullptr)
            add("split", "command buffers");
    }

    void add_pass(const spec::RenderPass& pass) {
        const bool chained = std::ranges::any_of(pass.dependencies, &spec::Dependency::is_chained);
        add("spelling", pass.legacy ? "rp1" : chained ? "barrier2" : "rp2");
        for (const spec::Dependency& dependency : pass.dependencies)
            add("dependency flags", spec::dependency_flag_names(dependency.flags));
        for (const spec::Attachment& attachment : pass.attachments) {
            add_name("load op", "VkAttachmentLoadOp", attachment.load_op);
            add_name("store op", "VkAttachmentStoreOp", attachment.store_op);
        }
        for (const spec::Subpass& subpass : pass.subpasses)
            add("colour attachments of a subpass", subpass.colors.empty()       ? "none"
                                                   : subpass.colors.size() == 1 ? "one"
                                                                                : "several");
    }

    const Program& program_;
    const Frame& frame_;
    std::set<std::pair<std::string, std::string>> facts_;
};

} // namespace

std::vector<std::pair<std::string, std::string>> facts_of(const Program& program) {
    return FactList(program).list();
}

} // namespace vksubpass
