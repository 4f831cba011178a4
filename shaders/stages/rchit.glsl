#extension GL_EXT_ray_tracing : require
#include ACCESS

layout(location = 0) rayPayloadInEXT uint distance;

void main() { distance = uint(gl_HitTEXT + 0.5); }
