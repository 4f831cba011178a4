// The registry's tables of stages, accesses and names, generated from vk.xml at build time.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vulkan/vulkan_core.h>

namespace vksubpass::spec {

using Stages = VkPipelineStageFlags2;
using Accesses = VkAccessFlags2;

// What makes a flag a valid value: a core version (0 for none), or any one of some comma-separated extensions.
struct Availability {
    uint32_t version = 0;
    std::string_view extensions;

    [[nodiscard]] constexpr bool exists() const { return version != 0 || !extensions.empty(); }
};

struct FlagInfo {
    std::string_view name;
    uint64_t bit;
    uint64_t equivalent; // the flags that a compound one stands for
    Stages supported_by; // of an access; 0 where any stage will do
    uint64_t queues;     // of a stage, any one of these VkQueueFlags; 0 where any queue will do
    Stages earlier;      // of a stage, those logically before it
    Stages later;
    Availability wide;   // as a 64-bit flag
    Availability legacy; // as a 32-bit flag
};

std::span<const FlagInfo> stage_table();
std::span<const FlagInfo> access_table();
std::span<const FlagInfo> dependency_flag_table();

struct Enumerant {
    int64_t value;               // a flag's bit 63 is the sign
    std::string_view name;       // "VK_IMAGE_USAGE_SAMPLED_BIT"
    std::string_view short_name; // "SAMPLED": without the type's prefix, and for a flag without _BIT and what follows
};

// An enum or FlagBits type.
struct EnumType {
    std::string_view name;
    bool is_flags;
    std::span<const Enumerant> enumerants; // the aliases come last

    // Null for a value that has no name.
    [[nodiscard]] const Enumerant* find(int64_t value) const;
    // Takes a full or a short name, of a value or of an alias.
    [[nodiscard]] std::optional<int64_t> value_named(std::string_view text) const;
    // "LOAD", or for flags "SAMPLED|STORAGE". No bits give "NONE". What has no name is given as a number.
    [[nodiscard]] std::string short_names(int64_t value) const;
    // The same as a C expression: "VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT", or a number.
    [[nodiscard]] std::string full_names(int64_t value) const;
};

// Any type in the registry, such as "VkFormat" or "VkPipelineStageFlagBits2". Throws std::logic_error for another name.
const EnumType& enum_type(std::string_view name);

// "VERTEX_SHADER|FRAGMENT_SHADER": no prefix, _BIT or vendor. No bits give "NONE", unknown ones hexadecimal.
std::string stage_names(Stages stages);
std::string access_names(Accesses accesses);
std::string dependency_flag_names(VkDependencyFlags flags);

std::string name_of(VkResult value);
std::string name_of(VkFormat value);
std::string name_of(VkImageLayout value);
std::string name_of(VkAttachmentLoadOp value);
std::string name_of(VkAttachmentStoreOp value);

} // namespace vksubpass::spec
