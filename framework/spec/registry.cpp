#include "spec/registry.hpp"

#include <algorithm>
#include <format>

namespace vksubpass::spec {
namespace {

struct EnumName {
    int64_t value;
    std::string_view name;
};

#include "registry_tables.inc"

std::string flag_names(uint64_t flags, std::span<const FlagInfo> table, std::string_view prefix) {
    std::string text;
    for (const FlagInfo& flag : table) {
        if ((flags & flag.bit) != 0) {
            text += '|';
            text += flag.name.substr(prefix.size(), flag.name.rfind("_BIT") - prefix.size());
            flags &= ~flag.bit;
        }
    }
    if (flags != 0)
        text += std::format("|{:#x}", flags);
    return text.empty() ? "NONE" : text.substr(1);
}

std::string enum_name(int64_t value, std::span<const EnumName> table) {
    const auto row = std::ranges::find(table, value, &EnumName::value);
    return row == table.end() ? std::to_string(value) : std::string(row->name);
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

std::string stage_names(Stages stages) {
    return flag_names(stages, stage_rows, "VK_PIPELINE_STAGE_2_");
}
std::string access_names(Accesses accesses) {
    return flag_names(accesses, access_rows, "VK_ACCESS_2_");
}
std::string dependency_flag_names(VkDependencyFlags flags) {
    return flag_names(flags, dependency_flag_rows, "VK_DEPENDENCY_");
}

std::string name_of(VkResult value) {
    return enum_name(value, names_of_VkResult);
}
std::string name_of(VkFormat value) {
    return enum_name(value, names_of_VkFormat);
}
std::string name_of(VkImageLayout value) {
    return enum_name(value, names_of_VkImageLayout);
}
std::string name_of(VkAttachmentLoadOp value) {
    return enum_name(value, names_of_VkAttachmentLoadOp);
}
std::string name_of(VkAttachmentStoreOp value) {
    return enum_name(value, names_of_VkAttachmentStoreOp);
}

} // namespace vksubpass::spec
