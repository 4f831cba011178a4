// An invocation for each cell.
#include ACCESS
#include "results.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    if (gl_GlobalInvocationID.x < p.width && gl_GlobalInvocationID.y < p.height)
        operate_and_keep(gl_GlobalInvocationID);
}
