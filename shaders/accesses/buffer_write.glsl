// Stages: vert tesc tese geom task mesh frag comp rgen
#include "common.glsl"

layout(binding = 0) writeonly buffer Data { uint data[]; };

uint access(uvec3 cell) {
    data[cell_number(cell)] = value_at(cell);
    return value_at(cell);
}
