// Stages: vert tesc tese geom task mesh frag comp rgen
#define HAS_RESULT
#include "common.glsl"

layout(binding = 1) uniform Data { uvec4 data[1024]; };

uint access(uvec3 cell) { return data[cell_number(cell) / 4u][cell_number(cell) % 4u]; }
