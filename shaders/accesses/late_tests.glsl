// Stages: frag
// Replacing the depth keeps the tests after the shader.
#include "common.glsl"

uint access(uvec3 cell) {
    gl_FragDepth = depth_of(value_at(cell));
    return value_at(cell);
}
