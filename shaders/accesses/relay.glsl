// Stages: vert tesc tese mesh frag rchit
// No access: the stage passes its input on.
#define RELAY
#include "common.glsl"

uint access(uvec3 cell) { return 0u; }
