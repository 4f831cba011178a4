// Stages: vert tesc tese geom task mesh frag comp rgen
#define HAS_RESULT
#include "common.glsl"

layout(binding = 2, r32ui) readonly uniform uimage2DArray image;

uint access(uvec3 cell) { return imageLoad(image, ivec3(cell)).x; }
