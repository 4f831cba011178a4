// Gives a frame just the dependencies and preserve attachments that it needs.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

// Lists each attachment as preserved wherever it would otherwise be lost.
void preserve_attachments(spec::RenderPass& pass);

// Valid, within the tool's reach, and free of races under every reading.
bool is_sound(const Frame& frame);

// Adds the dependencies that are missing; with `chained`, in a VkMemoryBarrier2. False where none make it sound.
bool add_missing_dependencies(Frame& frame, bool chained);

// Of a sound frame. The last goes first, so that a chain outlives the direct dependencies that were added after it.
void drop_spare_dependencies(Frame& frame);

} // namespace vksubpass
