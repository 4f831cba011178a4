// Stages: vert tesc tese geom task mesh frag comp rgen
#define HAS_RESULT
#include "common.glsl"

layout(binding = 0) readonly buffer Data { uint data[]; };

uint access(uvec3 cell) { return data[cell_number(cell)]; }
