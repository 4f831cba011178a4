// Stages: vert tesc tese geom task mesh frag comp rgen
#include "common.glsl"

layout(binding = 2, r32ui) writeonly uniform uimage2DArray image;

uint access(uvec3 cell) {
    const uint value = value_at(cell);
    imageStore(image, ivec3(cell), uvec4(value));
    return ~value;
}
