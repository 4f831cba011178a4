// Offers the value to each colour attachment; the pipeline's write masks choose among them.
layout(location = 0) flat in uvec4 received;
#include ACCESS
#ifndef CHANNELS
#define CHANNELS uvec4
#endif

layout(location = 0) out CHANNELS color0;
#ifdef SEVERAL_TARGETS
layout(location = 1) out CHANNELS color1;
layout(location = 2) out CHANNELS color2;
layout(location = 3) out CHANNELS color3;
#endif

void main() {
    // Helper invocations beyond the edge of the render area read too, and must stay within the resource.
    const uvec2 pixel = clamp(uvec2(gl_FragCoord.xy), AREA_CORNER, AREA_CORNER + AREA_SIZE - 1u);
    const uvec4 cell = uvec4(pixel, received.zw);
    const uvec4 channels = unpack_texel(CARRY(cell).w);
    color0 = CHANNELS(channels);
#ifdef SEVERAL_TARGETS
    color1 = color2 = color3 = CHANNELS(channels);
#endif
}
