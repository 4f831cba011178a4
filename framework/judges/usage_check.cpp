#include "judges/usage_check.hpp"

#include "base/text.hpp"
#include "fuzz/calls.hpp"
#include "gpu/render/usage_call.hpp"
#include "gpu/session.hpp"
#include "judges/usage_facts.hpp"
#include "judges/usage_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using Kind = Finding::Kind;

bool contains(const std::vector<std::string>& ids, const std::string& id) {
    return std::ranges::find(ids, id) != ids.end();
}

void add_finding(Result& result, Finding finding, const std::string& reason, const std::string& subject) {
    if (std::ranges::any_of(result.findings,
                            [&](const Finding& known) { return known.kind == finding.kind && known.id == finding.id; }))
        return;
    if (result.findings.empty()) {
        result.reason = "layer: " + reason;
        result.signature = words_for(finding.kind) + ": " + subject;
    }
    result.status = Status::fail;
    result.findings.push_back(std::move(finding));
}

std::string expectation(const spec::Validity& validity) {
    std::string text;
    if (!validity.broken.empty())
        text += "invalid: the layer must report " + joined(validity.broken, " or ") + '\n';
    if (!validity.unclear.empty())
        text += "unclear: the layer may report " + joined(validity.unclear, " or ") + '\n';
    return validity.valid() ? "valid: the layer must report nothing\n" : text;
}

// A release from before the last changes to the rules, which may name a rule differently or judge a call otherwise.
constexpr uint32_t earlier_release = spec::since::structure_read_stages - 1;

PassGraph graph_of(const spec::RenderPass& pass) {
    PassGraph graph;
    for (const spec::Subpass& subpass : pass.subpasses)
        graph.subpasses.push_back(subpass.view_mask == 0 ? "" : fmt::format("views {:#x}", subpass.view_mask));
    const auto exists = [&](uint32_t subpass) { return subpass == external || subpass < pass.subpasses.size(); };
    for (const spec::Dependency& dependency : pass.dependencies)
        if (exists(dependency.src) && exists(dependency.dst))
            graph.dependencies.push_back(
                {.src = dependency.src, .dst = dependency.dst, .label = describe(dependency), .suspect = true});
    return graph;
}

} // namespace

LayerVerdict judge_usage(const spec::Validity& validity, std::span<const gpu::Message> messages) {
    const auto first_of = [&](const std::vector<std::string>& ids) {
        return std::ranges::find_if(messages, [&](const gpu::Message& message) { return contains(ids, message.id); });
    };
    const bool owed = !validity.broken.empty() && first_of(validity.broken) == messages.end();
    const auto doubtful = first_of(validity.unclear);
    const std::string broken = joined(validity.broken, " or ");
    LayerVerdict verdict;
    Result& result = verdict.result;
    for (const gpu::Message& message : messages) {
        if (contains(validity.broken, message.id) || contains(validity.unclear, message.id))
            continue;
        const std::string id = shown_id(message);
        verdict.mistakes.push_back({{"finding", "false"}, {"rule", rule_of(id)}});
        const std::string expected = owed ? broken : broken.empty() ? "nothing" : "only " + broken;
        const std::string text = fmt::format("expected {}\nreported {}", expected, shown(message));
        if (owed)
            add_finding(result, {.kind = Kind::wrong_id, .id = validity.broken.front(), .message = text},
                        fmt::format("{} in the place of {}", id, validity.broken.front()), id);
        else
            add_finding(result, {.kind = Kind::false_positive, .id = message.id, .message = text},
                        id + ", which is not broken", id);
    }
    if (owed && messages.empty()) {
        const std::string& id = validity.broken.front();
        add_finding(result, {.kind = Kind::missed, .id = id, .message = "expected " + broken + "\nreported nothing"},
                    "missed " + id, id);
        for (const std::string& vuid : validity.broken)
            verdict.mistakes.push_back({{"finding", "missed"}, {"rule", rule_of(vuid)}});
    }
    if (result.status == Status::fail)
        return verdict;
    if (owed) {
        // Under the layer's reading this rule is broken, and one report is enough.
        result.status = Status::warn;
        result.reason =
            fmt::format("layer: only {}, which is unclear here, and not {}", doubtful->id, validity.broken.front());
        result.signature = "unclear: only " + doubtful->id;
    } else if (validity.broken.empty() && !validity.unclear.empty()) {
        result.cannot_fail = true;
        result.reason = "the specification is unclear; the layer reported " +
                        (doubtful != messages.end() ? doubtful->id : "nothing");
    }
    return verdict;
}

Result UsageCheck::run(gpu::Session& session) const {
    gpu::Instance& checker = session.usage_checker();
    const uint32_t release = checker.layer()->release;
    if (const std::string newer = newer_than(usage, release); !newer.empty())
        throw Unsupported("newer than the layer: " + newer);
    if (!can_be_set_up(usage, release) && can_be_set_up(usage))
        throw Unsupported("newer than the layer: its render pass was not yet valid");
    const std::vector<gpu::Message> messages = gpu::make_call(checker, usage).call;
    LayerVerdict verdict = judge_usage(check(usage, release), messages);
    if (verdict.result.status != Status::pass)
        verdict.result.graph = graph_of(usage.pass);
    if (verdict.result.status == Status::fail) {
        verdict.result.findings.front().message.insert(0, describe(usage));
        const Facts facts = facts_of(usage);
        for (Facts& mistake : verdict.mistakes)
            mistake.insert(mistake.end(), facts.begin(), facts.end());
    }
    return conclude(std::move(verdict), messages, session);
}

std::string UsageCheck::explain() const {
    const std::string now = expectation(check(usage));
    const std::string earlier = expectation(check(usage, earlier_release));
    return describe(usage) + now + (earlier == now ? "" : fmt::format("in release {}, {}", earlier_release, earlier));
}

Topics UsageCheck::topics() const {
    std::vector<std::string> vuids;
    const auto add = [&](const std::vector<std::string>& more) {
        std::ranges::copy_if(more, std::back_inserter(vuids),
                             [&](const std::string& id) { return !contains(vuids, id); });
    };
    for (const uint32_t release : {spec::modelled_release, earlier_release}) {
        const spec::Validity validity = check(usage, release);
        add(validity.broken.empty() ? validity.unclear : validity.broken);
        if (neighbour)
            add(check(*neighbour, release).broken);
    }
    const size_t parts = usage.pass.subpasses.size() + usage.pass.dependencies.size() + usage.features.list().size();
    return {.required = usage.features.names_with_extensions(),
            .withheld = withheld.names_with_extensions(),
            .vuids = vuids,
            .facts = facts_of(usage),
            .size = static_cast<uint32_t>(parts)};
}

nlohmann::ordered_json UsageCheck::save() const {
    return usage::to_json(usage);
}

std::vector<std::unique_ptr<Specimen>> UsageCheck::simpler() const {
    std::vector<std::unique_ptr<Specimen>> all;
    for (spec::Usage& step : usage::simpler(usage))
        all.push_back(std::make_unique<UsageCheck>(std::move(step)));
    return all;
}

} // namespace vksubpass
