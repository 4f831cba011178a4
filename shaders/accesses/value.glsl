// Stages: vert frag
// Also built ENCODED, for values that something other than a shader reads.
// The command's own value, for any number of OUTPUTS to take.
#include "common.glsl"

uint access(uvec3 cell) { return value_at(cell); }
