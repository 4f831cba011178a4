// Turns Vulkan calls into C statements, with fields by name and a variable for each handle.
#pragma once

#include "export/c_text.hpp"
#include "export/reflection.hpp"

#include <map>

namespace vksubpass::exporter {

class CallPrinter {
public:
    Identifiers identifiers;
    std::string next_name; // of what the next call makes

    // From now on, each of these is printed as that name.
    void name_handle(const void* handle, std::string name) {
        handles_[reinterpret_cast<uint64_t>(handle)] = std::move(name);
    }
    void name_memory(const std::byte* begin, std::string name) { memory_[begin] = std::move(name); }
    void name_code(std::string name) { code_ = std::move(name); }

    [[nodiscard]] std::string name_of(const void* handle) const {
        return handles_.at(reinterpret_cast<uint64_t>(handle));
    }
    // "staging_data + 4096"
    [[nodiscard]] std::string place_in_memory(const std::byte* pointer) const;
    // Empty unless it is an address that a call returned.
    [[nodiscard]] std::string name_of_address(VkDeviceAddress address) const;

    struct Printed {
        std::string declaration; // of what the call makes, if anything
        Expression call;
    };
    Printed print(const Call& call);

private:
    Expression members_of(const Structure& structure, const std::byte* object, std::string open);
    Expression member(const Structure& structure, const Member& one, const std::byte* object);
    Expression pointee(const Member& one, const std::byte* pointer, uint64_t count);
    Expression element(const Member& one, const std::byte* value);
    Expression union_member(const Structure& structure, const std::byte* object);
    [[nodiscard]] Expression scalar(const Member& one, uint64_t bits) const;
    Expression output(const Member& one, std::byte* pointer, std::string& declaration);

    std::map<uint64_t, std::string> handles_;
    std::map<const std::byte*, std::string> memory_;
    std::map<VkDeviceAddress, std::string> addresses_;
    std::map<VkDeviceSize, std::string> sizes_; // that the device gave, by the odd numbers that stand in for them
    std::string code_;
};

} // namespace vksubpass::exporter
