// Stages: vert tesc tese geom task mesh frag comp rgen
#define HAS_RESULT
#include "common.glsl"

#ifdef FLOAT_INPUT
layout(binding = 3) uniform sampler2DArray image;
#else
layout(binding = 3) uniform usampler2DArray image;
#endif

uint access(uvec3 cell) { return value_of(texelFetch(image, ivec3(cell), 0), p.forms[0]); }
