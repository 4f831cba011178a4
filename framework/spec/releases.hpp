// When the rules that the model knows began, changed and ended. A release is the last part of a version, which never
// starts over: 341 for 1.4.341.
#pragma once

#include "spec/features.hpp"

namespace vksubpass::spec {

// The newest text that the model has been held against. scripts/layer-rules shows what differs in another.
constexpr uint32_t modelled_release = 363;

// The releases that changed what a rule means.
namespace since {
constexpr uint32_t subpass_barrier_rules = 242;   // 07889 to 07893
constexpr uint32_t shader_attachment_reads = 246; // the fragment shader stage supports attachment reads
constexpr uint32_t access3_in_dependency = 310;   // VkMemoryBarrierAccessFlags3KHR extends VkSubpassDependency2
constexpr uint32_t all_commands_in_subpass = 315; // it is valid there, and means ALL_GRAPHICS
constexpr uint32_t structure_read_stages = 350;   // 06256 and 06257 ask for a stage, and 03927 for rayQuery
} // namespace since

// The ID under which a release has a rule; nothing before the rule began. Takes the ID that the model uses.
std::optional<std::string> id_in_release(const std::string& vuid, uint32_t release);

// The first of the features that a release does not have.
std::optional<Feature> feature_newer_than(const Features& features, uint32_t release);

} // namespace vksubpass::spec
