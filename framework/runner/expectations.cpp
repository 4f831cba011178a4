#include "runner/expectations.hpp"

#include "base/errors.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "cases/catalog.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>
#include <re2/set.h>
#include <set>
#include <unordered_map>
#include <utility>

namespace vksubpass {
namespace {

std::string place_of(const std::string& file, const Line& line) {
    return fmt::format("{}:{}", file, line.number);
}

std::string stale_note(const std::string& file, const Line& line) {
    return place_of(file, line) + " matches no case: " + line.text.substr(0, 200);
}

[[noreturn]] void refuse(const std::string& file, const Line& line, const std::string& problem) {
    throw SetupError(place_of(file, line) + ": " + problem + ": " + one_line(line.text.substr(0, 200)));
}

void forget_expectation(Result& result) {
    if (result.observed)
        result.status = *std::exchange(result.observed, std::nullopt);
    if (!result.expectation.empty())
        result.reason = std::exchange(result.observed_reason, "");
    result.expectation.clear();
}

void change_status(Result& result, Status status, std::string expectation, std::string reason) {
    result.observed = std::exchange(result.status, status);
    result.observed_reason = std::exchange(result.reason, std::move(reason));
    result.expectation = std::move(expectation);
}

// deqp-runner has two statuses of its own, and neither expects a failure.
std::optional<Status> baseline_status(std::string_view field) {
    const std::string word = lower_case(unquoted(field));
    return word == "flake" || word.starts_with("unexpectedimprovement(") ? Status::pass : status_named(word);
}

} // namespace

std::vector<std::string> ExpectationFiles::all() const {
    std::vector<std::string> files;
    for (const auto* list : {&baselines, &skips, &flakes})
        files.insert(files.end(), list->begin(), list->end());
    for (const auto* list : {&layer_defects, &driver_defects})
        for (const auto& [condition, file] : *list)
            files.push_back(file);
    return files;
}

struct Expectations::Baseline {
    struct Entry {
        Status status;
        Line line;
    };

    explicit Baseline(std::string path) : file(std::move(path)) {
        bool is_first = true;
        for (Line& line : read_lines(file)) {
            const std::vector<std::string> fields = split(line.text, ',');
            const std::string name = lower_case(unquoted(fields[0]));
            if (fields.size() < 2 || fields.size() > 3 || name.empty())
                refuse(file, line, "expected name,Status");
            if (fields[1].find('#') != std::string::npos)
                refuse(file, line, "a comment needs a line of its own");
            const std::optional<Status> status = baseline_status(fields[1]);
            const bool is_header = std::exchange(is_first, false) && !status && name.find('.') == std::string::npos;
            if (is_header)
                continue;
            if (!status)
                refuse(file, line, "the status is not Fail, Crash, Timeout or another that a case can have");
            if (entries.contains(name))
                refuse(file, line, "the case is already listed at " + place_of(file, entries.at(name).line));
            // ExpectedFail does not say how the case failed, so it must not excuse a crash.
            const Status expected = status == Status::expected_fail ? Status::fail : *status;
            entries.emplace(name, Entry{.status = expected, .line = std::move(line)});
        }
    }

    // Returns whether it names the case.
    bool apply(Result& result, bool record_only) {
        const auto found = entries.find(result.name);
        if (found == entries.end())
            return false;
        forget_expectation(result);
        const auto& [expected, line] = found->second;
        if (!is_defect(expected))
            return true;
        const std::string place = place_of(file, line);
        const std::string expects = fmt::format("{} expects {}", place, name_of(expected));
        if (result.status == Status::pass || result.status == Status::warn) {
            // With nothing submitted, wrong bytes and hangs cannot show.
            if (!record_only || expected == Status::crash)
                change_status(result, Status::unexpected_pass, file, expects);
        } else if (result.status == expected) {
            change_status(result, Status::expected_fail, line.comment ? *line.comment : "listed in " + file,
                          fmt::format("{} (known: {})", result.reason, line.comment ? *line.comment : place));
            ++excused;
        } else if (is_defect(result.status)) {
            result.reason += " (" + expects + ")";
        }
        return true;
    }

    std::string file;
    std::function<bool(const Subjects&)> condition;
    std::unordered_map<std::string, Entry> entries;
    size_t excused = 0;
};

// RE2 takes time linear in the name whatever the expression, as deqp-runner's own engine does.
class Expectations::Expressions {
public:
    explicit Expressions(const std::vector<std::string>& files) : set_(options(), RE2::UNANCHORED) {
        for (const std::string& file : files)
            for (Line& line : read_lines(file)) {
                const std::string expression(unquoted(line.text));
                if (expression.empty() || RE2::FullMatch(expression, R"(\[+[\w .-]*\]+\s*(#.*)?)"))
                    refuse(file, line,
                           "as an expression this matches nearly every case; a heading needs a # before it");
                if (std::string error; set_.Add(expression, &error) < 0)
                    refuse(file, line, "not a regular expression (" + error.substr(0, error.find(':')) + ")");
                lines_.emplace_back(file, std::move(line));
            }
        if (!lines_.empty() && !set_.Compile())
            throw SetupError(joined(files, ", ") + ": the regular expressions are too large");
    }

    // The place of the first line that matches; empty where none does.
    [[nodiscard]] std::string first_match(const std::string& name) const {
        const std::vector<int> matches = match(name);
        return matches.empty() ? "" : std::apply(place_of, lines_[std::ranges::min(matches)]);
    }

    [[nodiscard]] std::vector<std::string> stale_entries() const {
        std::set<int> matched;
        for (const Suite& suite : suites())
            if (matched.size() < lines_.size())
                for (const Case& item : cases_of(suite))
                    for (const int index : match(item.name))
                        matched.insert(index);
        std::vector<std::string> rest;
        for (int index = 0; index < std::ssize(lines_); ++index)
            if (!matched.contains(index))
                rest.push_back(std::apply(stale_note, lines_[index]));
        return rest;
    }

private:
    static RE2::Options options() {
        RE2::Options options(RE2::Quiet);
        options.set_case_sensitive(false);
        options.set_max_mem(64 * mebibyte);
        return options;
    }

    [[nodiscard]] std::vector<int> match(const std::string& name) const {
        std::vector<int> matches;
        if (!lines_.empty())
            set_.Match(name, &matches);
        return matches;
    }

    RE2::Set set_;
    std::vector<std::pair<std::string, Line>> lines_; // each with its file
};

Expectations::Expectations(const ExpectationFiles& files)
    : skips_(std::make_unique<Expressions>(files.skips)), flakes_(std::make_unique<Expressions>(files.flakes)) {
    for (const std::string& file : files.baselines)
        baselines_.emplace_back(file);
    for (const auto& [library, file] : files.layer_defects)
        baselines_.emplace_back(file).condition = [library](const Subjects& subjects) {
            std::error_code absent;
            return subjects.layer && std::filesystem::equivalent(library, subjects.layer->library, absent);
        };
    for (const auto& [text, file] : files.driver_defects)
        baselines_.emplace_back(file).condition = [text](const Subjects& subjects) {
            const std::string identity = subjects.device.name + ", " + subjects.device.driver;
            return subjects.has_driver && lower_case(identity).find(lower_case(text)) != std::string::npos;
        };
}

Expectations::~Expectations() = default;

void Expectations::narrow_to(const Report& run) {
    record_only_ = run.record_only;
    std::erase_if(baselines_,
                  [&](const Baseline& baseline) { return baseline.condition && !baseline.condition(run.subjects); });
}

std::string Expectations::skip_reason(const std::string& name) const {
    const std::string place = skips_->first_match(name);
    return place.empty() ? "" : "listed at " + place;
}

void Expectations::apply(Result& result) {
    for (Baseline& baseline : baselines_)
        if (baseline.apply(result, record_only_))
            break;
    if (!fails_run(result.status) || result.status == Status::missing)
        return;
    if (const std::string place = flakes_->first_match(result.name); !place.empty()) {
        forget_expectation(result);
        change_status(result, Status::known_flake, "the flake at " + place, result.reason);
        ++excused_flakes_;
    }
}

std::vector<std::string> Expectations::notes_on_defects() const {
    std::vector<std::string> notes;
    for (const Baseline& baseline : baselines_)
        if (baseline.excused != 0)
            notes.push_back(fmt::format("known defects: {} failed as {} expects", counted(baseline.excused, "case"),
                                        baseline.file));
    if (excused_flakes_ != 0)
        notes.push_back("known flakes: --flakes excused " + counted(excused_flakes_, "case"));
    return notes;
}

std::vector<std::string> Expectations::stale_entries() const {
    std::vector<std::string> notes;
    for (const Baseline& baseline : baselines_) {
        std::vector<std::string> names;
        for (const auto& [name, entry] : baseline.entries)
            if (suite_of(name) != cause_suite && suite_of(name) != teardown_suite)
                names.push_back(name);
        for (const std::string& name : unknown_cases(names))
            notes.push_back(stale_note(baseline.file, baseline.entries.at(name).line));
    }
    for (const Expressions* list : {skips_.get(), flakes_.get()})
        std::ranges::copy(list->stale_entries(), std::back_inserter(notes));
    constexpr size_t most_named = 100;
    if (const size_t count = notes.size(); count > most_named) {
        notes.resize(most_named);
        notes.push_back(fmt::format("and {} more entries match no case", count - most_named));
    }
    return notes;
}

} // namespace vksubpass
