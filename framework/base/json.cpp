#include "base/json.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vksubpass {

using Json = nlohmann::json;

std::string json_text(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text) {
    constexpr int deepest = 32;
    // The library skips a byte order mark. Destroying a value is not recursive, but copying and printing one are.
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
