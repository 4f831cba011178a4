// An invocation for each cell, and one mesh workgroup to draw what they found.
#extension GL_EXT_mesh_shader : require
#include ACCESS

layout(local_size_x = 32) in;
struct Payload {
    uint first;
    uint values[32];
};
taskPayloadSharedEXT Payload payload;

void main() {
    if (gl_LocalInvocationIndex == 0u)
        payload.first = gl_GlobalInvocationID.x;
    if (gl_GlobalInvocationID.x < p.area_width * p.area_height)
        payload.values[gl_LocalInvocationIndex] = operate(area_cell(gl_GlobalInvocationID.x, 0u));
    barrier();
    EmitMeshTasksEXT(1u, 1u, 1u);
}
