/* The operations of vector_512.h, in AVX2. */
#pragma once

#include <immintrin.h>

#define SEARCHES AVX2_SEARCHES
#define TILE_STRIPS 1
enum { WIDTH = 8, TILE_ROWS = 6, NARROW_TILE_ROWS = 6 };
#ifdef HAS_BYTE_DOT
enum { BYTE_TILE_ROWS = 6 };
#else
#define HAS_SHORT_SUMS
enum { BYTE_TILE_ROWS = 4 }; /* a run of short_sums.h needs the other registers */
#endif

typedef float Floats __attribute__((vector_size(32)));
typedef int32_t Ints __attribute__((vector_size(32)));

OPERATION Floats multiply_add(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

OPERATION Floats least(Floats a, Floats b) {
    return _mm256_min_ps(a, b);
}

OPERATION Floats most(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

OPERATION Floats permuted(Floats values, Ints places) {
    return _mm256_permutevar8x32_ps(values, (__m256i)places);
}

OPERATION float total_of(Floats values) {
    __m128 half = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}

OPERATION float most_of(Floats values) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return MAX(half[0], half[1]);
}

OPERATION Ints nearest_ints(Floats values) {
    return (Ints)_mm256_cvtps_epi32(values);
}

OPERATION Floats fraction_of(Floats x) {
    return x - _mm256_floor_ps(x);
}

OPERATION Floats scale_by_power(Floats value, Floats x) {
    __m256i exponent = _mm256_slli_epi32(_mm256_cvtps_epi32(_mm256_floor_ps(x)), 23);
    return (Floats)_mm256_add_epi32((__m256i)value, exponent);
}

OPERATION void store_bytes(void *to, Ints values) {
    __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                     _mm256_extracti128_si256((__m256i)values, 1));
    shorts = _mm_and_si128(shorts, _mm_set1_epi16(UINT8_MAX));
    _mm_storel_epi64(to, _mm_packus_epi16(shorts, shorts));
}

OPERATION Ints load_bytes(const void *from) {
    return (Ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

OPERATION Floats add_shorts(Floats sums, __m256i shorts) {
    __asm__("vpaddd %1, %0, %0"
            : "+x"(sums)
            : "x"(_mm256_madd_epi16(shorts, _mm256_set1_epi16(1))));
    return sums;
}

OPERATION Floats dot_bytes(Floats sums, Ints left, Ints right) {
#ifdef HAS_BYTE_DOT
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(left), "x"(right));
    return sums;
#else
    return add_shorts(sums, _mm256_maddubs_epi16((__m256i)left, (__m256i)right));
#endif
}

OPERATION Floats dot_as_floats(Floats sums) {
    __asm__("vcvtdq2ps %0, %0" : "+x"(sums));
    return sums;
}
