// Stages: frag
#include "common.glsl"

#ifdef SECOND_INPUT
#define INPUT layout(binding = 4, input_attachment_index = 1) uniform
#else
#define INPUT layout(binding = 4, input_attachment_index = 0) uniform
#endif
#if defined(FLOAT) && defined(MULTISAMPLE)
INPUT subpassInputMS attachment;
#elif defined(FLOAT)
INPUT subpassInput attachment;
#elif defined(MULTISAMPLE)
INPUT usubpassInputMS attachment;
#else
INPUT usubpassInput attachment;
#endif

uint access(uvec3 cell) {
    #ifdef GENERAL
    // Never true, but it makes the load wait for the delay.
    if (cell.x >= p.width)
        return 0u;
#endif
#ifdef MULTISAMPLE
    return pack_texel(subpassLoad(attachment, int(cell.x + cell.y) & 3));
#else
    return pack_texel(subpassLoad(attachment));
#endif
}
