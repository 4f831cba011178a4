// Gives the value to the colour attachments from FIRST_OUTPUT on. Each after the first gets another value made from it.
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) flat in uvec4 received;
#include ACCESS

#ifdef FLOAT_OUTPUT
layout(location = FIRST_OUTPUT) out vec4 colors[OUTPUTS];
#define TEXEL float_texel
#else
layout(location = FIRST_OUTPUT) out uvec4 colors[OUTPUTS];
#define TEXEL integer_texel
#endif

void main() {
    // Helper invocations beyond the edge of the render area read too, and must stay within the resource.
    const uvec2 pixel = clamp(uvec2(gl_FragCoord.xy), AREA_CORNER, AREA_CORNER + AREA_SIZE - 1u);
    const uvec4 cell = uvec4(pixel, received.zw);
    const uint value = CARRY(cell).w;
    colors[0] = TEXEL(value, p.forms[0] >> 16u);
#if OUTPUTS > 1
    [[unroll]] for (uint index = 1u; index < OUTPUTS; ++index)
        colors[index] = TEXEL(mixed(value, index), p.forms[index] >> 16u);
#endif
}
