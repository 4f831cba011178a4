// The pure parts of the runner and the reports.
#include "base/random.hpp"
#include "base/text.hpp"
#include "runner/cli/globs.hpp"
#include "runner/cli/selection.hpp"

#include <algorithm>
#include <gtest/gtest.h>

namespace vksubpass {
namespace {

std::string word_of(Random& random, std::string_view letters, uint32_t longest) {
    std::string word(1 + random.below(longest), ' ');
    std::ranges::generate(word, [&] { return random.pick(letters); });
    return word;
}

// Suites are left unlisted on its word, so a wrong "no" would lose cases silently.
TEST(Globs, NeverRuleOutTheSuiteOfAMatch) {
    Random random(1);
    int matches = 0;
    for (int trial = 0; trial < 5000; ++trial) {
        const std::string suite = word_of(random, "ab", 2), pattern = word_of(random, "ab.*?", 4);
        Globs globs({pattern});
        if (globs.match(suite + "." + word_of(random, "ab", 2))) {
            ++matches;
            EXPECT_TRUE(globs.may_match_in(suite)) << pattern << " in " << suite;
        }
    }
    EXPECT_GT(matches, 500);
    EXPECT_FALSE(Globs({"ab.*", "abc.x"}).may_match_in("a"));
}

TEST(Shards, AreEvenAndHoldEachCaseOnce) {
    for (uint32_t size = 0; size < 12; ++size)
        for (uint32_t count = 1; count < 7; ++count) {
            const Case item;
            std::vector<PlannedCase> cases(size, {.item = &item});
            for (uint32_t index = 0; index < size; ++index)
                cases[index].job.index = index;
            std::vector<int> seen(size);
            for (uint32_t index = 1; index <= count; ++index) {
                const std::vector<PlannedCase> share = take_shard(cases, {}, {.index = index, .count = count}).cases;
                EXPECT_LE(share.size() - size / count, 1U);
                for (const PlannedCase& planned : share)
                    ++seen[planned.job.index];
            }
            EXPECT_EQ(seen, std::vector(size, 1));
        }
}

TEST(Text, PrintableKeepsTextAndSettlesAnyBytes) {
    EXPECT_EQ(printable("Intel\xc2\xae <a>\n\t"), "Intel\xc2\xae <a>\n\t");
    EXPECT_EQ(printable("\x1b[2J\xff"), "?[2J\xef\xbf\xbd");
    Random random(2);
    for (int trial = 0; trial < 2000; ++trial) {
        const std::string once = printable(word_of(random, {"a\0\x01\r\x80\xbe\xbf\xc3\xed\xef\xf4", 11}, 6));
        EXPECT_EQ(printable(once), once);
        EXPECT_EQ(once.find_first_of(std::string_view("\0\x01\r", 3)), std::string::npos);
    }
}

TEST(Text, ShellWordsAreQuotedOnlyWhereNeeded) {
    EXPECT_EQ(shell_word("out/Case_1.json"), "out/Case_1.json");
    EXPECT_EQ(shell_word("it's $(x)"), R"('it'\''s $(x)')");
    EXPECT_EQ(shell_word(""), "''");
}

// Selection finds a case by its suite, and outside runners cannot quote.
TEST(Catalog, NamesArePlainUniqueAndOfTheirSuite) {
    std::set<std::string> names;
    for (const Suite& suite : suites()) {
        EXPECT_TRUE(names.emplace(suite.name).second) << suite.name;
        for (const Case& item : suite.cases()) {
            ASSERT_TRUE(is_case_name(item.name) && suite_of(item.name) == suite.name) << item.name;
            ASSERT_TRUE(names.insert(item.name).second) << item.name;
        }
    }
}

} // namespace
} // namespace vksubpass
