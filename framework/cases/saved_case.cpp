#include "cases/saved_case.hpp"

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 2;
constexpr size_t largest_file = 4 * mebibyte;

const Generator& generator_for(const Json& json, std::optional<Target> target) {
    const Json kind = json.value("kind", Json("render"));
    if (!kind.is_string())
        throw SetupError("its kind is not a name");
    const Generator& named = generator_of(lower_case(kind.get<std::string>()));
    if (named.target == target.value_or(named.target))
        return named;
    if (named.counterpart.empty())
        throw SetupError("a case of the kind '" + std::string(named.kind) + "' is for the " +
                         std::string(name_of(named.target)) + " alone");
    return generator_of(named.counterpart);
}

SavedCase saved_case_from(const Json& json, std::optional<Target> target) {
    for (const char* key : {"format", "case"}) {
        if (!json.contains(key))
            throw SetupError(std::string("it is not a saved case: it has no \"") + key + "\"");
    }
    const Json& format = json["format"];
    if (format != 1 && format != format_version)
        throw SetupError("its format is " + json_text(format) + ", and this program reads formats 1 and 2");
    const std::vector<std::string> keys = {"format", "kind", "seed", "comment", "reason", "defect", "case"};
    for (const auto& item : json.items()) {
        if (format != 1 && std::ranges::count(keys, item.key()) == 0)
            throw SetupError("there is no field '" + one_line(item.key().substr(0, 60)) + "'" +
                             nearest(item.key(), keys));
    }
    const Json seed = json.value("seed", Json(1U));
    if (!seed.is_number_unsigned())
        throw SetupError("its seed is not a whole number from 0 to 2^64 - 1");
    const Generator& generator = generator_for(json, target);
    const auto& load = format == 1 && generator.load_format1 ? generator.load_format1 : generator.load;
    return {.generator = &generator, .specimen = load(json["case"]), .seed = seed};
}

} // namespace

const Generator& generator_of(std::string_view kind) {
    std::vector<std::string> kinds;
    for (const Generator& generator : generators()) {
        if (generator.kind == kind)
            return generator;
        kinds.emplace_back(generator.kind);
    }
    throw SetupError("unknown kind '" + std::string(kind) + "'" + nearest(kind, kinds));
}

std::string saved_case_text(const Generator& generator, const Specimen& specimen, uint64_t seed,
                            const Result& failure) {
    nlohmann::ordered_json json = {{"format", format_version}, {"kind", generator.kind}, {"seed", seed}};
    if (!failure.reason.empty())
        json["reason"] = printable(failure.reason);
    json["case"] = specimen.save();
    return pretty_json(json);
}

SavedCase parse_saved_case(std::string_view text) {
    return saved_case_from(parse_json(text), {});
}

SavedCase read_saved_case(const std::filesystem::path& file, std::optional<Target> target) {
    const std::string text = read_file(file, largest_file);
    try {
        return saved_case_from(parse_json(text), target);
    } catch (const Json::exception& error) {
        throw SetupError(file.string() + " is malformed: " + error.what());
    } catch (const std::exception& error) {
        throw SetupError(file.string() + ": " + error.what());
    }
}

} // namespace vksubpass
