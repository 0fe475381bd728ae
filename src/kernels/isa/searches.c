/* Look-ups in small tables, which compilers do not turn into permutes, and the nearest centre. */
#include "kernels/isa/searches.h"

#include <string.h>

const Searches NO_SEARCHES = {0};

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw")))

AVX512 static INLINE __m512 look_up_32(const float *table, __m512i index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + 16));
}

AVX512 static INLINE __m512 pick_by_bit(__m512i index, int bit, __m512 clear, __m512 set) {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(index, _mm512_set1_epi32(bit)), clear, set);
}

AVX512 static INLINE __m512 look_up_64(const float *table, __m512i index) {
    return pick_by_bit(index, 32, look_up_32(table, index), look_up_32(table + 32, index));
}

AVX512 static INLINE __m512 look_up_128(const float *table, __m512i index) {
    return pick_by_bit(index, 64, look_up_64(table, index), look_up_64(table + 64, index));
}

AVX512 static INLINE __m512 look_up(const float *table, int bits, __m512i index) {
    if (bits <= 4)
        return _mm512_permutexvar_ps(index, _mm512_maskz_loadu_ps((1U << (1 << bits)) - 1, table));
    if (bits <= 6)
        return bits == 5 ? look_up_32(table, index) : look_up_64(table, index);
    __m512 low = look_up_128(table, index);
    return bits == 7 ? low : pick_by_bit(index, 128, low, look_up_128(table + 128, index));
}

AVX512 static size_t bin_avx512(const float *restrict cuts, const float *values, size_t count,
                                int8_t *restrict bins) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __m512 value = _mm512_loadu_ps(values + i);
        __m512i bin = _mm512_setzero_si512();
        for (int step = 16; step < SEARCH_BINS; step += 16) {
            __mmask16 above = _mm512_cmp_ps_mask(value, _mm512_set1_ps(cuts[step - 1]), _CMP_GT_OQ);
            bin = _mm512_mask_mov_epi32(bin, above, _mm512_set1_epi32(step));
        }
        for (int step = 8; step; step /= 2) {
            __m512 cut = look_up_64(cuts, _mm512_add_epi32(bin, _mm512_set1_epi32(step - 1)));
            __mmask16 above = _mm512_cmp_ps_mask(value, cut, _CMP_GT_OQ);
            bin = _mm512_mask_add_epi32(bin, above, bin, _mm512_set1_epi32(step));
        }
        _mm_storeu_si128((__m128i *)(bins + i), _mm512_cvtepi32_epi8(bin));
    }
    return i;
}

AVX512 static size_t add_leaves_avx512(const float *restrict leaves, int depth,
                                       const uint8_t *codes, size_t count, float *restrict scores) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __m512i code = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(codes + i)));
        __m512 leaf = look_up(leaves, depth, code);
        _mm512_storeu_ps(scores + i, _mm512_add_ps(_mm512_loadu_ps(scores + i), leaf));
    }
    return i;
}

AVX2 static INLINE __m256 look_up_8(const float *table, __m256i index) {
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), index);
}

/* A binary search whose cuts are laid out level by level. Each comparison adds a low bit to the
 * bin, and the first two also choose among the blocks of eight in the last two levels. */
AVX2 static size_t bin_avx2(const float *restrict cuts, const float *values, size_t count,
                            int8_t *restrict bins) {
    enum { LEVELS = 6, WIDTH = 8 };
    float nodes[SEARCH_BINS] = {0};
    for (int level = 0; level < LEVELS; level++)
        for (int i = 0; i < 1 << level; i++)
            nodes[(1 << level) + i] = cuts[((2 * i + 1) << (LEVELS - 1 - level)) - 1];
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        __m256 value = _mm256_loadu_ps(values + i), above[LEVELS];
        __m256i bin = _mm256_setzero_si256();
#pragma GCC unroll 6
        for (int level = 0; level < LEVELS; level++) {
            const float *table = nodes + (1 << level);
            __m256 cut = level ? look_up_8(table, bin) : _mm256_set1_ps(*table);
            if (level > 3)
                cut = _mm256_blendv_ps(cut, look_up_8(table + 8, bin), above[level - 4]);
            if (level > 4) {
                __m256 high = _mm256_blendv_ps(look_up_8(table + 16, bin),
                                               look_up_8(table + 24, bin), above[1]);
                cut = _mm256_blendv_ps(cut, high, above[0]);
            }
            above[level] = _mm256_cmp_ps(value, cut, _CMP_GT_OQ);
            bin = _mm256_sub_epi32(_mm256_add_epi32(bin, bin), _mm256_castps_si256(above[level]));
        }
        __m128i shorts =
            _mm_packs_epi32(_mm256_castsi256_si128(bin), _mm256_extracti128_si256(bin, 1));
        _mm_storel_epi64((__m128i *)(bins + i), _mm_packs_epi16(shorts, shorts));
    }
    return i;
}

AVX512 static void nearest_centres_avx512(CentrePanels centres, const int16_t *batch,
                                          int32_t *nearest) {
    size_t dims = centres.even_dims;
    __m512i least[CENTRE_BATCH], best[CENTRE_BATCH];
    __m512i places = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    for (int i = 0; i < CENTRE_BATCH; i++)
        least[i] = best[i] = _mm512_set1_epi32(INT32_MAX);
    for (int first = 0; first < centres.count; first += CENTRE_PANEL) {
        const __m512i *panel = (const __m512i *)(centres.panels + first * dims);
        __m512i costs[2][CENTRE_BATCH];
        for (int half = 0; half < 2; half++)
            for (int i = 0; i < CENTRE_BATCH; i++)
                costs[half][i] = _mm512_load_si512(centres.half_norms + first + half * LANES);
        for (size_t dim = 0; dim < dims; dim += 2)
#pragma GCC unroll 8
            for (int i = 0; i < CENTRE_BATCH; i++) {
                int32_t two;
                memcpy(&two, batch + i * dims + dim, sizeof two);
                __m512i pair = _mm512_set1_epi32(two);
                costs[0][i] = _mm512_sub_epi32(costs[0][i], _mm512_madd_epi16(pair, panel[dim]));
                costs[1][i] =
                    _mm512_sub_epi32(costs[1][i], _mm512_madd_epi16(pair, panel[dim + 1]));
            }
        for (int half = 0; half < 2; half++) {
#pragma GCC unroll 8
            for (int i = 0; i < CENTRE_BATCH; i++) {
                __mmask16 nearer = _mm512_cmplt_epi32_mask(costs[half][i], least[i]);
                best[i] = _mm512_mask_mov_epi32(best[i], nearer, places);
                least[i] = _mm512_min_epi32(least[i], costs[half][i]);
            }
            places = _mm512_add_epi32(places, _mm512_set1_epi32(LANES));
        }
    }
    for (int i = 0; i < CENTRE_BATCH; i++) {
        __m512i lowest = _mm512_set1_epi32(_mm512_reduce_min_epi32(least[i]));
        nearest[i] =
            _mm512_mask_reduce_min_epi32(_mm512_cmpeq_epi32_mask(least[i], lowest), best[i]);
    }
}

const Searches AVX512_SEARCHES = {bin_avx512, add_leaves_avx512, nearest_centres_avx512};
const Searches AVX2_SEARCHES = {.bin = bin_avx2};
#endif
