// Each operation, as the first and as the second, at each boundary, meets each value of each surrounding.
// It is a covering array: a case takes, of every surrounding at once, a value that its two operations have not yet met.
// Multiview has cases of its own, which count for nothing else, since they do not run everywhere.
#include "render/surroundings.hpp"

#include "base/text.hpp"
#include "frame/formats.hpp"
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

#include <bitset>
#include <map>

namespace vksubpass {
namespace {

using Levels = std::bitset<64>;

template <class Value>
Level set(const std::string& name, uint32_t surrounding, Value Scenario::* member, Value value) {
    return {.name = name, .surrounding = surrounding, .apply = [=](Scenario& scenario, const Hazard&) {
                scenario.*member = value;
            }};
}

bool on_image(const Hazard& pair) {
    return pair.first.type->aspect() != 0;
}

// Samples are checked only through a reader, and are filled with one value. A test can miss one value against another.
bool shows(const OperationType& reader, const OperationType& writer) {
    return reader.effect == Effect::read ? reader.has_result() : reader.has_result() && writer.effect == Effect::write;
}

std::vector<Level> list_levels() {
    enum : uint32_t {
        spelling,
        format,
        samples,
        layouts,
        layers,
        size,
        area,
        targets,
        recording,
        region,
        part,
        framebuffer
    };
    // The values that need a feature come first, so that they share a case, and so a device.
    std::vector<Level> all;
    for (const Spelling one : {Spelling::barrier2, Spelling::rp1, Spelling::rp2})
        all.push_back(
            {.surrounding = spelling, .apply = [one](Scenario& scenario, const Hazard&) { scenario.spelling = one; }});
    all.push_back(set("imageless", framebuffer, &Scenario::imageless, true));
    all.push_back(set("unused_color", framebuffer, &Scenario::unused_color, true));
    for (const auto& [name, one] :
         {std::pair("separate", Layouts::separate), std::pair("optimal", Layouts::optimal),
          std::pair("transitioned", Layouts::transitioned), std::pair("read_only", Layouts::read_only)})
        all.push_back({.name = name, .surrounding = layouts, .apply = [one](Scenario& scenario, const Hazard& pair) {
                           const bool matters = one < Layouts::read_only || pair.first.type->medium != Medium::color;
                           // The implicit dependency does not make a transition visible to these.
                           const bool hidden =
                               one == Layouts::transitioned && (pair.first.type->use == Use::rate_attachment ||
                                                                pair.first.type->use == Use::density_map);
                           if (matters && !hidden && needs_of(scenario, 0).attached)
                               scenario.layouts = one;
                       }});
    all.push_back({.name = "multiview",
                   .surrounding = layers,
                   .stands_alone = true,
                   .apply = [](Scenario& scenario, const Hazard& pair) {
                       // A barrier is view-local, and a fixed-function stage reads layer 0 in every view.
                       const bool barrier = pair.boundary == Boundary::barrier;
                       const bool linear = pair.first.type->is_linear() || pair.second.type->is_linear();
                       scenario.view_masks.assign(scenario.subpasses.size(), barrier && linear ? 0b01 : 0b11);
                       scenario.dependencies[0].flags |= barrier ? view_local : 0;
                   }});
    all.push_back(set("layered", layers, &Scenario::layers, 2U));
    for (const Format& one : formats()) {
        if (one.vulkan == VK_FORMAT_R32_UINT || one.vulkan == VK_FORMAT_R8G8_UNORM)
            continue;
        all.push_back({.name = lower_case(spec::enum_type("VkFormat").short_names(one.vulkan)),
                       .surrounding = format,
                       .apply = [&one](Scenario& scenario, const Hazard& pair) {
                           if (pair.first.type->aspect() == one.aspect)
                               scenario.attachments[0].format = one.vulkan;
                       }});
    }
    all.push_back({.name = "msaa", .surrounding = samples, .apply = [](Scenario& scenario, const Hazard& pair) {
                       scenario.attachments[0].multisampled =
                           shows(*pair.first.type, *pair.second.type) || shows(*pair.second.type, *pair.first.type);
                   }});
    all.push_back(set("67x3", size, &Scenario::size, Size{67, 3}));
    all.push_back(set("71x53", size, &Scenario::size, Size{71, 53}));
    all.push_back(set("wide", size, &Scenario::size, Size{wide.width, 1}));
    all.push_back(set("offset", area, &Scenario::margin, 5U));
    all.push_back(
        {.name = "separate_targets", .surrounding = targets, .apply = [](Scenario& scenario, const Hazard&) {
             const auto stores = [](const Operation& one) { return one.type->is_addressed() && one.type->writes(); };
             if (std::ranges::any_of(scenario.subpasses,
                                     [&](const auto& subpass) { return std::ranges::any_of(subpass, stores); }))
                 scenario.targets = Targets::separate;
         }});
    all.push_back(set("secondary", recording, &Scenario::recording, Recording::secondary));
    all.push_back(set("split_buffers", recording, &Scenario::recording, Recording::split_buffers));
    all.push_back(set("split_submissions", recording, &Scenario::recording, Recording::split_submissions));
    all.push_back({.name = "by_region", .surrounding = region, .apply = [](Scenario& scenario, const Hazard& pair) {
                       if (pair.in_framebuffer_space() && pair.boundary == Boundary::subpasses)
                           scenario.dependencies[0].flags |= by_region;
                   }});
    all.push_back({.name = "base_layer", .surrounding = part, .apply = [](Scenario& scenario, const Hazard& pair) {
                       scenario.attachments[0].base_layer = on_image(pair) ? 2 : 0;
                   }});
    all.push_back({.name = "mip_level", .surrounding = part, .apply = [](Scenario& scenario, const Hazard& pair) {
                       const bool possible = on_image(pair) && !needs_of(scenario, 0).multisampled &&
                                             needs_of(scenario, 0).encoding == Encoding::plain;
                       scenario.attachments[0].mip_level = possible ? 1 : 0;
                   }});
    return all;
}

// Partners that put few conditions on their surroundings.
bool is_plain(const OperationType& type) {
    constexpr std::string_view names[] = {
        "color_write",         "color_input_read",     "depth_late_write",      "depth_input_read",
        "stencil_late_write",  "stencil_input_read",   "fragment_buffer_write", "fragment_buffer_read",
        "vertex_buffer_write", "fragment_image_write", "fragment_sampled_read", "vertex_image_write",
        "color_copy_write",    "color_copy_read",      "depth_copy_write",      "structure_build"};
    return std::ranges::find(names, type.name) != std::end(names);
}

class CoveringArray {
public:
    explicit CoveringArray(ScenarioList& list) : list_(list) {}

    // Pairs with a plain partner go first. The others add a case only for an operation that has no such partner.
    void cover(Boundary boundary) {
        met_.clear();
        const std::vector<Hazard> pairs = hazards(boundary);
        for (const Hazard& pair : pairs) {
            if (is_plain(*pair.first.type) || is_plain(*pair.second.type))
                cover(pair, is_plain(*pair.first.type) != is_plain(*pair.second.type));
        }
        for (const Hazard& pair : pairs) {
            if (!has_met_a_size(pair.first, 0) || !has_met_a_size(pair.second, 1))
                cover(pair, false);
        }
    }

private:
    // Every operation allows some size, so one that has met none has not had its turn.
    bool has_met_a_size(const Operation& operation, int side) {
        static const auto size = std::ranges::find(levels(), "67x3", &Level::name) - levels().begin();
        return met_[{operation.type, side}][size];
    }

    // A plain partner that serves an operation need not meet everything with it.
    void cover(const Hazard& pair, bool serves) {
        Levels& first = met_[{pair.first.type, 0}];
        Levels& second = met_[{pair.second.type, 1}];
        for (;;) {
            const Levels known = !serves ? first & second : is_plain(*pair.first.type) ? second : first;
            const Levels taken = add_case(pair, ~known);
            if (taken.none())
                return;
            first |= taken;
            second |= taken;
        }
    }

    Levels add_case(const Hazard& pair, Levels wanted) {
        Scenario scenario = plain_scenario(pair);
        std::string name = pair.name_with_boundary();
        Levels taken, varied;
        for (size_t index = 0; index < levels().size(); ++index) {
            const Level& level = levels()[index];
            if (!wanted[index] || varied[level.surrounding] || (level.stands_alone && taken.any()) ||
                !try_level(scenario, pair, level))
                continue;
            taken.set(index);
            varied.set(level.surrounding);
            name += level.name.empty() ? "" : "_" + level.name;
            if (level.stands_alone)
                break;
        }
        if (taken.any()) {
            scenario.spelling = scenario.spelling.value_or(Spelling::rp2);
            list_.add(std::move(name), std::move(scenario));
        }
        return taken;
    }

    ScenarioList& list_;
    std::map<std::pair<const OperationType*, int>, Levels> met_; // by operation, as the first or the second
};

} // namespace

const std::vector<Level>& levels() {
    static const std::vector<Level> all = list_levels();
    return all;
}

Scenario plain_scenario(const Hazard& pair) {
    Scenario scenario = pair.across(
        {.flags = pair.second.type->use == Use::feedback_loop ? VkFlags{VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT} : 0});
    scenario.attachments.resize(1);
    return scenario;
}

bool try_level(Scenario& scenario, const Hazard& pair, const Level& level) {
    Scenario varied = scenario;
    level.apply(varied, pair);
    if (varied == scenario || !flaw(varied).empty() || !can_spell(varied, varied.spelling.value_or(Spelling::rp2)))
        return false;
    scenario = std::move(varied);
    return true;
}

SUITE(surroundings, "Every operation, on either side of every boundary, meets every value of every surrounding.") {
    CoveringArray array(*this);
    for (const Boundary boundary : {Boundary::subpasses, Boundary::incoming, Boundary::outgoing, Boundary::barrier})
        array.cover(boundary);
}

} // namespace vksubpass
