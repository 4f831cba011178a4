// Codecs: one description of a type serves to read it from JSON and to write it.
// A field at its default is left out, and an error names its place in the file and the nearest valid name.
#pragma once

#include "base/text.hpp"
#include "spec/render_pass.hpp"

#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

namespace vksubpass::codec {

using Input = nlohmann::json;
using Output = nlohmann::ordered_json;

// Where a value stands in the file, and the names that it may refer to.
struct Context {
    std::string path;
    const std::vector<std::string>* names = nullptr;

    [[nodiscard]] Context at(std::string_view key) const;
    [[nodiscard]] Context at(size_t index) const;
    // Throws SetupError.
    [[noreturn]] void refuse(const std::string& why) const;
    [[noreturn]] void expected(std::string_view what, const Input& given) const;
};

template <class Type>
struct Codec {
    std::function<Type(const Input&, const Context&)> read;
    std::function<Output(const Type&, const Context&)> write;
};

const Codec<bool>& boolean();
const Codec<std::string>& text();

// A number, or one in a string, which may be hexadecimal.
int64_t read_integer(const Input& given, const Context& context, int64_t lowest, int64_t highest);
// A name of the registry's type, with or without its prefix and in any letter case, or a number.
// Flags are joined by "|", or listed in an array.
int64_t read_enum(const Input& given, const Context& context, std::string_view type, bool wide);
Output write_enum(int64_t value, std::string_view type);
// The index of a name, in any letter case.
size_t read_choice(const Input& given, const Context& context, const std::vector<std::string>& names);
// Refuses anything but an object with those keys at most.
void check_keys(const Input& given, const Context& context, const std::vector<std::string>& keys);

template <class Integer>
Codec<Integer> number() {
    using Limits = std::numeric_limits<Integer>;
    return {[](const Input& given, const Context& context) {
                return static_cast<Integer>(read_integer(given, context, Limits::min(), Limits::max()));
            },
            [](Integer value, const Context&) { return Output(value); }};
}

template <class Value>
Codec<Value> vulkan(std::string_view type) {
    return {[type](const Input& given, const Context& context) {
                return static_cast<Value>(read_enum(given, context, type, sizeof(Value) == 8));
            },
            [type](Value value, const Context&) { return write_enum(static_cast<int64_t>(value), type); }};
}

// An enum of ours, with a name for each of its values in order.
template <class Enum>
Codec<Enum> choice(const std::vector<std::string>& names) {
    return {[names](const Input& given, const Context& context) {
                return static_cast<Enum>(read_choice(given, context, names));
            },
            [names](Enum value, const Context&) { return Output(names[static_cast<size_t>(value)]); }};
}

template <class Item>
Codec<std::vector<Item>> list(const Codec<Item>& item) {
    return {[item](const Input& given, const Context& context) {
                if (!given.is_array())
                    context.expected("a list", given);
                std::vector<Item> items;
                for (const Input& one : given)
                    items.push_back(item.read(one, context.at(items.size())));
                return items;
            },
            [item](const std::vector<Item>& items, const Context& context) {
                Output written = Output::array();
                for (const Item& one : items)
                    written.push_back(item.write(one, context));
                return written;
            }};
}

// For a field whose default is no value.
template <class Value>
Codec<std::optional<Value>> present(const Codec<Value>& value) {
    return {[value](const Input& given, const Context& context) { return std::optional(value.read(given, context)); },
            [value](const std::optional<Value>& held, const Context& context) { return value.write(*held, context); }};
}

template <class Object>
struct Field {
    std::string key;
    std::function<void(Object&, const Input&, const Context&)> read;
    std::function<Output(const Object&, const Context&)> write; // gives null at the default
};

// `place` leads from the object to the value: a member pointer, or a generic lambda that returns a reference.
template <class Object, class Value, class Place>
Field<Object> field_at(std::string key, Place place, Codec<Value> codec, bool always = false) {
    return {std::move(key),
            [place, read = std::move(codec.read)](Object& object, const Input& given, const Context& context) {
                std::invoke(place, object) = read(given, context);
            },
            [place, always, write = std::move(codec.write)](const Object& object, const Context& context) {
                static const Object defaults{};
                const Value& value = std::invoke(place, object);
                return !always && value == std::invoke(place, defaults) ? Output() : write(value, context);
            }};
}

template <class Object, class Value>
Field<Object> field(std::string key, Value Object::* member, Codec<Value> codec, bool always = false) {
    return field_at<Object, Value>(std::move(key), member, std::move(codec), always);
}

// Fields are read in the order in which they are listed.
template <class Object>
Codec<Object> object(const std::vector<Field<Object>>& fields) {
    std::vector<std::string> keys;
    keys.reserve(fields.size());
    for (const Field<Object>& one : fields)
        keys.push_back(one.key);
    return {[fields, keys](const Input& given, const Context& context) {
                check_keys(given, context, keys);
                Object value{};
                for (const Field<Object>& one : fields) {
                    if (const auto found = given.find(one.key); found != given.end())
                        one.read(value, *found, context.at(one.key));
                }
                return value;
            },
            [fields](const Object& value, const Context& context) {
                Output written = Output::object();
                for (const Field<Object>& one : fields) {
                    if (Output part = one.write(value, context); !part.is_null())
                        written[one.key] = std::move(part);
                }
                return written;
            }};
}

const Codec<spec::Stages>& stages();
const Codec<spec::Accesses>& accesses();
const Codec<VkImageLayout>& layout();
const Codec<VkSampleCountFlagBits>& sample_count();
const Codec<spec::Masks>& masks();
const Codec<spec::RenderPass>& render_pass();

// The four masks as fields of the object that holds them.
template <class Object>
std::vector<Field<Object>> with_masks(std::vector<Field<Object>> fields, spec::Masks Object::* member, size_t place) {
    fields.insert(
        fields.begin() + static_cast<ptrdiff_t>(place),
        {field_at<Object>(
             "src_stage_mask", [member](auto& one) -> auto& { return (one.*member).src.stages; }, stages()),
         field_at<Object>(
             "src_access_mask", [member](auto& one) -> auto& { return (one.*member).src.accesses; }, accesses()),
         field_at<Object>(
             "dst_stage_mask", [member](auto& one) -> auto& { return (one.*member).dst.stages; }, stages()),
         field_at<Object>(
             "dst_access_mask", [member](auto& one) -> auto& { return (one.*member).dst.accesses; }, accesses())});
    return fields;
}

} // namespace vksubpass::codec
