// An invocation for each cell.
#extension GL_EXT_ray_tracing : require
#include ACCESS
#include "witness.glsl"

void main() { operate_and_witness(gl_LaunchIDEXT); }
