// The render passes in which steps run: one subpass each, which loads and stores everything.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

struct IsolatedPass {
    spec::RenderPass pass;
    std::vector<uint32_t> attachments; // the index of each in the application's pass

    // Equal for passes that can stand in for each other.
    [[nodiscard]] std::string key() const;
};

// One subpass, without its resolve operations except the one into `resolved`.
IsolatedPass isolate(const spec::RenderPass& pass, uint32_t subpass, uint32_t resolved = VK_ATTACHMENT_UNUSED);

class PassCache {
public:
    explicit PassCache(const layer::Device& device) : device_(device) {}
    ~PassCache();
    PassCache(const PassCache&) = delete;
    PassCache& operator=(const PassCache&) = delete;

    // For some of the subpass's views.
    VkRenderPass get(IsolatedPass isolated, uint32_t views);

private:
    const layer::Device& device_;
    std::map<std::string, VkRenderPass> passes_;
};

// Appends the bytes of values without padding to a key.
template <typename... Values>
void add_to_key(std::string& key, const Values&... values) {
    (key.append(reinterpret_cast<const char*>(&values), sizeof(Values)), ...);
}

} // namespace vksubpass::adversary
