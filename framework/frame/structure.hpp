// Whether a frame is well formed: within the tool's limits of size, and with every number naming something that exists.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

namespace limit {
constexpr uint32_t side = 8192;
constexpr uint32_t layers = 32;
constexpr uint32_t mip_level = 4;
constexpr uint32_t base_layer = 64;
constexpr uint32_t resources = 1024;
constexpr uint32_t commands = 2048;
constexpr uint32_t shaders = 256; // draws and dispatches
constexpr uint32_t subpasses = 64;
constexpr uint32_t dependencies = 256;
constexpr uint32_t attachments_of_draw = 8;
constexpr uint64_t bytes = uint64_t{96} << 20; // of all resources and uploads
constexpr uint64_t work = uint64_t{1} << 25;   // cells times the commands that go through them
constexpr size_t name = 100;
} // namespace limit

// What is wrong, beginning with its place in the frame's JSON; empty if nothing is. Safe on any value.
std::string malformation(const Frame& frame);

} // namespace vksubpass
