#include "judges/usage_check.hpp"

#include "gpu/session.hpp"
#include "gpu/usage_call.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

using Kind = Finding::Kind;

bool contains(const std::vector<std::string>& ids, const std::string& id) {
    return std::ranges::find(ids, id) != ids.end();
}

std::string either_of(const std::vector<std::string>& ids) {
    std::string text;
    for (const std::string& id : ids)
        text += (text.empty() ? "" : " or ") + id;
    return text;
}

std::string shown_id(const gpu::Message& message) {
    return message.id.empty() ? "a message without an ID" : message.id;
}

// Without the quotation from the specification that ends it.
std::string shown(const gpu::Message& message) {
    const size_t quotation =
        std::min(message.text.find("\nThe Vulkan spec states"), message.text.find(" The Vulkan spec states"));
    return shown_id(message) + ": " + message.text.substr(0, quotation);
}

void add_finding(Result& result, Kind kind, const std::string& id, const std::string& reason, std::string message) {
    if (std::ranges::any_of(result.findings,
                            [&](const Finding& known) { return known.kind == kind && known.id == id; }))
        return;
    if (result.findings.empty())
        result.reason = "layer: " + reason;
    result.status = Status::fail;
    result.findings.push_back({kind, id, std::move(message)});
}

PassGraph graph_of(const spec::RenderPass& pass) {
    PassGraph graph;
    for (const spec::Subpass& subpass : pass.subpasses)
        graph.subpasses.push_back(subpass.view_mask == 0 ? "" : fmt::format("views {:#x}", subpass.view_mask));
    const auto exists = [&](uint32_t subpass) { return subpass == external || subpass < pass.subpasses.size(); };
    for (const spec::Dependency& dependency : pass.dependencies)
        if (exists(dependency.src) && exists(dependency.dst))
            graph.dependencies.push_back({dependency.src, dependency.dst, describe(dependency), true});
    return graph;
}

} // namespace

Result judge_usage(const spec::Validity& validity, std::span<const gpu::Message> messages) {
    const auto first_of = [&](const std::vector<std::string>& ids) {
        return std::ranges::find_if(messages, [&](const gpu::Message& message) { return contains(ids, message.id); });
    };
    const bool owed = !validity.broken.empty() && first_of(validity.broken) == messages.end();
    const auto doubtful = first_of(validity.unclear);
    Result result{.target = Target::layer};
    for (const gpu::Message& message : messages) {
        if (contains(validity.broken, message.id) || contains(validity.unclear, message.id))
            continue;
        if (owed)
            add_finding(result, Kind::wrong_id, validity.broken.front(),
                        fmt::format("{} in the place of {}", shown_id(message), validity.broken.front()),
                        fmt::format("expected {}\nreported {}", either_of(validity.broken), shown(message)));
        else
            add_finding(result, Kind::false_positive, message.id, shown_id(message) + ", which is not broken",
                        fmt::format("expected {}\nreported {}",
                                    validity.broken.empty() ? "nothing" : "only " + either_of(validity.broken),
                                    shown(message)));
    }
    if (owed && messages.empty())
        add_finding(result, Kind::missed, validity.broken.front(), "missed " + validity.broken.front(),
                    fmt::format("expected {}\nreported nothing", either_of(validity.broken)));
    if (result.status == Status::fail)
        return result;
    if (owed) {
        // Under the layer's reading this rule is broken, and one report is enough.
        result.status = Status::warn;
        result.reason =
            fmt::format("layer: only {}, which is unclear here, and not {}", doubtful->id, validity.broken.front());
    } else if (validity.broken.empty() && !validity.unclear.empty()) {
        result.reason = "the specification is unclear; the layer reported " +
                        (doubtful != messages.end() ? doubtful->id : "nothing");
    }
    return result;
}

Result run_usage(gpu::Session& session, const spec::Usage& usage, decltype(judge_usage) judge) {
    gpu::Instance& checker = session.usage_checker();
    const uint32_t release = checker.layer()->release;
    if (const std::string newer = newer_than(usage, release); !newer.empty())
        throw Unsupported("newer than the layer: " + newer);
    if (!can_be_set_up(usage, release) && can_be_set_up(usage))
        throw Unsupported("newer than the layer: its render pass was not yet valid");
    const spec::Validity validity = check(usage, release);
    Result result = judge(validity, gpu::make_call(checker, usage).call);
    if (result.status != Status::pass)
        result.graph = graph_of(usage.pass);
    if (!result.findings.empty())
        result.findings.front().message.insert(0, describe(usage));
    return result;
}

std::string explain_usage(const spec::Usage& usage) {
    const spec::Validity validity = check(usage);
    std::string text = describe(usage);
    if (!validity.broken.empty())
        text += "invalid: the layer must report " + either_of(validity.broken) + '\n';
    if (!validity.unclear.empty())
        text += "unclear: the layer may report " + either_of(validity.unclear) + '\n';
    return validity.valid() ? text + "valid: the layer must report nothing\n" : text;
}

Topics UsageCheck::topics() const {
    const spec::Validity validity = check(usage);
    std::vector<std::string> vuids = validity.broken.empty() ? validity.unclear : validity.broken;
    if (neighbour)
        for (const std::string& vuid : check(*neighbour).broken)
            if (!contains(vuids, vuid))
                vuids.push_back(vuid);
    return {usage.features.names_with_extensions(), withheld.names_with_extensions(), vuids};
}

} // namespace vksubpass
