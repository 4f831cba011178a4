// The laws of happens-before, on random passes.
#include "base/random.hpp"
#include "order_fixtures.hpp"

namespace vksubpass::spec {
namespace {

// A pass of three subpasses that share a buffer and an attachment, with dependencies of any quality.
struct Sample {
    explicit Sample(uint64_t index) : random(1, index), multiview(random.one_in(3)) {
        one_pass.pass.attachments = {{.initial_layout = layout(), .final_layout = layout()}};
        one_pass.before = {{.resource = random.pick({0U, 9U}), .scope = random.pick({copy_write, copy_read})}};
        one_pass.after = {{.resource = random.pick({0U, 9U}), .scope = random.pick({copy_write, copy_read})}};
        for (int count = 0; count < 3; ++count) {
            Subpass& subpass = one_pass.pass.subpasses.emplace_back(Subpass{.view_mask = multiview ? 0b11U : 0U});
            Access access = on_buffer(random.pick({fs_write, fs_read, vs_read}));
            access.addressing = random.below(2);
            if (random.one_in(2)) {
                const bool reads = random.one_in(2);
                access = on_attachment(reads ? input_read : color_write);
                (reads ? subpass.inputs : subpass.colors).push_back({0, reads ? layout() : general});
            }
            access.view = multiview ? random.below(2) : 0;
            access.layers = access.attachment ? 1U << access.view : all_layers;
            one_pass.draws.push_back({access});
        }
        for (int count = random.between(1, 10); count > 0; --count)
            dependencies.push_back(dependency());
    }

    VkImageLayout layout() { return random.pick({general, read_only}); }

    Scope scope(uint32_t subpass) {
        Scope scope = subpass == external && random.one_in(2) ? copy_write | copy_read : Scope{};
        for (int count = random.between(1, 4); count > 0; --count)
            scope = scope | random.pick({fs_write, fs_read, vs_read, input_read, color_write, color_read, vertex});
        return scope;
    }

    Dependency dependency() {
        const auto [src, dst] =
            random.pick({std::pair(0U, 1U), {0, 2}, {1, 2}, {external, random.below(3)}, {random.below(3), external}});
        Dependency result = {src, dst, {scope(src), scope(dst)}, random.one_in(2) ? by_region : 0};
        if (multiview && src != external && dst != external && random.one_in(2)) {
            result.flags |= view_local;
            result.view_offset = random.between(-1, 1);
        }
        return result;
    }

    Random random;
    bool multiview;
    OnePass one_pass;
    std::vector<Dependency> dependencies;
};

auto pairs_of(const std::vector<Race>& races) {
    std::set<std::pair<uint32_t, uint32_t>> pairs;
    for (const Race& race : races)
        pairs.emplace(race.first, race.second);
    return pairs;
}

// The change must never add a race. Returns how often it took one away.
template <class Change>
int improvements(Change change) {
    int improved = 0;
    for (uint64_t index = 0; index < 1000; ++index) {
        Sample sample(index);
        const Timeline original = sample.one_pass.with(sample.dependencies);
        change(sample);
        for (const Reading reading : {Reading::strict, Reading::generous}) {
            const auto before = pairs_of(races(original, reading));
            const auto after = pairs_of(races(sample.one_pass.with(sample.dependencies), reading));
            EXPECT_TRUE(std::ranges::includes(before, after)) << "sample " << index;
            improved += after.size() < before.size();
        }
    }
    return improved;
}

TEST(OrderLaws, TheOrderOfDependenciesIsIrrelevant) {
    EXPECT_EQ(improvements([](Sample& sample) { sample.random.shuffle(sample.dependencies); }), 0);
}

TEST(OrderLaws, AnotherDependencyAddsNoRaceUnlessItDisplacesAnImplicitOne) {
    const auto add = [](Sample& sample) {
        if (const Dependency added = sample.dependency(); added.src != external && added.dst != external)
            sample.dependencies.push_back(added);
    };
    EXPECT_GT(improvements(add), 0);
}

TEST(OrderLaws, WiderMasksAndFewerFlagsAddNoRace) {
    const auto widen = [](Sample& sample) {
        Dependency& dependency = sample.dependencies.front();
        Scope& scope = sample.random.one_in(2) ? dependency.masks.src : dependency.masks.dst;
        if (dependency.view_offset == 0)
            scope = scope | sample.scope(0);
    };
    EXPECT_GT(improvements(widen), 0);
    EXPECT_GT(improvements([](Sample& sample) { sample.dependencies.front().flags = 0; }), 0);
}

TEST(OrderLaws, WhatIsOrderedStrictlyIsOrderedGenerously) {
    int doubts = 0;
    for (uint64_t index = 0; index < 1000; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.one_pass.with(sample.dependencies);
        for (const Race& pair : conflicts(timeline, Reading::strict)) {
            const Event &first = timeline.events()[pair.first], &second = timeline.events()[pair.second];
            const Order strict = Successors(timeline, first, Reading::strict).order(second);
            const Order generous = Successors(timeline, first, Reading::generous).order(second);
            EXPECT_TRUE(strict.memory <= generous.memory && strict.memory <= strict.execution) << "sample " << index;
            doubts += strict.memory < generous.memory;
        }
        EXPECT_TRUE(races(timeline, Reading::generous).empty() || !races(timeline, Reading::strict).empty()) << index;
    }
    EXPECT_GT(doubts, 0);
}

TEST(OrderLaws, AnUnclearRaceGoesAwayWithItsPoints) {
    int unclear = 0;
    for (uint64_t index = 0; index < 300; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.one_pass.with(sample.dependencies);
        for (const UnclearRace& race : unclear_races(timeline)) {
            Reading reading = Reading::strict;
            for (const Ambiguity point : race.points)
                reading = reading.with(point);
            EXPECT_FALSE(pairs_of(races(timeline, reading)).contains({race.first, race.second})) << "sample " << index;
            ++unclear;
        }
    }
    EXPECT_GT(unclear, 0);
}

TEST(OrderLaws, ARemedyOrdersItsCertainRace) {
    int tried = 0;
    for (uint64_t index = 0; index < 500; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.one_pass.with(sample.dependencies);
        for (const Race& race : races(timeline, Reading::generous)) {
            const Remedy remedy = remedy_for(timeline, race);
            const auto is_outside = [&](uint32_t index) {
                return timeline.events()[index].pass == nowhere || timeline.events()[index].is_of_unused_attachment();
            };
            if (is_outside(race.first) && is_outside(race.second))
                continue;
            ASSERT_EQ(remedy.kind, Remedy::Kind::dependency) << "sample " << index << ": " << describe(remedy);
            std::vector<Dependency> more = sample.dependencies;
            more.push_back(remedy.dependency);
            // Only a chain leads from a transition to a later subpass, and one dependency is but a link of it.
            const Event &first = timeline.events()[race.first], &second = timeline.events()[race.second];
            const bool chain = first.origin == Origin::transition && first.subpass != second.subpass;
            EXPECT_FALSE(pairs_of(races(sample.one_pass.with(more), chain ? Reading::generous : Reading::strict))
                             .contains({race.first, race.second}))
                << "sample " << index << ": " << describe(timeline.events()[race.first]) << " and "
                << describe(timeline.events()[race.second]) << ", " << describe(remedy);
            ++tried;
        }
    }
    EXPECT_GT(tried, 0);
}

} // namespace
} // namespace vksubpass::spec
