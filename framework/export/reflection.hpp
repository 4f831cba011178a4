// The members of Vulkan's structures and the parameters of its commands, generated from vk.xml at build time.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <volk.h>

namespace vksubpass::exporter {

enum class Kind {
    unsigned_integer,
    signed_integer,
    floating,
    boolean,
    device_size,
    device_address,
    character,
    bytes,
    enumeration, // or flags
    handle,
    structure,
};

struct Member {
    std::string_view name;
    Kind kind;
    std::string_view type; // of flags, that of their bits
    uint32_t structure;    // for structure_number()
    uint32_t offset;
    uint32_t size;  // of one element
    uint32_t count; // of the elements of an array within the structure; 0 for any other member
    uint32_t pointers;
    int32_t length; // the member that counts what a pointer leads to, or -1
    bool is_output;
};

// The parameters of a command are described as a structure of its name.
struct Structure {
    std::string_view name;
    VkStructureType type;
    std::span<const Member> members;
};

const Structure& structure_number(uint32_t number);
// Throws std::logic_error for one that is not known.
const Structure& structure_of_type(VkStructureType type);
const Structure& push_constant_structure();
std::string_view feature_structure_name(VkStructureType type);

enum class Returned { nothing, status, address };

struct Call {
    const Structure& command;
    const void* arguments;
    Returned returned;
    VkDeviceAddress address;
};

// While it lives, each call through the table is reported once it has been made. There can be one at a time.
class Listening {
public:
    Listening(VolkDeviceTable& table, std::function<void(const Call&)> on_call);
    ~Listening();
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;

private:
    VolkDeviceTable& table_;
};

} // namespace vksubpass::exporter
