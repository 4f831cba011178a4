// Stages: vert tesc tese geom task mesh frag comp rgen
// Also built ENCODED, for values that something other than a shader reads.
#include "common.glsl"

layout(binding = 0) writeonly buffer Data { uint data[]; };

uint access(uvec3 cell) {
    const uint value = value_at(cell);
    data[cell_number(cell)] = value;
    return ~value;
}
