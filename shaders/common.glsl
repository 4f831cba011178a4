// Included by every stage. A cell is (x, y, layer); between stages it travels with its value as a uvec4.
#define PURE
#include "shared.h"

layout(push_constant) uniform Constants { Parameters p; };

// Most of a case's time goes to compiling its pipelines. So a shader has a delay, another layer, a render area within
// the target, other formats than R32_UINT, mixing and stencil halves only if it is built GENERAL.
#ifdef GENERAL
#define AREA_CORNER uvec2(p.area_x, p.area_y)
#define AREA_SIZE uvec2(p.area_width, p.area_height)
#else
#define AREA_CORNER uvec2(0u)
#define AREA_SIZE uvec2(p.width, p.height)
#endif

uint cell_number(uvec3 cell) { return (cell.z * p.height + cell.y) * p.width + cell.x; }

uint value_at(uvec3 cell) {
#ifdef ENCODED
    return encoded(p.encoding, p.key, p.width * p.height, cell_number(cell));
#else
    return pattern(p.key, cell_number(cell));
#endif
}

// The nth cell of the render area.
uvec3 area_cell(uint n, uint layer) { return uvec3(AREA_CORNER + uvec2(n % AREA_SIZE.x, n / AREA_SIZE.x), layer); }

vec4 clip_position(vec2 pixel, float depth) { return vec4(pixel * 2.0 / vec2(p.width, p.height) - 1.0, depth, 1.0); }

// A triangle that covers the centre of one pixel.
vec4 corner_position(uvec3 cell, uint corner) {
    return clip_position(vec2(cell.xy) + (corner == 2u ? vec2(0.5, 0.875) : vec2(0.125 + 0.75 * corner, 0.25)), 0.0);
}

// A depth holds twelve bits. The bias keeps a written value in the middle of its step, and a probe at the edge.
float depth_of(uint value) { return (float(value & 0xfffu) + p.depth_bias) / 4096.0; }

#ifdef GENERAL
uvec4 channel_shifts(uint form) { return (uvec4(0u, 8u, 16u, 24u) << (form >> 6u & 3u)) & 31u; }
uint channel_mask(uint form) { return ~0u >> 32u - (form & 63u); }
uint number_of(uint form) { return form >> 11u & 3u; }

uint value_of(uvec4 texel, uint form) {
    const uvec4 held = uvec4(lessThan(uvec4(0u, 1u, 2u, 3u), uvec4(form >> 8u & 7u)));
    texel = (texel & channel_mask(form)) * held << channel_shifts(form);
    return texel.x | texel.y | texel.z | texel.w;
}

uint value_of(vec4 texel, uint form) {
    if (number_of(form) == number_srgb)
        texel.rgb = mix(1.055 * pow(texel.rgb, vec3(1.0 / 2.4)) - 0.055, 12.92 * texel.rgb, lessThan(texel.rgb, vec3(0.0031308)));
    if (number_of(form) != number_floating)
        texel *= float(channel_mask(form) + 1u);
    return value_of(uvec4(ivec4(texel)), form);
}

uvec4 integer_texel(uint value, uint form) { return uvec4(value) >> channel_shifts(form) & channel_mask(form); }

// A normalised channel gets the middle of its value's step.
vec4 float_texel(uint value, uint form) {
    vec4 texel = vec4(integer_texel(value, form));
    if (number_of(form) != number_floating)
        texel = (texel + 0.5) / float(channel_mask(form) + 1u);
    if (number_of(form) == number_srgb)
        texel.rgb = mix(pow((texel.rgb + 0.055) / 1.055, vec3(2.4)), texel.rgb / 12.92, lessThan(texel.rgb, vec3(0.04045)));
    return texel;
}
#else
uint value_of(uvec4 texel, uint form) { return texel.x; }
uint value_of(vec4 depth, uint form) { return uint(depth.x * 4096.0); }
uvec4 integer_texel(uint value, uint form) { return uvec4(value); }
#endif

// Zero, but only after the rounds that make a producer slow.
uint delay(uint seed) {
    for (uint round = 0u; round < min(p.spin, 65536u); ++round)
        seed = (seed ^ seed >> 15u) * 0x2c1b3c6du + round;
    return seed & p.zero;
}

uint access(uvec3 cell);

// Makes the access on behalf of a cell, and gives the value for a colour target. A storage write gives
// the complement of its own, so that on a shared target it cannot pass for its reader.
uint operate(uvec3 cell) {
    cell.xy += p.mirrored * (2u * (AREA_CORNER - cell.xy) + AREA_SIZE - 1u);
#ifdef GENERAL
    cell.x += delay(cell.x + cell.y);
    cell.z += p.layer_shift;
    if (cell.z >= p.layers)
        return 0u;
    const uint found = access(cell);
    return p.mixes != 0u ? mixed(p.key, found) : found;
#else
    return access(cell);
#endif
}

// A stage either makes the access or passes on what an earlier one found.
#ifdef RELAY
#define CARRY(carried) (carried)
#else
#define CARRY(carried) uvec4((carried).xyz, operate((carried).xyz))
#endif
