#include "cases/known_defects.hpp"

#include "cases/saved_case.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

constexpr std::string_view kind_names[] = {"wrong answer", "missing feature", "documented limit"};

struct File {
    std::string_view folder;
    std::string_view name;
    std::string_view text;
};

constexpr File files[] = {
#include "defect_files.inc"
};

KnownDefect read_defect(const File& file) {
    const nlohmann::json json = nlohmann::json::parse(file.text).at("defect");
    const auto* kind = std::ranges::find(kind_names, json.at("kind").get<std::string>());
    if (kind == std::end(kind_names))
        throw std::logic_error("the defect " + std::string(file.name) + " is of an unknown kind");
    return {.name = std::string(file.name),
            .kind = static_cast<KnownDefect::Kind>(kind - kind_names),
            .title = json.at("title"),
            .signs = json.at("signs"),
            .text = file.text};
}

} // namespace

std::string KnownDefect::case_name() const {
    std::string text = std::string(defect_suite) + "." + name;
    std::ranges::replace(text, '-', '_');
    return text;
}

std::unique_ptr<Specimen> KnownDefect::input() const {
    return parse_saved_case(text).specimen;
}

bool KnownDefect::shows_in(const Facts& facts) const {
    const auto holds = [&](const Sign::value_type& wanted) {
        return std::ranges::any_of(facts, [&](const auto& fact) {
            return fact.first == wanted.first && std::ranges::count(wanted.second, fact.second) != 0;
        });
    };
    return std::ranges::any_of(signs, [&](const Sign& sign) { return std::ranges::all_of(sign, holds); });
}

std::span<const KnownDefect> known_defects() {
    static const std::vector<KnownDefect> all = [] {
        std::vector<KnownDefect> read;
        std::ranges::transform(files, std::back_inserter(read), read_defect);
        std::ranges::sort(read, {}, &KnownDefect::name);
        return read;
    }();
    return all;
}

std::string_view name_of(KnownDefect::Kind kind) {
    return kind_names[static_cast<size_t>(kind)];
}

} // namespace vksubpass
