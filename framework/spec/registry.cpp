#include "spec/registry.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

namespace vksubpass::spec {
namespace {

#include "registry_tables.inc"

// Each set bit by its name, and last, in hexadecimal, those that have none.
std::string flag_names(const EnumType& type, uint64_t flags, std::string_view Enumerant::* name,
                       std::string_view separator) {
    std::string text;
    uint64_t unnamed = 0;
    for (; flags != 0; flags &= flags - 1) {
        const uint64_t bit = flags & ~(flags - 1);
        if (const Enumerant* flag = type.find(static_cast<int64_t>(bit)))
            text.append(separator).append(flag->*name);
        else
            unnamed |= bit;
    }
    if (unnamed != 0)
        text += std::format("{}{:#x}", separator, unnamed);
    return text.substr(separator.size());
}

} // namespace

std::span<const FlagInfo> stage_table() {
    return stage_rows;
}
std::span<const FlagInfo> access_table() {
    return access_rows;
}
std::span<const FlagInfo> dependency_flag_table() {
    return dependency_flag_rows;
}

const Enumerant* EnumType::find(int64_t value) const {
    const auto row = std::ranges::find(enumerants, value, &Enumerant::value);
    return row == enumerants.end() ? nullptr : &*row;
}

std::optional<int64_t> EnumType::value_named(std::string_view text) const {
    const auto row = std::ranges::find_if(
        enumerants, [&](const Enumerant& enumerant) { return enumerant.name == text || enumerant.short_name == text; });
    return row == enumerants.end() ? std::nullopt : std::optional(row->value);
}

std::string EnumType::short_names(int64_t value) const {
    if (is_flags)
        return value == 0 ? "NONE" : flag_names(*this, value, &Enumerant::short_name, "|");
    const Enumerant* row = find(value);
    return row == nullptr ? std::to_string(value) : std::string(row->short_name);
}

std::string EnumType::full_names(int64_t value) const {
    if (const Enumerant* row = find(value))
        return std::string(row->name);
    return is_flags && value != 0 ? flag_names(*this, value, &Enumerant::name, " | ") : std::to_string(value);
}

const EnumType& enum_type(std::string_view name) {
    const auto* row = std::ranges::lower_bound(enum_types, name, {}, &EnumType::name);
    if (row == std::end(enum_types) || row->name != name)
        throw std::logic_error(std::format("the registry has no enumerated type {}", name));
    return *row;
}

std::string stage_names(Stages stages) {
    return enum_type("VkPipelineStageFlagBits2").short_names(static_cast<int64_t>(stages));
}
std::string access_names(Accesses accesses) {
    return enum_type("VkAccessFlagBits2").short_names(static_cast<int64_t>(accesses));
}
std::string dependency_flag_names(VkDependencyFlags flags) {
    return enum_type("VkDependencyFlagBits").short_names(flags);
}

std::string name_of(VkResult value) {
    return enum_type("VkResult").full_names(value);
}
std::string name_of(VkFormat value) {
    return enum_type("VkFormat").full_names(value);
}
std::string name_of(VkImageLayout value) {
    return enum_type("VkImageLayout").full_names(value);
}
std::string name_of(VkAttachmentLoadOp value) {
    return enum_type("VkAttachmentLoadOp").full_names(value);
}
std::string name_of(VkAttachmentStoreOp value) {
    return enum_type("VkAttachmentStoreOp").full_names(value);
}

} // namespace vksubpass::spec
