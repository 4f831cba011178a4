// Included by every stage. A cell is (x, y, layer); between stages it travels with its value as a uvec4.
#define PURE
#include "shared.h"

layout(push_constant) uniform Constants { Parameters p; };

// Most of a case's time goes to compiling its pipelines. So a shader has a delay, another layer, a render area within
// the target, narrow channels and stencil halves only if it is built GENERAL.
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
    return pattern(p.key, cell_number(cell)) & p.mask;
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
uint pack_texel(uvec4 texel) {
    if (p.read_bits == 32u)
        return texel.x;
    texel &= (1u << p.read_bits) - 1u;
    return (texel.x | texel.y << p.read_bits | (p.read_bits == 8u ? texel.z << 16u | texel.w << 24u : 0u)) & p.read_mask;
}

uint pack_texel(vec4 texel) { return p.read_bits == 0u ? uint(texel.x * 4096.0) : pack_texel(uvec4(ivec4(texel))); }

uvec4 unpack_texel(uint value) {
    return uvec4(value) >> (p.write_bits * uvec4(0u, 1u, 2u, 3u) & 31u) & ~0u >> 32u - p.write_bits;
}
#else
uint pack_texel(uvec4 texel) { return texel.x; }
uint pack_texel(vec4 depth) { return uint(depth.x * 4096.0); }
uvec4 unpack_texel(uint value) { return uvec4(value); }
#endif

// Zero, but only after the rounds that make a producer slow.
uint delay(uint seed) {
    for (uint round = 0u; round < min(p.spin, 65536u); ++round)
        seed = (seed ^ seed >> 15u) * 0x2c1b3c6du + round;
    return seed & p.zero;
}

uint access(uvec3 cell);

// Makes the operation's access on behalf of a cell, and gives the value for a colour target. A storage write gives
// the complement of its own, so that on a shared target it cannot pass for its reader.
uint operate(uvec3 cell) {
    cell.xy += p.mirrored * (2u * (AREA_CORNER - cell.xy) + AREA_SIZE - 1u);
#ifdef GENERAL
    cell.x += delay(cell.x + cell.y);
    cell.z += p.shift;
    if (cell.z >= p.layers)
        return 0u;
#endif
    return access(cell);
}

// A stage either makes the access or passes on what an earlier one found.
#ifdef RELAY
#define CARRY(carried) (carried)
#else
#define CARRY(carried) uvec4((carried).xyz, operate((carried).xyz))
#endif
