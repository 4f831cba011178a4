#include "layers/adversary/plan/schedule.hpp"

#include "layers/adversary/plan/conflicts.hpp"
#include "layers/adversary/plan/partial_order.hpp"

#include <numeric>

namespace vksubpass::adversary {
namespace {

using spec::Event;
using spec::Extent;
using spec::Origin;

struct Hazard {
    bool racy = false;    // some pair of accesses of this kind is unordered
    bool ordered = false; // some pair is ordered, and so must not be disturbed
};

// Everything that two steps do to each other in one place.
struct Encounter {
    Hazard read_after_write;
    Hazard write_after_write;
    Hazard write_after_read;
    bool reads_elsewhere = false; // the second step may read addresses that it does not write, or the reverse
    bool atomics = true;          // all their accesses are atomic, and so see each other whenever they run
    uint32_t misread_layers = 0;  // the second step races as it reads its own pixels of these
};

// A load operation that clears or discards writes the pass's copy, although its event speaks of the image.
Place place_changed_by(const Event& event) {
    return event.origin == Origin::load ? Place{.resource = event.resource, .pass = event.pass} : place_of(event);
}

class Scheduler {
public:
    Scheduler(const spec::Timeline& timeline, const Constraints& constraints)
        : timeline_(timeline), events_(timeline.events()), constraints_(constraints), conflicts_(timeline, constraints),
          steps_(conflicts_.steps), kept_(conflicts_.kept_in_order) {}

    Plan plan() {
        for (Step& step : steps_) {
            for (const uint32_t index : step.events) {
                if (const Event& event = events_[index]; event.origin == Origin::transition && event.discards)
                    step.poison_after.insert({.place = place_of(event), .layers = event.layers});
            }
        }
        if (!conflicts_.pairs.empty())
            return finish(reorder());
        std::vector<uint32_t> as_recorded(steps_.size());
        std::iota(as_recorded.begin(), as_recorded.end(), 0);
        return finish(as_recorded);
    }

private:
    struct StepPair {
        uint32_t first;
        uint32_t second;
        Place place;

        auto operator<=>(const StepPair&) const = default;
    };

    std::vector<uint32_t> reorder() {
        for (const Conflict& pair : conflicts_.pairs) {
            if (!pair.racy || !note_race(pair))
                note_order(pair);
        }
        for (const auto& [first, second] : constraints_.in_order)
            keep_positions_in_order(first, second);
        PartialOrder order(steps_.size());
        for (const auto& [step, predecessors] : predecessors_) {
            for (const uint32_t earlier : predecessors)
                order.append(earlier, step);
        }
        for (const auto& [write, load] : ahead_of_load_)
            order.add(write, load);
        // Writes after reads go first, since they are the hardest to show by other means.
        for (const bool after_read : {true, false}) {
            for (const auto& [pair, encounter] : encounters_) {
                const bool racy = after_read ? encounter.write_after_read.racy
                                             : encounter.read_after_write.racy || encounter.write_after_write.racy;
                if (racy && (constraints_.schedule == Schedule::reverse || !is_readable(pair.place)))
                    order.add(pair.second, pair.first);
            }
        }
        return order.linearise();
    }

    [[nodiscard]] bool is_readable(Place place) const { return !constraints_.multisampled.contains(place.resource); }

    void keep_positions_in_order(uint32_t first, uint32_t second) {
        const auto earlier = std::ranges::equal_range(steps_, first, {}, &Step::position);
        for (const Step& later : std::ranges::equal_range(steps_, second, {}, &Step::position)) {
            const auto step = static_cast<uint32_t>(&later - steps_.data());
            for (const Step& input : earlier) {
                predecessors_[step].insert(static_cast<uint32_t>(&input - steps_.data()));
                inputs_[step].insert(static_cast<uint32_t>(&input - steps_.data()));
            }
        }
    }

    void note_order(const Conflict& pair) {
        predecessors_[pair.second.step].insert(pair.first.step);
        hazard(pair).ordered = true;
        if (!events_[pair.second.event].writes)
            inputs_[pair.second.step].insert(pair.first.step);
    }

    // Returns false if the pair has to be treated as an ordered one.
    bool note_race(const Conflict& pair) {
        const Event& earlier = events_[pair.first.event];
        const Event& later = events_[pair.second.event];
        if (constraints_.pinned.contains(earlier.position) || constraints_.pinned.contains(later.position)) {
            kept_.emplace(earlier.position, later.position);
            return false;
        }
        const Footprint first = conflicts_.footprint(pair.first.event);
        const Footprint second = conflicts_.footprint(pair.second.event);
        const bool transition = earlier.origin == Origin::transition || later.origin == Origin::transition;
        // Buffers that share memory see each other's bytes. Images do not.
        if (transition || (earlier.resource != later.resource && !(first.of_buffer && second.of_buffer))) {
            if (first.happens && second.happens)
                poison(pair);
            if (pair.executed_in_order)
                predecessors_[pair.second.step].insert(pair.first.step);
            return true;
        }
        // The load races with that write as well. Reversing both would put the right contents back.
        const auto is_unchanged = [&](uint32_t index) { return writes_back_unchanged(events_[index]); };
        if (earlier.writes && std::ranges::all_of(steps_[pair.second.step].events, is_unchanged))
            return false;
        hazard(pair).racy = true;
        if (!later.writes && on_own_pixel(later) && first.happens)
            encounter(pair).misread_layers |= earlier.layers & later.layers;
        if ((earlier.origin == Origin::store || earlier.without_store) && later.writes && !pair.executed_in_order)
            overtake_pass(earlier, pair.second);
        // A write whose bytes cannot be told apart can be withheld only by running its step late. The accesses that
        // could tell that from a late cache flush are ordered, and so still hold the step back.
        const bool runs_late = !is_readable(place_of(earlier)) || writes_back_unchanged(earlier);
        if ((pair.executed_in_order && !runs_late) || later.scope.stages == stage::host)
            predecessors_[pair.second.step].insert(pair.first.step);
        return true;
    }

    // A write that need not wait for anything that a pass does with the image can come before its load. That is how the
    // pass's reads get to see it.
    void overtake_pass(const Event& last, Touch write) {
        std::vector<uint32_t> loads;
        bool is_read = false;
        for (const Event& event : timeline_.events_of_pass(last.pass)) {
            if (event.resource != last.resource || event.origin == Origin::transition)
                continue;
            const auto index = static_cast<uint32_t>(&event - events_.data());
            if (event.position >= events_[write.event].position ||
                conflicts_.order_of(index, write.event).execution != Extent::none)
                return;
            is_read |= event.attachment && !event.writes && !event.doubtful;
            if (event.origin == Origin::load && !event.writes)
                std::ranges::copy(conflicts_.steps_of(index), std::back_inserter(loads));
        }
        if (!is_read)
            return;
        for (const uint32_t load : loads)
            ahead_of_load_.emplace(write.step, load);
    }

    [[nodiscard]] bool writes_back_unchanged(const Event& store) const {
        return store.origin == Origin::store && !store.discards &&
               std::ranges::none_of(timeline_.events_of_pass(store.pass), [&](const Event& event) {
                   return event.resource == store.resource && event.writes && event.origin != Origin::store &&
                          event.origin != Origin::transition;
               });
    }

    // An access that races with a layout transition, or with a write to an alias, reads garbage or has its write
    // destroyed.
    void poison(const Conflict& pair) {
        const Event& earlier = events_[pair.first.event];
        const Event& later = events_[pair.second.event];
        const Touch victim = later.origin == Origin::transition || !earlier.writes ? pair.first : pair.second;
        const Event& event = events_[victim.event];
        const uint32_t layers = earlier.resource == later.resource ? earlier.layers & later.layers : event.layers;
        if (conflicts_.footprint(victim.event).of_buffer)
            kept_.emplace(earlier.position, later.position);
        else if (event.writes)
            steps_[victim.step].poison_after.insert({.place = place_changed_by(event), .layers = layers});
        else
            steps_[victim.step].poison_before.insert({.place = place_of(event), .layers = layers});
    }

    Encounter& encounter(const Conflict& pair) {
        return encounters_[{
            .first = pair.first.step, .second = pair.second.step, .place = place_of(events_[pair.second.event])}];
    }

    Hazard& hazard(const Conflict& pair) {
        const Event& later = events_[pair.second.event];
        const bool atomic = conflicts_.footprint(pair.second.event).atomic;
        Encounter& both = encounter(pair);
        both.reads_elsewhere |= !on_own_pixel(later) && !atomic;
        both.atomics &= atomic && conflicts_.footprint(pair.first.event).atomic;
        if (!events_[pair.first.event].writes)
            return both.write_after_read;
        return later.writes ? both.write_after_write : both.read_after_write;
    }

    Plan finish(const std::vector<uint32_t>& sequence) {
        std::vector<uint32_t> rank(sequence.size());
        for (uint32_t index = 0; index < sequence.size(); ++index)
            rank[sequence[index]] = index;
        for (const auto& [pair, encounter] : encounters_) {
            if (rank[pair.first] < rank[pair.second] && !encounter.atomics && !show_in_order(pair, encounter, rank))
                kept_.emplace(steps_[pair.first].position, steps_[pair.second].position);
        }
        Plan plan = {.kept_in_order = static_cast<uint32_t>(kept_.size())};
        for (const uint32_t step : sequence)
            plan.steps.push_back(std::move(steps_[step]));
        for (const Loss& loss : constraints_.losses)
            place_loss(loss, plan.steps);
        return plan;
    }

    // For two steps that run in their recorded order. Returns whether each race between them can show all the same.
    bool show_in_order(const StepPair& pair, const Encounter& encounter, const std::vector<uint32_t>& rank) {
        const Hazard raw = encounter.read_after_write;
        const Hazard waw = encounter.write_after_write;
        const Hazard war = encounter.write_after_read;
        Step& first = steps_[pair.first];
        Step& second = steps_[pair.second];
        const bool readable = is_readable(pair.place);
        // Putting a hidden change back could undo an ordered write that happened to restore the old byte.
        const bool hide = readable && raw.racy && !raw.ordered && !(waw.ordered && encounter.reads_elsewhere);
        const bool garble = !readable && encounter.misread_layers != 0;
        const bool delay = readable && waw.racy && !waw.ordered;
        // Doing both to two equal updates would give the right result again.
        const bool advance =
            !hide && war.racy && !war.ordered && !waw.ordered && can_run_on_trial(pair.second, pair.first, rank);
        if (hide)
            second.hidden.insert({.place = pair.place, .step = rank[pair.first]});
        if (garble)
            second.poison_before.insert({.place = pair.place, .layers = encounter.misread_layers});
        if (delay)
            second.late_writes.insert({.place = pair.place, .step = rank[pair.first]});
        if (hide || delay)
            first.watched.insert(pair.place);
        if (advance)
            first.early_writes.insert({.place = pair.place, .step = rank[pair.second]});
        return (hide || garble) == raw.racy && delay == waw.racy && (advance || hide || !war.racy);
    }

    // Whether a step can run ahead of another and then be taken back.
    bool can_run_on_trial(uint32_t step, uint32_t ahead_of, const std::vector<uint32_t>& rank) {
        const auto reversible = [&](uint32_t index) {
            const Event& event = events_[index];
            return event.origin == Origin::command && (!event.writes || is_readable(place_of(event)));
        };
        return std::ranges::all_of(steps_[step].events, reversible) &&
               std::ranges::all_of(inputs_[step], [&](uint32_t input) { return rank[input] < rank[ahead_of]; });
    }

    // The poison needs a moment when all earlier subpasses are done with the attachment and no other has begun.
    void place_loss(const Loss& loss, std::vector<Step>& steps) const {
        Step* victim = nullptr;
        uint32_t layers = 0;
        for (Step& step : steps) {
            for (const uint32_t index : step.events) {
                const Event& event = events_[index];
                if (event.resource != loss.place.resource || event.pass != loss.place.pass ||
                    (event.layers & loss.layers) == 0 || event.origin == Origin::transition)
                    continue;
                if (victim == nullptr && event.subpass == loss.subpass)
                    victim = &step;
                if ((event.subpass < loss.subpass) == (victim != nullptr))
                    return;
                layers |= event.subpass == loss.subpass ? event.layers & loss.layers : 0;
            }
        }
        if (victim != nullptr)
            victim->poison_before.insert({.place = loss.place, .layers = layers});
    }

    const spec::Timeline& timeline_;
    const std::vector<Event>& events_;
    const Constraints& constraints_;
    Conflicts conflicts_;
    std::vector<Step>& steps_;
    std::set<std::pair<uint32_t, uint32_t>>& kept_;
    std::map<StepPair, Encounter> encounters_;
    std::map<uint32_t, std::set<uint32_t>> predecessors_;   // for a step, those that must run before it
    std::map<uint32_t, std::set<uint32_t>> inputs_;         // for a step, those whose results it may rely on
    std::set<std::pair<uint32_t, uint32_t>> ahead_of_load_; // steps
};

} // namespace

Place place_of(const Event& event) {
    return {.resource = event.resource, .pass = event.attachment ? event.pass : spec::nowhere};
}

Plan schedule(const spec::Timeline& timeline, const Constraints& constraints) {
    return Scheduler(timeline, constraints).plan();
}

std::vector<FoundRace> find_races(const spec::Timeline& timeline, const Constraints& constraints) {
    return Conflicts(timeline, constraints).races;
}

bool is_lost(const spec::RenderPass& pass, uint32_t attachment, uint32_t subpass) {
    // In rising order of what a successor may rely on.
    enum class Contents { untouched, dropped, kept };
    std::vector<Contents> leaving;
    for (uint32_t index = 0;; ++index) {
        Contents arriving = Contents::untouched;
        for (const spec::Dependency& dependency : pass.dependencies) {
            if (dependency.dst == index && dependency.src < index)
                arriving = std::max(arriving, leaving[dependency.src]);
        }
        if (index == subpass)
            return arriving == Contents::dropped;
        const spec::Subpass& description = pass.subpasses[index];
        const std::vector<spec::Reference> uses = description.references();
        if (std::ranges::count(uses, attachment, &spec::Reference::attachment) != 0)
            leaving.push_back(Contents::kept);
        else if (std::ranges::count(description.preserves, attachment) != 0)
            leaving.push_back(arriving);
        else
            leaving.push_back(std::min(arriving, Contents::dropped));
    }
}

} // namespace vksubpass::adversary
