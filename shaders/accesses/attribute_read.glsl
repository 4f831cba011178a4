// Stages: vert
#include "common.glsl"

layout(location = 0) in uint attribute_value;

uint access(uvec3 cell) { return attribute_value; }
