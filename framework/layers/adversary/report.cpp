#include "layers/adversary/report.hpp"

#include "layers/adversary/run/batch.hpp"
#include "layers/interface.hpp"
#include "spec/races.hpp"

#include <cstdlib>
#include <format>
#include <nlohmann/json.hpp>

namespace vksubpass::adversary {
namespace {

using spec::Event;
using spec::Origin;

void report(const char* kind, const std::string& key, const std::string& text) {
    const char* path = std::getenv(layer::report_variable);
    if (path == nullptr)
        return;
    static auto& mutex = *new std::mutex;
    static auto& reported = *new std::set<std::string>;
    const std::scoped_lock lock(mutex);
    if (!reported.insert(std::format("{} {} {}", path, kind, key)).second)
        return;
    const nlohmann::json finding = {{"kind", kind}, {"key", key}, {"text", text}};
    const std::string line = finding.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
    // In one write, since several processes may share the file.
    std::FILE* file = std::fopen(path, "ab");
    if (file == nullptr || std::setvbuf(file, nullptr, _IONBF, 0) != 0 ||
        std::fwrite(line.data(), line.size(), 1, file) != 1)
        std::fprintf(stderr, "%s: cannot write to %s: %s", layer::adversary_name, path, line.c_str());
    if (file != nullptr)
        std::fclose(file);
}

std::string with_name(std::string_view noun, const std::string& name) {
    return name.empty() ? std::string(noun) : std::format("{} \"{}\"", noun, name);
}

std::string describe(const Resource& resource) {
    if (resource.image == nullptr)
        return std::format("{} ({} bytes)", with_name("the buffer", resource.buffer_name), resource.size);
    const Image& image = *resource.image;
    std::string text = std::format(
        "{} ({}x{} {}", with_name(image.presentable ? "the swapchain image" : "the image", image.name),
        image.info.extent.width, image.info.extent.height, spec::enum_type("VkFormat").short_names(image.info.format));
    if (resource.aspect != spec::aspects_of(image.info.format))
        text += resource.aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? ", depth" : ", stencil";
    if (image.info.mipLevels > 1)
        text += std::format(", mip level {}", resource.level);
    return text + ")";
}

class RaceText {
public:
    RaceText(const Adversary& device, const Batch& batch, const FoundRace& race)
        : device_(device), batch_(batch), first_(batch.timeline.events()[race.first]),
          second_(batch.timeline.events()[race.second]) {}

    // Without what varies between instances of one race: labels, submissions and numbers of attachments.
    [[nodiscard]] std::string key() const {
        return heading() + describe_access(first_, false) + describe_access(second_, false) + remedy();
    }

    [[nodiscard]] std::string text() const {
        const bool earlier = batch_.submission_at(first_.position) != batch_.submission_at(second_.position) &&
                             !batch_.acquires.contains(first_.position);
        return std::format("{}\n  first:  {}{}\n  second: {}\n  order them by {}", heading(),
                           describe_access(first_, true), earlier ? ", in an earlier submission" : "",
                           describe_access(second_, true), remedy());
    }

private:
    [[nodiscard]] std::string heading() const {
        std::string text =
            std::format("{} after {} of {}", second_.writes ? "write" : "read", first_.writes ? "write" : "read",
                        describe(device_.resources.at(second_.resource)));
        if (first_.resource != second_.resource)
            text += ", which shares memory with " + describe(device_.resources.at(first_.resource));
        return text;
    }

    [[nodiscard]] std::string describe_pass(uint32_t pass) const {
        const bool two = first_.pass != second_.pass && first_.pass != spec::nowhere && second_.pass != spec::nowhere;
        const char* which = pass == first_.pass ? "the earlier render pass" : "the later render pass";
        return with_name(two ? which : "the render pass", batch_.passes[pass]->pass->name);
    }

    [[nodiscard]] std::string describe_operation(const Event& event, bool in_full) const {
        if (event.origin == Origin::command) {
            const auto placed = batch_.actions.find(event.position);
            if (placed == batch_.actions.end())
                return event.scope.stages == stage::host ? "the host" : "vkCmdCopyQueryPoolResults";
            return with_name(placed->second.action->name, in_full ? placed->second.action->label : "");
        }
        const std::string attachment = in_full ? std::format("attachment {}", event.attachment_index) : "";
        if (event.origin == Origin::load)
            return "the load operation of " + attachment;
        if (event.origin == Origin::store)
            return "the store operation of " + attachment;
        if (event.origin == Origin::resolve)
            return "the resolve operation of " + attachment;
        if (!event.is_automatic_transition())
            return "the layout transition of a barrier";
        return std::format("the {}layout transition of {}", event.subpass == spec::nowhere ? "final " : "", attachment);
    }

    [[nodiscard]] std::string describe_access(const Event& event, bool in_full) const {
        std::string text = describe_operation(event, in_full);
        if (event.subpass != spec::nowhere)
            text += std::format(" {} subpass {}", event.origin == Origin::transition ? "into" : "in", event.subpass);
        if (event.pass != spec::nowhere)
            text += " of " + describe_pass(event.pass);
        if (event.origin != Origin::transition && !batch_.acquires.contains(event.position))
            text += " (" + spec::describe(event.scope) + ")";
        return text;
    }

    [[nodiscard]] std::string remedy() const {
        const auto acquire = batch_.acquires.find(first_.position);
        if (acquire != batch_.acquires.end() && acquire->second == 0)
            return "waiting for the semaphore or the fence of vkAcquireNextImageKHR";
        // What follows an acquire has to chain to the wait for its semaphore.
        Event first = first_;
        if (acquire != batch_.acquires.end())
            first.scope = {.stages = acquire->second};
        const spec::Remedy found = spec::remedy_for(batch_.timeline, first, second_);
        return spec::describe(found) + (found.pass != spec::nowhere ? ", in " + describe_pass(found.pass) : "");
    }

    const Adversary& device_;
    const Batch& batch_;
    const Event& first_;
    const Event& second_;
};

} // namespace

bool is_reporting() {
    return std::getenv(layer::report_variable) != nullptr;
}

void report_loaded() {
    report(layer::finding::loaded, "", "");
}

void Adversary::complain(const std::string& text) {
    if (is_reporting())
        report(layer::finding::refusal, text, "the adversary " + text);
    else
        GuardedDevice::complain(text);
}

void report_races(Adversary& device, std::span<const Submission> submissions) {
    const Batch batch = make_batch(device, submissions);
    const std::vector<Event>& events = batch.timeline.events();
    for (const FoundRace& race : find_races(batch.timeline, batch.constraints)) {
        // To destroy a resource, the application must have known that its work was done.
        if (!device.resources.contains(events[race.first].resource) ||
            !device.resources.contains(events[race.second].resource) ||
            batch.acquires.contains(events[race.second].position))
            continue;
        const RaceText text(device, batch, race);
        report(race.certain ? layer::finding::certain_race : layer::finding::possible_race, text.key(), text.text());
    }
    for (const Event& event : events) {
        const auto found = device.resources.find(event.resource);
        if (found != device.resources.end() && found->second.image != nullptr && event.scope.stages != stage::host)
            found->second.image->last_use = batch.submission_at(event.position);
    }
}

void report_early_present(const Adversary& device, const Image& image) {
    const std::string text = std::format("read after write of {}\n  first:  the last submission that uses it\n"
                                         "  second: vkQueuePresentKHR\n"
                                         "  order them by a semaphore that the one signals and the other waits for",
                                         describe(device.resources.at(image.first_resource)));
    report(layer::finding::certain_race, text, text);
}

} // namespace vksubpass::adversary
