#include "runner/repetition.hpp"

#include "base/text.hpp"
#include "runner/cli/options.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass {
namespace {

using Clock = std::chrono::steady_clock;
using Sequence = std::vector<const PlannedCase*>;

constexpr Seconds longest_reduction{20};

// What a driver's cache confuses with a case is most often a case much like it. They stay in order.
Sequence most_alike(const Sequence& sequence, const PlannedCase& model, size_t count) {
    const Facts wanted = model.item->build()->topics().facts;
    std::vector<std::pair<ptrdiff_t, size_t>> ranked;
    for (const PlannedCase* planned : sequence) {
        const Facts facts = planned->item->build()->topics().facts;
        const auto shared =
            std::ranges::count_if(facts, [&](const auto& it) { return std::ranges::count(wanted, it); });
        ranked.emplace_back(std::ssize(facts) - 2 * shared, ranked.size());
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), count));
    std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });
    Sequence alike;
    for (const auto& [distance, place] : ranked)
        alike.push_back(sequence[place]);
    return alike;
}

// Leaves out ever smaller pieces for as long as the failure stays. Returns false if the time ran out.
bool reduce(Sequence& sequence, const std::function<bool(const Sequence&)>& still_fails) {
    const auto deadline = Clock::now() + longest_reduction;
    for (size_t piece = sequence.size(); piece > 1;) {
        piece = (std::min(piece, sequence.size()) + 1) / 2;
        for (size_t start = 0; start < sequence.size() && piece < sequence.size() && Clock::now() < deadline;) {
            Sequence fewer = sequence;
            const auto first = fewer.begin() + static_cast<ptrdiff_t>(start);
            fewer.erase(first, first + static_cast<ptrdiff_t>(std::min(piece, sequence.size() - start)));
            if (still_fails(fewer))
                sequence = std::move(fewer);
            else
                start += piece;
        }
    }
    return Clock::now() < deadline;
}

} // namespace

Settings insistent(Settings settings) {
    constexpr uint32_t submissions = 50;
    if (!settings.adversary && !settings.record_only)
        settings.repeat = std::max(settings.repeat, submissions);
    return settings;
}

Repetition repeat(const Worker& model, const Settings& settings, Sequence earlier, const PlannedCase& last,
                  const Result& failure) {
    const auto fails_with = [&](const Settings& used, const Sequence& before) {
        std::vector<Job> jobs;
        for (const PlannedCase* planned : before)
            jobs.push_back(planned->job);
        jobs.push_back(last.job);
        bool failed = false;
        model.trial(used).run(jobs, [&](size_t job, const Result& result) {
            failed |= job == before.size() && result.status == failure.status;
        });
        return failed;
    };
    for (const Settings& used : {settings, insistent(settings)})
        if (fails_with(used, {}))
            return {.account = "the simplest case fails alone too",
                    .command = fmt::format("vksubpass {} {}", last.item->name, options_text(used))};

    const auto fails_after = [&](const Sequence& before) { return !before.empty() && fails_with(settings, before); };
    Sequence on_same_device = earlier;
    std::erase_if(on_same_device, [&](const PlannedCase* it) { return it->device != last.device; });
    std::vector<Sequence> suspects{most_alike(on_same_device, last, 64), on_same_device, earlier};
    suspects.erase(std::ranges::unique(suspects).begin(), suspects.end());
    const auto guilty = std::ranges::find_if(suspects, fails_after);
    if (guilty == suspects.end())
        return {.account = "the simplest case did not fail again, alone or after the cases that ran before it"};
    earlier = *guilty;
    const char* caveat = reduce(earlier, fails_after) ? "" : ", of which some may not be needed";
    std::string names;
    for (const PlannedCase* planned : earlier)
        names += planned->item->name + " ";
    return {.account = "the simplest case passes alone, and fails only after " + counted(earlier.size(), "other case") +
                       caveat,
            .command = fmt::format("vksubpass {}{} --jobs 1 {}", names, last.item->name, options_text(settings))};
}

} // namespace vksubpass
