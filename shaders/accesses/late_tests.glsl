// Stages: frag
// Replacing the depth keeps the tests after the shader.
#include "common.glsl"

uint access(uvec3 cell) {
    const uint value = value_at(cell);
    gl_FragDepth = depth_of(value);
    return value;
}
