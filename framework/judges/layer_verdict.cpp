#include "judges/layer_verdict.hpp"

#include "base/text.hpp"
#include "cases/known_defects.hpp"
#include "gpu/session.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass {
namespace {

// A defect's input is run only once a failure has its signs, and at most once in a process, which has one layer.
class Presence {
public:
    [[nodiscard]] bool is_trying() const { return trying_; }

    bool of(const KnownDefect& defect, gpu::Session& session) {
        const auto [entry, is_new] = present_.emplace(defect.name, false);
        if (is_new) {
            trying_ = true;
            try {
                entry->second = defect.input()->run(session).status == Status::fail;
            } catch (const Unsupported&) {
                entry->second = false; // the input is newer than the layer
            } catch (...) {
                trying_ = false;
                throw;
            }
            trying_ = false;
        }
        return entry->second;
    }

private:
    std::map<std::string, bool> present_;
    bool trying_ = false;
};

// The one that accounts for most of the mistakes, provided that each has one.
std::string defect_behind(std::span<const Facts> mistakes, gpu::Session& session) {
    static Presence presence;
    if (presence.is_trying())
        return "";
    std::vector<bool> explained(mistakes.size());
    std::string best;
    size_t most = 0;
    for (const KnownDefect& defect : known_defects()) {
        size_t count = 0;
        for (size_t index = 0; index < mistakes.size(); ++index) {
            if (defect.shows_in(mistakes[index]) && presence.of(defect, session)) {
                explained[index] = true;
                ++count;
            }
        }
        if (count > most) {
            most = count;
            best = defect.name;
        }
    }
    return std::ranges::count(explained, false) == 0 ? best : "";
}

std::string describe(const Facts& facts) {
    std::string text;
    for (const auto& [name, value] : facts)
        text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", name, value);
    return text;
}

} // namespace

Result conclude(LayerVerdict verdict, std::span<const gpu::Message> messages, gpu::Session& session) {
    Result result = std::move(verdict.result);
    result.target = Target::layer;
    result.details = messages.empty() ? "the layer said nothing\n" : "";
    for (const gpu::Message& message : messages)
        result.details += two_columns("the layer said", shown(message));
    if (result.status == Status::fail) {
        result.defect = defect_behind(verdict.mistakes, session);
        for (const Facts& mistake : verdict.mistakes)
            result.details += two_columns("facts of a mistake", describe(mistake));
    }
    return result;
}

std::string rule_of(const std::string& id) {
    return id.starts_with("VUID-") ? id.substr(id.rfind('-') + 1) : id;
}

std::string shown_id(const gpu::Message& message) {
    return message.id.empty() ? "a message without an ID" : message.id;
}

std::string shown(const gpu::Message& message) {
    const size_t quotation =
        std::min(message.text.find("\nThe Vulkan spec states"), message.text.find(" The Vulkan spec states"));
    return shown_id(message) + ": " + message.text.substr(0, quotation);
}

} // namespace vksubpass
