// A patch for each cell.
#include ACCESS

layout(vertices = 1) out;
layout(location = 0) in uvec4 received[];
layout(location = 0) out uvec4 carried[];

void main() {
    carried[gl_InvocationID] = CARRY(received[0]);
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
}
