// Stages: vert tesc tese geom task mesh frag comp rgen
#define WITNESSED
#include "common.glsl"

#ifdef FLOAT
layout(binding = 3) uniform sampler2DArray image;
#else
layout(binding = 3) uniform usampler2DArray image;
#endif

uint access(uvec3 cell) { return pack_texel(texelFetch(image, ivec3(cell), 0)); }
