// The JSON form of a generated call. Each type lists its fields once, for writing and for reading.
#include "gpu/errors.hpp"
#include "usage/fuzz/specimen.hpp"

#include <charconv>
#include <nlohmann/json.hpp>
#include <sstream>

namespace vksubpass::usage {
namespace {

using namespace spec;
using Json = nlohmann::json;

// A mask as the names of its flags, and an enumerator as one of some words.
struct Mask {
    uint64_t& bits;
    std::string (*names)(uint64_t);
};

template <class Enum>
struct Word {
    Enum& value;
    std::vector<std::string> words;
};

uint64_t flag_named(const Mask& mask, const std::string& name) {
    uint64_t bits = 0;
    const char* end = name.data() + name.size();
    if (name.starts_with("0x") && name.size() <= 18 && std::from_chars(name.data() + 2, end, bits, 16).ptr == end)
        return bits;
    for (bits = 1; bits != 0 && mask.names(bits) != name;)
        bits <<= 1;
    return mask.names(bits) == name ? bits : throw SetupError("no flag is named '" + name + "'");
}

// Moves values into a JSON object or out of one.
class Fields {
public:
    Fields(Json& json, bool reading) : json_(json), reading_(reading) {
        if (reading && !json.is_object())
            throw SetupError(std::string("expected an object, not ") + json.type_name());
    }

    template <class Value>
    Fields& operator()(const char* key, Value&& value) {
        Json& field = reading_ ? json_.at(key) : json_[key];
        try {
            move(field, value);
        } catch (const std::exception& error) {
            throw SetupError(std::string(key) + ": " + error.what());
        }
        return *this;
    }

    // Whether an optional field is there.
    [[nodiscard]] bool has(const char* key, bool written) const { return reading_ ? json_.contains(key) : written; }

private:
    template <class Value>
    void move(Json& json, Value& value) {
        if constexpr (std::is_class_v<Value>) {
            Fields inner(json, reading_);
            list_fields(inner, value);
        } else if (!reading_) {
            json = value;
        } else if (json.get_to(value); Json(value).dump() != json.dump()) {
            throw SetupError(json.dump() + " is out of range");
        }
    }

    template <class Item>
    void move(Json& json, std::vector<Item>& items) {
        if (!reading_)
            json = Json::array_t(items.size());
        Json::array_t& array = json.get_ref<Json::array_t&>();
        items.resize(array.size());
        for (size_t index = 0; index < items.size(); ++index)
            move(array[index], items[index]);
    }

    void move(Json& json, Mask& mask) {
        if (!reading_)
            json = mask.names(mask.bits);
        std::istringstream names(reading_ ? json.get<std::string>() : "");
        for (std::string name; std::getline(names, name, '|');)
            mask.bits |= flag_named(mask, name);
    }

    template <class Enum>
    void move(Json& json, Word<Enum>& word) {
        if (!reading_)
            json = word.words.at(static_cast<size_t>(word.value));
        const auto found = std::ranges::find(word.words, json.get<std::string>());
        if (found == word.words.end())
            throw SetupError(json.dump() + " is not one of " + Json(word.words).dump());
        word.value = static_cast<Enum>(found - word.words.begin());
    }

    void move(Json& json, Features& features) {
        if (!reading_)
            json = features.names();
        for (const std::string& name : json.get<std::vector<std::string>>())
            features.add(feature_named(name) ? *feature_named(name)
                                             : throw SetupError("no feature is named '" + name + "'"));
    }

    static void list_fields(Fields& fields, Masks& masks) {
        fields("src_stages", Mask{masks.src.stages, stage_names})("src_accesses",
                                                                  Mask{masks.src.accesses, access_names});
        fields("dst_stages", Mask{masks.dst.stages, stage_names})("dst_accesses",
                                                                  Mask{masks.dst.accesses, access_names});
    }

    static void list_fields(Fields& fields, Dependency& dependency) {
        fields("src", dependency.src)("dst", dependency.dst)("masks", dependency.masks)("flags", dependency.flags);
        fields("view_offset", dependency.view_offset)("chain", dependency.chain);
        if (fields.has("barrier", dependency.is_chained()))
            fields("barrier", dependency.barrier);
    }

    struct SubpassFields {
        uint32_t view_mask = 0;
        Role role = Role::none;
    };

    static void list_fields(Fields& fields, SubpassFields& subpass) {
        fields("view_mask", subpass.view_mask)(
            "attachment", Word<Role>{subpass.role, {"none", "color", "input", "color_and_input", "preserve"}});
    }

    static void list_fields(Fields& fields, MultiviewCounts& counts) {
        fields("subpasses", counts.subpasses)("dependencies", counts.dependencies);
    }

    static void list_fields(Fields& fields, RenderPass& pass) {
        std::vector<SubpassFields> subpasses;
        subpasses.reserve(pass.subpasses.size());
        for (const Subpass& subpass : pass.subpasses)
            subpasses.push_back({subpass.view_mask, role_of(subpass)});
        fields("legacy", pass.legacy)("subpasses", subpasses)("dependencies", pass.dependencies)(
            "correlation_masks", pass.correlation_masks);
        if (subpasses.size() > longest_list)
            throw SetupError("a pass has at most 64 subpasses");
        pass.subpasses.resize(subpasses.size());
        for (size_t index = 0; index < subpasses.size(); ++index) {
            pass.subpasses[index].view_mask = subpasses[index].view_mask;
            set_role(pass, index, subpasses[index].role);
        }
        if (fields.has("multiview_counts", pass.multiview_counts.has_value()))
            fields("multiview_counts",
                   pass.multiview_counts ? *pass.multiview_counts : pass.multiview_counts.emplace());
    }

    static void list_fields(Fields& fields, SubpassBarrier& barrier) {
        fields("legacy", barrier.legacy)("subpass", barrier.subpass)("flags", barrier.flags)("barriers",
                                                                                             barrier.barriers);
        fields("kind", Word<SubpassBarrier::Kind>{barrier.kind, {"memory", "buffer", "image"}});
    }

    static void list_fields(Fields& fields, Begin& begin) {
        fields("legacy", begin.legacy)("queue_flags", begin.queue);
    }

    static void list_fields(Fields& fields, Reuse& reuse) {
        fields("object", Word<Reuse::Object>{reuse.object, {"framebuffer", "secondary", "pipeline"}})("made_for",
                                                                                                      reuse.made_for);
    }

    Json& json_;
    bool reading_;
};

template <class Call>
void call_field(Fields& fields, const char* key, Usage& usage) {
    if (fields.has(key, std::holds_alternative<Call>(usage.call)))
        fields(key, std::holds_alternative<Call>(usage.call) ? std::get<Call>(usage.call) : usage.call.emplace<Call>());
}

void move_usage(Json& json, Usage& usage, bool reading) {
    Fields fields(json, reading);
    fields("features", usage.features)("pass", usage.pass);
    call_field<SubpassBarrier>(fields, "barrier", usage);
    call_field<Begin>(fields, "begin", usage);
    call_field<Reuse>(fields, "reuse", usage);
}

} // namespace

Json save(const Usage& usage) {
    Json json;
    Usage copy = usage;
    move_usage(json, copy, false);
    return json;
}

Usage load(const Json& saved) {
    Json json = saved;
    Usage usage;
    move_usage(json, usage, true);
    if (const std::string fault = unfitness(usage); !fault.empty())
        throw SetupError(fault);
    // A misspelt optional field would otherwise turn the case into another one.
    for (const Json& change : Json::diff(saved, save(usage)))
        if (change.at("op") == "remove" && !change.at("path").get<std::string>().starts_with("/features"))
            throw SetupError("unknown or surplus field " + change.at("path").get<std::string>());
    return usage;
}

} // namespace vksubpass::usage
