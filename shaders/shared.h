// What the shaders and the host must agree on, in the common subset of GLSL and C++.
// The includer defines PURE (the qualifier of a function) and, in C++, uint and floatBitsToUint.

// How a value is shaped, so that it is valid input for whatever reads it, fresh or stale.
const uint encoding_plain = 0u;
const uint encoding_stencil = 1u;   // one of two reference values, chosen by the top bit
const uint encoding_index = 2u;     // the cell's number, with data above it
const uint encoding_indirect = 3u;  // draw commands, with data in firstVertex
const uint encoding_predicate = 4u; // one true among sixteen
const uint encoding_count = 5u;     // a multiple of four, up to 64
const uint encoding_triangle = 6u;  // three vertices at that distance
const uint encoding_rate = 7u;      // 1x1 or 2x2
const uint encoding_density = 8u;   // a quarter or full

// The push constants of every draw and dispatch.
struct Parameters {
    uint key; // of the data. Its low four bits tell the writers of one resource apart.
    uint encoding;
    uint mask; // the bits of a plain value that the resource keeps
    uint width;
    uint height;
    uint layers;
    uint area_x;
    uint area_y;
    uint area_width;
    uint area_height;
    uint mirrored;
    int shift;
    uint read_bits;  // of each channel of the resource; 0 for depth
    uint read_mask; // leaves out the channels that its format lacks
    uint write_bits; // of each channel of the colour target
    uint stencil_half; // 1 or 2 draws only the cells whose top bit is 0 or 1
    float depth_bias;
    uint spin; // rounds of idle work before the access
    uint zero;
};

PURE uint pattern(uint key, uint cell) {
    uint bits = key + cell * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return ((bits ^ (bits >> 16u)) & ~15u) | (key & 15u);
}

// The value that an operation writes to a cell, which is numbered through all layers of `cells` each.
PURE uint encoded(uint encoding, uint key, uint cells, uint cell) {
    uint bits = pattern(key, cell);
    uint within = cell % cells;
    uint count = 4u + 4u * (key & 15u);
    if (encoding == encoding_stencil)
        return (key & 0x7fu) | (bits & 0x80u);
    if (encoding == encoding_index)
        return ((bits & 0xffu) << 16u) | within;
    if (encoding == encoding_indirect)
        return within % 4u == 0u ? cells : within % 4u == 1u ? 1u : within % 4u == 2u ? (bits & 0xffu) << 16u : 0u;
    if (encoding == encoding_predicate)
        return within % 16u == (key & 15u) ? bits | 16u : 0u;
    if (encoding == encoding_count)
        return count;
    if (encoding == encoding_triangle)
        return floatBitsToUint(within % 3u == 2u ? float(count) : within == 3u || within == 7u ? 3.0f : -1.0f);
    if (encoding == encoding_rate)
        return (key & 1u) * 5u;
    if (encoding == encoding_density)
        return (key & 1u) == 1u ? 0xffffu : 0x4040u;
    return bits;
}
