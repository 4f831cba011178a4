#include "runner/expectations.hpp"

#include "base/text.hpp"
#include "gpu/errors.hpp"
#include "runner/selection.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>
#include <re2/set.h>
#include <unordered_map>
#include <utility>

namespace vksubpass {
namespace {

constexpr size_t largest_list = 64 * mebibyte;

[[noreturn]] void refuse(const Line& line, const std::string& problem) {
    throw SetupError(line.place + ": " + problem + ": " + one_line(line.text.substr(0, 200)));
}

// deqp-runner has two statuses of its own, and neither expects a failure.
std::optional<Status> baseline_status(std::string_view field) {
    const std::string word = lower_case(trimmed(field));
    return word == "flake" || word.starts_with("unexpectedimprovement(") ? Status::pass : status_named(word);
}

} // namespace

std::vector<Line> read_lines(const std::string& file) {
    std::vector<Line> lines;
    std::string comment;
    bool in_comment = false;
    size_t number = 0;
    std::string content = read_file(file, largest_list);
    RE2::GlobalReplace(&content, "\r\n?", "\n");
    for (const std::string& raw : split(content, '\n')) {
        ++number;
        const std::string_view text = trimmed(raw);
        if (text.starts_with('#') && !in_comment)
            comment = trimmed(text.substr(1));
        in_comment = text.starts_with('#');
        if (text.empty())
            comment.clear();
        else if (!in_comment)
            lines.push_back({std::string(text), fmt::format("{}:{}", file, number), comment});
    }
    return lines;
}

struct Expectations::Baseline {
    struct Entry {
        Status status;
        Line line;
    };

    explicit Baseline(std::string path) : file(std::move(path)) {
        for (Line& line : read_lines(file)) {
            const std::vector<std::string> fields = split(line.text, ',');
            const std::string name = lower_case(trimmed(fields[0]));
            if (fields.size() < 2 || fields.size() > 3 || name.empty())
                refuse(line, "expected name,Status");
            if (fields[1].find('#') != std::string::npos)
                refuse(line, "a comment needs a line of its own");
            const std::optional<Status> status = baseline_status(fields[1]);
            if (!status)
                refuse(line, "the status is not Fail, Crash, Timeout or another that a case can have");
            if (entries.contains(name))
                refuse(line, "the case is already listed at " + entries.at(name).line.place);
            entries.emplace(name, Entry{*status, std::move(line)});
        }
    }

    // Returns whether it names the case.
    bool apply(Result& result) {
        const auto found = entries.find(result.name);
        if (found == entries.end())
            return false;
        const auto& [expected, line] = found->second;
        if (!is_defect(expected) && expected != Status::expected_fail)
            return true;
        if (result.status == Status::pass || result.status == Status::warn) {
            result.observed = std::exchange(result.status, Status::unexpected_pass);
            result.reason = fmt::format("{} expects {}", line.place, name_of(expected));
        } else if (result.status == expected || (is_defect(result.status) && expected == Status::expected_fail)) {
            result.observed = std::exchange(result.status, Status::expected_fail);
            result.reason += fmt::format(" (known: {})", line.comment.empty() ? line.place : line.comment);
            ++excused;
        } else if (is_defect(result.status)) {
            result.reason += fmt::format(" ({} expects {})", line.place, name_of(expected));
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
                if (std::string error; set_.Add(line.text, &error) < 0)
                    refuse(line, "not a regular expression (" + error.substr(0, error.find(':')) + ")");
                lines_.push_back(std::move(line));
            }
        if (!lines_.empty() && !set_.Compile())
            throw SetupError(joined(files, ", ") + ": the regular expressions are too large");
    }

    [[nodiscard]] const Line* first_match(const std::string& name) const {
        const std::vector<int> matches = match(name);
        return matches.empty() ? nullptr : &lines_[std::ranges::min(matches)];
    }

    [[nodiscard]] std::vector<const Line*> unmatched() const {
        std::set<int> matched;
        for (const Suite& suite : suites())
            if (matched.size() < lines_.size())
                for (const Case& item : cases_of(suite))
                    for (const int index : match(item.name))
                        matched.insert(index);
        std::vector<const Line*> rest;
        for (int index = 0; index < std::ssize(lines_); ++index)
            if (!matched.contains(index))
                rest.push_back(&lines_[index]);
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
    std::vector<Line> lines_;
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

void Expectations::narrow_to(const Subjects& subjects) {
    std::erase_if(baselines_,
                  [&](const Baseline& baseline) { return baseline.condition && !baseline.condition(subjects); });
}

std::string Expectations::skip_reason(const std::string& name) const {
    const Line* line = skips_->first_match(name);
    return line != nullptr ? "listed at " + line->place : "";
}

void Expectations::apply(Result& result) {
    for (Baseline& baseline : baselines_)
        if (baseline.apply(result))
            break;
    if (fails_run(result.status) && flakes_->first_match(result.name) != nullptr) {
        result.observed = result.observed.value_or(result.status);
        result.status = Status::known_flake;
    }
}

std::vector<std::string> Expectations::known_defects() const {
    std::vector<std::string> notes;
    for (const Baseline& baseline : baselines_)
        if (baseline.excused != 0)
            notes.push_back(fmt::format("known defects: {} failed as {} expects", counted(baseline.excused, "case"),
                                        baseline.file));
    return notes;
}

std::vector<std::string> Expectations::stale_entries() const {
    std::vector<const Line*> stale;
    for (const Baseline& baseline : baselines_) {
        std::vector<std::string> names;
        for (const auto& [name, entry] : baseline.entries)
            if (suite_of(name) != cause_suite)
                names.push_back(name);
        for (const std::string& name : unknown_cases(names))
            stale.push_back(&baseline.entries.at(name).line);
    }
    for (const Expressions* list : {skips_.get(), flakes_.get()})
        std::ranges::copy(list->unmatched(), std::back_inserter(stale));
    constexpr size_t most_named = 100;
    std::vector<std::string> notes;
    for (const Line* line : std::span(stale).first(std::min(stale.size(), most_named)))
        notes.push_back(line->place + " matches no case: " + line->text.substr(0, 200));
    if (stale.size() > most_named)
        notes.push_back(fmt::format("and {} more entries match no case", stale.size() - most_named));
    return notes;
}

} // namespace vksubpass
