/* The operations that tiles.h and rows.h need, in AVX-512. */
#pragma once

#include <immintrin.h>

#define SEARCHES AVX512_SEARCHES
#define TILE_STRIPS 4
enum { WIDTH = 16, TILE_ROWS = 6, NARROW_TILE_ROWS = 8, BYTE_TILE_ROWS = 6 };

typedef float Floats __attribute__((vector_size(64)));
typedef int32_t Ints __attribute__((vector_size(64)));

OPERATION Floats multiply_add(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

OPERATION Floats least(Floats a, Floats b) {
    return _mm512_min_ps(a, b);
}

OPERATION Floats most(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}

OPERATION Floats permuted(Floats values, Ints places) {
    return _mm512_permutexvar_ps((__m512i)places, values);
}

OPERATION float total_of(Floats values) {
    return _mm512_reduce_add_ps(values);
}

OPERATION float most_of(Floats values) {
    return _mm512_reduce_max_ps(values);
}

OPERATION Ints nearest_ints(Floats values) {
    return (Ints)_mm512_cvtps_epi32(values);
}

/* x - floor(x), and `value` times 2 to the floor(x). */
OPERATION Floats fraction_of(Floats x) {
    return _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

OPERATION Floats scale_by_power(Floats value, Floats x) {
    return _mm512_scalef_ps(value, x);
}

OPERATION void store_bytes(void *to, Ints values) {
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)values));
}

OPERATION Ints load_bytes(const void *from) {
    return (Ints)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

/* `sums` holds integers. Any other type, or an intrinsic, makes gcc spill the tile. */
OPERATION Floats dot_bytes(Floats sums, Ints left, Ints right) {
#ifdef HAS_BYTE_DOT
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(left), "v"(right));
#else
    __m512i pairs = _mm512_maddubs_epi16((__m512i)left, (__m512i)right);
    __m512i quads = _mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
    __asm__("vpaddd %1, %0, %0" : "+v"(sums) : "v"(quads));
#endif
    return sums;
}

OPERATION Floats dot_as_floats(Floats sums) {
    __asm__("vcvtdq2ps %0, %0" : "+v"(sums));
    return sums;
}

#ifdef HAS_BFLOAT16
OPERATION Floats dot_bfloat16(Floats sums, Ints left, Ints right) {
    return _mm512_dpbf16_ps(sums, (__m512bh)left, (__m512bh)right);
}

OPERATION void store_bfloat16(void *to, Floats values) {
    _mm256_storeu_si256(to, (__m256i)_mm512_cvtneps_pbh(values));
}

OPERATION Floats load_bfloat16(const void *from) {
    return (Floats)_mm512_slli_epi32(_mm512_cvtepu16_epi32(_mm256_loadu_si256(from)), 16);
}

OPERATION Ints pair_bfloat16(Floats first, Floats second) {
    Ints halves = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Ints places = halves + ((halves + WIDTH) << 16);
    return (Ints)_mm512_permutexvar_epi16((__m512i)places,
                                          (__m512i)_mm512_cvtne2ps_pbh(second, first));
}
#endif
