// What the hooks of commands share.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

inline void record(Adversary& device, VkCommandBuffer buffer, Command command) {
    Recording& recording = device.recordings.at(buffer);
    refuse_if(recording.capture.has_value(), Unmodelled::during_transform_feedback);
    if (auto* action = std::get_if<Action>(&command); action != nullptr && !recording.labels.empty())
        action->label = recording.labels.back();
    recording.commands.push_back(std::make_shared<const Command>(std::move(command)));
}

// A command that runs no shaders.
inline void record_plain(Adversary& device, VkCommandBuffer buffer, std::string_view name, std::vector<Use> uses,
                         Call call) {
    record(device, buffer, Action{.name = name, .calls = {std::move(call)}, .uses = std::move(uses), .once = true});
}

// The call of a command whose arguments are all values.
template <auto command, typename... Arguments>
Call call_with(Arguments... arguments) {
    return [=](const Table& vk, VkCommandBuffer to) { (vk.*command)(to, arguments...); };
}

// An access somewhere within the range.
inline Use inexact(Use use) {
    use.footprint.exact = false;
    return use;
}

} // namespace vksubpass::adversary
