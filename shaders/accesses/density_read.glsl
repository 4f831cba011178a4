// Stages: frag
#extension GL_EXT_fragment_invocation_density : require
#include "common.glsl"

uint access(uvec3 cell) { return gl_FragSizeEXT.x << 8 | gl_FragSizeEXT.y; }
