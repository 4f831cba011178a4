// Stages: rgen
// The distance to the structure's one triangle.
#define HAS_RESULT
#include "common.glsl"

layout(binding = 6) uniform accelerationStructureEXT structure;
layout(location = 0) rayPayloadEXT uint hit_distance;

uint access(uvec3 cell) {
    hit_distance = 0u;
    traceRayEXT(structure, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, vec3(0.0), 0.0, vec3(0.0, 0.0, 1.0), 256.0, 0);
    return hit_distance;
}
