#include "export/call_printer.hpp"

#include "base/text.hpp"
#include "spec/registry.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace vksubpass::exporter {
namespace {

using Style = Expression::Style;

template <class Value>
Value read(const std::byte* place, size_t size = sizeof(Value)) {
    Value value{};
    std::memcpy(static_cast<void*>(&value), place, size);
    return value;
}

// What the program finds out for itself.
constexpr std::pair<std::string_view, std::string_view> found_at_run_time[] = {
    {"queueFamilyIndex", "queue_family"},
    {"shadingRateAttachmentTexelSize", "shading_rate_texel_size()"},
    {"spin", "spin"}};

// What a member with all bits set means.
constexpr std::pair<std::string_view, std::string_view> all_ones[] = {{"Subpass", "VK_SUBPASS_EXTERNAL"},
                                                                      {"attachment", "VK_ATTACHMENT_UNUSED"},
                                                                      {"QueueFamilyIndex", "VK_QUEUE_FAMILY_IGNORED"},
                                                                      {"Shader", "VK_SHADER_UNUSED_KHR"},
                                                                      {"range", "VK_WHOLE_SIZE"},
                                                                      {"size", "VK_WHOLE_SIZE"},
                                                                      {"levelCount", "VK_REMAINING_MIP_LEVELS"},
                                                                      {"layerCount", "VK_REMAINING_ARRAY_LAYERS"}};

// A zero says something in these, so it is printed.
bool is_always_shown(const Member& one) {
    return one.name.ends_with("Subpass") || one.name == "attachment" || one.name == "subpass" ||
           one.name.ends_with("inding") || one.type == "VkAttachmentLoadOp" || one.type == "VkAttachmentStoreOp" ||
           one.name.ends_with("Layout") || one.name == "sType" || one.name == "topology" ||
           one.name == "descriptorType" || one.name == "level";
}

// "VkImageView" gives "view".
std::string last_word(std::string_view type) {
    while (type.ends_with("KHR") || type.ends_with("EXT"))
        type.remove_suffix(3);
    return lower_case(type.substr(type.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ")));
}

Expression enumeration(std::string_view type_name, uint64_t bits) {
    const spec::EnumType& type = spec::enum_type(type_name);
    const int64_t value = type.is_flags ? static_cast<int64_t>(bits) : static_cast<int32_t>(bits);
    const std::vector<std::string> names = split(type.full_names(value), '|');
    if (names.size() == 1)
        return {names[0]};
    Expression flags = {.style = Style::alternatives};
    for (const std::string& name : names)
        flags.parts.push_back({std::string(trimmed(name))});
    return flags;
}

template <class Key>
std::string nearest_below(const std::map<Key, std::string>& names, Key key) {
    const auto& [base, name] = *std::prev(names.upper_bound(key));
    return key == base ? name : fmt::format("{} + {}", name, key - base);
}

} // namespace

std::string CallPrinter::place_in_memory(const std::byte* pointer) const {
    return nearest_below(memory_, pointer);
}

std::string CallPrinter::name_of_address(VkDeviceAddress address) const {
    const auto found = addresses_.find(address);
    return found == addresses_.end() ? "" : found->second;
}

Expression CallPrinter::scalar(const Member& one, uint64_t bits) const {
    if (one.kind == Kind::handle)
        return {bits == 0 ? "VK_NULL_HANDLE" : handles_.at(bits)};
    if (one.kind == Kind::enumeration)
        return enumeration(one.type, bits);
    if (one.kind == Kind::boolean)
        return {bits != 0 ? "VK_TRUE" : "VK_FALSE"};
    if (one.kind == Kind::floating)
        return {fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)))};
    if (one.kind == Kind::signed_integer)
        return {static_cast<int32_t>(bits) == INT32_MIN ? "INT32_MIN" : std::to_string(static_cast<int32_t>(bits))};
    if (one.kind == Kind::device_address && bits != 0)
        return {nearest_below(addresses_, bits)};
    if (const auto given = sizes_.find(bits); one.kind == Kind::device_size && given != sizes_.end())
        return {given->second};
    if (one.name == "timeout")
        return {"TIMEOUT"};
    if (one.name == "codeSize")
        return {"sizeof " + code_};
    for (const auto& [ending, name] : all_ones) {
        if (bits == ~uint64_t{0} >> (64 - 8 * one.size) && one.name.ends_with(ending))
            return {std::string(name)};
    }
    const bool is_pattern = one.name.find("Mask") != std::string_view::npos || one.name == "forms" ||
                            one.name == "reference" || bits > 9'999'999;
    return {is_pattern && bits > 9 ? fmt::format("{:#x}", bits) : std::to_string(bits)};
}

// Any member of a union of numbers gives the same bits. This chooses the one that reads best.
Expression CallPrinter::union_member(const Structure& structure, const std::byte* object) {
    std::string_view chosen = structure.members[0].name;
    // Zero, or a positive number from 2^-15 up to 512.
    const auto is_ordinary_float = [](uint32_t word) {
        return word == 0 || (word >> 24 >= 0x38 && word >> 24 <= 0x43);
    };
    if (structure.name.starts_with("VkClear")) {
        const auto words = read<std::array<uint32_t, 4>>(object);
        const bool is_depth =
            words[0] < 0x3f800000 && is_ordinary_float(words[0]) && words[1] < 256 && (words[2] | words[3]) == 0;
        chosen = structure.name == "VkClearValue"                ? (is_depth ? "depthStencil" : "color")
                 : std::ranges::all_of(words, is_ordinary_float) ? "float32"
                                                                 : "uint32";
    } else if (structure.name == "VkAccelerationStructureGeometryDataKHR") {
        chosen = read<VkStructureType>(object) == VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR
                     ? "instances"
                     : chosen;
    }
    Expression value = member(structure, *std::ranges::find(structure.members, chosen, &Member::name), object);
    value.open.insert(0, fmt::format(".{} = ", chosen));
    return value;
}

Expression CallPrinter::members_of(const Structure& structure, const std::byte* object, std::string open) {
    Expression all = {.open = std::move(open), .close = "}"};
    const bool is_union = structure.members.size() > 1 && structure.members[1].offset == 0;
    if (is_union) {
        all.parts.push_back(union_member(structure, object));
        return all;
    }
    for (const Member& one : structure.members) {
        Expression value = member(structure, one, object);
        const bool zero = one.kind == Kind::enumeration && one.pointers == 0 && one.count == 0
                              ? read<uint64_t>(object + one.offset, one.size) == 0
                              : value.is_zero();
        if (zero && !(is_always_shown(one) && one.kind != Kind::handle && one.pointers == 0))
            continue;
        value.open.insert(0, fmt::format(".{} = ", one.name));
        all.parts.push_back(std::move(value));
    }
    if (all.parts.empty())
        all.parts = {{"0"}};
    return all;
}

Expression CallPrinter::element(const Member& one, const std::byte* value) {
    if (one.kind == Kind::structure)
        return members_of(structure_number(one.structure), value, "{");
    return scalar(one, read<uint64_t>(value, one.size));
}

Expression CallPrinter::pointee(const Member& one, const std::byte* pointer, uint64_t count) {
    if (one.name == "pNext") {
        const Structure& chained = structure_of_type(read<VkStructureType>(pointer));
        return members_of(chained, pointer, fmt::format("&({}){{", chained.name));
    }
    if (one.name == "pValues")
        return members_of(push_constant_structure(), pointer, "&(Parameters){");
    if (one.name == "pCode")
        return {code_};
    if (one.kind == Kind::character)
        return {c_string(reinterpret_cast<const char*>(pointer))};
    if (one.pointers == 2) {
        Member inner = one;
        inner.pointers = 1;
        return {.open = fmt::format("(const {}*[]){{", one.type),
                .parts = {pointee(inner, read<const std::byte*>(pointer), 1)},
                .close = "}"};
    }
    if (count == 1 && one.kind == Kind::structure)
        return members_of(structure_number(one.structure), pointer, fmt::format("&({}){{", one.type));
    if (count == 1 && one.kind == Kind::handle)
        return {"&" + element(one, pointer).open};
    const bool are_flags = one.kind == Kind::enumeration && spec::enum_type(one.type).is_flags;
    Expression array = {.open = fmt::format("({}[]){{", are_flags ? "VkFlags" : one.type), .close = "}"};
    for (uint64_t index = 0; index < count; ++index)
        array.parts.push_back(element(one, pointer + index * one.size));
    return array;
}

Expression CallPrinter::member(const Structure& structure, const Member& one, const std::byte* object) {
    const std::byte* value = object + one.offset;
    for (const auto& [name, expression] : found_at_run_time) {
        if (one.name == name && (name != "spin" || read<uint32_t>(value) != 0))
            return {std::string(expression)};
    }
    if (one.count != 0) {
        Expression array = {.open = "{", .close = "}"};
        for (uint32_t index = 0; index < one.count; ++index)
            array.parts.push_back(element(one, value + index * one.size));
        while (array.parts.size() > 1 && array.parts.back().is_zero())
            array.parts.pop_back();
        return array;
    }
    if (one.pointers == 0)
        return element(one, value);
    const auto* pointer = read<const std::byte*>(value);
    const Member* length = one.length >= 0 ? &structure.members[one.length] : nullptr;
    const uint64_t count = length != nullptr ? read<uint64_t>(object + length->offset, length->size) : 1;
    return pointer == nullptr || count == 0 ? Expression{"NULL"} : pointee(one, pointer, count);
}

Expression CallPrinter::output(const Member& one, std::byte* pointer, std::string& declaration) {
    if (one.kind == Kind::bytes)
        return {place_in_memory(pointer)};
    const std::string name =
        identifiers.take(std::exchange(next_name, ""), one.kind == Kind::handle ? last_word(one.type) : "sizes");
    if (one.kind == Kind::handle) {
        handles_[read<uint64_t>(pointer)] = name;
        declaration = fmt::format("{} {};", one.type, name);
        return {"&" + name};
    }
    const Structure& answer = structure_number(one.structure);
    declaration =
        fmt::format("{} {} = {{.sType = {}}};", one.type, name, enumeration("VkStructureType", answer.type).open);
    for (const Member& size : answer.members) {
        if (size.kind != Kind::device_size)
            continue;
        // The real device gives other sizes. An odd number in the place of each shows where the executor passes it on.
        const VkDeviceSize stand_in = 1001 + 2 * sizes_.size();
        std::memcpy(pointer + size.offset, &stand_in, sizeof(stand_in));
        sizes_[stand_in] = fmt::format("{}.{}", name, size.name);
    }
    return {"&" + name};
}

CallPrinter::Printed CallPrinter::print(const Call& call) {
    const auto* arguments = static_cast<const std::byte*>(call.arguments);
    const std::string_view name = call.command.name;
    const bool of_extension = name.ends_with("KHR") || name.ends_with("EXT");
    Printed printed = {.call = {.open = of_extension ? fmt::format("COMMAND({})(", name) : fmt::format("{}(", name),
                                .close = ")",
                                .style = Style::arguments}};
    for (const Member& one : call.command.members)
        printed.call.parts.push_back(one.is_output
                                         ? output(one, read<std::byte*>(arguments + one.offset), printed.declaration)
                                         : member(call.command, one, arguments));
    if (call.returned == Returned::address) {
        // The structure's last member is the object whose address is asked for.
        const std::string& object = printed.call.parts[1].parts.back().open;
        addresses_[call.address] = identifiers.take(object.substr(object.rfind(' ')), "address");
        printed.call.open.insert(0, fmt::format("const VkDeviceAddress {} = ", addresses_[call.address]));
    }
    return printed;
}

} // namespace vksubpass::exporter
