// The usage suites against the model, the registry's list of rules, and the installed layer.
#include "gpu/render/usage_call.hpp"
#include "gpu/session.hpp"
#include "judges/usage_check.hpp"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <set>

namespace vksubpass {
namespace {

using Claim = UsageCheck::Claim;

template <class Visit>
void each_usage_case(Visit visit) {
    for (const Suite& suite : suites())
        if (suite.name.starts_with("usage") && suite.name != "usage_sample")
            for (const Case& item : suite.cases())
                if (const auto check = item.build(); const auto* usage = dynamic_cast<const UsageCheck*>(check.get()))
                    visit(item.name, *usage);
}

// The VUIDs of each structure and command, from the file that comes with the headers.
const std::map<std::string, std::set<std::string>>& published_rules() {
    static const auto rules = [] {
        std::ifstream file(std::filesystem::path(VULKAN_REGISTRY).replace_filename("validusage.json"));
        const nlohmann::json registry = nlohmann::json::parse(file);
        std::map<std::string, std::set<std::string>> all;
        for (const auto& [owner, groups] : registry.at("validation").items())
            for (const auto& group : groups)
                for (const auto& rule : group)
                    all[owner].insert(rule.at("vuid").get<std::string>());
        return all;
    }();
    return rules;
}

TEST(UsageSuites, TheModelAgreesWithWhatEachCaseClaims) {
    std::set<std::string> names;
    each_usage_case([&](const std::string& name, const UsageCheck& item) {
        const spec::Validity validity = check(item.usage);
        const Claim found = validity.valid() ? Claim::valid : validity.broken.empty() ? Claim::unclear : Claim::invalid;
        EXPECT_TRUE(item.claim == Claim::none || item.claim == found) << name << '\n' << item.explain();
        EXPECT_EQ(can_be_set_up(item.usage), name.find("_in_invalid_pass") == std::string::npos) << name;
        EXPECT_FALSE(item.topics().vuids.empty()) << name;
        EXPECT_TRUE(names.insert(name).second) << name << " comes twice";
    });
}

TEST(UsageSuites, EveryPublishedRuleOfADependencyIsBrokenAndKept) {
    std::set<std::string> broken, kept;
    each_usage_case([&](const std::string&, const UsageCheck& item) {
        const spec::Validity validity = check(item.usage);
        broken.insert(validity.broken.begin(), validity.broken.end());
        if (validity.valid())
            for (const std::string& vuid : item.topics().vuids)
                kept.insert(vuid);
    });
    for (const char* owner : {"VkSubpassDependency2", "VkSubpassDependency"}) {
        for (const std::string& vuid : published_rules().at(owner)) {
            EXPECT_TRUE(broken.contains(vuid)) << "no case breaks " << vuid;
            EXPECT_TRUE(kept.contains(vuid)) << "no valid twin for " << vuid;
        }
    }
}

TEST(UsageSuites, EveryPublishedRuleOfADependencyReachesTheLayer) {
    gpu::Session session({});
    if (session.usage_checker().layer()->release < VK_HEADER_VERSION)
        GTEST_SKIP() << "the layer is older than the headers";
    std::set<std::string> waiting = published_rules().at("VkSubpassDependency2");
    waiting.merge(std::set(published_rules().at("VkSubpassDependency")));
    EXPECT_GE(waiting.size(), VK_HEADER_VERSION >= 341 ? 41U + 37U : 1U);
    each_usage_case([&](const std::string& name, const UsageCheck& item) {
        for (const std::string& vuid : check(item.usage).broken) {
            if (waiting.erase(vuid) != 0) {
                EXPECT_NO_THROW((void)item.run(session)) << name; // a skip is an exception
                EXPECT_EQ(std::ranges::count(item.topics().vuids, vuid), 1) << "--vuid does not find " << name;
            }
        }
    });
    EXPECT_EQ(waiting, std::set<std::string>{});
}

TEST(UsageSuites, TheModelNamesOnlyPublishedRules) {
    std::set<std::string> named;
    each_usage_case([&](const std::string&, const UsageCheck& item) {
        const spec::Validity validity = check(item.usage, VK_HEADER_VERSION);
        if (newer_than(item.usage, VK_HEADER_VERSION).empty())
            for (const auto& list : {validity.broken, validity.unclear})
                named.insert(list.begin(), list.end());
    });
    for (const std::string& vuid : named) {
        const std::string owner = vuid.substr(5, vuid.find('-', 5) - 5);
        EXPECT_TRUE(published_rules().at(owner).contains(vuid)) << vuid;
    }
}

TEST(UsageSuites, EveryRuleThatTheModelNamesHasADigest) {
    std::ifstream file(SOURCE_DIR "/framework/spec/rule_digests.txt");
    const std::set<std::string> listed(std::istream_iterator<std::string>(file), {});
    std::set<std::string> named;
    each_usage_case([&](const std::string&, const UsageCheck& item) {
        const spec::Validity validity = check(item.usage);
        named.insert(validity.broken.begin(), validity.broken.end());
        named.insert(validity.unclear.begin(), validity.unclear.end());
    });
    for (const std::string& vuid : named)
        EXPECT_TRUE(listed.contains(vuid)) << "add " << vuid << ", and run scripts/layer-rules --accept";
}

// The layer's output is altered here because its own filter is among the settings that a run overrides.
TEST(UsageSuites, HidingAnyRuleThatTheLayerReportsFailsACase) {
    gpu::Session session({});
    std::set<std::string> reported, missed_when_hidden;
    each_usage_case([&](const std::string& name, const UsageCheck& item) {
        const uint32_t release = session.usage_checker().layer()->release;
        const spec::Validity validity = check(item.usage, release);
        if (!newer_than(item.usage, release).empty())
            return;
        const gpu::UsageMessages messages = gpu::make_call(session.usage_checker(), item.usage);
        for (const gpu::Message& message : messages.set_up)
            EXPECT_NE(message.text.find("vkCreateRenderPass"), std::string::npos) << name << ": " << message.text;
        if (judge_usage(validity, messages.call).result.status != Status::pass)
            return;
        for (const gpu::Message& hidden : messages.call) {
            std::vector<gpu::Message> rest = messages.call;
            std::erase_if(rest, [&](const gpu::Message& message) { return message.id == hidden.id; });
            reported.insert(hidden.id);
            if (judge_usage(validity, rest).result.status == Status::fail)
                missed_when_hidden.insert(hidden.id);
        }
    });
    EXPECT_GT(reported.size(), 78U);
    for (const std::string& vuid : reported)
        EXPECT_TRUE(missed_when_hidden.contains(vuid)) << vuid;
}

} // namespace
} // namespace vksubpass
