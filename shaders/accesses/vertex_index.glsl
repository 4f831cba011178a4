// Stages: vert
// What an index or an indirect draw made of the vertex's number.
#define DATA_IN_VERTEX_INDEX
#include "common.glsl"

uint access(uvec3 cell) { return gl_VertexIndex; }
