// A triangle for each cell.
#include ACCESS

layout(points) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in uvec4 received[];
layout(location = 0) flat out uvec4 carried;

void main() {
    const uvec4 result = CARRY(received[0]);
    for (uint corner = 0u; corner < 3u; ++corner) {
        carried = result;
        gl_Position = corner_position(result.xyz, corner);
        EmitVertex();
    }
}
