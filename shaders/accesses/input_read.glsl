// Stages: frag
// Reads INPUTS input attachments, from FIRST_INPUT on, and mixes what it finds into one value.
#include "common.glsl"

#if defined(FLOAT_INPUT) && defined(MULTISAMPLE)
#define INPUT_TYPE subpassInputMS
#elif defined(FLOAT_INPUT)
#define INPUT_TYPE subpassInput
#elif defined(MULTISAMPLE)
#define INPUT_TYPE usubpassInputMS
#else
#define INPUT_TYPE usubpassInput
#endif

layout(binding = 4, input_attachment_index = FIRST_INPUT) uniform INPUT_TYPE input0;

// The second is at binding 7, and so on. Each adds its value to that of the ones before it.
#define FURTHER_INPUT(n, name, with_earlier, with_this) \
    layout(binding = 6 + n, input_attachment_index = FIRST_INPUT + n) uniform INPUT_TYPE name; \
    uint with_this(uint first) { return mixed(with_earlier(first), value_of(subpassLoad(name), p.forms[n])); }
uint with1(uint first) { return first; }
#if INPUTS > 1
FURTHER_INPUT(1, input1, with1, with2)
#endif
#if INPUTS > 2
FURTHER_INPUT(2, input2, with2, with3)
#endif
#if INPUTS > 3
FURTHER_INPUT(3, input3, with3, with4)
#endif
#if INPUTS > 4
FURTHER_INPUT(4, input4, with4, with5)
#endif
#if INPUTS > 5
FURTHER_INPUT(5, input5, with5, with6)
#endif
#if INPUTS > 6
FURTHER_INPUT(6, input6, with6, with7)
#endif
#if INPUTS > 7
FURTHER_INPUT(7, input7, with7, with8)
#endif
#define JOINED(a, b) a##b
#define WITH(count) JOINED(with, count)

uint access(uvec3 cell) {
#ifdef GENERAL
    // Never true, but it makes the load wait for the delay.
    if (cell.x >= p.width)
        return 0u;
#endif
#if defined(PER_SAMPLE)
    // Between draws of one sample count, a by-region dependency orders each sample with itself alone.
    return value_of(subpassLoad(input0, gl_SampleID), p.forms[0]);
#elif defined(MULTISAMPLE)
    const uint samples = 1u << (p.forms[0] >> 13u & 7u);
    return value_of(subpassLoad(input0, int((cell.x + cell.y) % samples)), p.forms[0]);
#else
    return WITH(INPUTS)(value_of(subpassLoad(input0), p.forms[0]));
#endif
}
