// The first half of scheduling: splits a timeline into steps, and judges the conflicts between them.
#pragma once

#include "layers/adversary/plan/schedule.hpp"
#include "spec/races.hpp"

namespace vksubpass::adversary {

// As opposed to an access whose address a shader or a buffer's contents decide.
bool on_own_pixel(const spec::Event& event);

// One event as one step makes it.
struct Touch {
    uint32_t event = 0;
    uint32_t step = 0;
};

struct Conflict {
    Touch first;
    Touch second;
    bool racy = false;
    bool executed_in_order = true; // a racy pair may lack only availability or visibility
};

class Conflicts {
public:
    Conflicts(const spec::Timeline& timeline, const Constraints& constraints);

    [[nodiscard]] spec::Order order_of(uint32_t first, uint32_t second);
    [[nodiscard]] Footprint footprint(uint32_t event) const;
    [[nodiscard]] std::span<const uint32_t> steps_of(uint32_t event) const { return steps_of_[event]; }

    std::vector<Step> steps; // in recorded order
    // Empty if nothing races. Otherwise it has every pair on a resource with a race, and neighbours on the others.
    std::vector<Conflict> pairs;
    std::vector<FoundRace> races;
    std::set<std::pair<uint32_t, uint32_t>> kept_in_order; // positions

private:
    void join_aspects();
    void survey(std::span<const spec::Race> neighbours);
    void make_steps();
    void judge(std::span<const Touch> touches);
    void doubt_races_on_some_layers();
    [[nodiscard]] uint32_t step_position(const spec::Event& event) const;
    [[nodiscard]] uint32_t group_of(uint32_t resource) const;
    [[nodiscard]] bool in_different_tiles(Touch first, Touch second) const;
    [[nodiscard]] bool keep_to_one_pixel(uint32_t first, uint32_t second) const;
    [[nodiscard]] bool meet(Touch first, Touch second) const;
    [[nodiscard]] bool must_overlap(uint32_t first, uint32_t second) const;

    const spec::Timeline& timeline_;
    const std::vector<spec::Event>& events_;
    const Constraints& constraints_;
    std::vector<std::optional<spec::Successors>> successors_;
    std::vector<std::vector<uint32_t>> steps_of_;
    std::map<uint32_t, uint32_t> joined_; // positions that are part of an earlier one's step
    std::set<uint32_t> racy_groups_;
    std::set<uint32_t> by_view_; // positions
    std::set<uint32_t> by_tile_;
};

} // namespace vksubpass::adversary
