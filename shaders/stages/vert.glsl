// A point for each cell, or a quad over the target where the fragment shader does the work.
#ifdef MULTIVIEW
#extension GL_EXT_multiview : require
#endif
#ifdef LAYERED
#extension GL_ARB_shader_viewport_layer_array : require
#endif
#include ACCESS

layout(location = 0) flat out uvec4 carried;

void main() {
    uint layer = 0u;
#ifdef MULTIVIEW
    layer = gl_ViewIndex;
#endif
#ifdef LAYERED
    gl_Layer = gl_InstanceIndex;
    layer = gl_InstanceIndex;
#endif
#ifdef QUAD
    carried = uvec4(0u, 0u, layer, 0u);
    gl_Position = vec4(vec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1) * 2.0 - 1.0, 0.0, 1.0);
#else
    uint number = gl_VertexIndex;
#ifdef DATA_IN_VERTEX_INDEX
    number &= 0xffffu;
#endif
    const uvec4 cell = uvec4(area_cell(number, layer), 0u);
    const uvec4 result = CARRY(cell);
    carried = result;
    gl_Position = clip_position(vec2(cell.xy) + 0.5, depth_of(result.w));
#ifdef GENERAL
    if (p.stencil_half != 0u && p.stencil_half != 1u + (result.w >> 7u & 1u))
        gl_Position = vec4(4.0, 4.0, 0.0, 1.0);
#endif
    gl_PointSize = 1.0;
#endif
}
