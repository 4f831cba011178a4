#include "base/json.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace vksubpass {

using Json = nlohmann::json;

namespace {

constexpr size_t line_length = 116;
constexpr size_t on_one_line = ~size_t{0}; // as an indent

void write_pretty(std::string& text, const nlohmann::ordered_json& value, size_t indent) {
    std::string flat;
    const bool is_list = value.is_array();
    const auto write_items = [&](std::string& into, const std::string& separator, auto write_item) {
        bool first = true;
        for (const auto& item : value.items()) {
            into += std::exchange(first, false) ? "" : separator;
            into += is_list ? "" : nlohmann::ordered_json(item.key()).dump() + ": ";
            write_item(item.value());
        }
    };
    if (!value.is_structured()) {
        text += value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
        return;
    }
    write_items(flat, ", ", [&](const nlohmann::ordered_json& item) { write_pretty(flat, item, on_one_line); });
    text += is_list ? '[' : '{';
    const size_t column = text.size() - (text.rfind('\n') + 1);
    if (indent == on_one_line || column + flat.size() < line_length) {
        text += flat;
    } else {
        const std::string line = "\n" + std::string(indent + 2, ' ');
        text += line;
        write_items(text, "," + line,
                    [&](const nlohmann::ordered_json& item) { write_pretty(text, item, indent + 2); });
        text += "\n" + std::string(indent, ' ');
    }
    text += is_list ? ']' : '}';
}

} // namespace

std::string pretty_json(const nlohmann::ordered_json& json) {
    std::string text;
    write_pretty(text, json, 0);
    return text + "\n";
}

std::string json_text(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text) {
    constexpr int deepest = 32;
    // Parsing and destroying a value are not recursive, but copying and printing one are.
    Json json = Json::parse(text);
    std::vector<std::pair<const Json*, int>> pending{{&json, 0}};
    while (!pending.empty()) {
        const auto [value, depth] = pending.back();
        pending.pop_back();
        if (depth > deepest)
            throw std::runtime_error("it is nested more than " + std::to_string(deepest) + " deep");
        for (const Json& member : *value)
            if (member.is_structured())
                pending.emplace_back(&member, depth + 1);
    }
    return json;
}

// Here, because the JSON library is what validates UTF-8.
std::string printable(std::string_view text) {
    std::string clean(text);
    if (std::ranges::any_of(clean, [](unsigned char byte) { return byte > 0x7f; }))
        clean = Json::parse(json_text(clean));
    std::erase(clean, '\r');
    std::ranges::replace_if(
        clean, [](unsigned char byte) { return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f; }, '?');
    for (const char* barred_from_xml : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
        for (size_t at = 0; (at = clean.find(barred_from_xml, at)) != std::string::npos;)
            clean.replace(at, 3, "\xef\xbf\xbd");
    return clean;
}

} // namespace vksubpass
