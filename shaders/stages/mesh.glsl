// A triangle for each cell. As a relay it follows a task shader.
#extension GL_EXT_mesh_shader : require
#ifdef MULTIVIEW
#extension GL_EXT_multiview : require
#endif
#include ACCESS

layout(local_size_x = 32) in;
layout(triangles, max_vertices = 96, max_primitives = 32) out;
layout(location = 0) flat out uvec4 carried[];
#ifdef RELAY
struct Payload {
    uint first;
    uint values[32];
};
taskPayloadSharedEXT Payload payload;
#endif

void main() {
    const uint own = gl_LocalInvocationIndex;
    uint first = gl_WorkGroupID.x * 32u, layer = 0u, value = 0u;
#ifdef RELAY
    first = payload.first;
    value = payload.values[own];
#endif
#ifdef MULTIVIEW
    layer = gl_ViewIndex;
#endif
    const uint count = min(32u, p.area_width * p.area_height - first);
    SetMeshOutputsEXT(3u * count, count);
    if (own >= count)
        return;
    const uvec4 cell = uvec4(area_cell(first + own, layer), value);
    const uvec4 result = CARRY(cell);
    for (uint corner = 0u; corner < 3u; ++corner) {
        carried[3u * own + corner] = result;
        gl_MeshVerticesEXT[3u * own + corner].gl_Position = corner_position(cell.xyz, corner);
    }
    gl_PrimitiveTriangleIndicesEXT[own] = 3u * own + uvec3(0u, 1u, 2u);
}
