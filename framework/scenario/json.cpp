#include "scenario/json.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace vksubpass {
namespace {

using nlohmann::json;
using Names = std::initializer_list<std::string_view>;

const Names chains = {"barrier", "nothing", "flags3_then_barrier", "barrier_then_flags3"};
const Names layouts = {"general", "optimal", "transitioned"};
const Names targets = {"readers", "separate", "shared"};
const Names recordings = {"primary", "secondary", "split_buffers", "split_submissions"};
const Names spellings = {"rp1", "rp2", "barrier2"};

template <class Enum>
std::string_view name(Names names, Enum value) {
    return names.begin()[static_cast<int>(value)];
}

[[noreturn]] void refuse(std::string_view field, const json& value) {
    throw std::invalid_argument("'" + std::string(field) + "' cannot be " + value.dump().substr(0, 60));
}

template <class Enum>
void read_name(const json& object, const char* field, Names names, Enum& value) {
    const json& given = object.at(field);
    const auto* const place = std::ranges::find(names, given.is_string() ? given.get<std::string>() : "");
    if (place == names.end())
        refuse(field, given);
    value = static_cast<Enum>(place - names.begin());
}

// The library would wrap a number that does not fit, and round a fraction.
template <class Integer>
Integer integer(const json& given, const char* field) {
    const bool fits = given.is_number_unsigned()
                          ? std::in_range<Integer>(given.get<uint64_t>())
                          : given.is_number_integer() && std::in_range<Integer>(given.get<int64_t>());
    if (!fits)
        refuse(field, given);
    return given.get<Integer>();
}

template <class Integer>
void read(const json& object, const char* field, Integer& value) {
    value = integer<Integer>(object.at(field), field);
}

const json::array_t& list(const json& given, const char* field) {
    if (!given.is_array())
        refuse(field, given);
    return given.get_ref<const json::array_t&>();
}

json save(spec::Scope scope) {
    return {{"stages", scope.stages}, {"accesses", scope.accesses}};
}

void read_scope(const json& object, const char* field, spec::Scope& scope) {
    read(object.at(field), "stages", scope.stages);
    read(object.at(field), "accesses", scope.accesses);
    if (((scope.stages | scope.accesses) & needed) != 0)
        refuse(field, object.at(field));
}

json save(std::span<const Operation> operations) {
    json saved = json::array();
    for (const Operation& one : operations)
        saved.push_back(
            {{"kind", one.kind->name}, {"resource", one.resource}, {"mirrored", one.mirrored}, {"shift", one.shift}});
    return saved;
}

std::vector<Operation> read_operations(const json& saved, const char* field) {
    std::vector<Operation> operations;
    for (const json& given : list(saved, field)) {
        Operation& operation = operations.emplace_back(op(given.at("kind").get<std::string>()));
        read(given, "resource", operation.resource);
        given.at("mirrored").get_to(operation.mirrored);
        read(given, "shift", operation.shift);
    }
    return operations;
}

json save(const Dependency& dependency) {
    return {{"src", dependency.src},
            {"dst", dependency.dst},
            {"before", save(dependency.src_scope)},
            {"after", save(dependency.dst_scope)},
            {"flags", dependency.flags},
            {"view_offset", dependency.view_offset},
            {"chain", name(chains, dependency.chain)},
            {"decoy_before", save(dependency.decoy.src)},
            {"decoy_after", save(dependency.decoy.dst)}};
}

Dependency read_dependency(const json& saved) {
    Dependency dependency;
    read(saved, "src", dependency.src);
    read(saved, "dst", dependency.dst);
    read_scope(saved, "before", dependency.src_scope);
    read_scope(saved, "after", dependency.dst_scope);
    read(saved, "flags", dependency.flags);
    read(saved, "view_offset", dependency.view_offset);
    read_name(saved, "chain", chains, dependency.chain);
    read_scope(saved, "decoy_before", dependency.decoy.src);
    read_scope(saved, "decoy_after", dependency.decoy.dst);
    return dependency;
}

} // namespace

json to_json(const Scenario& scenario) {
    json saved = {{"resources", json::array()},
                  {"before", save(scenario.before)},
                  {"subpasses", json::array()},
                  {"after", save(scenario.after)},
                  {"view_masks", scenario.view_masks},
                  {"dependencies", json::array()},
                  {"width", scenario.size.width},
                  {"height", scenario.size.height},
                  {"margin", scenario.margin},
                  {"layers", scenario.layers},
                  {"layouts", name(layouts, scenario.layouts)},
                  {"targets", name(targets, scenario.targets)},
                  {"recording", name(recordings, scenario.recording)},
                  {"spelling", name(spellings, *scenario.spelling)}};
    for (const Resource& resource : scenario.resources)
        saved["resources"].push_back(
            {{"format", static_cast<int32_t>(resource.format)}, {"multisampled", resource.multisampled}});
    for (const std::vector<Operation>& subpass : scenario.subpasses)
        saved["subpasses"].push_back(save(subpass));
    for (const Dependency& dependency : scenario.dependencies)
        saved["dependencies"].push_back(save(dependency));
    return saved;
}

Scenario scenario_from_json(const json& saved) {
    Scenario scenario;
    for (const json& given : list(saved.at("resources"), "resources")) {
        scenario.resources.push_back({static_cast<VkFormat>(integer<uint16_t>(given.at("format"), "format")),
                                      given.at("multisampled").get<bool>()});
    }
    scenario.before = read_operations(saved.at("before"), "before");
    for (const json& given : list(saved.at("subpasses"), "subpasses"))
        scenario.subpasses.push_back(read_operations(given, "subpasses"));
    scenario.after = read_operations(saved.at("after"), "after");
    for (const json& given : list(saved.at("view_masks"), "view_masks"))
        scenario.view_masks.push_back(integer<uint32_t>(given, "view_masks"));
    for (const json& given : list(saved.at("dependencies"), "dependencies"))
        scenario.dependencies.push_back(read_dependency(given));
    read(saved, "width", scenario.size.width);
    read(saved, "height", scenario.size.height);
    read(saved, "margin", scenario.margin);
    read(saved, "layers", scenario.layers);
    read_name(saved, "layouts", layouts, scenario.layouts);
    read_name(saved, "targets", targets, scenario.targets);
    read_name(saved, "recording", recordings, scenario.recording);
    read_name(saved, "spelling", spellings, scenario.spelling.emplace());
    return scenario;
}

} // namespace vksubpass
