// For the checks of a frame, each of which ends at the first thing that is wrong.
#pragma once

#include <fmt/format.h>
#include <string>

namespace vksubpass {

class Complainer {
public:
    // Runs the checks, and gives the first complaint, or nothing.
    template <class Checks>
    std::string first_complaint(Checks checks) {
        try {
            checks();
            return {};
        } catch (Complaint& complaint) {
            return std::move(complaint.text);
        }
    }

    // Later complaints are about this element of the frame: "commands[3]".
    void look_at(const char* list, size_t index) {
        list_ = list;
        index_ = index;
    }

    template <class... Arguments>
    void require(bool condition, fmt::format_string<const Arguments&...> text, const Arguments&... arguments) const {
        if (!condition)
            complain(fmt::format(text, arguments...));
    }

    [[noreturn]] void complain(const std::string& text) const {
        throw Complaint{list_ == nullptr ? text : fmt::format("{}[{}]: {}", list_, index_, text)};
    }

private:
    struct Complaint {
        std::string text;
    };

    const char* list_ = nullptr;
    size_t index_ = 0;
};

} // namespace vksubpass
