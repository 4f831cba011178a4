// An invocation for each cell.
#extension GL_EXT_ray_tracing : require
#include ACCESS
#include "results.glsl"

void main() { operate_and_keep(gl_LaunchIDEXT); }
