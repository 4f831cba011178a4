#include "frame/json.hpp"

#include "frame/codec.hpp"
#include "frame/structure.hpp"

namespace vksubpass {
namespace {

using namespace codec;

// In the order of Command::Action. A frame can have those before clear_on_load.
constexpr std::string_view keywords[] = {"draw",
                                         "dispatch",
                                         "build_acceleration_structure",
                                         "upload",
                                         "copy",
                                         "clear",
                                         "clear_attachment",
                                         "begin_render_pass",
                                         "next_subpass",
                                         "end_render_pass",
                                         "pipeline_barrier",
                                         "set_event",
                                         "wait_event",
                                         "next_command_buffer",
                                         "next_submission",
                                         "clear_on_load",
                                         "resolve",
                                         "wait_on_host",
                                         "read_back"};
constexpr std::string_view encodings[] = {"plain",    "indices",      "draw_arguments", "predicates",  "byte_count",
                                          "triangle", "shading_rate", "density",        "full_density"};

template <class Rows, class Name = std::identity>
std::vector<std::string> names_of(const Rows& rows, Name name = {}) {
    std::vector<std::string> names;
    names.reserve(std::size(rows));
    for (const auto& row : rows)
        names.emplace_back(std::invoke(name, row));
    return names;
}

Codec<uint32_t> resource_name() {
    return {[](const Input& given, const Context& context) {
                return static_cast<uint32_t>(read_choice(given, context, *context.names));
            },
            [](uint32_t resource, const Context& context) { return Output((*context.names)[resource]); }};
}

Codec<VkFlags> aspects() {
    return vulkan<VkFlags>("VkImageAspectFlagBits");
}

// A resource as it is written: an image is described at its first view, and others name that view.
struct Entry : Resource {
    Image own;
    uint32_t image_of = nowhere;
    uint32_t memory_of = nowhere;
    bool transient = false;
    // These follow the image where they are not given.
    std::optional<Type> given_type;
    std::optional<bool> given_filled;
    std::optional<bool> given_checked;
    std::optional<VkFormat> format;
};

Codec<Entry> entry() {
    const auto format = vulkan<VkFormat>("VkFormat");
    return object<Entry>(
        {field_at<Entry>("name", &Entry::name, text()),
         field("type", &Entry::given_type,
               present(choice<Resource::Type>({"buffer", "image", "acceleration_structure"}))),
         field("format", &Entry::format, present(format)),
         field_at<Entry>(
             "fallback_format", [](auto& one) -> auto& { return one.own.fallback_format; }, format),
         field_at<Entry>(
             "samples", [](auto& one) -> auto& { return one.own.samples; }, sample_count()),
         field("transient", &Entry::transient, boolean()),
         field_at<Entry>(
             "image_usage", [](auto& one) -> auto& { return one.own.usage; }, vulkan<VkFlags>("VkImageUsageFlagBits")),
         field("image_of", &Entry::image_of, resource_name()), field("memory_of", &Entry::memory_of, resource_name()),
         field_at<Entry>("mip_level", &Entry::mip_level, number<uint32_t>()),
         field_at<Entry>("base_layer", &Entry::base_layer, number<uint32_t>()),
         field_at<Entry>("aspects", &Entry::aspects, aspects()), field_at<Entry>("layout", &Entry::layout, layout()),
         field_at<Entry>("view_flags", &Entry::flags, vulkan<VkFlags>("VkImageViewCreateFlagBits")),
         field_at<Entry>("buffer_usage", &Entry::usage, vulkan<VkFlags>("VkBufferUsageFlagBits")),
         field_at<Entry>("read_by_host", &Entry::read_by_host, boolean()),
         field_at<Entry>("encoding", &Entry::encoding, choice<Encoding>(names_of(encodings))),
         field("filled", &Entry::given_filled, present(boolean())),
         field("checked", &Entry::given_checked, present(boolean()))});
}

bool is_transient(const Frame& frame, const Resource& resource) {
    return resource.image != nowhere && frame.images[resource.image].is_transient();
}

bool can_be_checked(const Frame& frame, const Resource& resource) {
    if (resource.image == nowhere)
        return resource.type == Resource::Type::buffer;
    return !is_transient(frame, resource) && frame.images[resource.image].samples == VK_SAMPLE_COUNT_1_BIT;
}

void add_resource(Frame& frame, Entry given, const Context& context) {
    const auto earlier_image = [&](uint32_t resource) {
        if (!frame.is_image(resource))
            context.refuse("'" + frame.resources[resource].name + "' is no image");
        return frame.resources[resource].image;
    };
    const bool describes_image = given.format || given.own != Image{} || given.transient || given.memory_of != nowhere;
    const bool is_image = describes_image || given.image_of != nowhere;
    given.type = given.given_type.value_or(is_image ? Resource::Type::image_view : Resource::Type::buffer);
    if (given.type != Resource::Type::image_view) {
        if (is_image || given.mip_level != 0 || given.base_layer != 0 || given.layout != Resource{}.layout)
            context.refuse("it has fields of an image, and is none; an image needs a format");
    } else if (given.image_of != nowhere) {
        if (describes_image)
            context.refuse("a further view of an image does not describe the image again");
        given.image = earlier_image(given.image_of);
    } else {
        given.image = static_cast<uint32_t>(frame.images.size());
        given.own.format = given.format.value_or(given.own.format);
        given.own.usage |= given.transient ? VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT : 0;
        given.own.allocation =
            given.memory_of == nowhere ? given.image : frame.images[earlier_image(given.memory_of)].allocation;
        frame.images.push_back(given.own);
    }
    if (given.image != nowhere && given.aspects == 0)
        given.aspects = spec::aspects_of(frame.images[given.image].format);
    given.filled = given.given_filled.value_or(!is_transient(frame, given));
    given.checked = given.given_checked.value_or(can_be_checked(frame, given));
    frame.resources.push_back(given);
}

Entry entry_for(const Frame& frame, uint32_t index) {
    const Resource& resource = frame.resources[index];
    Entry written = {resource};
    if (resource.type == Resource::Type::acceleration_structure)
        written.given_type = resource.type;
    if (resource.filled == is_transient(frame, resource))
        written.given_filled = resource.filled;
    if (resource.checked != can_be_checked(frame, resource))
        written.given_checked = resource.checked;
    if (!frame.is_image(index))
        return written;
    const Image& image = frame.image_of(index);
    written.aspects = resource.aspects == spec::aspects_of(image.format) ? 0 : resource.aspects;
    for (uint32_t other = index; other-- > 0;) {
        written.image_of = frame.resources[other].image == resource.image ? other : written.image_of;
        written.memory_of = frame.are_aliases(index, other) ? other : written.memory_of;
    }
    if (written.image_of != nowhere) {
        written.memory_of = nowhere;
        return written;
    }
    written.own = image;
    written.own.usage &= ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    written.format = image.format;
    written.transient = is_transient(frame, resource);
    return written;
}

Codec<Shader> shader() {
    const std::vector<std::string> names = names_of(shader_accesses(), &ShaderAccess::name);
    const Codec<const ShaderAccess*> access = {
        [names](const Input& given, const Context& context) {
            return &shader_accesses()[read_choice(given, context, names)];
        },
        [](const ShaderAccess* one, const Context&) { return Output(one->name); }};
    return object<Shader>(
        {field("stage", &Shader::stage, choice<ShaderStage>(names_of(shader_stages(), &ShaderStageInfo::name)), true),
         field("access", &Shader::access, access, true), field("resource", &Shader::resource, resource_name()),
         field("mirrored", &Shader::mirrored, boolean()), field("layer_shift", &Shader::layer_shift, number<int32_t>()),
         field("mixes", &Shader::mixes, boolean())});
}

// Written as a list of numbers.
Codec<IndexRange> index_range() {
    return {[](const Input& given, const Context& context) {
                const std::vector<uint32_t> indices = list(number<uint32_t>()).read(given, context);
                for (size_t index = 1; index < indices.size(); ++index) {
                    if (indices[index] != indices[0] + index)
                        context.expected("numbers in a row, such as [1, 2, 3]", given);
                }
                return IndexRange{.first = indices.empty() ? 0 : indices[0],
                                  .count = static_cast<uint32_t>(indices.size())};
            },
            [](const IndexRange& range, const Context&) {
                Output indices = Output::array();
                for (uint32_t index = 0; index < range.count; ++index)
                    indices.push_back(range.first + index);
                return indices;
            }};
}

std::vector<Field<Draw>> draw_fields() {
    const Codec<uint32_t> buffer = resource_name();
    return {field("shader", &Draw::shader, shader()),
            field("inputs", &Draw::inputs, index_range()),
            field("outputs", &Draw::outputs, index_range()),
            field("blend", &Draw::blend, boolean()),
            field("depth_test", &Draw::depth_test, present(vulkan<VkCompareOp>("VkCompareOp"))),
            field("depth_write", &Draw::depth_write, boolean()),
            field("stencil", &Draw::stencil, choice<Draw::Stencil>({"off", "test", "write"})),
            field("index_buffer", &Draw::index_buffer, buffer),
            field("vertex_buffer", &Draw::vertex_buffer, buffer),
            field("indirect_buffer", &Draw::indirect_buffer, buffer),
            field("byte_count_buffer", &Draw::byte_count_buffer, buffer),
            field("predicate_buffer", &Draw::predicate_buffer, buffer),
            field("transform_feedback_buffer", &Draw::transform_feedback_buffer, buffer),
            field("resume_counter_buffer", &Draw::resume_counter_buffer, buffer),
            field("save_counter_buffer", &Draw::save_counter_buffer, buffer),
            field("buffer_layer", &Draw::buffer_layer, number<uint32_t>())};
}

template <class Action>
Codec<Command::Action> action(const std::vector<Field<Action>>& fields) {
    const Codec<Action> own = object(fields);
    return {[own](const Input& given, const Context& context) { return Command::Action(own.read(given, context)); },
            [own](const Command::Action& any, const Context& context) {
                return own.write(std::get<Action>(any), context);
            }};
}

// In the order of the keywords.
std::vector<Codec<Command::Action>> actions() {
    const Codec<uint32_t> resource = resource_name();
    const auto image_barrier = object<ImageBarrier>({field("resource", &ImageBarrier::resource, resource),
                                                     field("aspects", &ImageBarrier::aspects, aspects()),
                                                     field("old_layout", &ImageBarrier::old_layout, layout()),
                                                     field("new_layout", &ImageBarrier::new_layout, layout())});
    return {
        action(draw_fields()),
        action<Dispatch>(
            {field("shader", &Dispatch::shader, shader()), field("result_buffer", &Dispatch::result_buffer, resource)}),
        action<BuildAccelerationStructure>(
            {field("structure", &BuildAccelerationStructure::structure, resource),
             field("vertex_buffer", &BuildAccelerationStructure::vertex_buffer, resource)}),
        action<Upload>({field("resource", &Upload::resource, resource), field("aspect", &Upload::aspect, aspects())}),
        action<Copy>({field("source", &Copy::source, resource), field("destination", &Copy::destination, resource),
                      field("aspect", &Copy::aspect, aspects())}),
        action<Clear>({field("resource", &Clear::resource, resource), field("aspect", &Clear::aspect, aspects())}),
        action<ClearAttachment>({field("aspect", &ClearAttachment::aspect, aspects()),
                                 field("color_attachment", &ClearAttachment::color_attachment, number<uint32_t>())}),
        action<BeginRenderPass>({field("render_pass", &BeginRenderPass::render_pass, number<uint32_t>()),
                                 field("attachments", &BeginRenderPass::attachments, list(resource)),
                                 field("imageless", &BeginRenderPass::imageless, boolean()),
                                 field("secondary", &BeginRenderPass::secondary, boolean())}),
        action<NextSubpass>({}),
        action<EndRenderPass>({}),
        action(with_masks<PipelineBarrier>(
            {field("legacy", &PipelineBarrier::legacy, boolean()),
             field("flags", &PipelineBarrier::flags, vulkan<VkFlags>("VkDependencyFlagBits")),
             field("memory_barrier", &PipelineBarrier::memory_barrier, boolean()),
             field("image_barriers", &PipelineBarrier::image_barriers, list(image_barrier))},
            &PipelineBarrier::masks, 1)),
        action(with_masks<SetEvent>({field("legacy", &SetEvent::legacy, boolean())}, &SetEvent::masks, 1)),
        action<WaitEvent>({}),
        action<NextCommandBuffer>({}),
        action<NextSubmission>({field("legacy", &NextSubmission::legacy, boolean()),
                                field("signal_stage_mask", &NextSubmission::signal_stages, stages()),
                                field("wait_stage_mask", &NextSubmission::wait_stages, stages())})};
}

// {"command": "draw", "label": ..., and the fields of that command}
Codec<Command> command() {
    const std::vector<Codec<Command::Action>> all = actions();
    const std::vector<std::string> names = names_of(std::span(keywords).first(all.size()));
    return {[=](const Input& given, const Context& context) {
                if (!given.is_object() || !given.contains("command"))
                    context.expected(R"(an object with a "command")", given);
                Input rest = given;
                rest.erase("command");
                rest.erase("label");
                const size_t index = read_choice(given["command"], context.at("command"), names);
                return Command{.action = all[index].read(rest, context),
                               .label =
                                   given.contains("label") ? text().read(given["label"], context.at("label")) : ""};
            },
            [=](const Command& one, const Context& context) {
                Output written = {{"command", keyword_of(one)}};
                if (!one.label.empty())
                    written["label"] = one.label;
                written.update(all[one.action.index()].write(one.action, context));
                return written;
            }};
}

// Where an image has one aspect, a command need not name it. A barrier is for all unless it names some.
void add_default_aspects(Frame& frame) {
    const auto fill_in = [&](VkImageAspectFlags& aspect, uint32_t resource) {
        aspect = aspect == 0 && resource != nowhere ? frame.resources[resource].aspects : aspect;
    };
    for (Command& one : frame.commands) {
        if (auto* upload = one.as<Upload>())
            fill_in(upload->aspect, upload->resource);
        if (auto* clear = one.as<Clear>())
            fill_in(clear->aspect, clear->resource);
        if (auto* copy = one.as<Copy>())
            fill_in(copy->aspect, copy->source);
        if (auto* barrier = one.as<PipelineBarrier>()) {
            for (ImageBarrier& image : barrier->image_barriers) {
                if (image.aspects == 0 && image.resource != nowhere && frame.is_image(image.resource))
                    image.aspects = spec::aspects_of(frame.image_of(image.resource).format);
            }
        }
    }
}

const Codec<Frame>& frame_codec() {
    static const Codec<Entry> entries = entry();
    static const Codec<std::vector<Command>> commands = list(command());
    static const Field<Frame> resources_field = {
        "resources",
        [](Frame& frame, const Input& given, const Context& context) {
            if (!given.is_array() || given.size() > limit::resources)
                context.expected("a list of at most " + std::to_string(limit::resources), given);
            std::vector<std::string> names;
            for (const Input& one : given) {
                const Context place = {.path = context.at(names.size()).path, .names = &names};
                add_resource(frame, entries.read(one, place), place);
                if (std::ranges::count(names, frame.resources.back().name) != 0)
                    place.refuse("another resource is named '" + frame.resources.back().name + "'");
                names.push_back(frame.resources.back().name);
            }
        },
        [](const Frame& frame, const Context& context) {
            Output written = Output::array();
            for (uint32_t index = 0; index < frame.resources.size(); ++index)
                written.push_back(entries.write(entry_for(frame, index), context));
            return written;
        }};
    static const Field<Frame> commands_field = {
        "commands",
        [](Frame& frame, const Input& given, const Context& context) {
            const std::vector<std::string> names = names_of(frame.resources, &Resource::name);
            frame.commands = commands.read(given, {.path = context.path, .names = &names});
            add_default_aspects(frame);
        },
        [](const Frame& frame, const Context& context) { return commands.write(frame.commands, context); }};
    static const Codec<Frame> whole = object<Frame>(
        {field_at<Frame>(
             "width", [](auto& one) -> auto& { return one.size.width; }, number<uint32_t>(), true),
         field_at<Frame>(
             "height", [](auto& one) -> auto& { return one.size.height; }, number<uint32_t>(), true),
         field("layers", &Frame::layers, number<uint32_t>()), field("margin", &Frame::margin, number<uint32_t>()),
         resources_field, field("render_passes", &Frame::render_passes, list(render_pass())), commands_field});
    return whole;
}

} // namespace

nlohmann::ordered_json to_json(const Frame& frame) {
    const std::vector<std::string> names = names_of(frame.resources, &Resource::name);
    return frame_codec().write(frame, {.names = &names});
}

Frame frame_from_json(const nlohmann::json& given) {
    return frame_codec().read(given, {.path = "case"});
}

std::string_view keyword_of(const Command& command) {
    static_assert(std::size(keywords) == std::variant_size_v<Command::Action>);
    return keywords[command.action.index()];
}

std::string_view name_of(Encoding encoding) {
    return encodings[static_cast<size_t>(encoding)];
}

} // namespace vksubpass
