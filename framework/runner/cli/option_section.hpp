// The kinds of option that the command line has, on top of CLI11. A bad value throws SetupError.
#pragma once

#include "base/errors.hpp"
#include "base/text.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace vksubpass {

// Decimal only, and never NaN: CLI11 by itself would read 010 as 8.
template <class Number>
Number number_in(std::string_view what, std::string_view text, Number least, Number most) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || !(number >= least && number <= most))
        throw SetupError(fmt::format("{} must be a number from {} to {}, not '{}'", what, least, most, text));
    return number;
}

// Declares options under one heading of --help. Each takes its value as text.
struct OptionSection {
    void value(const std::string& name, const std::string& placeholder, const std::string& help,
               const std::function<void(const std::string&)>& take) const {
        app.add_option_function<std::string>(name, take, help)->option_text(placeholder)->group(title)->take_last();
    }

    void text(const std::string& name, const std::string& placeholder, const std::string& help,
              std::string& target) const {
        value(name, placeholder, help, [name, &target](const std::string& word) {
            if (word.empty())
                throw SetupError(name + " needs a value");
            target = word;
        });
    }

    template <class Number>
    void number(const std::string& name, const std::string& placeholder, const std::string& help, auto& target,
                Number least, Number most) const {
        value(name, placeholder, help, [=, &target](const std::string& word) {
            target = std::remove_reference_t<decltype(target)>(number_in(name, word, least, most));
        });
    }

    template <class Value>
    void choice(const std::string& name, const std::string& help, Value& target,
                const std::vector<std::pair<std::string, Value>>& choices) const {
        std::vector<std::string> names;
        names.reserve(choices.size());
        for (const auto& choice : choices)
            names.push_back(choice.first);
        value(name, joined(names, "|"), help, [=, &target](const std::string& word) {
            const auto found = std::ranges::find(names, lower_case(word));
            if (found == names.end())
                throw SetupError(fmt::format("{} must be one of {}, not '{}'", name, joined(names, ", "), word));
            target = choices[found - names.begin()].second;
        });
    }

    // It may be given several times.
    CLI::Option* list(const std::string& name, const std::string& placeholder, const std::string& help,
                      auto& target) const {
        return app.add_option(name, target, help)->option_text(placeholder)->group(title)->allow_extra_args(false);
    }

    void flag(const std::string& name, const std::string& help, const std::function<void()>& take) const {
        app.add_flag_callback(name, take, help)->group(title);
    }

    CLI::App& app;
    std::string title; // empty for options that --help leaves out
};

} // namespace vksubpass
