// Stages: vert
// Also built ENCODED, for values that something other than a shader reads.
#include "common.glsl"

layout(location = 1, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) flat out uint captured;

uint access(uvec3 cell) { return captured = value_at(cell); }
