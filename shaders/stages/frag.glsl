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
    const uvec2 corner = uvec2(p.area_x, p.area_y);
    const uvec2 pixel = clamp(uvec2(gl_FragCoord.xy), corner, corner + uvec2(p.area_width, p.area_height) - 1u);
    const uvec4 cell = uvec4(pixel, received.zw);
    const uint value = CARRY(cell).w;
    const uvec4 channels = uvec4(value) >> (p.write_bits * uvec4(0u, 1u, 2u, 3u) & 31u) & ~0u >> 32u - p.write_bits;
    color0 = CHANNELS(channels);
#ifdef SEVERAL_TARGETS
    color1 = color2 = color3 = CHANNELS(channels);
#endif
}
