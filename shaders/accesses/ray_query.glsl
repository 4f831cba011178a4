// Stages: vert frag
// The distance to the structure's one triangle.
#extension GL_EXT_ray_query : require
#include "common.glsl"

layout(binding = 6) uniform accelerationStructureEXT structure;

uint access(uvec3 cell) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, structure, gl_RayFlagsOpaqueEXT, 0xff, vec3(0.0), 0.0, vec3(0.0, 0.0, 1.0), 256.0);
    rayQueryProceedEXT(query);
    const bool hit = rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT;
    return hit ? uint(rayQueryGetIntersectionTEXT(query, true) + 0.5) : 0u;
}
