// Telling failures apart by their facts.
#include "base/random.hpp"
#include "report/traits.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

constexpr uint32_t names = 8, values = 6, cases = 3000;

struct Bug {
    uint32_t first_name, first_value, second_name, second_value;

    [[nodiscard]] bool hits(const std::vector<uint32_t>& it) const {
        return it[first_name] == first_value && it[second_name] == second_value;
    }
};

// Each bug needs two facts, and shows in three of four such cases, as a race might.
TEST(Traits, TwoPlantedBugsComeApart) {
    for (uint64_t seed = 0; seed < 20; ++seed) {
        Random random(seed);
        const Bug bugs[] = {{.first_name = 0,
                             .first_value = random.below(values),
                             .second_name = 1,
                             .second_value = random.below(values)},
                            {.first_name = 2,
                             .first_value = random.below(values),
                             .second_name = 3,
                             .second_value = random.below(values)}};
        Traits traits;
        Bits failures, only_of[2];
        for (uint32_t number = 0; number < cases; ++number) {
            std::vector<uint32_t> chosen;
            Facts facts;
            for (uint32_t name = 0; name < names; ++name)
                facts.emplace_back(std::to_string(name), std::to_string(chosen.emplace_back(random.below(values))));
            const bool first = bugs[0].hits(chosen), second = bugs[1].hits(chosen);
            if ((!first && !second) || random.one_in(4)) {
                traits.add_pass(facts);
                continue;
            }
            const size_t failure = traits.add_failure(facts, "one signature");
            failures.add(failure);
            if (first != second)
                only_of[second].add(failure);
        }
        traits.close();
        const std::vector<Bits> groups = traits.divide(failures);
        ASSERT_EQ(groups.size(), 2U) << seed;
        EXPECT_EQ(groups[0].count() + groups[1].count(), failures.count());
        for (const Bits& group : groups) {
            EXPECT_NE(group.count_common(only_of[0]) == 0, group.count_common(only_of[1]) == 0) << seed;
            EXPECT_EQ(traits.describe(group).only.size(), 2U) << seed;
        }
    }
}

TEST(Traits, FailuresAtRandomStayOneProblemWithNoCondition) {
    Random random(1);
    Traits traits;
    Bits failures;
    for (uint32_t number = 0; number < cases; ++number) {
        const Facts facts{{"a", std::to_string(random.below(values))}, {"b", std::to_string(random.below(values))}};
        if (random.one_in(10))
            failures.add(traits.add_failure(facts, std::to_string(random.below(40))));
        else
            traits.add_pass(facts);
    }
    traits.close();
    ASSERT_EQ(traits.divide(failures).size(), 1U);
    EXPECT_TRUE(traits.describe(failures).only.empty());
}

} // namespace
} // namespace vksubpass
