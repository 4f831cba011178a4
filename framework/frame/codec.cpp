#include "frame/codec.hpp"

#include "base/errors.hpp"
#include "base/json.hpp"

#include <charconv>
#include <fmt/format.h>

namespace vksubpass::codec {
namespace {

constexpr size_t longest_quotation = 60;

std::optional<uint64_t> unsigned_in(std::string_view digits) {
    const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    digits.remove_prefix(hexadecimal ? 2 : 0);
    uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, hexadecimal ? 16 : 10);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

std::string quotation(std::string_view word) {
    return "'" + one_line(word.substr(0, longest_quotation)) + "'";
}

int64_t read_name(std::string_view word, const Context& context, const spec::EnumType& type) {
    if (const std::optional<uint64_t> number = unsigned_in(word))
        return static_cast<int64_t>(*number);
    std::string name(word);
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
    if (type.is_flags && name == "NONE")
        return 0;
    if (const std::optional<int64_t> value = type.value_named(name))
        return *value;
    // The 32-bit stages and accesses have the values of their 64-bit twins.
    if (type.name.ends_with('2')) {
        if (const auto value = spec::enum_type(type.name.substr(0, type.name.size() - 1)).value_named(name))
            return *value;
    }
    std::vector<std::string> valid;
    for (const spec::Enumerant& enumerant : type.enumerants)
        valid.emplace_back(name.starts_with("VK_") ? enumerant.name : enumerant.short_name);
    context.refuse(fmt::format("{} is no {}{}", quotation(word), type.name, nearest(name, valid)));
}

} // namespace

Context Context::at(std::string_view key) const {
    return {.path = path.empty() ? std::string(key) : fmt::format("{}.{}", path, key), .names = names};
}

Context Context::at(size_t index) const {
    return {.path = fmt::format("{}[{}]", path, index), .names = names};
}

void Context::refuse(const std::string& why) const {
    throw SetupError(path.empty() ? why : path + ": " + why);
}

void Context::expected(std::string_view what, const Input& given) const {
    refuse(fmt::format("expected {}, not {}", what, one_line(json_text(given).substr(0, longest_quotation))));
}

const Codec<bool>& boolean() {
    static const Codec<bool> codec = {[](const Input& given, const Context& context) {
                                          if (!given.is_boolean())
                                              context.expected("true or false", given);
                                          return given.get<bool>();
                                      },
                                      [](bool value, const Context&) { return Output(value); }};
    return codec;
}

const Codec<std::string>& text() {
    static const Codec<std::string> codec = {[](const Input& given, const Context& context) {
                                                 if (!given.is_string())
                                                     context.expected("a string", given);
                                                 return one_line(given.get<std::string>());
                                             },
                                             [](const std::string& value, const Context&) { return Output(value); }};
    return codec;
}

int64_t read_integer(const Input& given, const Context& context, int64_t lowest, int64_t highest) {
    std::optional<uint64_t> positive;
    if (given.is_number_unsigned())
        positive = given.get<uint64_t>();
    else if (given.is_string())
        positive = unsigned_in(trimmed(given.get_ref<const std::string&>()));
    else if (given.is_number_integer() && given.get<int64_t>() >= lowest && given.get<int64_t>() <= highest)
        return given.get<int64_t>();
    if (!positive || std::cmp_greater(*positive, highest))
        context.expected(fmt::format("a whole number from {} to {}", lowest, highest), given);
    return static_cast<int64_t>(*positive);
}

int64_t read_enum(const Input& given, const Context& context, std::string_view type_name, bool wide) {
    const spec::EnumType& type = spec::enum_type(type_name);
    int64_t value = 0;
    if (given.is_number_unsigned()) {
        value = static_cast<int64_t>(given.get<uint64_t>());
    } else if (given.is_array() && type.is_flags) {
        for (size_t index = 0; index < given.size(); ++index)
            value |= read_enum(given[index], context.at(index), type_name, wide);
    } else if (given.is_string() && type.is_flags) {
        for (const std::string& word : split(given.get_ref<const std::string&>(), '|'))
            value |= read_name(trimmed(word), context, type);
    } else if (given.is_string()) {
        value = read_name(trimmed(given.get_ref<const std::string&>()), context, type);
    } else {
        context.expected("a name of " + std::string(type_name), given);
    }
    if (!wide && (value < 0 || value > (type.is_flags ? UINT32_MAX : INT32_MAX)))
        context.expected("a value that fits " + std::string(type_name), given);
    return value;
}

Output write_enum(int64_t value, std::string_view type) {
    return spec::enum_type(type).short_names(value);
}

size_t read_choice(const Input& given, const Context& context, const std::vector<std::string>& names) {
    if (!given.is_string())
        context.expected("a name", given);
    const auto& word = given.get_ref<const std::string&>();
    auto found = std::ranges::find(names, word);
    if (found == names.end())
        found = std::ranges::find(names, lower_case(trimmed(word)), lower_case);
    if (found == names.end())
        context.refuse(fmt::format("{} is unknown{}", quotation(word), nearest(word, names)));
    return static_cast<size_t>(found - names.begin());
}

void check_keys(const Input& given, const Context& context, const std::vector<std::string>& keys) {
    if (!given.is_object())
        context.expected("an object", given);
    for (const auto& item : given.items()) {
        if (std::ranges::count(keys, item.key()) == 0)
            context.refuse(fmt::format("there is no field {}{}", quotation(item.key()), nearest(item.key(), keys)));
    }
}

} // namespace vksubpass::codec
