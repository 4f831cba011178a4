#include "report/bits.hpp"

#include <algorithm>
#include <bit>

namespace vksubpass {
namespace {

constexpr size_t word_bits = 64;

uint64_t bit_of(size_t number) {
    return uint64_t{1} << (number % word_bits);
}

} // namespace

void Bits::add(size_t number) {
    words_.resize(std::max(words_.size(), number / word_bits + 1));
    words_[number / word_bits] |= bit_of(number);
}

size_t Bits::count() const {
    return count_common(*this);
}

size_t Bits::count_common(const Bits& other) const {
    size_t total = 0;
    for (size_t word = 0; word < std::min(words_.size(), other.words_.size()); ++word)
        if (const uint64_t both = words_[word] & other.words_[word]; both != 0)
            total += std::popcount(both);
    return total;
}

std::vector<size_t> Bits::list() const {
    std::vector<size_t> numbers;
    for (size_t number = 0; number < words_.size() * word_bits; ++number)
        if ((words_[number / word_bits] & bit_of(number)) != 0)
            numbers.push_back(number);
    return numbers;
}

Bits Bits::operator&(const Bits& other) const {
    return *this - (*this - other);
}

Bits Bits::operator|(const Bits& other) const {
    Bits either = *this;
    either.words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t word = 0; word < other.words_.size(); ++word)
        either.words_[word] |= other.words_[word];
    return either;
}

Bits Bits::operator-(const Bits& other) const {
    Bits rest = *this;
    for (size_t word = 0; word < std::min(words_.size(), other.words_.size()); ++word)
        rest.words_[word] &= ~other.words_[word];
    return rest;
}

} // namespace vksubpass
