// Tells failures apart by the facts that they share and that passing cases lack. It knows no fact's meaning.
#pragma once

#include "cases/catalog.hpp"

#include <map>

namespace vksubpass {

// A set of small numbers.
class Bits {
public:
    void add(size_t number);
    [[nodiscard]] bool has(size_t number) const;
    [[nodiscard]] size_t count() const;
    [[nodiscard]] size_t count_common(const Bits& other) const;
    [[nodiscard]] std::vector<size_t> list() const;
    Bits operator&(const Bits& other) const;
    Bits operator|(const Bits& other) const;
    Bits operator-(const Bits& other) const;
    bool operator==(const Bits&) const = default;

private:
    std::vector<uint64_t> words_;
};

// The measure throughout is the length of a description. A condition costs a fixed amount for each value that it names,
// and then it costs more to say which of the cases that meet the conditions failed, the more of them passed.
class Traits {
public:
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
