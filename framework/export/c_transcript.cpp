#include "export/c_transcript.hpp"

#include "base/text.hpp"
#include "frame/describe.hpp"
#include "gpu/render/shaders.hpp"

#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

namespace vksubpass::exporter {
namespace {

using Style = Expression::Style;

Expression call_of(std::string head, const std::vector<std::string>& arguments) {
    Expression call = {.open = std::move(head) + "(", .close = ")", .style = Style::arguments};
    for (const std::string& argument : arguments)
        call.parts.push_back({argument});
    return call;
}

// The texels that `wanted` chooses, as whole words, up to where they begin to repeat. The others are zero.
template <class Wanted>
std::vector<uint32_t> one_period(std::span<const std::byte> texels, uint32_t texel_size, Wanted wanted) {
    const size_t count = texels.size() / texel_size, words = (texel_size + 3) / 4;
    for (const size_t period : {size_t{1}, std::min<size_t>(values::pattern_period, count), count}) {
        std::vector<uint32_t> table(period * words);
        std::vector<bool> seen(period);
        bool repeats = true;
        for (size_t index = 0; index < count && repeats; ++index) {
            if (!wanted(index))
                continue;
            uint32_t* entry = &table[index % period * words];
            repeats = !seen[index % period] || std::memcmp(entry, &texels[index * texel_size], texel_size) == 0;
            std::memcpy(entry, &texels[index * texel_size], texel_size);
            seen[index % period] = true;
        }
        if (repeats)
            return table;
    }
    return {};
}

// The files that a text includes, and those that they do.
void find_includes(std::string_view text, std::set<std::string>& found) {
    constexpr std::string_view directive = "#include \"";
    for (size_t at = 0; (at = text.find(directive, at)) != std::string_view::npos;) {
        at += directive.size();
        const std::string file(text.substr(at, text.find('"', at) - at));
        if (found.insert(file).second)
            find_includes(gpu::shader_source(file), found);
    }
}

std::string glsl_of(const ShaderModule& module) {
    std::string text = "#version 460\n#extension GL_GOOGLE_include_directive : require\n";
    for (uint32_t bits = module.variants; bits != 0; bits &= bits - 1)
        text += fmt::format("#define {}\n", variant::names[std::countr_zero(bits)]);
    if (module.access == "input_read")
        text += fmt::format("#define INPUTS {}\n#define FIRST_INPUT {}\n", module.inputs.count, module.inputs.first);
    if (module.stage == ShaderStage::fragment)
        text +=
            fmt::format("#define OUTPUTS {}\n#define FIRST_OUTPUT {}\n", module.outputs.count, module.outputs.first);
    text += gpu::shader_source(fmt::format("stages/{}.glsl", info_of(module.stage).file));
    constexpr std::string_view place = "#include ACCESS\n";
    return text.replace(text.find(place), place.size(),
                        gpu::shader_source(fmt::format("accesses/{}.glsl", module.access)));
}

} // namespace

CTranscript::CTranscript(gpu::Device& device)
    : device_(device), listening_(device.vk, [this](const Call& call) { take_call(call); }) {
    device.transcript = this;
    printer_.name_handle(device.handle, "device");
    printer_.name_handle(device.queue, "queue");
}

CTranscript::~CTranscript() {
    device_.transcript = nullptr;
}

void CTranscript::line(std::string_view text) {
    body_ += text.empty() ? "\n" : fmt::format("{:{}}{}\n", "", indent_, text);
}

void CTranscript::statement(const Expression& expression) {
    line(expression.text(indent_, indent_) + ";");
}

void CTranscript::comment(std::string_view text) {
    if (!body_.ends_with("{\n") && !body_.empty())
        line("");
    line("/* " + comment_text(one_line(text)) + " */");
}

void CTranscript::open_block(std::string_view head) {
    line("");
    line(fmt::format("{} {{", head));
    indent_ += 4;
}

void CTranscript::close_block() {
    indent_ -= 4;
    line("}");
}

void CTranscript::take_call(const Call& call) {
    const std::string_view name = call.command.name;
    // Its create info follows the device, which is a pointer too.
    if (name == "vkCreateShaderModule")
        add_shader(*static_cast<const VkShaderModuleCreateInfo* const*>(call.arguments)[1]);
    CallPrinter::Printed printed = printer_.print(call);
    if (!printed.declaration.empty()) {
        if (!body_.ends_with("*/\n") && !body_.ends_with("{\n"))
            line("");
        line(printed.declaration);
    }
    // The program's own function asks first whether the device has such images.
    if (name == "vkCreateImage")
        printed.call = {.open = "create_image(",
                        .parts = {printed.call.parts[1], printed.call.parts[3]},
                        .close = ")",
                        .style = Style::arguments};
    last_call_at_ = body_.size();
    last_call_ = printed.call;
    if (call.returned == Returned::status) {
        printed.call.open.insert(0, "CHECK(");
        printed.call.close += ")";
    }
    statement(printed.call);
}

void CTranscript::judge_last_call() {
    body_.resize(last_call_at_);
    line("judging = 1; /* the call under test */");
    statement(last_call_);
}

std::string CTranscript::add_array(std::string_view name, std::string_view suffix, std::span<const uint32_t> words,
                                   const std::string& comment) {
    const std::string identifier = printer_.identifiers.take(name, suffix);
    const std::string head = fmt::format("static const uint32_t {}[{}]", identifier, words.size());
    declarations_ += head + ";\n";
    arrays_ += fmt::format("\n{}{} = {{{}}};\n", comment.empty() ? "" : "/*\n" + comment_text(comment) + "*/\n", head,
                           hexadecimal_words(words));
    return identifier;
}

void CTranscript::add_shader(const VkShaderModuleCreateInfo& info) {
    const std::string glsl = next_shader_ ? glsl_of(*next_shader_) : "#version 450\nvoid main() {}\n";
    find_includes(glsl, included_);
    printer_.name_code(add_array(printer_.next_name, "code", {info.pCode, info.codeSize / 4}, glsl));
    next_shader_.reset();
}

std::string CTranscript::definitions() const {
    std::string text = arrays_;
    for (const std::string& file : included_)
        text += fmt::format("\n/* The shaders above include this as \"{}\".\n\n{}*/\n", file,
                            comment_text(gpu::shader_source(file)));
    return text;
}

void CTranscript::bound(std::span<const VkImage> images, bool lazily_allocated) {
    std::vector<std::string> names;
    for (VkImage image : images)
        names.push_back(printer_.name_of(image));
    statement(call_of(
        "bind_images",
        {std::to_string(names.size()), names.size() == 1 ? "&" + names[0] : "(VkImage[]){" + joined(names, ", ") + "}",
         lazily_allocated ? "VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT" : "VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT"}));
}

void CTranscript::bound(VkBuffer buffer, gpu::Mapping mapping, std::span<const std::byte> mapped) {
    const std::string name = printer_.name_of(buffer);
    if (mapping == gpu::Mapping::none) {
        line(fmt::format("bind_buffer({}, ON_DEVICE);", name));
        return;
    }
    const std::string data = printer_.identifiers.take(name + "_data", "data");
    printer_.name_memory(mapped.data(), data);
    line(fmt::format("char* const {} = bind_buffer({}, MAPPED);", data, name));
    line(fmt::format("(void){};", data));
}

void CTranscript::wrote(std::span<const std::byte> mapped, uint32_t texel_size) {
    const std::vector<uint32_t> words = one_period(mapped, texel_size, [](size_t /*texel*/) { return true; });
    const std::string array = add_array("", "input", words);
    const std::string place = printer_.place_in_memory(mapped.data());
    statement(call_of("fill", {place, std::to_string(mapped.size() / texel_size), std::to_string(texel_size), array,
                               "sizeof " + array}));
    // An instance of an acceleration structure ends with the address of another.
    VkDeviceAddress last = 0;
    if (mapped.size() == sizeof(VkAccelerationStructureInstanceKHR))
        std::memcpy(&last, &mapped[mapped.size() - sizeof(last)], sizeof(last));
    if (const std::string address = printer_.name_of_address(last); !address.empty())
        statement(call_of("memcpy", {fmt::format("{} + {}", place, mapped.size() - sizeof(last)), "&" + address,
                                     "sizeof " + address}));
}

void CTranscript::add_checks(const Program& program, const Soundness& known, const Contents& expected) {
    const Frame& frame = program.frame();
    comment("Compare");
    for (const Reading& reading : std::exchange(readings_, {})) {
        const uint32_t plane = program.steps()[reading.step].accesses[0].plane;
        const Format& format = format_of(frame, plane);
        std::vector<std::byte> texels(size_t{frame.cells()} * format.bytes);
        format.pack(expected[plane], texels.data());
        const std::array<uint32_t, 4> bits = format.significant_bits();
        const std::string mask =
            format.is_float_depth()
                ? "FLOAT_DEPTH"
                : fmt::format("BITS({:#x})", fmt::join(std::span(bits).first((format.bytes + 3) / 4), ", "));
        const size_t layer_size = size_t{frame.cells_per_layer()} * format.bytes;
        for (uint32_t layer = 0; layer < frame.layers; ++layer) {
            for (const bool in_area : {true, false}) {
                const Certainty& certainty = known.planes[plane];
                if ((!in_area && frame.margin == 0) || certainty.undefined.has(layer, in_area) ||
                    certainty.unclear.has(layer, in_area))
                    continue;
                const auto chosen = [&](size_t cell) {
                    return frame.is_in_area(static_cast<uint32_t>(cell)) == in_area;
                };
                const std::string array = add_array(
                    "expected_" + frame.resources[resource_of(plane)].name, "expected",
                    one_period(std::span(texels).subspan(layer * layer_size, layer_size), format.bytes, chosen));
                statement(
                    call_of("wrong |= differs",
                            {c_string(describe_plane(frame, plane)), reading.place, std::to_string(format.bytes),
                             std::to_string(layer), in_area ? "INSIDE" : "OUTSIDE", mask, array, "sizeof " + array}));
            }
        }
    }
}

} // namespace vksubpass::exporter
