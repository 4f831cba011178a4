// Offers the value to four colour attachments; the pipeline's write masks choose among them.
layout(location = 0) flat in uvec4 received;
#include ACCESS
#ifndef CHANNELS
#define CHANNELS uvec4
#endif

layout(location = 0) out CHANNELS colors[4];

void main() {
    const uvec4 cell = uvec4(gl_FragCoord.xy, received.zw);
    const uint value = CARRY(cell).w;
    const uvec4 channels = uvec4(value) >> (p.write_bits * uvec4(0u, 1u, 2u, 3u) & 31u) & ~0u >> 32u - p.write_bits;
    colors[0] = CHANNELS(channels);
    if (several_targets)
        colors[1] = colors[2] = colors[3] = CHANNELS(channels);
}
