// Stages: vert tesc tese geom task mesh frag comp rgen
// An OR, because a shader may run more than once.
#include "common.glsl"

layout(binding = 0) buffer Data { uint data[]; };

uint access(uvec3 cell) {
    const uint value = value_at(cell);
    atomicOr(data[cell_number(cell)], value);
    return ~value;
}
