// Included by every stage. A cell is (x, y, layer); between stages it travels with its value as a uvec4.
#define PURE
#include "shared.h"

layout(push_constant) uniform Constants { Parameters p; };

// Most of a case's time goes to compiling its pipelines, so what it does not use is switched off before that.
layout(constant_id = 0) const bool slow = false;
layout(constant_id = 1) const bool shifted = false;


uint cell_number(uvec3 cell) { return (cell.z * p.height + cell.y) * p.width + cell.x; }

uint value_at(uvec3 cell) {
#ifdef ENCODED
    return encoded(p.encoding, p.key, p.width * p.height, cell_number(cell));
#else
    return pattern(p.key, cell_number(cell)) & p.mask;
#endif
}

// The nth cell of the render area.
uvec3 area_cell(uint n, uint layer) { return uvec3(p.area_x + n % p.area_width, p.area_y + n / p.area_width, layer); }

vec4 clip_position(vec2 pixel, float depth) { return vec4(pixel * 2.0 / vec2(p.width, p.height) - 1.0, depth, 1.0); }

// A triangle that covers the centre of one pixel.
vec4 corner_position(uvec3 cell, uint corner) {
    return clip_position(vec2(cell.xy) + (corner == 2u ? vec2(0.5, 0.875) : vec2(0.125 + 0.75 * corner, 0.25)), 0.0);
}

// A depth holds twelve bits. The bias keeps a written value in the middle of its step, and a probe at the edge.
float depth_of(uint value) { return (float(value & 0xfffu) + p.depth_bias) / 4096.0; }

uint pack_texel(uvec4 texel) {
    if (p.read_bits == 32u)
        return texel.x;
    texel &= (1u << p.read_bits) - 1u;
    return (texel.x | texel.y << p.read_bits | (p.read_bits == 8u ? texel.z << 16u | texel.w << 24u : 0u)) & p.read_mask;
}

uint pack_texel(vec4 texel) { return p.read_bits == 0u ? uint(texel.x * 4096.0) : pack_texel(uvec4(ivec4(texel))); }

// Zero, but only after the rounds that make a producer slow.
uint delay(uint seed) {
    for (uint round = 0u; round < p.spin; ++round)
        seed = (seed ^ seed >> 15u) * 0x2c1b3c6du + round;
    return seed & p.zero;
}

uint access(uvec3 cell);

// Makes the operation's access on behalf of a cell, and gives the value for a colour target. A storage write gives
// the complement of its own, so that on a shared target it cannot pass for its reader.
uint operate(uvec3 cell) {
    if (slow)
        cell.x += delay(cell.x + cell.y);
    cell.xy += p.mirrored * (2u * (uvec2(p.area_x, p.area_y) - cell.xy) + uvec2(p.area_width, p.area_height) - 1u);
    cell.z += p.shift;
    return !shifted || cell.z < p.layers ? access(cell) : 0u;
}

// A stage either makes the access or passes on what an earlier one found.
#ifdef RELAY
#define CARRY(carried) (carried)
#else
#define CARRY(carried) uvec4((carried).xyz, operate((carried).xyz))
#endif
