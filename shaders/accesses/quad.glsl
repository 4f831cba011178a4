// Stages: vert
#define QUAD
#include "accesses/relay.glsl"
