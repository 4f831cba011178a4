#include "export/preamble.hpp"

#include "base/text.hpp"
#include "export/c_text.hpp"
#include "export/reflection.hpp"
#include "frame/describe.hpp"
#include "gpu/validation_layer.hpp"

#include <fmt/format.h>
#include <map>

namespace vksubpass::exporter {
namespace {

constexpr char common_helpers[] = {
#include "common.c.in.inc"
    0};
constexpr char driver_helpers[] = {
#include "driver.c.in.inc"
    0};
constexpr char layer_helpers[] = {
#include "layer.c.in.inc"
    0};

constexpr std::string_view includes =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <vulkan/vulkan.h>\n";

constexpr std::string_view shading_rate_helper = R"(
VkExtent2D shading_rate_texel_size(void) {
    return PROPERTIES(VkPhysicalDeviceFragmentShadingRatePropertiesKHR,
                      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR)
        ->minFragmentShadingRateAttachmentTexelSize;
}
)";

std::string type_name(VkStructureType type) {
    return spec::enum_type("VkStructureType").full_names(type);
}

std::string push_constant_type() {
    std::string text = "\n/* The push constants; the shaders' shared.h explains them. */\ntypedef struct {\n";
    for (const Member& member : push_constant_structure().members)
        text += fmt::format("    {} {}{};\n", member.type, member.name,
                            member.count != 0 ? fmt::format("[{}]", member.count) : "");
    return text + "} Parameters;\n";
}

std::string frame_helpers(const Features& features) {
    return push_constant_type() +
           std::string(features.has(Feature::attachmentFragmentShadingRate) ? shading_rate_helper : "");
}

std::string string_list(std::string_view name, const std::vector<std::string>& items) {
    Expression list = {.open = fmt::format("static const char* const {}[] = {{", name), .close = "}"};
    for (const std::string& item : items)
        list.parts.push_back({c_string(item)});
    list.parts.push_back({"NULL"});
    return list.text(0, 0) + ";\n";
}

Expression feature_chain(const Features& features) {
    std::map<VkStructureType, std::vector<Expression>> switches;
    for (const Feature feature : features.list()) {
        if (const FeatureInfo& info = info_of(feature); info.size != 0)
            switches[info.structure].push_back({fmt::format(".{} = VK_TRUE", info.name)});
    }
    constexpr VkStructureType head = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (std::vector<Expression>& core = switches[head]; !core.empty())
        core = {{.open = ".features = {", .parts = core, .close = "}"}};
    std::optional<Expression> chain;
    const auto add = [&](VkStructureType type) {
        Expression link = {.open = fmt::format("&({}){{", feature_structure_name(type)),
                           .parts = {{".sType = " + type_name(type)}},
                           .close = "}"};
        link.parts.insert(link.parts.end(), switches[type].begin(), switches[type].end());
        if (chain) {
            chain->open.insert(0, ".pNext = ");
            link.parts.push_back(*chain);
        }
        chain = std::move(link);
    };
    for (const auto& [type, own] : switches) {
        if (type != head)
            add(type);
    }
    add(head);
    return *chain;
}

} // namespace

std::string summary(const Program& program) {
    std::string text;
    for (const Step& step : program.steps()) {
        if (!Program::is_under_test(step) || (step.accesses.empty() && step.command.label.empty()))
            continue;
        std::vector<std::string> accesses;
        accesses.reserve(step.accesses.size());
        for (const PlaneAccess& access : step.accesses)
            accesses.push_back((access.writes ? "writes " : "reads ") + describe_plane(program.frame(), access.plane));
        text += fmt::format("{}{}{}\n", describe(program, step), accesses.empty() ? "" : ": ", joined(accesses, ", "));
    }
    for (const spec::RenderPass& pass : program.frame().render_passes) {
        for (const spec::Dependency& dependency : pass.dependencies)
            text += "dependency " + spec::describe(dependency) + "\n";
    }
    return text;
}

std::string head_comment(std::string_view name, Target target, std::string_view description) {
    const std::string_view subject = target == Target::driver ? "driver" : "validation layer";
    return fmt::format(
        "/*\n{}, exported by vksubpass.\n\n{}\n    cc -std=c11 main.c -lvulkan && ./a.out\n\n"
        "It exits 0 where the {} is right, 1 where it is wrong, and 77 where something is lacking.\n*/\n",
        comment_text(one_line(name)), comment_text(indented(description, "    ")), subject);
}

std::string driver_preamble(const std::string& head, const Frame& frame, const Features& features) {
    const VkOffset2D corner = frame.render_area().offset;
    return fmt::format("{}{}\nenum {{ WIDTH = {}, HEIGHT = {}, AREA_X = {}, AREA_Y = {} }};\n{}\n{}{}", head, includes,
                       frame.size.width, frame.size.height, corner.x, corner.y, +common_helpers, +driver_helpers,
                       frame_helpers(features));
}

std::string layer_preamble(const std::string& head, const Features& features, const LayerExpectation& expected) {
    std::string text = fmt::format("{}#define _POSIX_C_SOURCE 200809L /* for setenv */\n{}\n", head, includes);
    text += "/* The layer must report one of those that are due, and nothing but those and the tolerated ones. */\n";
    text += string_list("due", expected.due) + string_list("tolerated", expected.tolerated);
    text += fmt::format("enum {{ SYNCHRONIZATION_VALIDATION = {:d}, STOPS_CALLS = {:d}, "
                        "NULL_DRIVER_VIEWS = {} }};\n",
                        expected.synchronization, !expected.synchronization, expected.null_driver_views);
    text += "static const char* const layer_settings[][2] = {\n";
    for (const auto& [name, value] : gpu::validation_settings())
        text += fmt::format("    {{{}, {}}},\n", c_string(name), c_string(value));
    return text + fmt::format("}};\n\n{}\n{}{}", +common_helpers, +layer_helpers,
                              expected.synchronization ? frame_helpers(features) : "");
}

std::string device_creation(const Features& features, VkQueueFlags queue) {
    const std::string universal = "VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT";
    const std::vector<std::string_view> extensions = extensions_for(features, VK_API_VERSION_1_3);
    Expression names = {.open = "(const char*[]){", .close = "}"};
    for (const std::string_view extension : extensions)
        names.parts.push_back({c_string(extension)});
    const Expression call = {.open = "create_device(",
                             .parts = {{queue == 0 ? universal : spec::enum_type("VkQueueFlagBits").full_names(queue)},
                                       {queue == 0 ? universal : "~0u"},
                                       feature_chain(features),
                                       {std::to_string(extensions.size())},
                                       extensions.empty() ? Expression{"NULL"} : names},
                             .close = ");",
                             .style = Expression::Style::arguments};
    return call.text(4, 4) + (features.has(Feature::bufferDeviceAddress) ? "\n    with_device_addresses = 1;" : "");
}

std::string limit_requirement(std::string_view structure, VkStructureType type, std::string_view member,
                              std::string_view comparison, uint32_t value) {
    const std::string holder = type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2
                                   ? "properties.limits."
                                   : fmt::format("PROPERTIES({}, {})\n        ->", structure, type_name(type));
    return fmt::format("require({0}{1} {2} {3}, \"{1} {2} {3}\");", holder, member, comparison, value);
}

// [VUID-VkImageCreateInfo-fragmentDensityMapOffset-06514] and its twin for the height
std::string density_map_requirement(Size size) {
    return fmt::format(R"(const VkExtent2D density_texel = PROPERTIES(VkPhysicalDeviceFragmentDensityMapPropertiesEXT,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_DENSITY_MAP_PROPERTIES_EXT)->minFragmentDensityTexelSize;
    require(({0} - 1) * density_texel.width < properties.limits.maxFramebufferWidth &&
            ({1} - 1) * density_texel.height < properties.limits.maxFramebufferHeight,
            "a density map of {0}x{1} texels");)",
                       size.width, size.height);
}

} // namespace vksubpass::exporter
