// C source text: expressions that break into lines where they are too long, and safe names, strings and comments.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace vksubpass::exporter {

// `open`, the parts with a separator between them, and `close`. Without parts it is just `open`.
struct Expression {
    enum class Style {
        initializer, // broken, each part has a line
        arguments,   // the parts follow one another, and break within themselves
        alternatives // joined by |
    };

    std::string open;
    std::vector<Expression> parts;
    std::string close;
    Style style = Style::initializer;

    [[nodiscard]] bool is_zero() const;
    // For a line that is indented by `indent` and has `column` characters already.
    [[nodiscard]] std::string text(size_t indent, size_t column) const;

private:
    [[nodiscard]] std::string flat() const;
};

std::string c_string(std::string_view text);
// Safe between /* and */.
std::string comment_text(std::string_view text);
// The lines of an array's initializer.
std::string hexadecimal_words(std::span<const uint32_t> words);

// Gives out identifiers, each once.
class Identifiers {
public:
    // It has the suffix in it, which keeps it clear of every keyword and library name.
    std::string take(std::string_view wish, std::string_view suffix);

private:
    // At first, those functions of common.c.in that have one of the suffixes in their name.
    std::set<std::string> taken_ = {"bind_buffer", "bind_images", "create_image"};
};

} // namespace vksubpass::exporter
