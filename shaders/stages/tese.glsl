// A triangle for each cell.
#include ACCESS

layout(triangles) in;
layout(location = 0) in uvec4 received[];
layout(location = 0) flat out uvec4 carried;

void main() {
    carried = CARRY(received[0]);
    gl_Position = corner_position(received[0].xyz, uint(gl_TessCoord.y + 2.0 * gl_TessCoord.z + 0.5));
}
