// The adversary's scheduling, without a device: examples, then random passes run on a model of memory.
#include "base/random.hpp"
#include "layers/adversary/plan/delta.hpp"
#include "layers/adversary/plan/schedule.hpp"
#include "spec/races.hpp"

#include <gtest/gtest.h>
#include <map>
#include <ranges>

namespace vksubpass::adversary {
namespace {

using spec::Access;
using spec::Masks;
using spec::Scope;
using Positions = std::vector<uint32_t>;

constexpr Scope writing = {stage::fragment_shader, memory::shader_storage_write};
constexpr Scope reading = {stage::fragment_shader, memory::shader_storage_read};
constexpr Scope execution = {stage::fragment_shader};

// Two commands on one resource, with a barrier between them unless it has no stages.
struct TwoCommands {
    TwoCommands(Scope first_scope, Scope second_scope, spec::Barrier barrier = {}) {
        first = timeline.command(std::array{Access{.scope = first_scope}}, 0);
        timeline.barrier({&barrier, 1});
        second = timeline.command(std::array{Access{.scope = second_scope}}, 0);
    }

    spec::Timeline timeline;
    uint32_t first;
    uint32_t second;
};

Positions positions_of(const Plan& plan) {
    Positions positions;
    for (const Step& step : plan.steps)
        positions.push_back(step.position);
    return positions;
}

TEST(Schedule, ReversesEveryKindOfUnorderedConflict) {
    for (const auto& [first, second] : {Masks{writing, reading}, Masks{reading, writing}, Masks{writing, writing}}) {
        const TwoCommands work(first, second);
        const Plan plan = schedule(work.timeline, {});
        EXPECT_EQ(positions_of(plan), (Positions{work.second, work.first}));
        EXPECT_EQ(plan.kept_in_order, 0U);
    }
}

TEST(Schedule, LeavesSynchronisedWorkAlone) {
    for (const TwoCommands& work : {TwoCommands(writing, reading, {{writing, reading}}), TwoCommands(reading, reading),
                                    TwoCommands(reading, writing, {{execution, execution}})}) {
        const Plan plan = schedule(work.timeline, {});
        EXPECT_EQ(positions_of(plan), (Positions{work.first, work.second}));
        EXPECT_TRUE(plan.steps[1].hidden.empty() && plan.steps[1].late_writes.empty() && plan.steps[0].watched.empty());
    }
}

TEST(Schedule, KeepsAnExecutionDependencyButWithholdsTheWrite) {
    const TwoCommands stale(writing, reading, {{writing, execution}});
    const Plan plan = schedule(stale.timeline, {});
    EXPECT_EQ(positions_of(plan), (Positions{stale.first, stale.second}));
    EXPECT_EQ(plan.steps[1].hidden, (std::set<Change>{{{0}, 0}}));

    const TwoCommands late(writing, writing, {{execution, writing}});
    EXPECT_EQ(schedule(late.timeline, {}).steps[1].late_writes, (std::set<Change>{{{0}, 0}}));
}

TEST(Schedule, RunsAWriteToAMultisampledImageLate) {
    const TwoCommands work(writing, reading, {{writing, execution}});
    EXPECT_EQ(positions_of(schedule(work.timeline, {.multisampled = {0}})), (Positions{work.second, work.first}));
}

TEST(Schedule, CountsWhatItMustNotRace) {
    const TwoCommands work(writing, reading);
    const Plan plan = schedule(work.timeline, {.pinned = {work.second}});
    EXPECT_EQ(positions_of(plan), (Positions{work.first, work.second}));
    EXPECT_TRUE(plan.steps[1].hidden.empty());
    EXPECT_EQ(plan.kept_in_order, 1U);
}

TEST(Schedule, PoisonsWhatRacesATransition) {
    const auto poisoned = [](Masks masks) {
        const Plan plan = schedule(
            TwoCommands(writing, reading, {.masks = masks, .resource = 0, .changes_layout = true}).timeline, {});
        return std::pair(plan.steps.front().poison_after.size(), plan.steps.back().poison_before.size());
    };
    EXPECT_EQ(poisoned({writing, reading}), std::pair(size_t{0}, size_t{0}));
    EXPECT_EQ(poisoned({execution, reading}), std::pair(size_t{1}, size_t{0}));
    EXPECT_EQ(poisoned({writing, execution}), std::pair(size_t{0}, size_t{1}));
}

TEST(Schedule, KeepsTheOrderAndAltersTheBytesWhenAskedTo) {
    const auto steps_of = [](Scope first, Scope second) {
        const TwoCommands work(first, second);
        const Plan plan = schedule(work.timeline, {.schedule = Schedule::stale});
        EXPECT_EQ(positions_of(plan), (Positions{work.first, work.second}));
        return plan.steps;
    };
    EXPECT_EQ(steps_of(writing, reading).at(1).hidden.size(), 1U);
    EXPECT_EQ(steps_of(writing, writing).at(1).late_writes.size(), 1U);
    EXPECT_EQ(steps_of(reading, writing).at(0).early_writes.size(), 1U);
}

TEST(Schedule, NeverHidesOneAtomicOperationFromAnother) {
    const TwoCommands work(writing, reading, {{writing, execution}});
    const Constraints atomics = {.footprints = {{.atomic = true}, {.atomic = true}}};
    EXPECT_TRUE(schedule(work.timeline, atomics).steps.at(1).hidden.empty());
    EXPECT_TRUE(find_races(work.timeline, atomics).empty());
}

TEST(Schedule, PoisonsAMultisampledInputThatRasterizationOrderHoldsBack) {
    const spec::RenderPass pass = {.attachments = {{.samples = VK_SAMPLE_COUNT_4_BIT}},
                                   .subpasses = {{.inputs = {{0}}, .colors = {{0}}}}};
    const Access write = {
        .scope = {stage::color_attachment_output, memory::color_attachment_write}, .layers = 1, .attachment = true};
    const Access read = {
        .scope = {stage::fragment_shader, memory::input_attachment_read}, .layers = 1, .attachment = true};
    spec::Timeline timeline;
    timeline.begin_pass(pass, {{}});
    timeline.command(std::array{write}, 0);
    const uint32_t second = timeline.command(std::array{read, write}, 0);
    timeline.end_pass();
    const Plan plan = schedule(timeline, {.multisampled = {0}});
    EXPECT_EQ(std::ranges::find(plan.steps, second, &Step::position)->poison_before.size(), 1U);
    EXPECT_EQ(plan.kept_in_order, 0U);
}

TEST(Races, AreCertainOnlyWhereTheAccessesMustMeet) {
    const TwoCommands work(writing, reading);
    const auto verdict = [&](Footprint first, Footprint second) -> std::string {
        const std::vector<FoundRace> races = find_races(work.timeline, {.footprints = {first, second}});
        return races.empty() ? "none" : races.front().certain ? "certain" : "possible";
    };
    constexpr Range low = {.begin = 0, .end = 8};
    constexpr Range middle = {.begin = 4, .end = 12};
    constexpr Range high = {.begin = 8, .end = 16};
    EXPECT_EQ(verdict({.bytes = low}, {.bytes = high}), "none");
    EXPECT_EQ(verdict({.x = low}, {.x = high}), "none");
    EXPECT_EQ(verdict({.bytes = low}, {.bytes = middle}), "certain");
    EXPECT_EQ(verdict({}, {.bytes = middle, .exact = false}), "certain");
    EXPECT_EQ(verdict({.bytes = low}, {.bytes = middle, .exact = false}), "possible");
    EXPECT_EQ(verdict({.exact = false}, {.exact = false}), "possible");
    EXPECT_EQ(verdict({}, {.happens = false}), "possible");
}

TEST(Schedule, LosesAnAttachmentOnlyIfNoChainKeepsIt) {
    const spec::Subpass user = {.colors = {{0}}};
    spec::RenderPass pass = {.attachments = {{}}, .subpasses = {user, {}, user}, .dependencies = {{0, 1}, {1, 2}}};
    EXPECT_TRUE(is_lost(pass, 0, 2));
    pass.subpasses[1].preserves = {0};
    EXPECT_FALSE(is_lost(pass, 0, 2));
    pass.subpasses[1].preserves = {};
    pass.dependencies.push_back({0, 2});
    EXPECT_FALSE(is_lost(pass, 0, 2));
}

// A pass of draws that each read or write a cell for every view and tile, possibly another view's or tile's.
class Model {
public:
    static constexpr uint32_t views = 3;
    static constexpr uint32_t cells = views * tile_count;

    struct Draw {
        bool writes = false;
        uint32_t resource = 0;
        uint32_t half = 0; // draws on different halves never meet, which the schedule cannot know
        int shift = 0;
        bool mirrored = false;
    };

    Model(std::vector<Draw> draws, std::vector<spec::Dependency> dependencies) : draws_(std::move(draws)) {
        const spec::RenderPass pass = {.subpasses = {draws_.size(), {.view_mask = (1U << views) - 1}},
                                       .dependencies = std::move(dependencies)};
        timeline_.begin_pass(pass, {});
        for (const Draw& draw : draws_) {
            if (!positions_.empty())
                timeline_.next_subpass();
            std::array<Access, views> accesses;
            for (uint32_t view = 0; view < views; ++view)
                accesses.at(view) = {.resource = draw.resource, .scope = draw.writes ? writing : reading, .view = view};
            positions_.push_back(timeline_.command(accesses, 0));
        }
        timeline_.end_pass();
    }

    // Judged by address, so more exactly than the schedule can.
    [[nodiscard]] bool races() const {
        for (const spec::Event& first : timeline_.events()) {
            const spec::Successors successors(timeline_, first, spec::Reading::generous);
            for (const spec::Event& second : timeline_.events()) {
                const Draw& earlier = draws_[first.subpass];
                const Draw& later = draws_[second.subpass];
                const auto cell = address(earlier, first.view, 0);
                if (first.subpass < second.subpass &&
                    spec::conflict(timeline_, first, second, spec::Reading::generous) && cell &&
                    *cell / tile_count == address(later, second.view, 0).value_or(~0U) / tile_count &&
                    successors.order(second).memory <
                        (earlier.mirrored == later.mirrored ? spec::Extent::same_region : spec::Extent::everywhere))
                    return true;
            }
        }
        return false;
    }

    // Whether the schedule gives other contents or reads than running in order does.
    [[nodiscard]] bool shows(Schedule kind = Schedule::reverse) const {
        std::vector<Step> in_order;
        for (const uint32_t position : positions_)
            in_order.push_back({.position = position});
        return run(schedule(timeline_, {.schedule = kind}).steps) != run(in_order);
    }
    [[nodiscard]] uint32_t kept_in_order() const { return schedule(timeline_, {}).kept_in_order; }

private:
    using Memory = std::map<uint32_t, std::vector<uint8_t>>;

    static std::optional<uint32_t> address(const Draw& draw, uint32_t view, uint32_t tile) {
        const uint32_t layer = view + draw.shift;
        if (layer >= views)
            return std::nullopt;
        return draw.half * cells + layer * tile_count + (draw.mirrored ? tile_count - 1 - tile : tile);
    }

    [[nodiscard]] uint32_t draw_of(const Step& step) const {
        return static_cast<uint32_t>(std::ranges::find(positions_, step.position) - positions_.begin());
    }

    void execute(const Step& step, std::vector<uint8_t>& data, std::vector<uint8_t>& found) const {
        const uint32_t number = draw_of(step);
        const Draw& draw = draws_[number];
        for (uint32_t cell = 0; cell < cells; ++cell) {
            const auto at = address(draw, cell / tile_count, cell % tile_count);
            if (!at || (step.views >> cell / tile_count & 1) == 0 ||
                (step.tile != whole_frame && step.tile != cell % tile_count))
                continue;
            if (draw.writes)
                data[*at] = static_cast<uint8_t>(1 + number * cells + cell);
            found[cell] = data[*at];
        }
    }

    [[nodiscard]] Memory run(const std::vector<Step>& steps) const {
        constexpr uint32_t first_witness = 100;
        Memory memory;
        std::map<uint32_t, Delta> deltas;
        for (uint32_t index = 0; const Step& step : steps) {
            const uint32_t number = draw_of(step);
            std::vector<uint8_t>& data = memory.try_emplace(draws_[number].resource, 2 * cells).first->second;
            const std::vector<uint8_t> real = data;
            for (const Change& change : std::views::reverse(step.hidden))
                deltas.at(change.step).undo(data);
            for (const Change& change : step.early_writes) {
                std::vector<uint8_t> rehearsed = real;
                std::vector<uint8_t> ignored(cells);
                execute(steps[change.step], rehearsed, ignored);
                Delta(real, rehearsed).redo(data);
            }
            const std::vector<uint8_t> seen = data;
            execute(step, data, memory.try_emplace(first_witness + number, cells).first->second);
            for (const Change& change : step.late_writes)
                deltas.at(change.step).write_late(seen, data);
            Delta(seen, real).redo(data);
            if (!step.watched.empty())
                deltas[index] = Delta(real, data);
            ++index;
        }
        return memory;
    }

    std::vector<Draw> draws_;
    Positions positions_;
    spec::Timeline timeline_;
};

Model random_model(Random& random, uint32_t subpasses) {
    std::vector<Model::Draw> draws;
    std::vector<spec::Dependency> dependencies;
    for (uint32_t dst = 0; dst < subpasses; ++dst) {
        draws.push_back({.writes = random.one_in(2),
                         .resource = random.one_in(4),
                         .half = random.one_in(4),
                         .shift = random.pick({0, 0, 0, 1, -1, 2}),
                         .mirrored = random.one_in(3)});
        for (uint32_t src = 0; src < dst; ++src) {
            const Masks masks = {random.one_in(5) ? execution : writing,
                                 random.one_in(5) ? execution : reading | writing};
            const VkDependencyFlags flags = random.pick({0U, by_region, view_local, by_region | view_local});
            const int offset = (flags & view_local) != 0 ? random.between(-2, 2) : 0;
            if (!random.one_in(4))
                dependencies.push_back({.src = src, .dst = dst, .masks = masks, .flags = flags, .view_offset = offset});
        }
    }
    return {draws, dependencies};
}

TEST(Schedule, NeverChangesTheResultOfRaceFreeWork) {
    int judged = 0;
    for (uint32_t index = 0; index < 3000; ++index) {
        Random random(1, index);
        const Model model = random_model(random, 2 + index % 4);
        if (!model.races()) {
            ASSERT_FALSE(model.shows()) << "model " << index;
            ASSERT_FALSE(model.shows(Schedule::stale)) << "model " << index;
            ++judged;
        }
    }
    EXPECT_GT(judged, 500);
}

TEST(Schedule, ShowsEveryRaceBetweenTwoDraws) {
    int shown = 0;
    for (uint32_t index = 0; index < 3000; ++index) {
        Random random(2, index);
        const Model model = random_model(random, 2);
        if (model.races()) {
            ASSERT_TRUE(model.shows()) << "model " << index;
            ASSERT_TRUE(model.shows(Schedule::stale)) << "model " << index;
            ASSERT_EQ(model.kept_in_order(), 0U) << "model " << index;
            ++shown;
        }
    }
    EXPECT_GT(shown, 500);
}

TEST(Schedule, ShowsAViewOffsetThatIsWrongInEitherDirection) {
    for (const auto& [first, second] : {Masks{writing, reading}, Masks{writing, writing}, Masks{reading, writing}}) {
        for (const int shift : {-2, -1, 1, 2}) {
            const auto with_offset = [&](int offset) {
                return Model(
                    {{.writes = first == writing}, {.writes = second == writing, .shift = shift}},
                    {{.src = 0, .dst = 1, .masks = {first, second}, .flags = view_local, .view_offset = offset}});
            };
            EXPECT_FALSE(with_offset(shift).shows());
            EXPECT_TRUE(with_offset(0).shows()) << describe(first) << describe(second) << shift;
            EXPECT_TRUE(with_offset(-shift).shows()) << describe(first) << describe(second) << shift;
        }
    }
}

} // namespace
} // namespace vksubpass::adversary
