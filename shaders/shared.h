// What the shaders and the host must agree on, in the common subset of GLSL and C++.
// The includer defines PURE (the qualifier of a function) and, in C++, uint and floatBitsToUint.

// How a value is shaped, so that it is valid input for whatever reads it, fresh or stale.
const uint encoding_plain = 0u;
const uint encoding_indices = 1u;        // the cell's number, with data above it
const uint encoding_draw_arguments = 2u; // draw commands, with data in firstVertex
const uint encoding_predicates = 3u;     // one true among sixteen
const uint encoding_byte_count = 4u;     // a multiple of four, up to 64
const uint encoding_triangle = 5u;       // three vertices at that distance
const uint encoding_shading_rate = 6u;   // 1x1 or 2x2
const uint encoding_density = 7u;        // a quarter or full
const uint encoding_full_density = 8u;

// A form says how the channels of a texel hold a value: each has `bits` of it, and they lie 8 << `spacing` apart.
const uint number_integer = 0u;
const uint number_floating = 1u;
const uint number_normalized = 2u;
const uint number_srgb = 3u;

PURE uint make_form(uint bits, uint spacing, uint channels, uint number, uint log2_samples) {
    return bits | spacing << 6u | channels << 8u | number << 11u | log2_samples << 13u;
}

// The push constants of every draw and dispatch.
struct Parameters {
    uint key; // of the data. Its low four bits tell the writers of one resource apart.
    uint encoding;
    uint width;
    uint height;
    uint layers;
    uint area_x;
    uint area_y;
    uint area_width;
    uint area_height;
    uint mirrored;
    int layer_shift;
    uint mixes;
    uint stencil_half; // 1 or 2 draws only the cells whose stencil value has a top bit of 0 or 1
    float depth_bias;
    uint spin; // rounds of idle work before the access
    uint zero;
    uint forms[8]; // of the nth image that is read, and from bit 16 on, of the nth colour output
};

PURE uint mixed(uint key, uint value) {
    uint bits = key + value * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return ((bits ^ (bits >> 16u)) & ~15u) | (key & 15u);
}

// Values repeat after a prime number of cells, which no row or layer has, so that an exported program stays short.
const uint pattern_period = 251u;

PURE uint pattern(uint key, uint cell) { return mixed(key, cell % pattern_period); }

// The value that a command writes to a cell, which is numbered through all layers of `cells` each.
PURE uint encoded(uint encoding, uint key, uint cells, uint cell) {
    uint bits = pattern(key, cell);
    uint within = cell % cells;
    uint count = 4u + 4u * (key & 15u);
    if (encoding == encoding_indices)
        return ((bits & 0xffu) << 16u) | within;
    if (encoding == encoding_draw_arguments)
        return within % 4u == 0u ? cells : within % 4u == 1u ? 1u : within % 4u == 2u ? (bits & 0xffu) << 16u : 0u;
    if (encoding == encoding_predicates)
        return within % 16u == (key & 15u) ? bits | 16u : 0u;
    if (encoding == encoding_byte_count)
        return count;
    if (encoding == encoding_triangle)
        return floatBitsToUint(within % 3u == 2u ? float(count) : within == 3u || within == 7u ? 3.0f : -1.0f);
    if (encoding == encoding_shading_rate)
        return (key & 1u) * 5u;
    if (encoding == encoding_density)
        return (key & 1u) == 1u ? 0xffffu : 0x4040u;
    if (encoding == encoding_full_density)
        return 0xffffu;
    return bits;
}
