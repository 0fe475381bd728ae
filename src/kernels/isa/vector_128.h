/* The operations of vector_512.h, in vectors that any compiler and CPU have. */
#pragma once

#define SEARCHES NO_SEARCHES
#define TILE_STRIPS 1
#ifdef __aarch64__
#include <arm_neon.h>
enum { WIDTH = 4, TILE_ROWS = 5 }; /* gcc broadcasts every row first, so six would spill */
#else
enum { WIDTH = 4, TILE_ROWS = 2 };
#endif
enum { NARROW_TILE_ROWS = TILE_ROWS, BYTE_TILE_ROWS = TILE_ROWS };

typedef float Floats __attribute__((vector_size(16)));
typedef int32_t Ints __attribute__((vector_size(16)));

#ifdef __aarch64__
OPERATION Floats multiply_add(Floats a, Floats b, Floats c) {
    return vfmaq_f32(c, a, b);
}

OPERATION Floats least(Floats a, Floats b) {
    return vminq_f32(a, b);
}

OPERATION Floats most(Floats a, Floats b) {
    return vmaxq_f32(a, b);
}
#else
OPERATION Floats multiply_add(Floats a, Floats b, Floats c) {
    return a * b + c;
}

OPERATION Floats least(Floats a, Floats b) {
    return (Floats)(((a < b) & (Ints)a) | (~(a < b) & (Ints)b));
}

OPERATION Floats most(Floats a, Floats b) {
    return (Floats)(((a > b) & (Ints)a) | (~(a > b) & (Ints)b));
}
#endif

OPERATION Floats permuted(Floats values, Ints places) {
    return (Floats){values[places[0]], values[places[1]], values[places[2]], values[places[3]]};
}

OPERATION float total_of(Floats values) {
    return (values[0] + values[2]) + (values[1] + values[3]);
}

OPERATION float most_of(Floats values) {
    return MAX(MAX(values[0], values[2]), MAX(values[1], values[3]));
}

/* Adding this pushes the fraction out of a float, and leaves the integer in its low bits. */
static const float ROUNDER = 0x1.8p23F;

OPERATION Ints nearest_ints(Floats values) {
    return (((Ints)(values + ROUNDER)) & 0x7fffff) - 0x400000;
}

OPERATION Floats fraction_of(Floats x) {
    return x - ((x - 0.5F + ROUNDER) - ROUNDER);
}

OPERATION Floats scale_by_power(Floats value, Floats x) {
    return value * (Floats)(((nearest_ints(x - 0.5F) + 127) & 255) << 23);
}

OPERATION void store_bytes(void *to, Ints values) {
    for (int i = 0; i < WIDTH; i++)
        ((int8_t *)to)[i] = (int8_t)values[i];
}

OPERATION Ints load_bytes(const void *from) {
    const uint8_t *bytes = from;
    return (Ints){bytes[0], bytes[1], bytes[2], bytes[3]};
}

OPERATION Floats dot_bytes(Floats sums, Ints left, Ints right) {
#ifdef HAS_BYTE_DOT
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(left), "w"(right));
    return sums;
#else
    typedef int16_t Shorts __attribute__((vector_size(16)));
    typedef uint16_t Halves __attribute__((vector_size(16)));
    typedef uint32_t Wholes __attribute__((vector_size(16)));
    Shorts even = ((Shorts)left & 255) * ((Shorts)((Halves)right << 8) >> 8);
    Ints pairs = (Ints)(even + ((Shorts)left >> 8) * ((Shorts)right >> 8));
    return (Floats)((Ints)sums + (pairs >> 16) + ((Ints)((Wholes)pairs << 16) >> 16));
#endif
}

OPERATION Floats dot_as_floats(Floats sums) {
#ifdef HAS_BYTE_DOT
    __asm__("scvtf %0.4s, %0.4s" : "+w"(sums));
    return sums;
#else
    return __builtin_convertvector((Ints)sums, Floats);
#endif
}
