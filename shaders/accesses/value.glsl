// Stages: vert frag
// Also built ENCODED, for values that something other than a shader reads.
// The operation's own value, for an attachment to take.
#include "common.glsl"
#ifdef FLOAT
#define CHANNELS vec4
#endif

uint access(uvec3 cell) { return value_at(cell); }
