// Tells failures apart by the facts that they share and that passing cases lack. It knows no fact's meaning.
#pragma once

#include "cases/catalog.hpp"
#include "report/bits.hpp"

#include <map>

namespace vksubpass {

// The best description is the shortest. It costs a fixed amount for each value that its conditions name, plus what it
// takes to say which of the cases that meet them failed. That second part grows with the number that passed.
class Traits {
public:
    // The first three are those of a Problem.
    struct Description {
        std::vector<std::string> only;
        std::vector<std::string> whatever;
        size_t passing = 0;
        double cost = 0;
    };

    void add_pass(const Facts& facts);
    // Returns its number in the sets below.
    size_t add_failure(const Facts& facts, const std::string& signature);
    // After the last case. One that has no fact of some name gets the value "none".
    void close();

    // Groups that are each cheaper to describe apart than together.
    [[nodiscard]] std::vector<Bits> divide(const Bits& failures) const;
    [[nodiscard]] Description describe(const Bits& failures) const;

private:
    struct Cases {
        Bits failing;
        Bits passing;
    };
    using Values = std::map<std::string, Cases>;
    // That a fact has one of some values.
    struct Condition {
        std::string name;
        std::vector<std::string> values;
        Bits passing; // the cases that meet it and pass
    };

    // The values of one fact that between them cover the failures; empty where that takes too many.
    [[nodiscard]] std::optional<Condition> covering(const Bits& failures, const std::string& name) const;
    // The failures that the best conjunction of facts picks out; none where no conjunction pays for itself.
    [[nodiscard]] Bits best_rule(const Bits& failures) const;
    void place_by_signature(const Bits& failures, std::vector<Bits>& groups) const;
    void join_where_cheaper(std::vector<Bits>& groups) const;

    std::map<std::string, Values> facts_;
    std::map<std::string, Bits> signatures_;
    Cases all_;
    size_t passes_ = 0;
    size_t failures_ = 0;
};

} // namespace vksubpass
