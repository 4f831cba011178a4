// Stages: frag
#extension GL_EXT_fragment_shading_rate : require
#include "common.glsl"

uint access(uvec3 cell) { return gl_ShadingRateEXT; }
