// Three-valued answers, for rules that the specification lets one read in more than one way.
#pragma once

#include "spec/rules.hpp"

#include <algorithm>
#include <utility>

namespace vksubpass::spec {

enum class Answer { no, maybe, yes };

constexpr Answer answer(bool value) {
    return value ? Answer::yes : Answer::no;
}
// From the answers of two readings.
constexpr Answer agreement(bool first, bool second) {
    return first == second ? answer(first) : Answer::maybe;
}
// And, or and not. So `x & Answer::maybe` is at most maybe, and `x | Answer::maybe` at least that.
constexpr Answer operator&(Answer left, Answer right) {
    return std::min(left, right);
}
constexpr Answer operator|(Answer left, Answer right) {
    return std::max(left, right);
}
constexpr Answer operator!(Answer value) {
    return value == Answer::maybe ? value : answer(value == Answer::no);
}

// Collects the rules that are broken.
class Ruling {
public:
    explicit Ruling(uint32_t release = modelled_release) : release_(release) {}

    [[nodiscard]] uint32_t release() const { return release_; }

    // The VUID comes in pieces, without its prefix, so that a rule which holds costs nothing.
    template <class... Pieces>
    void add(Answer broken, const Pieces&... pieces) {
        if (broken != Answer::no)
            record(broken & most_, (std::string("VUID-") += ... += pieces));
    }
    template <class... Pieces>
    void add(bool broken, const Pieces&... pieces) {
        add(answer(broken), pieces...);
    }

    // Whatever `rules` adds is unclear at most.
    template <class Rules>
    void doubting(Rules rules) {
        const Answer before = std::exchange(most_, Answer::maybe);
        rules();
        most_ = before;
    }

    Validity take() { return std::move(validity_); }

private:
    void record(Answer broken, const std::string& original) {
        const std::optional<std::string> id = id_in_release(original, release_);
        if (!id) {
            if (broken == Answer::yes)
                validity_.not_yet.push_back(original);
            return;
        }
        const std::string& vuid = *id;
        const auto has = [&](const auto& list) { return std::ranges::find(list, vuid) != list.end(); };
        if (has(validity_.broken))
            return;
        std::erase(validity_.unclear, vuid);
        (broken == Answer::yes ? validity_.broken : validity_.unclear).push_back(vuid);
    }

    uint32_t release_;
    Validity validity_;
    Answer most_ = Answer::yes;
};

} // namespace vksubpass::spec
