#include "cases/saved_case.hpp"

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr size_t largest_file = mebibyte;

SavedCase saved_case_from(const Json& json) {
    for (const char* key : {"format", "kind", "seed", "case"})
        if (!json.contains(key))
            throw SetupError(std::string("it is not a saved case: it has no \"") + key + "\"");
    if (json["format"] != format_version)
        throw SetupError("its format is " + json_text(json["format"]) + ", and this program reads format 1");
    if (!json["seed"].is_number_unsigned())
        throw SetupError("its seed is not a whole number from 0 to 2^64 - 1");
    const Generator& generator = generator_of(json["kind"].get<std::string>());
    return {.generator = &generator, .specimen = generator.load(json["case"]), .seed = json["seed"]};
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
    const Json json{{"format", format_version},
                    {"kind", generator.kind},
                    {"seed", seed},
                    {"reason", printable(failure.reason)},
                    {"case", specimen.save()}};
    return json.dump(2) + "\n";
}

SavedCase read_saved_case(const std::filesystem::path& file) {
    const std::string text = read_file(file, largest_file);
    try {
        return saved_case_from(parse_json(text));
    } catch (const Json::exception& error) {
        throw SetupError(file.string() + " is malformed: " + error.what());
    } catch (const std::exception& error) {
        throw SetupError(file.string() + ": " + error.what());
    }
}

} // namespace vksubpass
